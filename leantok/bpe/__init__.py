"""Byte-level BPE: splitting, training, encoding and the vocabulary formats."""
