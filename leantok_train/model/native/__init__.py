"""The native back end: our own arithmetic, with the same bits on every processor."""
