"""The well-known split patterns, written by hand, so that no regex engine runs."""
