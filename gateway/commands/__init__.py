"""One module for each command, named after it, with a `main` whose parameters are its options."""
