"""Token tables, and the overlay of added tokens."""
