"""Forecasts of the next 72 hours from a field's own sensors."""
