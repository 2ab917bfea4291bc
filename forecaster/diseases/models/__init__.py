"""One file for each family of models. Each lists its own in `MODELS`."""
