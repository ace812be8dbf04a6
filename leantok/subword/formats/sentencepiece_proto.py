"""The fields of a SentencePiece `.model`: its pieces, and the settings that bear on encoding and decoding."""

from __future__ import annotations

import math
from collections import namedtuple

from leantok.subword.formats.protobuf import BYTES, FIXED32, FLOAT, NUMBER, field, fields
from leantok.subword.models.pieces import BYTE, CONTROL, NORMAL, UNKNOWN, Piece
from leantok.subword.steps.description import MAX_ID, unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

MAX_FILE = 1 << 28  # bytes
MAX_PIECE = 7999  # bytes, as in sentencepiece

Spec = namedtuple(
    "Spec",
    "model_type byte_fallback normalization charsmap add_dummy_prefix remove_extra_whitespaces "
    "unk_piece bos_piece eos_piece pad_piece unk_surface",
    defaults=("unigram", False, "identity", b"", True, True, "<unk>", "<s>", "</s>", "<pad>", " \u2047 "),
)

# The numbers of the fields: of the model, of a piece, and of the settings that are not in Spec.
_PIECE, _TRAINER, _NORMALIZER, _DENORMALIZER = 1, 2, 3, 5
_SPELLING, _SCORE, _ROLE = 1, 2, 3
_VOCAB_SIZE, _SPACE_AS_SUFFIX, _CHARSMAP, _ESCAPE_SPACES = 4, 24, 2, 5
_ID_FIELDS = {"unk_piece": 40, "bos_piece": 41, "eos_piece": 42, "pad_piece": 43}
_MODEL_TYPES = {1: "unigram", 2: "bpe", 3: "word", 4: "char"}
_SPEC_FIELDS = {
    "model_type": (_TRAINER, 3),
    "byte_fallback": (_TRAINER, 35),
    "unk_surface": (_TRAINER, 44),
    "unk_piece": (_TRAINER, 45),
    "bos_piece": (_TRAINER, 46),
    "eos_piece": (_TRAINER, 47),
    "pad_piece": (_TRAINER, 48),
    "normalization": (_NORMALIZER, 1),
    "charsmap": (_NORMALIZER, _CHARSMAP),
    "add_dummy_prefix": (_NORMALIZER, 3),
    "remove_extra_whitespaces": (_NORMALIZER, 4),
}
_PIECE_KINDS = {_SPELLING: BYTES, _SCORE: FIXED32, _ROLE: NUMBER}
_PIECE_KEY, _SPELLING_KEY, _SCORE_KEY = field(_PIECE, b"")[0], field(_SPELLING, b"")[0], field(_SCORE, 0.0)[0]
_USUAL_OVERHEAD = 3 + FLOAT.size  # the two keys, the spelling's size and the score
_ONE_BYTE = 128  # smaller numbers take one


def is_model(head: bytes) -> bool:
    """Whether a file begins with a piece."""
    try:
        number, kind, piece, _ = next(fields(head))
        return (number, kind) == (_PIECE, BYTES) and len(_read_piece(piece).spelling) > 0
    except (ValueError, StopIteration):
        return False


def read_model(data: bytes) -> tuple[list[Piece], bytes]:
    """The pieces, and all the other fields as they are."""
    if len(data) > MAX_FILE:
        raise ValueError(f"a SentencePiece model has at most {MAX_FILE:,} bytes")
    pieces: list[Piece] = []
    settings, start = bytearray(), 0
    try:
        for number, kind, value, end in fields(data):
            if (number, kind) != (_PIECE, BYTES):
                settings += data[start:end]
            elif len(pieces) > MAX_ID:
                raise ValueError(f"the limit is {MAX_ID + 1:,}")
            else:
                pieces.append(_read_piece(value))
            start = end
    except ValueError as error:
        raise ValueError(f"not a valid SentencePiece model, after {len(pieces):,} pieces: {error}") from None
    return pieces, bytes(settings)


def _read_piece(message: Any) -> Piece:
    # Nearly every piece is a short spelling and a score, and is read here in a fifth of the time.
    size = len(message) - _USUAL_OVERHEAD
    if 0 < size < _ONE_BYTE and (message[0], message[1], message[size + 2]) == (_SPELLING_KEY, size, _SCORE_KEY):
        (score,) = FLOAT.unpack_from(message, size + 3)
        if math.isfinite(score):
            return Piece(message[2 : size + 2].decode(), score, NORMAL)

    found: dict[int, Any] = {
        number: value for number, kind, value, _ in fields(message) if _PIECE_KINDS.get(number) == kind
    }
    spelling, role = found.get(_SPELLING, b""), found.get(_ROLE, NORMAL)
    (score,) = FLOAT.unpack(found.get(_SCORE, bytes(FLOAT.size)))
    if not 0 < len(spelling) <= MAX_PIECE:
        raise ValueError(f"a piece has 1 to {MAX_PIECE:,} bytes, not {len(spelling):,}")
    if not NORMAL <= role <= BYTE or not math.isfinite(score):
        raise ValueError(f"the piece {spelling!r:.40} has the type {role} and the score {score}")
    return Piece(spelling.decode(), score, role)


def read_spec(settings: bytes) -> Spec:
    """The settings of a model. One that leantok does not follow is refused by name."""
    found: dict[tuple[int, int], Any] = {}
    try:
        for message, kind, members, _ in fields(settings):
            if message in (_TRAINER, _NORMALIZER, _DENORMALIZER) and kind == BYTES:
                found |= {(message, number): value for number, _, value, _ in fields(members)}  # type: ignore[arg-type]
        spec = Spec(**{name: _setting(name, found[at]) for name, at in _SPEC_FIELDS.items() if at in found})
    except ValueError as error:
        raise ValueError(f"not a valid SentencePiece model, in its settings: {error}") from None
    if not any(message == _NORMALIZER for message, _ in found):
        # Every writer gives these, and they come last. The defaults would be another tokenizer, in silence.
        raise ValueError("the SentencePiece model has no normalizer_spec: the file is cut short, or is not one")
    refused = {
        f"model_type {spec.model_type}": spec.model_type not in ("unigram", "bpe"),
        "treat_whitespace_as_suffix": found.get((_TRAINER, _SPACE_AS_SUFFIX)),
        "escape_whitespaces off": not found.get((_NORMALIZER, _ESCAPE_SPACES), True),
        "a denormalizer": found.get((_DENORMALIZER, _CHARSMAP)),
    }
    for name, present in refused.items():
        if present:
            raise unsupported(f"a SentencePiece model with {name}")
    return spec


def _setting(name: str, value: int | bytes) -> object:
    default = Spec._field_defaults[name]
    if isinstance(value, int) != (name == "model_type" or isinstance(default, bool)):
        raise ValueError(f"{name} is {value!r:.40}")
    if isinstance(value, int):
        return _MODEL_TYPES.get(value, value) if name == "model_type" else bool(value)
    if name.endswith("_piece"):
        return value.decode() or default
    return value if name == "charsmap" else value.decode()


def special_id(spec: Spec, name: str, ids: dict[str, tuple[int, int]]) -> int:
    """The ID of `unk_piece`, `bos_piece`, `eos_piece` or `pad_piece`, or -1. `ids` has each piece's ID and role."""
    number, role = ids.get(getattr(spec, name), (-1, NORMAL))
    return number if role == (UNKNOWN if name == "unk_piece" else CONTROL) else -1


def write_spec(spec: Spec, pieces: Sequence[Piece]) -> bytes:
    """What `read_spec` reads. The IDs and the size are for other programs: sentencepiece goes by the pieces."""
    values = spec._asdict() | {"model_type": {name: n for n, name in _MODEL_TYPES.items()}[spec.model_type]}
    messages = {_TRAINER: field(_VOCAB_SIZE, len(pieces)), _NORMALIZER: b""}
    for name, (message, number) in _SPEC_FIELDS.items():
        messages[message] += field(number, values[name])
    ids = {piece.spelling: (n, piece.role) for n, piece in enumerate(pieces) if piece.role in (UNKNOWN, CONTROL)}
    for name, number in _ID_FIELDS.items():
        messages[_TRAINER] += field(number, special_id(spec, name, ids))
    return b"".join(field(*message) for message in messages.items())


def resized(settings: bytes, count: int) -> bytes:
    """`settings`, for a model of `count` pieces. Of two values of a field, the later counts."""
    trainers = (members for message, kind, members, _ in fields(settings) if (message, kind) == (_TRAINER, BYTES))
    sizes = [value for members in trainers for number, _, value, _ in fields(members) if number == _VOCAB_SIZE]  # type: ignore[arg-type]
    return settings if sizes[-1:] == [count] else settings + field(_TRAINER, field(_VOCAB_SIZE, count))


def write_pieces(pieces: Iterable[Piece]) -> Iterator[bytes]:
    for spelling, score, role in pieces:
        data = spelling.encode()
        size = len(data) + _USUAL_OVERHEAD
        if role == NORMAL and size < _ONE_BYTE:  # the same bytes as below, in a fifth of the time
            yield b"%c%c%c%c%b%c%b" % (_PIECE_KEY, size, _SPELLING_KEY, len(data), data, _SCORE_KEY, FLOAT.pack(score))
        else:
            members = field(_SPELLING, data) + field(_SCORE, float(score))
            yield field(_PIECE, members if role == NORMAL else members + field(_ROLE, role))
