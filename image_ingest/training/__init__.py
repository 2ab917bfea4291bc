"""Making photo models."""
