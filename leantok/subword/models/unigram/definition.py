"""A Unigram model from its JSON form or from scored pieces, and its JSON form."""

from __future__ import annotations

import struct
from array import array
from itertools import pairwise

from leantok.subword.models.members import Members, items_of
from leantok.subword.models.packed_tokens import as_in_chunks, pack_texts
from leantok.subword.models.pieces import (
    BYTE,
    CONTROL,
    NORMAL,
    UNKNOWN,
    USER_DEFINED,
    Piece,
    read_pieces,
    tabulate_pieces,
)
from leantok.subword.models.unigram.model import LONGEST_PIECE, Unigram
from leantok.subword.steps.description import BYTES, MARK, MARKS, unsupported
from leantok.subword.vocab.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence
    from typing import Any

    Json = dict[str, Any]

RULES = ("tokenizers", "sentencepiece")
MAX_PIECES = 1_000_000
MAX_SCORE = 1e30  # in size; no sum of such scores overflows
UNKNOWN_PENALTY = 10.0  # an unknown character scores so much less than the worst piece
USER_DEFINED_BONUS = 0.1  # sentencepiece's score for each byte of such a piece but the first
NO_ID = (1 << 21) - 1  # NOTHING in tokens.pxd
_BYTE_SPELLINGS = {f"<0x{byte:02X}>": byte for byte in range(256)}


class ExactScores(list):
    """A `vocab` that a `tokenizers` object holds already, so that its JSON parser will not round the scores again."""


def read_json(entry: Json, alphabet: str, special: Container[str]) -> Unigram:
    unknown, byte_fallback = entry.get("unk_id"), bool(entry.get("byte_fallback"))

    def pieces() -> Iterator[Piece]:
        for number, (spelling, score) in enumerate(items_of(entry, "vocab", list)):
            is_byte = byte_fallback and spelling in _BYTE_SPELLINGS
            role = UNKNOWN if number == unknown else CONTROL if spelling in special else BYTE if is_byte else NORMAL
            yield Piece(spelling, score, role)

    exact = isinstance(entry["vocab"], ExactScores)
    return from_pieces(pieces(), alphabet, unknown=unknown, byte_fallback=byte_fallback, special=special, exact=exact)


def write_json(model: Unigram, tokens: Iterable[tuple[str, int]]) -> Json:
    def listed() -> Iterator[list[Any]]:
        size = len(model.vocabulary)
        for expected, (spelling, number) in enumerate((token for token in tokens if token[1] >= size), size):
            if number != expected:
                raise ValueError(f"the ID {number} of {spelling!r} leaves a gap, which a Unigram tokenizer.json cannot")
        for piece in model.pieces():
            yield [piece.spelling, _score_in_sentencepiece(piece) if model.rules == "sentencepiece" else piece.score]

    return {"unk_id": model.unknown, "byte_fallback": model.byte_fallback, "vocab": Members(list, listed())}


def from_pieces(
    pieces: Iterable[Piece],
    alphabet: str = MARKS,
    *,
    unknown: int | None,
    byte_fallback: bool = False,
    rules: str = "tokenizers",
    special: Container[str] = (),
    exact: bool = False,
) -> Unigram:
    """The model that gives the IDs of the library that `rules` names. The pieces come in the order of their IDs.

    sentencepiece finds only normal and user-defined pieces in text, and tokenizers finds all. We find those spelt in
    `special` only where special tokens are allowed. tokenizers rounds a file's scores, unless they are `exact`.
    """
    if rules not in RULES:
        raise ValueError(f"a Unigram model follows the rules of {' or '.join(RULES)}, not {rules!r}")
    table, scored = tabulate_pieces(pieces, alphabet)
    vocabulary = Vocabulary(table.sections | scored, alphabet)
    if len(vocabulary) > MAX_PIECES:
        raise ValueError(f"a Unigram model has at most {MAX_PIECES:,} pieces, not {len(vocabulary):,}")
    if unknown is not None and (type(unknown) is not int or vocabulary.token(unknown) is None):
        raise ValueError(f"the unknown token's ID {unknown!r} is not in the vocabulary")
    for name in scored:
        vocabulary.view(name)

    as_sentencepiece = rules == "sentencepiece"
    scores, unknown_score = (
        _sentencepiece_scores(vocabulary) if as_sentencepiece else _tokenizers_scores(vocabulary, exact)
    )
    plain, barred = _texts(vocabulary, as_sentencepiece, special)
    # In the order of their texts, the pieces of one script lie together, and a language reads few pages of the tables.
    texts = sorted(plain) + sorted(barred)
    plain_ranks = len(plain)
    plain |= barred
    ids = [*map(plain.__getitem__, texts)]
    del plain, barred
    automaton, root_base, spare_ranks = pack_texts(texts)
    rank_ids = array("I", [NO_ID if unknown is None else unknown] * spare_ranks + ids)
    rank_scores = array(scores.typecode, [unknown_score] * spare_ranks + [scores[number] for number in ids])
    longest, largest = max(map(len, texts), default=1), max(map(abs, rank_scores))
    numbers = as_sentencepiece, byte_fallback, longest, root_base, spare_ranks + plain_ranks, largest
    sections = {
        "unigram_numbers": bytearray(struct.pack("<5If", *numbers)),
        "rank_rows": _rows(rank_ids, rank_scores),
        "byte_ids": bytearray(_byte_ids(vocabulary, unknown) if byte_fallback else array("I", [NO_ID] * 256)),
        "joins_space": _joins_space(texts, alphabet),
    }
    tables = table.sections | scored | automaton | sections
    return Unigram(Vocabulary(tables, alphabet))


def _texts(
    vocabulary: Vocabulary, as_sentencepiece: bool, special: Container[str]
) -> tuple[dict[str, int], dict[str, int]]:
    """The ID of each piece that a chunk can hold, by its text there: the plain pieces, and the special ones."""
    plain: dict[str, int] = {}
    barred: dict[str, int] = {}
    for number, (spelling, score, role) in enumerate(read_pieces(vocabulary)):
        if len(spelling) > LONGEST_PIECE:
            raise ValueError(f"piece {number} has {len(spelling):,} characters; the limit is {LONGEST_PIECE:,}")
        if abs(score) > MAX_SCORE:
            raise ValueError(f"the piece {spelling!r} has the score {score}; the limit is ±{MAX_SCORE}")
        text = as_in_chunks(spelling, vocabulary.alphabet)
        if text and (not as_sentencepiece or role in (NORMAL, USER_DEFINED)):
            # A single character that was barred would be lost.
            (barred if spelling in special and len(text) > 1 else plain)[text] = number
    return plain, barred


def _rows(ids: array[int], scores: array[float]) -> bytearray:
    """Each ID, and then its score."""
    score_words = array("I", scores.tobytes())
    width = len(score_words) // len(scores)
    rows = array("I", [0]) * (len(ids) + len(score_words))
    rows[:: width + 1] = ids
    for word in range(width):
        rows[word + 1 :: width + 1] = score_words[word::width]
    return bytearray(rows)


def _joins_space(texts: Sequence[str], alphabet: str) -> bytearray:
    """For each byte, whether a token can hold it and then a space."""
    if " " not in texts:  # an unknown token can hold any
        return bytearray([True] * 256)
    encoding = "latin-1" if alphabet == BYTES else "utf-8"
    spaced = (text.encode(encoding) for text in texts if text.find(" ", 1) > 0)
    joining = {byte for data in spaced for byte, following in pairwise(data) if following == ord(" ")}
    return bytearray(byte in joining for byte in range(256))


def _byte_ids(vocabulary: Vocabulary, unknown: int | None) -> array[int]:
    found = [vocabulary.find_spelling(spelling) for spelling in _BYTE_SPELLINGS]
    if any(number is not None for number in found):
        if vocabulary.alphabet == BYTES:
            raise unsupported("ByteLevel together with byte_fallback")
        unknown_piece = "" if unknown is None else vocabulary.spell(unknown) or ""
        if vocabulary.alphabet == MARKS and (vocabulary.find_spelling(MARK) is None or MARK in unknown_piece):
            raise unsupported(f"Unigram with byte_fallback, where {MARK} is unknown,")
    return array("I", [NO_ID if number is None else number for number in found])


def _sentencepiece_scores(vocabulary: Vocabulary) -> tuple[array[float], float]:
    """The score of each ID, and that of an unknown character."""
    scores, roles = array("f", vocabulary.view("piece_scores").cast("d")), vocabulary.view("piece_roles")
    for number, role in enumerate(roles):
        if role == USER_DEFINED:
            scores[number] = _score_in_sentencepiece(Piece(vocabulary.spell(number), 0.0, role))
    normal = (score for score, role in zip(scores, roles, strict=True) if role == NORMAL)
    return scores, min(normal, default=MAX_SCORE) - UNKNOWN_PENALTY


def _score_in_sentencepiece(piece: Piece) -> float:
    return USER_DEFINED_BONUS * (len(piece.spelling.encode()) - 1) if piece.role == USER_DEFINED else piece.score


def _tokenizers_scores(vocabulary: Vocabulary, exact: bool) -> tuple[array[float], float]:
    scores = array("d", map(float if exact else _as_tokenizers_reads, vocabulary.view("piece_scores").cast("d")))
    return scores, min(scores) - UNKNOWN_PENALTY


def _as_tokenizers_reads(score: float) -> float:
    """Its JSON parser rounds the digits to a float, and then divides. That moves a quarter of all scores by a bit."""
    digits, _, exponent = repr(score).partition("e")
    whole, _, fraction = digits.partition(".")
    power = int(exponent or 0) - len(fraction)
    if power < -308:
        return score
    significand, scale = float(whole + fraction), float(f"1e{abs(power)}")
    return significand / scale if power < 0 else significand * scale
