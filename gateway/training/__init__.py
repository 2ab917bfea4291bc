"""What the `train` and `evaluate` commands read, and the options that they share."""
