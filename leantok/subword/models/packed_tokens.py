"""A model's tokens in the automaton that word lists use, for the models that search text for them."""

from __future__ import annotations

from leantok.subword.steps.description import BYTES, MARK, MARKS
from leantok.subword.vocab.spellings import read_spelling
from leantok.subword.vocab.vocabulary import TokenKind
from leantok.words.lexicon.packing import pack_in_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def as_in_chunks(spelling: str, alphabet: str) -> str | None:
    """None for a spelling that no chunk has. After ByteLevel, each byte counts as a character."""
    if alphabet == BYTES:
        token, kind = read_spelling(spelling, alphabet)
        return token.decode("latin-1") if kind == TokenKind.TEXT else None
    if alphabet == MARKS:
        return None if " " in spelling else spelling.replace(MARK, " ")
    return spelling


def pack_texts(texts: Sequence[str]) -> tuple[dict[str, bytearray], int, int]:
    """The sections of an automaton, the base of its root, and the rank of the first text. The others follow it."""
    sections, root_base, first_rank = pack_in_order(texts)
    return {name: bytearray(data) for name, data in sections.items()}, root_base, first_rank
