"""From evidence to a message that has been sent."""
