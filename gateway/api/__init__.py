"""The JSON API. It returns what the pages show, from the same views."""
