"""Hugging Face's `tokenizer.json`, for byte-level and SentencePiece-style BPE."""

from __future__ import annotations

import json
import os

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
    from collections.abc import Iterable, Sequence
    from typing import Any

    from leantok.bpe.steps import Steps

    Json = dict[str, Any]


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
    try:
        document = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON in UTF-8: {getattr(error, 'msg', error)}") from None
    if not isinstance(document, dict):
        raise ValueError(f"expected a JSON object, not a {type(document).__name__}")
    return document


def write_file(path: str | os.PathLike[str], document: Json) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(document, ensure_ascii=False).encode() + b"\n")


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


def spellings(vocabulary: Vocabulary, sentencepiece: bool) -> dict[str, int]:
    ids: dict[str, int] = {}
    for number, kind in enumerate(vocabulary.sections["token_kinds"]):
        if kind != TokenKind.ABSENT:
            ids.setdefault(spell(vocabulary.token(number) or b"", kind, sentencepiece), number)
    return ids


def dump(vocabulary: Vocabulary | None, steps: Steps, added: Sequence[AddedToken]) -> Json:
    """With no vocabulary, the model's tokens and merges are left empty."""
    model: Json = {
        "type": "BPE",
        "dropout": None,
        "unk_token": None,
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": False,
        "byte_fallback": steps.sentencepiece,
        "ignore_merges": False,
        "vocab": {},
        "merges": [],
    }
    added = sorted(added, key=lambda token: token.id)
    if vocabulary is not None:
        model.update(_dump_vocabulary(vocabulary, steps.sentencepiece, added))
    fields = ("id", "content", "single_word", "lstrip", "rstrip", "normalized", "special")
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{field: getattr(token, field) for field in fields} for token in added],
        **write_steps(steps),
        "model": model,
    }


def _dump_vocabulary(vocabulary: Vocabulary, sentencepiece: bool, added: Sequence[AddedToken]) -> Json:
    ids = spellings(vocabulary, sentencepiece)
    for token in added:
        if ids.get(token.content, token.id) != token.id:
            raise ValueError(
                f"the added token {token.content!r} is spelt as token {ids[token.content]} is, "
                "and a tokenizer.json cannot tell them apart; save it as .leantok"
            )
    outside = {token.content: token.id for token in added if token.content not in ids}
    if list(outside.values()) != list(range(len(ids), len(ids) + len(outside))):
        ids = dict(sorted({**ids, **outside}.items(), key=lambda item: item[1]))  # or tokenizers would renumber them
    merges = [
        [spell(left, TokenKind.TEXT, sentencepiece), spell(right, TokenKind.TEXT, sentencepiece)]
        for left, right, _ in vocabulary.merges()
    ]
    missing, unknown = vocabulary.missing_byte
    has_unknown = missing in (MissingByte.UNKNOWN, MissingByte.FUSED_UNKNOWN)
    return {
        "unk_token": next((spelling for spelling in ids if ids[spelling] == unknown), None) if has_unknown else None,
        "fuse_unk": missing == MissingByte.FUSED_UNKNOWN,
        "ignore_merges": vocabulary.has_whole_tokens,
        "vocab": ids,
        "merges": merges,
    }
