"""The weather ahead, and the disease that it brings."""
