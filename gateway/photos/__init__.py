"""Photos on their way to a verdict: from cameras, the queue, uploads and files."""
