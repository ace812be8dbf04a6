"""SentencePiece's BPE: as a list of merges, which is faster, wherever one gives the same IDs."""

from __future__ import annotations

from array import array
from math import copysign

from leantok.subword.models.bpe import definition
from leantok.subword.models.pieces import BYTE, NORMAL, UNUSED, USER_DEFINED, tabulate_pieces
from leantok.subword.steps.description import MARKS
from leantok.subword.vocab.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from leantok.subword.models.bpe.scored import ScoredBpe
    from leantok.subword.models.model import Model
    from leantok.subword.models.pieces import Piece


def from_pieces(pieces: Sequence[Piece], *, unknown: int, byte_fallback: bool) -> Model:
    """User-defined pieces are not its to find: they are taken out of the text before it."""
    if _equals_a_list(pieces):
        return definition.from_pieces(pieces, unknown=unknown, byte_fallback=byte_fallback)

    from leantok.subword.models.bpe.scored import NO_RANK, ScoredBpe, derive_tables

    table, sections = tabulate_pieces(pieces, MARKS)
    order = {key: rank for rank, key in enumerate(sorted(set(map(_priority, pieces)), reverse=True))}
    ranks = array("I", (order[_priority(piece)] if _is_merged(piece) else NO_RANK for piece in pieces))
    sections |= table.sections
    sections |= {"piece_ranks": bytearray(ranks), "numbers": bytearray(array("I", [unknown, byte_fallback]))}
    return ScoredBpe(Vocabulary(sections | derive_tables(Vocabulary(sections, MARKS)), MARKS))


def write_json(model: ScoredBpe, tokens: Iterable[tuple[str, int]]) -> dict[str, Any]:
    """The nearest list of merges."""
    listed = definition.from_pieces(model.pieces(), unknown=model.unknown, byte_fallback=model.byte_fallback)
    return definition.write_json(listed, tokens)


def _is_merged(piece: Piece) -> bool:
    return piece.role in (NORMAL, UNUSED) and len(piece.spelling) > 1


def _priority(piece: Piece) -> tuple[float, float]:
    """sentencepiece compares the scores' bits, so 0.0 comes before the -0.0 of a trained model's first piece."""
    return piece.score, copysign(1, piece.score)


def _equals_a_list(pieces: Sequence[Piece]) -> bool:
    """A list has an order where scores may tie, merges only tokens, and gives every token that it makes."""
    if any(role == UNUSED or (len(text) == 1 and role not in (NORMAL, USER_DEFINED, BYTE)) for text, _, role in pieces):
        return False
    by_score: dict[float, list[str]] = {}
    for spelling, score, _ in filter(_is_merged, pieces):
        by_score.setdefault(score, []).append(spelling)
    characters = {piece.spelling for piece in pieces if len(piece.spelling) == 1}
    return all(
        characters.issuperset("".join(tied)) and (len(tied) == 1 or _are_runs(tied)) for tied in by_score.values()
    )


def _are_runs(spellings: list[str]) -> bool:
    """Llama's and Mistral's tie: one character 2, 3, … times. The leftmost run grows first, as the longest would."""
    return sorted(spellings) == [spellings[0][0] * length for length in range(2, len(spellings) + 2)]
