"""Hugging Face's `tokenizer.json`, for byte-level and SentencePiece-style BPE."""

from __future__ import annotations

import json
import os
from itertools import islice
from operator import attrgetter

from leantok._native.files import atomic_write
from leantok.bpe.compiler import compile_vocabulary
from leantok.bpe.formats.hugging_face_steps import read_steps, unsupported, write_steps
from leantok.bpe.formats.json_slices import Slices, find_value
from leantok.bpe.spellings import spell
from leantok.bpe.steps import AddedToken
from leantok.bpe.token_table import TokenTable
from leantok.bpe.vocabulary import MissingByte, TokenKind, Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any, BinaryIO

    from leantok.bpe.steps import Steps

    Json = dict[str, Any]

SLICE = 1 << 10  # members that are written at a time
_ID = attrgetter("id")


def read_file(path: str | os.PathLike[str]) -> Json:
    """A `tokenizer.json`, with the model's tokens and merges left as Slices."""
    with open(path, "rb") as file:
        data = file.read()
    model = find_value(data, data.find(b"{"), "model", "{")
    starts = {key: find_value(data, model, key, bracket) for key, bracket in (("vocab", "{"), ("merges", "["))}
    large = {key: Slices(data, start) for key, start in starts.items() if start >= 0}
    rest, position = b"", 0
    for value in sorted(large.values(), key=lambda value: value.start):
        rest += data[position : value.start + 1]
        position = value.stop
    document = _parse_object(rest + data[position:])
    if large and isinstance(document.get("model"), dict):
        document["model"].update(large)
    return document


def _parse_object(data: bytes) -> Json:
    if not data.strip():
        raise ValueError("the file is empty")
    try:
        document = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON in UTF-8: {getattr(error, 'msg', error)}") from None
    if not isinstance(document, dict):
        raise ValueError(f"expected a JSON object, not a {type(document).__name__}")
    return document


def write_file(path: str | os.PathLike[str], vocabulary: Vocabulary, steps: Steps, added: Sequence[AddedToken]) -> None:
    """What `dump` gives, written a slice at a time."""
    document = _outline(vocabulary, steps, added)
    with atomic_write(path) as file:
        file.write(_to_json(document).removesuffix(b"}}") + b', "vocab": {')  # the model comes last
        _write_members(file, _model_tokens(vocabulary, steps, added), dict)
        file.write(b'}, "merges": [')
        _write_members(file, _model_merges(vocabulary, steps), list)
        file.write(b"]}}\n")


def _write_members(file: BinaryIO, members: Iterator[Any], container: type) -> None:
    separator = b""
    while part := container(islice(members, SLICE)):
        file.write(separator + _to_json(part)[1:-1])
        separator = b", "


def _to_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def read_settings(folder: str | os.PathLike[str]) -> Json:
    """What transformers keeps beside a `tokenizer.json`."""
    config, template = os.path.join(folder, "tokenizer_config.json"), os.path.join(folder, "chat_template.jinja")
    settings = {}
    if os.path.exists(config):
        try:
            with open(config, "rb") as settings_file:
                settings = _parse_object(settings_file.read())
        except ValueError as error:
            raise ValueError(f"{config}: {error}") from None
    if os.path.exists(template):
        with open(template, encoding="utf-8-sig") as file:
            settings["chat_template"] = file.read()
    return settings


def parse(document: Json) -> tuple[Vocabulary, Steps, list[AddedToken]]:
    """The added tokens have no IDs yet: `tokenizers` ignores the file's, and numbers them as they come."""
    try:
        model = document["model"]
        kind = model.get("type") or ("BPE" if "merges" in model else _untyped_model(model))
        if kind != "BPE":
            raise unsupported(f"the model {kind}")
        for option in ("dropout", "continuing_subword_prefix", "end_of_word_suffix"):
            if model.get(option):
                raise unsupported(f"BPE with {option} {model[option]!r}")
        steps = read_steps(document)
        added = [
            AddedToken(token["content"], -1, *(bool(token.get(flag)) for flag in AddedToken._fields[2:]))
            for token in document.get("added_tokens") or ()
            if token["content"] != ""
        ]
        if not all(isinstance(token.content, str) for token in added):
            raise TypeError("an added token's content is not a string")
        return _compile(model, steps.sentencepiece, {token.content for token in added if token.special}), steps, added
    except KeyError as error:
        raise ValueError(f"not a valid tokenizer.json: {error} is missing") from None
    except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise ValueError(f"not a valid tokenizer.json: {error}") from None


def _untyped_model(model: Json) -> str:
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"


def _compile(model: Json, sentencepiece: bool, special: set[str]) -> Vocabulary:
    table, merges = TokenTable(), bytearray()
    for ids in _in_slices(model["vocab"]):
        table.add_spellings(ids, sentencepiece, bool(model.get("ignore_merges")), special)
    table.seal()
    for listed in _in_slices(model["merges"]):
        merges += table.number_merges(listed, sentencepiece)
    if not sentencepiece and model.get("byte_fallback") and table.find_spelling("<0xC4>", False) is not None:
        raise unsupported("ByteLevel together with byte_fallback")

    missing, unknown = MissingByte.DROPPED, None
    if model.get("unk_token") is not None:
        unknown = table.find_spelling(model["unk_token"], sentencepiece)
        missing = MissingByte.FUSED_UNKNOWN if model.get("fuse_unk") else MissingByte.UNKNOWN
        if unknown is None:
            missing = MissingByte.REFUSED
    return Vocabulary(compile_vocabulary(table, merges, sentencepiece, missing, unknown or 0))


def _in_slices(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Slices) else [value]


def spellings(vocabulary: Vocabulary, sentencepiece: bool) -> Iterator[tuple[str, int]]:
    """Each token as it is spelt, and its ID; of equal tokens, the first."""
    for number, kind in enumerate(vocabulary.sections["token_kinds"]):
        token = vocabulary.token(number)
        if token is not None and (not token or vocabulary.find(token, kind) == number):
            yield spell(token, kind, sentencepiece), number


def dump(vocabulary: Vocabulary | None, steps: Steps, added: Sequence[AddedToken]) -> Json:
    """With no vocabulary, the model's tokens and merges are left empty."""
    document = _outline(vocabulary, steps, added)
    document["model"]["vocab"] = dict(_model_tokens(vocabulary, steps, added)) if vocabulary else {}
    document["model"]["merges"] = list(_model_merges(vocabulary, steps)) if vocabulary else []
    return document


def _outline(vocabulary: Vocabulary | None, steps: Steps, added: Sequence[AddedToken]) -> Json:
    missing, unknown = vocabulary.missing_byte if vocabulary else (MissingByte.DROPPED, 0)
    unknown_token = None
    if vocabulary and missing in (MissingByte.UNKNOWN, MissingByte.FUSED_UNKNOWN):
        kind = vocabulary.sections["token_kinds"][unknown]
        unknown_token = spell(vocabulary.token(unknown) or b"", kind, steps.sentencepiece)
    fields = ("id", "content", "single_word", "lstrip", "rstrip", "normalized", "special")
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{field: getattr(token, field) for field in fields} for token in sorted(added, key=_ID)],
        **write_steps(steps),
        "model": {
            "type": "BPE",
            "dropout": None,
            "unk_token": unknown_token,
            "continuing_subword_prefix": None,
            "end_of_word_suffix": None,
            "fuse_unk": missing == MissingByte.FUSED_UNKNOWN,
            "byte_fallback": steps.sentencepiece,
            "ignore_merges": bool(vocabulary and vocabulary.has_whole_tokens),
        },
    }


def _model_tokens(vocabulary: Vocabulary, steps: Steps, added: Sequence[AddedToken]) -> Iterator[tuple[str, int]]:
    outside = {token.content: token.id for token in sorted(added, key=_ID)}
    count = 0
    for spelling, number in spellings(vocabulary, steps.sentencepiece):
        if outside.pop(spelling, number) != number:
            raise ValueError(
                f"the added token {spelling!r} is spelt as token {number} is, "
                "and a tokenizer.json cannot tell them apart; save it as .leantok"
            )
        count += 1
        yield spelling, number
    if list(outside.values()) != list(range(count, count + len(outside))):  # tokenizers would renumber them
        yield from outside.items()


def _model_merges(vocabulary: Vocabulary, steps: Steps) -> Iterator[list[str]]:
    for left, right, _ in vocabulary.merges():
        yield [spell(left, TokenKind.TEXT, steps.sentencepiece), spell(right, TokenKind.TEXT, steps.sentencepiece)]
