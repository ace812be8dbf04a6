"""Measuring tokenizers on a text."""
