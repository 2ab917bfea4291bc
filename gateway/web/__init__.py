"""The web server. `app.py` puts it together, and `guard.py` sees each request first."""
