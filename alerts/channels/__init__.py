"""The ways out. Each module holds one `Route`."""
