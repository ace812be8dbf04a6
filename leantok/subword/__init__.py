"""Subword tokenizers: the steps, the models, their files and their training."""
