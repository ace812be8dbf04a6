"""SentencePiece's `.model`, Unigram or BPE. One that is read gives sentencepiece's IDs and text."""

from __future__ import annotations

import base64
import json
import re
from collections import namedtuple

from leantok._runtime.files import atomic_write
from leantok.subword.description import Description
from leantok.subword.formats.sentencepiece_proto import (
    MAX_FILE,
    Spec,
    read_model,
    read_spec,
    resized,
    write_pieces,
    write_spec,
)
from leantok.subword.models.pieces import BYTE, CONTROL, NORMAL, UNKNOWN, USER_DEFINED
from leantok.subword.steps.description import AS_SPELT, MARK, MARKS, AddedToken, Step, Steps, unsupported
from leantok.subword.steps.normalizers.table import INNER_SPACES, OUTER_SPACES
from leantok.subword.steps.stages import make_stages

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Sequence
    from typing import Any

    from leantok.subword.models.pieces import Piece

    Json = dict[str, Any]

SETTINGS = "spm"  # among a description's extras: all the fields of the file but its pieces
_BYTE_PIECES = frozenset(f"<0x{byte:02X}>" for byte in range(256))

# What one pass over the pieces finds: the unknown piece's ID; by ID, those that are not NORMAL; whether each mark
# begins a word.
_Survey = namedtuple("_Survey", "unknown reserved has_words")


def read(path: str | os.PathLike[str], pattern: str | None = None) -> Description:
    with open(path, "rb") as file:
        return parse(file.read(MAX_FILE + 1))


def parse(data: bytes) -> Description:
    pieces, settings = read_model(data)
    description = describe(pieces, read_spec(settings), settings)
    make_stages(description.steps)  # damaged rules are refused now, and not at the first text
    return description


def write(path: str | os.PathLike[str], description: Description) -> None:
    try:
        data = serialize(description)
    except ValueError as error:
        raise ValueError(f"{path}: {error}; save it as .json or .leantok") from None
    with atomic_write(path) as file:
        file.write(data)


def serialize(description: Description) -> bytes:
    from leantok.subword.formats.sentencepiece_export import convert

    pieces, spec = convert(description, spec_of(description))
    settings = description.extras.get(SETTINGS)
    settings = write_spec(spec, pieces) if settings is None else resized(bytes(settings), len(pieces))
    _survey(pieces, spec)
    return b"".join(write_pieces(pieces)) + settings


def spec_of(description: Description) -> Spec | None:
    """The settings of a tokenizer that came from a `.model`, or was trained as one."""
    settings = description.extras.get(SETTINGS)
    return None if settings is None else read_spec(bytes(settings))


def describe(pieces: Sequence[Piece], spec: Spec, settings: bytes | None = None) -> Description:
    """The tokenizer of these pieces. `settings` is `spec` as a file has it."""
    survey = _survey(pieces, spec)
    unknown, reserved = survey.unknown, survey.reserved
    if spec.model_type == "bpe":
        from leantok.subword.models.bpe.by_score import from_pieces as bpe

        model = bpe(pieces, unknown=unknown, byte_fallback=spec.byte_fallback)
    else:
        from leantok.subword.models.unigram.definition import from_pieces as unigram

        model = unigram(pieces, MARKS, unknown=unknown, byte_fallback=spec.byte_fallback, rules="sentencepiece")
    special = {piece.spelling: n for n, piece in reserved.items() if piece.role in (UNKNOWN, CONTROL)}
    roles = {f"{role}_token": getattr(spec, f"{role}_piece") for role in ("bos", "eos", "pad")}
    roles = {role: piece for role, piece in roles.items() if piece in special} | {"unk_token": pieces[unknown].spelling}
    added = [AddedToken(spelling, number) for spelling, number in special.items()]
    if spec.model_type == "bpe":  # which finds its user-defined pieces first, where Unigram only favours them
        added += [AddedToken(p.spelling, n, False, AS_SPELT) for n, p in reserved.items() if p.role == USER_DEFINED]
    return Description(
        _steps(spec, survey),
        model,
        tuple(added),
        json.dumps(roles),
        extras={SETTINGS: write_spec(spec, pieces) if settings is None else settings},
    )


def _survey(pieces: Sequence[Piece], spec: Spec) -> _Survey:
    """It refuses what sentencepiece refuses, and what we cannot follow."""
    seen: set[str] = set()
    reserved: dict[int, Piece] = {}
    has_mark = has_inner_mark = False
    for number, piece in enumerate(pieces):
        spelling, _, role = piece
        if spelling in seen:
            raise ValueError(f"the piece {spelling!r} is there twice")
        seen.add(spelling)
        if (role == BYTE) != (spelling in _BYTE_PIECES) or (role == BYTE and not spec.byte_fallback):
            raise unsupported(f"the piece {spelling!r}, with the type {role} and byte_fallback {spec.byte_fallback},")
        if role != NORMAL:
            reserved[number] = piece
        has_mark |= spelling == MARK and role in (NORMAL, USER_DEFINED)
        has_inner_mark |= MARK in spelling[1:]
    if spec.byte_fallback and not seen >= _BYTE_PIECES:
        raise ValueError(f"the model has byte_fallback, but no piece {min(_BYTE_PIECES - seen)}")
    if spec.byte_fallback and not has_mark:
        raise unsupported(f"byte_fallback without an ordinary piece {MARK}")
    unknown = [number for number, piece in reserved.items() if piece.role == UNKNOWN]
    if len(unknown) != 1:
        raise ValueError(f"a SentencePiece model needs one unknown piece, and this has {len(unknown)}")
    return _Survey(unknown[0], reserved, has_mark and not has_inner_mark)


def _steps(spec: Spec, survey: _Survey) -> Steps:
    """The steps that do as sentencepiece does; their JSON form is the nearest that `tokenizers` has."""
    unknown, reserved, has_words = survey
    user_defined = [piece.spelling for piece in reserved.values() if piece.role == USER_DEFINED]
    flags = ["escape", *["prefix"] * spec.add_dummy_prefix, *["squeeze"] * spec.remove_extra_whitespaces]
    normalizer = Step("sentencepiece", "\0".join(user_defined), " ".join(flags), spec.charsmap)
    decoder = {
        "type": "SentencePiece",
        "byte_fallback": spec.byte_fallback,
        "strip": "all" if spec.remove_extra_whitespaces else "first" if spec.add_dummy_prefix else "none",
        "control": [piece.spelling for piece in reserved.values() if piece.role == CONTROL],
        "unknown": reserved[unknown].spelling,
        "unknown_text": spec.unk_surface,
    }
    document = json.dumps(_json_form(spec, has_words, user_defined if spec.model_type == "bpe" else []))
    splitters = (Step("words"),) if has_words and spec.model_type == "bpe" else ()
    return Steps((normalizer, Step("marks")), splitters, json=document, decoder=json.dumps(decoder))


def _json_form(spec: Spec, has_words: bool, isolated: Sequence[str]) -> Json:
    """`has_words`: each mark begins a word, so text can be split there. No merge touches an `isolated` piece."""
    normalizers = []
    if spec.charsmap:
        normalizers.append({"type": "Precompiled", "precompiled_charsmap": base64.b64encode(spec.charsmap).decode()})
    if spec.remove_extra_whitespaces:
        normalizers += [_replace("Regex", OUTER_SPACES, ""), _replace("Regex", INNER_SPACES, " ")]
    if spec.add_dummy_prefix:
        normalizers.append({"type": "Prepend", "prepend": MARK})
    normalizers.append(_replace("String", " ", MARK))

    decoders = [_replace("String", MARK, " "), {"type": "ByteFallback"}, {"type": "Fuse"}]
    if spec.add_dummy_prefix:
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    splitters: list[Json] = []
    if isolated:
        expression = "|".join(map(re.escape, sorted(isolated, key=len, reverse=True)))
        splitters.append({"type": "Split", "pattern": {"Regex": expression}, "behavior": "Isolated", "invert": False})
    if has_words:
        splitters.append({"type": "Metaspace", "replacement": MARK, "prepend_scheme": "never", "split": True})
    return {
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splitters} if splitters else None,
        "decoder": {"type": "Sequence", "decoders": decoders},
    }


def _replace(kind: str, pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}
