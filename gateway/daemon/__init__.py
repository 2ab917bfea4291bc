"""The running daemon: its parts, their jobs, and how it is. `lifecycle.py` puts them together."""
