"""OpenAI's published encodings, read from the folder in which tiktoken keeps its downloads."""

from __future__ import annotations

import functools
import os
from typing import NamedTuple

from leantok.compat.tiktoken.core import Encoding

_SITE = "https://openaipublic.blob.core.windows.net/"  # never contacted: tiktoken names a cached file after its address
_END, _END_OF_PROMPT = "<|endoftext|>", "<|endofprompt|>"
_FILL_IN = ("<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>")


class Published(NamedTuple):
    """A file, and the name of its pattern."""

    address: str
    sha256: str
    pattern: str


_GPT2 = Published(
    "gpt-2/encodings/main/encoder.json", "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783", "gpt2"
)
_R50K = Published(
    "encodings/r50k_base.tiktoken", "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930", "gpt2"
)
_P50K = Published(
    "encodings/p50k_base.tiktoken", "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069", "gpt2"
)
_CL100K = Published(
    "encodings/cl100k_base.tiktoken", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7", "cl100k"
)
_O200K = Published(
    "encodings/o200k_base.tiktoken", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d", "o200k"
)


def _numbered(tokens: tuple[str, ...], first: int) -> dict[str, int]:
    return {token: number for number, token in enumerate(tokens, first)}


def _harmony_tokens() -> dict[str, int]:
    """Every ID from 200,000 to 201,087 that has no role is reserved, and so is that of `<|endofprompt|>`."""
    roles = {200002: "return", 200003: "constrain", 200005: "channel", 200006: "start", 200007: "end"}
    roles |= {200008: "message", 200012: "call", 199998: "startoftext", 199999: "endoftext"}
    return {f"<|{roles.get(n, f'reserved_{n}')}|>": n for n in range(199998, 201088)} | {_END_OF_PROMPT: 200018}


_ENCODINGS = {
    "gpt2": (_GPT2, {_END: 50256}),
    "r50k_base": (_R50K, {_END: 50256}),
    "p50k_base": (_P50K, {_END: 50256}),
    "p50k_edit": (_P50K, {_END: 50256, **_numbered(_FILL_IN, 50281)}),
    "cl100k_base": (_CL100K, {**_numbered((_END, *_FILL_IN), 100257), _END_OF_PROMPT: 100276}),
    "o200k_base": (_O200K, {_END: 199999, _END_OF_PROMPT: 200018}),
    "o200k_harmony": (_O200K, _harmony_tokens()),
}


def list_encoding_names() -> list[str]:
    """The names that `get_encoding` takes."""
    return list(_ENCODINGS)


def get_encoding(encoding_name: str) -> Encoding:
    """A published encoding that tiktoken has downloaded before; `FileNotFoundError` if it has not.

    As in tiktoken, the folder is `TIKTOKEN_CACHE_DIR`, `DATA_GYM_CACHE_DIR` or `data-gym-cache` among the temporary
    files, and a name gives the same object each time.
    """
    if not isinstance(encoding_name, str) or encoding_name not in _ENCODINGS:
        raise ValueError(f"unknown encoding {encoding_name!r}; use {', '.join(_ENCODINGS)}, or Encoding.load(path)")
    return _load(encoding_name, _cache_folder())


def _cache_folder() -> str:
    import tempfile

    folder = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR"))
    return os.path.join(tempfile.gettempdir(), "data-gym-cache") if folder is None else folder


@functools.cache
def _load(name: str, folder: str) -> Encoding:
    import hashlib

    file, special_tokens = _ENCODINGS[name]
    path = os.path.join(folder, hashlib.sha1((_SITE + file.address).encode(), usedforsecurity=False).hexdigest())
    if not folder or not os.path.isfile(path):
        raise FileNotFoundError(
            f"{name} is not in tiktoken's cache, and leantok downloads nothing: set TIKTOKEN_CACHE_DIR to a folder in "
            f"which tiktoken has fetched it, or save {_SITE}{file.address} as {path}"
        )
    with open(path, "rb") as opened:
        if hashlib.sha256(opened.read()).hexdigest() != file.sha256:
            raise ValueError(f"{path}: this is not the published {name}, as its SHA-256 differs; fetch it again")
    if file is _GPT2:
        return Encoding(name, pat_str=file.pattern, mergeable_ranks=_spelt_ranks(path), special_tokens=special_tokens)
    encoding = Encoding.load(path, pat_str=file.pattern, special_tokens=special_tokens)
    encoding.name = name
    return encoding


def _spelt_ranks(path: str) -> dict[bytes, int]:
    """The ranks of GPT-2's `encoder.json`, whose IDs are in the order of its merges."""
    import json

    from leantok.subword.steps.decoders.joining import ByteLevel

    with open(path, "rb") as file:
        return {ByteLevel.to_bytes(token): rank for token, rank in json.load(file).items() if token != _END}
