"""Models that keep rows of weights for runs of characters. They are the quicker kind, and need much text to learn."""
