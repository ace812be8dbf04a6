"""A token file's manifest, and how it tells the tokenizer that wrote the file."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from leantok.corpus.digests import is_hash
from leantok.corpus.manifest import read_manifest, write_manifest
from leantok.corpus.token_files.layouts import ITEM_SIZES, LAYOUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.corpus.readers.sources import Path
    from leantok.subword.tokenizer import Tokenizer

FORMAT, VERSION = "leantok-tokens", 2
_NEW_IN_VERSION_2 = ("layout", "tokenizer_sha256", "validation")
_PROBES = 256


def read_description(name: str) -> dict[str, Any]:
    """The fields of the manifest at `name`, checked."""
    manifest = read_manifest(name, FORMAT, VERSION)
    valid = {
        "dtype": manifest.get("dtype") in tuple(ITEM_SIZES),
        "layout": manifest.get("layout", "flat") in tuple(LAYOUTS),
        "tokenizer_sha256": manifest["version"] == 1 or is_hash(manifest.get("tokenizer_sha256")),
        **{field: is_hash(manifest.get(field)) for field in ("sha256", "index_sha256", "vocabulary_probe")},
        **{field: _is_count(manifest.get(field)) for field in ("tokens", "documents", "text_bytes", "vocab_size")},
    }
    for field, holds in valid.items():
        if not holds:
            raise ValueError(f'{name} has no valid "{field}"')
    return manifest


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 62


def downgrade_manifest(tokens: Path) -> None:
    """Rewrite the manifest of a flat token file as version 1 had it, to replay a run that recorded such a one."""
    name = os.fspath(tokens) + ".json"
    fields = {field: value for field, value in read_description(name).items() if field not in _NEW_IN_VERSION_2}
    write_manifest(name, FORMAT, 1, fields)


def describe_tokenizer(tok: Tokenizer) -> dict[str, Any]:
    """The fields by which a manifest knows its tokenizer."""
    size = tok.vocab_size
    return {"vocab_size": size, "vocabulary_probe": _probe(tok, size), "tokenizer_sha256": _digest(tok, size)}


def is_described(tok: Tokenizer, manifest: dict[str, Any]) -> bool:
    """Whether `tok` is the tokenizer of `manifest`, but for tokens that were added to it later."""
    if manifest["version"] == 1:
        return manifest["vocabulary_probe"] == _probe(tok, manifest["vocab_size"])
    return manifest["tokenizer_sha256"] == _digest(tok, manifest["vocab_size"])


def _digest(tok: Tokenizer, vocab_size: int) -> str:
    """That of `tok` as it was with `vocab_size` tokens. Making one of the model's own special changes no file."""
    from leantok.subword.description import digest_of

    description = tok.describe()
    vocabulary = description.model.vocabulary
    added = [
        token
        for token in description.added
        if token.id < vocab_size and not (token.special and vocabulary.token(token.id) is not None)
    ]
    return digest_of(description._replace(added=added))


def _probe(tok: Tokenizer, vocab_size: int) -> str:
    """A hash of tokens spread over the vocabulary, which is all that version 1 recorded."""
    state = hashlib.sha256()
    for step in range(_PROBES):
        token = b""
        with suppress(ValueError):  # a vocabulary may have gaps
            token = tok.token_bytes(step * vocab_size // _PROBES)
        state.update(len(token).to_bytes(4, "little") + token)
    return state.hexdigest()
