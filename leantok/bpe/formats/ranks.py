"""tiktoken's ranks: a token's ID is its priority too. A `.tiktoken` file has a line of base64 and rank for each."""

from __future__ import annotations

import binascii
import os
import warnings
import zlib

from leantok._native.files import atomic_write
from leantok.bpe.compiler import compile_vocabulary
from leantok.bpe.steps import MAX_ID
from leantok.bpe.vocabulary import TokenKind, Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from leantok.bpe.steps import AddedToken, Steps

MAX_LINE = 1 << 26  # bytes

# The file has no pattern, so those of the published vocabularies are known by the CRC-32 of their tokens.
_PUBLISHED = {
    0x4ECF69B1: "cl100k",
    0xE8272AFA: "o200k",
    0x56945694: "llama3",
    0xD01D410A: "o200k",  # Llama 4
    0xCE44C8D5: "qwen",
}


def read(path: str | os.PathLike[str]) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    with open(path, "rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
            fields = (line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line).split()
            if not fields:
                continue
            try:
                encoded, rank = fields
                token = binascii.a2b_base64(encoded)
                if binascii.b2a_base64(token, newline=False) != encoded or not rank.isdigit():
                    raise ValueError
                ranks[token] = int(rank) if token not in ranks else -1
            except ValueError:
                raise ValueError(
                    f"{os.fspath(path)}:{number}: expected a token in base64 and its rank, not {line[:40]!r}; "
                    "a tokenizer is a .leantok, tokenizer.json or .tiktoken file, in UTF-8"
                ) from None
            if ranks[token] < 0:
                raise ValueError(f"{os.fspath(path)}:{number}: the token {token!r} is listed twice")
    if not ranks:
        raise ValueError(f"{os.fspath(path)}: the file is empty")
    return ranks


def published_pattern(ranks: Mapping[bytes, int]) -> str | None:
    """The name of the pattern that goes with these ranks, if they are a well-known model's."""
    checksum = 0
    for token, rank in ranks.items():
        checksum ^= zlib.crc32(token, rank)
    return _PUBLISHED.get(checksum)


def compile_ranks(ranks: Mapping[bytes, int]) -> Vocabulary:
    tokens, kinds = number_tokens((token, TokenKind.WHOLE, rank) for token, rank in ranks.items())
    return Vocabulary(compile_vocabulary(tokens, kinds, None))


def number_tokens(entries: Iterable[tuple[bytes, int, int]]) -> tuple[list[bytes], bytearray]:
    """The bytes and the kind of each ID, from entries of bytes, kind and ID in any order."""
    tokens: list[bytes] = []
    kinds = bytearray()
    for token, kind, number in entries:
        if not isinstance(token, bytes):
            raise TypeError(f"a token must be bytes, not {type(token).__name__}: {token!r}")
        if not 0 <= number <= MAX_ID:
            raise ValueError(f"the token {token!r} has the ID {number}; IDs go from 0 to {MAX_ID:,}")
        if number == len(tokens):
            tokens.append(token)
            kinds.append(kind)
            continue
        gap = max(number + 1 - len(tokens), 0)
        tokens += [b""] * gap
        kinds += bytes(gap)
        if kinds[number] != TokenKind.ABSENT:
            raise ValueError(f"the tokens {tokens[number]!r} and {token!r} both have the ID {number}")
        tokens[number], kinds[number] = token, kind
    if not tokens:
        raise ValueError("the vocabulary is empty")
    return tokens, kinds


def mergeable_ranks(vocabulary: Vocabulary, added: Sequence[AddedToken]) -> dict[bytes, int]:
    """Every token but those that can only be found by their spelling."""
    left_out = {token.id for token in added}.difference(vocabulary.sections["symbol_ids"].cast("I"))
    ranks: dict[bytes, int] = {}
    for number, kind in enumerate(vocabulary.sections["token_kinds"]):
        if kind in (TokenKind.TEXT, TokenKind.WHOLE) and number not in left_out:
            ranks.setdefault(vocabulary.token(number) or b"", number)
    return ranks


def write(path: str | os.PathLike[str], vocabulary: Vocabulary, steps: Steps, added: Sequence[AddedToken]) -> None:
    ranks = mergeable_ranks(vocabulary, added)
    if steps.sentencepiece or compile_ranks(ranks).merges() != vocabulary.merges():
        raise ValueError(
            f"{os.fspath(path)}: tiktoken merges bytes in the order of their IDs, and this tokenizer does not; "
            "save it as .json or .leantok"
        )
    lost = [step.action for step in steps.normalizers + steps.splitters if step.action != "split"]
    lost += ["several patterns"] * (sum(step.action == "split" for step in steps.splitters) > 1)
    lost += ["added tokens that are not special"] * any(not token.special for token in added)
    if lost:
        warnings.warn(f"{os.fspath(path)}: a .tiktoken file cannot hold {', '.join(lost)}", stacklevel=4)
    with atomic_write(path) as file:
        file.writelines(b"%b %d\n" % (binascii.b2a_base64(token, newline=False), n) for token, n in ranks.items())
