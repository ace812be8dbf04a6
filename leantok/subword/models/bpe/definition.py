"""A BPE model from its JSON form, from scored pieces or from ranks; and its JSON form."""

from __future__ import annotations

from array import array

from leantok.subword.models.bpe.compiler import compile_tables, number_merges
from leantok.subword.models.bpe.model import Bpe, MissingByte
from leantok.subword.models.members import Members, items_of
from leantok.subword.models.pieces import NORMAL, USER_DEFINED, read_pieces, tabulate_pieces
from leantok.subword.steps.description import BYTES, MARKS, unsupported
from leantok.subword.vocab.spellings import spell
from leantok.subword.vocab.token_table import TokenTable
from leantok.subword.vocab.vocabulary import TokenKind, Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator
    from typing import Any

    from leantok.subword.models.pieces import Piece

    Json = dict[str, Any]

MAX_PIECE = 1024  # characters
UTF8_BYTES = (*range(0xC0), *range(0xC2, 0xF5))


def read_json(entry: Json, alphabet: str, special: Container[str]) -> Bpe:
    for option in ("dropout", "continuing_subword_prefix", "end_of_word_suffix"):
        if entry.get(option):
            raise unsupported(f"BPE with {option} {entry[option]!r}")
    table = TokenTable(alphabet)
    table.add_spellings(items_of(entry, "vocab", dict), bool(entry.get("ignore_merges")), special)
    table.seal()
    merges = number_merges(table, items_of(entry, "merges", list))

    byte_fallback = bool(entry.get("byte_fallback"))
    if byte_fallback and alphabet == BYTES:
        if any(table.find_spelling(f"<0x{byte:02X}>") is not None for byte in range(256)):
            raise unsupported("ByteLevel together with byte_fallback")
        byte_fallback = False

    missing, unknown = MissingByte.DROPPED, None
    if entry.get("unk_token") is not None:
        unknown = table.find_spelling(entry["unk_token"])
        missing = MissingByte.FUSED_UNKNOWN if entry.get("fuse_unk") else MissingByte.UNKNOWN
        if unknown is None:
            missing = MissingByte.REFUSED
    return Bpe(Vocabulary(compile_tables(table, merges, missing, unknown or 0, byte_fallback), alphabet))


def write_json(model: Bpe, tokens: Iterable[tuple[str, int]]) -> Json:
    missing, _ = model.missing_byte
    alphabet = model.vocabulary.alphabet
    merges = ([spell(part, TokenKind.TEXT, alphabet) for part in parts] for *parts, _ in model.merges())
    return {
        "dropout": None,
        "unk_token": _unknown_spelling(model),
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": missing == MissingByte.FUSED_UNKNOWN,
        "byte_fallback": model.byte_fallback,
        "ignore_merges": model.has_whole_tokens,
        "vocab": Members(dict, tokens),
        "merges": Members(list, merges),
    }


def _unknown_spelling(model: Bpe) -> str | None:
    """tokenizers drops text that has no token, unless `unk_token` is set. One that it lacks makes it refuse instead."""
    vocabulary, (missing, unknown) = model.vocabulary, model.missing_byte
    if missing in (MissingByte.UNKNOWN, MissingByte.FUSED_UNKNOWN):
        return vocabulary.spell(unknown)
    if missing == MissingByte.DROPPED or model.byte_fallback:
        return None
    lacks_bytes = any(vocabulary.find(bytes([byte]), TokenKind.TEXT) is None for byte in UTF8_BYTES)
    if vocabulary.alphabet == BYTES and not lacks_bytes:
        return None
    absent = "<unk>"
    while vocabulary.find_spelling(absent) is not None:
        absent = f"<{absent}>"
    return absent


def from_ranks(table: TokenTable) -> Bpe:
    """The model that gives tiktoken's IDs, from a table of WHOLE tokens."""
    table.seal()
    return Bpe(Vocabulary(compile_tables(table, None)))


def from_pieces(pieces: Iterable[Piece], alphabet: str = MARKS, *, unknown: int, byte_fallback: bool = False) -> Bpe:
    """SentencePiece's BPE: any two neighbours that spell a piece merge, the piece of the highest score first."""
    table, scored = tabulate_pieces(pieces, alphabet)
    vocabulary = Vocabulary(table.sections | scored, alphabet)
    if vocabulary.token(unknown) is None:
        raise ValueError(f"the unknown token's ID {unknown} is not in the vocabulary")
    for name in scored:
        vocabulary.view(name)
    merges = array("I", _merges_by_score(vocabulary))
    tables = compile_tables(table, merges, MissingByte.FUSED_UNKNOWN, unknown, byte_fallback)
    return Bpe(Vocabulary(tables | scored, alphabet))


def _merges_by_score(vocabulary: Vocabulary) -> Iterator[int]:
    """Of equal scores SentencePiece takes the leftmost, so a run grows from its start: the longer piece comes first."""
    merged = {
        piece.spelling: (-piece.score, -len(piece.spelling), number)
        for number, piece in enumerate(read_pieces(vocabulary))
        if piece.role in (NORMAL, USER_DEFINED)
    }
    for spelling in sorted(merged, key=merged.__getitem__):
        if len(spelling) > MAX_PIECE:
            raise ValueError(f"a piece has {len(spelling):,} characters; the limit is {MAX_PIECE:,}")
        for i in range(len(spelling) - 1, 0, -1):
            if (left := merged.get(spelling[:i])) and (right := merged.get(spelling[i:])):
                yield from (left[-1], right[-1], merged[spelling][-1])
