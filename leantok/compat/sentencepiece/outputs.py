"""The forms in which a processor gives its results."""

from __future__ import annotations

from collections import namedtuple
from itertools import accumulate

from leantok.subword.formats.protobuf import field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from leantok.compat.sentencepiece.model import Model, Segmentation
    from leantok.compat.sentencepiece.normalizing import Normalizer

    Spans = list[tuple[int, int]]

PROTOS = ("proto", "serialized_proto")
WITH_OFFSETS = ("offset_mapping", *PROTOS)

# The numbers of the fields of sentencepiece's SentencePieceText, and of its list of the best.
_TEXT, _PIECES, _SCORE, _BEST = 1, 2, 3, 1
_PIECE, _ID, _SURFACE, _BEGIN, _END = 1, 2, 3, 4, 5


class Form(namedtuple("Form", "add_bos add_eos reverse emit_unk_piece")):
    """What is done to a text's IDs or pieces."""

    __slots__ = ()

    def overridden(self, *options: bool | None) -> Form:
        return Form(*(old if new is None else new for old, new in zip(self, options, strict=True)))

    def frame(self, model: Model, items: list[Any], spelt: bool = False) -> list[Any]:
        add_bos, add_eos, reverse, _ = self
        if reverse:
            items.reverse()
        if add_bos:
            items.insert(0, _control(model, "bos_piece", spelt))
        if add_eos:
            items.append(_control(model, "eos_piece", spelt))
        return items


def _control(model: Model, name: str, spelt: bool) -> int | str:
    number = model.special_ids[name]
    if number < 0:
        raise ValueError(f"this model has no control piece {getattr(model.spec, name)!r} to add")
    return model.spell(number) if spelt else number


def to_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if not isinstance(value, str):
        raise TypeError(f"expected a str or bytes, not {type(value).__name__}")
    return value


def of_ids(model: Model, text: str, ids: list[int], kind: Any, form: Form) -> Any:
    """The best segmentation of `text`, whose `ids` are known."""
    pieces = model.pieces(text, ids) if kind in (str, bytes) and not form.emit_unk_piece else None
    return _listed(model, ids, pieces, kind, form)


def of_segmentation(model: Model, found: Segmentation, kind: Any, form: Form, in_bytes: bool = False) -> Any:
    if kind not in WITH_OFFSETS:
        return _listed(model, found.ids, None if form.emit_unk_piece else found.pieces, kind, form)
    if any(form):
        raise RuntimeError(f"add_bos, add_eos, reverse and emit_unk_piece cannot be used with {kind}")
    spans = model.original_spans(found)
    if kind in PROTOS:
        return _as_message(_proto(found.text, found.ids, found.pieces, spans), kind, "SentencePieceText")
    return _mapping(found.text, found.ids, found.pieces, spans, in_bytes)


def of_best(model: Model, best: Sequence[tuple[Segmentation, float]], kind: Any, form: Form) -> Any:
    if kind not in PROTOS:
        return [of_segmentation(model, found, kind, form) for found, _ in best]
    scored = (of_segmentation(model, found, "serialized_proto", form) + field(_SCORE, score) for found, score in best)
    return _as_message(b"".join(field(_BEST, each) for each in scored), kind, "NBestSentencePieceText")


def _as_message(serialized: bytes, kind: str, name: str) -> Any:
    if kind == "serialized_proto":
        return serialized
    from leantok.compat.sentencepiece import sentencepiece_pb2

    return getattr(sentencepiece_pb2, name).FromString(serialized)


def _listed(model: Model, ids: list[int], pieces: list[str] | None, kind: Any, form: Form) -> Any:
    if kind is int:
        return form.frame(model, ids)
    if kind == "numpy":
        import numpy as np

        numbers = np.array(form.frame(model, ids), np.int32)
        numbers.flags.writeable = False  # as sentencepiece's is
        return numbers
    pieces = form.frame(model, list(map(model.spell, ids)) if pieces is None else pieces, spelt=True)
    return pieces if kind is str else list(map(str.encode, pieces))


def decoded(model: Model, items: list[Any], kind: Any, in_bytes: bool | None) -> Any:
    """The text of a list of IDs, or of pieces."""
    if kind in (str, bytes):
        spelt = bool(items) and isinstance(items[0], str | bytes)
        text = model.decode_pieces(items) if spelt else model.decode(items)
        if text is None:
            text = "".join(model.surfaces(list(map(to_text, items))))
        return text if kind is str else text.encode()
    pieces = [to_text(item) if isinstance(item, str | bytes) else model.spell(model.checked(item)) for item in items]
    surfaces, ids = model.surfaces(pieces), list(map(model.find, pieces))
    text, ends = "".join(surfaces), list(accumulate(map(len, surfaces)))
    spans = list(zip([0, *ends], ends, strict=False))
    if kind in PROTOS:
        return _as_message(_proto(text, ids, pieces, spans), kind, "SentencePieceText")
    in_bytes = any(isinstance(item, bytes) for item in items[:1]) if not in_bytes else True
    return {"text": text.encode() if in_bytes else text, **_mapping(text, ids, pieces, spans, in_bytes)}


def normalized(normalizer: Normalizer, given: str | bytes, with_offsets: bool) -> Any:
    text = to_text(given)
    result = normalizer.normalize(text)
    if not with_offsets:
        return result if isinstance(given, str) else result.encode()
    origins = normalizer.origins(text)
    if isinstance(given, str):
        return result, origins or [0]
    if not origins:
        return b"", []
    places = _byte_places(text)
    sizes = [*(len(character.encode()) for character in result), 1]
    return result.encode(), [places[origin] for origin, size in zip(origins, sizes, strict=True) for _ in range(size)]


def _byte_places(text: str) -> list[int]:
    return list(accumulate((len(character.encode()) for character in text), initial=0))


def _mapping(text: str, ids: list[int], pieces: list[str], spans: Spans, in_bytes: bool) -> dict[str, Any]:
    if not in_bytes:
        return {"ids": ids, "pieces": pieces, "offsets": spans}
    places = _byte_places(text)
    offsets = [(places[start], places[stop]) for start, stop in spans]
    return {"ids": ids, "pieces": list(map(str.encode, pieces)), "offsets": offsets}


def _proto(text: str, ids: list[int], pieces: list[str], spans: Spans) -> bytes:
    places, fields = _byte_places(text), [field(_TEXT, text)]
    for number, piece, (start, stop) in zip(ids, pieces, spans, strict=True):
        members = {_PIECE: piece, _ID: number, _SURFACE: text[start:stop], _BEGIN: places[start], _END: places[stop]}
        fields.append(field(_PIECES, b"".join(field(*member) for member in members.items())))  # type: ignore[arg-type]
    return b"".join(fields)
