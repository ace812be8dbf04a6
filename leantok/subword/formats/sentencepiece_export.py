"""Any tokenizer of SentencePiece's kinds, as the pieces and settings of a `.model`."""

from __future__ import annotations

import base64

from leantok.subword.formats.sentencepiece_proto import Spec
from leantok.subword.models.pieces import BYTE, CONTROL, NORMAL, UNKNOWN, USER_DEFINED, Piece
from leantok.subword.steps.chain import flatten, write_steps
from leantok.subword.steps.description import MARK, MARKS
from leantok.subword.steps.normalizers.table import INNER_SPACES, OUTER_SPACES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.subword.description import Description

    Json = dict[str, Any]

_SQUEEZES = ({"Regex": INNER_SPACES}, {"Regex": OUTER_SPACES})


def convert(description: Description, spec: Spec | None) -> tuple[list[Piece], Spec]:
    """`spec` is that of the `.model` that the tokenizer came from, if it did."""
    model = description.model
    if model.name not in ("bpe", "scored_bpe", "unigram") or model.vocabulary.alphabet != MARKS:
        raise ValueError(f"a .model holds only Unigram, or BPE over characters, with {MARK} for a space")
    if spec is not None and "piece_scores" in model.vocabulary.sections:
        return _with_added(list(model.pieces()), description), spec

    pieces, unknown, byte_fallback = _from_merges(model) if model.name == "bpe" else _from_scores(model)
    if unknown is None:
        raise ValueError("a .model needs an unknown token, and this tokenizer has none")
    roles = {token.id: CONTROL if token.special else USER_DEFINED for token in description.added}
    if byte_fallback:
        roles |= dict.fromkeys((model.vocabulary.find_spelling(f"<0x{byte:02X}>") for byte in range(256)), BYTE)
    roles[unknown] = UNKNOWN
    pieces = [piece._replace(role=roles.get(number, NORMAL)) for number, piece in enumerate(pieces)]
    if model.name == "bpe":
        _check_merges(model, pieces, unknown)
    if spec is None:
        spec = _read_steps(write_steps(description.steps))
        spec = spec._replace(model_type=model.name, byte_fallback=byte_fallback, unk_piece=pieces[unknown].spelling)
    return _with_added(pieces, description), spec


def _from_scores(model: Any) -> tuple[list[Piece], int | None, bool]:
    return list(model.pieces()), model.unknown, model.byte_fallback


def _from_merges(model: Any) -> tuple[list[Piece], int | None, bool]:
    """A piece's score falls with the rank of the merge that makes it."""
    from leantok.subword.models.bpe.model import MissingByte

    vocabulary = model.vocabulary
    scores = {product: -float(rank) for rank, (*_, product) in enumerate(model.merges())}
    spellings = [vocabulary.spell(number) for number in range(len(vocabulary))]
    if None in spellings:
        raise ValueError(f"a .model has no gaps in its IDs, and no token has the ID {spellings.index(None)}")
    pieces = [Piece(spelling, scores.get(n, -float(len(scores) + n))) for n, spelling in enumerate(spellings)]
    missing, unknown = model.missing_byte
    if missing == MissingByte.UNKNOWN and not model.byte_fallback:
        raise ValueError("a .model gives one unknown token for a run of unknown text, and this tokenizer one for each")
    has_unknown = missing in (MissingByte.UNKNOWN, MissingByte.FUSED_UNKNOWN)
    return pieces, unknown if has_unknown else None, model.byte_fallback


def _check_merges(model: Any, pieces: list[Piece], unknown: int) -> None:
    """A `.model` lists no merges: any two neighbours that spell a piece merge. That must come to the same."""
    from leantok.subword.models.bpe.definition import from_pieces

    if model.has_whole_tokens:
        raise ValueError("a .model cannot hold ignore_merges")
    implied = from_pieces(pieces, unknown=unknown, byte_fallback=model.byte_fallback)
    differing = {number for *_, number in {*model.merges()} ^ {*implied.merges()} if pieces[number].role == NORMAL}
    if differing:
        raise ValueError(f"a .model would make the token {pieces[min(differing)].spelling!r} by other merges")


def _with_added(pieces: list[Piece], description: Description) -> list[Piece]:
    for token in sorted(description.added, key=lambda token: token.id):
        if token.id > len(pieces):
            raise ValueError(f"a .model has no gaps in its IDs, and no token has the ID {len(pieces)}")
        if not token.special and (token.lstrip or token.rstrip or token.single_word):
            raise ValueError(f"a .model cannot hold the flags of the added token {token.content!r}")
        if token.id == len(pieces):
            pieces.append(Piece(token.content, 0.0, CONTROL if token.special else USER_DEFINED))
    return pieces


def _read_steps(document: Json) -> Spec:
    """The settings that the steps of a `tokenizer.json` stand for, in the forms that converters give them."""
    spec = Spec(add_dummy_prefix=False, remove_extra_whitespaces=False)
    entries = [*flatten(document["normalizer"], "normalizers"), *flatten(document["pre_tokenizer"], "pretokenizers")]
    for entry in entries:
        kind, pattern = entry["type"], entry.get("pattern")
        if kind == "Precompiled" and entry is entries[0]:
            spec = spec._replace(normalization="user_defined", charsmap=base64.b64decode(entry["precompiled_charsmap"]))
        elif kind in ("Strip", "WhitespaceSplit") or (kind == "Replace" and pattern in _SQUEEZES):
            spec = spec._replace(remove_extra_whitespaces=True)
        elif kind == "Prepend" and entry["prepend"] == MARK:
            spec = spec._replace(add_dummy_prefix=True)
        elif kind == "Metaspace":
            if entry.get("add_prefix_space") is not False and entry.get("prepend_scheme") != "never":
                spec = spec._replace(add_dummy_prefix=True)
        elif kind not in ("Replace", "Split") or pattern != {"String": " "} or entry.get("content", MARK) != MARK:
            raise ValueError(f"a .model cannot hold the step {kind}")
    return spec
