"""The words that every package shares: quantities, readings, weather, fields, risks and findings."""
