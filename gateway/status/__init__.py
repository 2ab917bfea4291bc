"""What `status` shows. The daemon makes it if it is running, and otherwise the command does."""
