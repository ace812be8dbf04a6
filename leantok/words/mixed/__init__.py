"""Engines around engines: `auto` and `repair`."""
