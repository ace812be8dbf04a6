"""Byte-pair encoding: compiling merges into tables, and applying them."""
