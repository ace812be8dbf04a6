"""Steps that rewrite text, and keep the origin of each character."""
