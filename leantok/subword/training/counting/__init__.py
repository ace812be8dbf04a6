"""Counting chunks, in memory, on disk or on an executor."""
