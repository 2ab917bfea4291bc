"""The real daemon in a scratch folder, fed one sped-up season."""
