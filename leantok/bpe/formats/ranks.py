"""tiktoken's ranks: a token's ID is its priority too. A `.tiktoken` file has a line of base64 and rank for each."""

from __future__ import annotations

import binascii
import os
import warnings
import zlib
from codecs import BOM_UTF8
from functools import partial
from itertools import starmap, zip_longest
from operator import ne

from leantok._native.files import atomic_write
from leantok.bpe.compiler import compile_vocabulary
from leantok.bpe.token_table import TokenTable
from leantok.bpe.vocabulary import TokenKind, Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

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


def read(path: str | os.PathLike[str]) -> tuple[Vocabulary, str | None]:
    """The vocabulary, and the name of its pattern if it is a well-known model's."""
    table, checksum = TokenTable(), 0
    with open(path, "rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE), b""), 1):
            fields = (line.removeprefix(BOM_UTF8) if number == 1 else line).split()
            if not fields:
                continue
            try:
                token, rank = _parse(fields)
                table.add(token, TokenKind.WHOLE, rank)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
            checksum ^= zlib.crc32(token, rank)
    table.seal()
    return Vocabulary(compile_vocabulary(table, None)), _PUBLISHED.get(checksum)


def _parse(fields: list[bytes]) -> tuple[bytes, int]:
    try:
        encoded, rank = fields
        token = binascii.a2b_base64(encoded)
        if binascii.b2a_base64(token, newline=False) == encoded and rank.isdigit():
            return token, int(rank)
    except ValueError:
        pass
    raise ValueError(
        f"expected a token in base64 and its rank, not {b' '.join(fields)[:40]!r}; "
        "a tokenizer is a .leantok, tokenizer.json or .tiktoken file, in UTF-8"
    )


def compile_ranks(ranks: Mapping[bytes, int]) -> Vocabulary:
    table = TokenTable()
    for token, rank in ranks.items():
        if not isinstance(token, bytes):
            raise TypeError(f"a token must be bytes, not {type(token).__name__}: {token!r}")
        table.add(token, TokenKind.WHOLE, rank)
    table.seal()
    return Vocabulary(compile_vocabulary(table, None))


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
    if steps.sentencepiece or any(starmap(ne, zip_longest(compile_ranks(ranks).merges(), vocabulary.merges()))):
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
