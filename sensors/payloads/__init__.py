"""What each family of devices publishes, turned into readings."""
