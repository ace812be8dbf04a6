"""Training a vocabulary: counting chunks, and learning a model from the counts."""
