"""The program around the other packages: config file, daemon, command line and web server."""
