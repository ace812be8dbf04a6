"""The files that hold a tokenizer, one module for each format."""
