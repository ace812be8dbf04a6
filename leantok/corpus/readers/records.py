"""The earlier name of `json_records`."""

from leantok.corpus.readers.json_records import json_records as jsonl_records

__all__ = ["jsonl_records"]
