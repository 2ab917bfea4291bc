"""The web pages: each is a view in a template, and every form works without JavaScript."""
