"""Files of ranks, as Llama's and Kimi's own code and transformers' converter read them."""

from __future__ import annotations

import os

from leantok.subword.tokenizer import Tokenizer


def load_tiktoken_bpe(tiktoken_bpe_file: str | os.PathLike[str], expected_hash: str | None = None) -> dict[bytes, int]:
    """The ranks in a local file. `expected_hash` is its SHA-256."""
    path = os.fspath(tiktoken_bpe_file)
    if "://" in path:
        raise ValueError(f"{path}: leantok downloads nothing; fetch the file, and give its path")
    if expected_hash:
        import hashlib

        with open(path, "rb") as file:
            if hashlib.sha256(file.read()).hexdigest() != expected_hash:
                raise ValueError(f"{path}: its SHA-256 is not {expected_hash}")
    return Tokenizer.load(path, pattern="gpt2").mergeable_ranks()  # any pattern: the ranks do not depend on it
