"""tiktoken's ranks: a token's ID is its priority too. A `.tiktoken` file has a line of base64 and rank for each."""

from __future__ import annotations

import binascii
import warnings
import zlib
from codecs import BOM_UTF8
from collections import namedtuple
from functools import partial
from itertools import starmap, zip_longest
from operator import ne

from leantok._runtime.files import atomic_write
from leantok.subword.description import Description
from leantok.subword.models.bpe.definition import from_ranks
from leantok.subword.models.bpe.model import Bpe
from leantok.subword.steps.description import BYTES
from leantok.subword.steps.splitters.patterns import PATTERNS
from leantok.subword.steps.stages import from_pattern
from leantok.subword.vocab.token_table import TokenTable
from leantok.subword.vocab.vocabulary import TokenKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.vocab.vocabulary import Vocabulary

MAX_LINE = 1 << 26  # bytes
_EMPTY = b"="  # how Whisper's ranks spell a token of no bytes

# The file has neither a pattern nor special tokens, so the published vocabularies are known by the CRC-32 of their
# tokens. Their models keep the IDs from `ranks` up to `free` for special tokens.
Published = namedtuple("Published", "pattern ranks free")
_PUBLISHED = {
    0x4ECF69B1: Published("cl100k", 100_256, 100_277),
    0xE8272AFA: Published("o200k", 199_998, 201_088),  # with those of gpt-oss
    0x56945694: Published("llama3", 128_000, 128_256),
    0xD01D410A: Published("o200k", 200_000, 202_048),  # Llama 4
    0xCE44C8D5: Published("qwen", 151_643, 151_851),
    0x395CF420: Published("qwen35", 248_044, 248_077),
}


def read(path: str, pattern: str | None) -> Description:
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
    model = from_ranks(table)
    if pattern is None and checksum not in _PUBLISHED:
        raise ValueError(
            "a file of ranks does not say how to split text; "
            f"give a pattern ({', '.join(PATTERNS)}, or a regular expression)"
        )
    return Description(from_pattern(_PUBLISHED[checksum].pattern if pattern is None else pattern), model)


def _parse(fields: list[bytes]) -> tuple[bytes, int]:
    try:
        encoded, rank = fields
        token = binascii.a2b_base64(encoded)
        if _encode(token) == encoded and rank.isdigit():
            return token, int(rank)
    except ValueError:
        pass
    raise ValueError(
        f"expected a token in base64 and its rank, not {b' '.join(fields)[:40]!r}; "
        "this is not a tokenizer's file in any format that leantok reads"
    )


def _encode(token: bytes) -> bytes:
    return binascii.b2a_base64(token, newline=False) or _EMPTY


def first_unreserved_id(vocabulary: Vocabulary) -> int:
    """The first ID after those that the model of a published vocabulary keeps; 0 for any other."""
    for expected, published in _PUBLISHED.items():
        if published.ranks <= len(vocabulary) <= published.free:
            checksum = 0
            for rank in range(published.ranks):
                checksum ^= zlib.crc32(vocabulary.token(rank) or b"", rank)
            if checksum == expected:
                return published.free
    return 0


def compile_ranks(ranks: Iterable[tuple[bytes, int]]) -> Bpe:
    table = TokenTable()
    for token, rank in ranks:
        if not isinstance(token, bytes):
            raise TypeError(f"a token must be bytes, not {type(token).__name__}: {token!r}")
        table.add(token, TokenKind.WHOLE, rank)
    return from_ranks(table)


def mergeable_ranks(description: Description) -> Iterator[tuple[bytes, int]]:
    """Every token but those that can only be found by their spelling; of equal tokens, the first."""
    if not isinstance(description.model, Bpe):
        raise ValueError(f"only a BPE tokenizer has ranks, and this is a {description.model.name} one")
    vocabulary = description.model.vocabulary
    left_out = {token.id for token in description.added}.difference(vocabulary.sections["symbol_ids"].cast("I"))
    for number, kind in enumerate(vocabulary.sections["token_kinds"]):
        if kind in (TokenKind.TEXT, TokenKind.WHOLE) and number not in left_out:
            token = vocabulary.token(number) or b""
            if not token or vocabulary.find(token, TokenKind.TEXT) == number:
                yield token, number


def write(path: str, description: Description) -> None:
    steps, model, added = description[:3]
    by_bytes = isinstance(model, Bpe) and model.vocabulary.alphabet == BYTES
    if not by_bytes or any(
        starmap(ne, zip_longest(compile_ranks(mergeable_ranks(description)).merges(), model.merges()))
    ):
        raise ValueError(
            f"{path}: tiktoken merges bytes in the order of their IDs, and this tokenizer does not; "
            "save it as .json or .leantok"
        )
    lost = [step.action for step in steps.normalizers + steps.splitters if step.action != "split"]
    lost += ["several patterns"] * (sum(step.action == "split" for step in steps.splitters) > 1)
    lost += ["added tokens that are not special"] * any(not token.special for token in added)
    if lost:
        warnings.warn(f"{path}: a .tiktoken file cannot hold {', '.join(lost)}", stacklevel=4)
    with atomic_write(path) as file:
        file.writelines(b"%b %d\n" % (_encode(token), rank) for token, rank in mergeable_ranks(description))
