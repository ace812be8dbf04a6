"""BPE training: counting chunks, and learning merges from the counts, in memory or from disk."""
