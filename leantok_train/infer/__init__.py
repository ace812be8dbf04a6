"""`generate` and `export`."""
