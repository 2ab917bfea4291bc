"""All SQL: the schema, readings and their hourly series, and what the daemon decided and sent."""
