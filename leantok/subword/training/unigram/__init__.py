"""Training a unigram language model: seeds from BPE, then EM and pruning."""
