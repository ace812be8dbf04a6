"""Learning merges from counts, in memory or from disk."""
