"""The files that loggers write, turned into readings."""
