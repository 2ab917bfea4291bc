"""One module for each family of devices: a table of its keys, and a `read` that finds them."""
