"""Hugging Face's `tokenizer.json`."""

from __future__ import annotations

import json
from itertools import chain, islice
from operator import attrgetter

from leantok._runtime.files import atomic_write
from leantok.subword.description import Description
from leantok.subword.formats.json_files import read_object, shaped_as
from leantok.subword.models.members import Members
from leantok.subword.models.table import MODELS, definition_of
from leantok.subword.steps.chain import SEQUENCES, flatten, read_steps, write_steps
from leantok.subword.steps.description import AS_SPELT, AddedToken, unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    Json = dict[str, Any]

SLICE = 1 << 10  # members that are written at a time
_ID = attrgetter("id")
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
# The fields, of any part, that are true or false; and those that may also be null.
_BOOLEAN = {*_FLAGS, "clean_text", "handle_chinese_chars", "lowercase", "strip_left", "strip_right", "invert"}
_BOOLEAN |= {"individual_digits", "trim_offsets", "use_regex"}
_OPTIONAL = {"strip_accents", "add_prefix_space", "split", "fuse_unk", "byte_fallback", "ignore_merges"}


def read(path: str, pattern: str | None = None) -> Description:
    return parse(read_object(path, "model", ("vocab", "merges")))


def parse(document: Json) -> Description:
    """The added tokens have no IDs yet: `tokenizers` ignores the file's, and numbers them as they come."""
    with shaped_as("tokenizer.json"):
        entry = document["model"]
        if document.get("version", "1.0") != "1.0":
            raise unsupported(f"the version {document['version']!r} of tokenizer.json")
        json_type = entry.get("type") or _untyped_model(entry)
        name = next((name for name, row in MODELS.items() if row.json_type == json_type), None)
        if name is None:
            raise unsupported(f"the model {json_type}")
        steps, alphabet = read_steps(document)
        _check_flags(document)
        added = [
            AddedToken(token["content"], **{flag: bool(token.get(flag)) for flag in _FLAGS})
            for token in document.get("added_tokens") or ()
            if token["content"] != ""
        ]
        if not all(isinstance(token.content, str) for token in added):
            raise TypeError("an added token's content is not a string")
        special = {token.content for token in added if token.special}
        return Description(steps, definition_of(name).read_json(entry, alphabet, special), added)


def _check_flags(document: Json) -> None:
    """The string "false" would count as true."""
    steps = (step for part, members in SEQUENCES.items() for step in flatten(document.get(part), members))
    for entry in chain(steps, [document["model"]], document.get("added_tokens") or ()):
        for key, value in entry.items():
            if type(value) is not bool and (key in _BOOLEAN or (key in _OPTIONAL and value is not None)):
                owner = entry.get("type") or entry.get("content") or "the model"
                raise ValueError(f"the {key} of {owner} is {value!r:.40}, not true or false")


def _untyped_model(entry: Json) -> str:
    """Early files don't name their model."""
    if "merges" in entry:
        return "BPE"
    tokens = entry["vocab"]
    if (tokens.container if isinstance(tokens, Members) else type(tokens)) is list:
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in entry else "WordLevel"


def dump(description: Description, *, model: bool = True) -> Json:
    """Without `model`, its large values are left empty."""
    document = _outline(description)
    for key, value in document["model"].items():
        if isinstance(value, Members):
            document["model"][key] = value.container(value.items if model else ())
    return document


def write(path: str, description: Description) -> None:
    """What `dump` gives, written a slice at a time."""
    document = _outline(description)
    large = {key: value for key, value in document["model"].items() if isinstance(value, Members)}
    document["model"] = {key: value for key, value in document["model"].items() if key not in large}
    with atomic_write(path) as file:
        file.write(_to_json(document).removesuffix(b"}}"))  # the model comes last
        for key, members in large.items():
            file.write(b", %b: " % _to_json(key))
            _write_members(file, members)
        file.write(b"}}\n")


def _write_members(file: BinaryIO, members: Members) -> None:
    brackets, items, separator = _to_json(members.container()), iter(members.items), b""
    file.write(brackets[:1])
    while part := members.container(islice(items, SLICE)):
        file.write(separator + _to_json(part)[1:-1])
        separator = b", "
    file.write(brackets[1:])


def _to_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


def _outline(description: Description) -> Json:
    model, steps = description.model, write_steps(description.steps)
    added = [
        {"id": token.id, "content": token.content, **{flag: bool(getattr(token, flag)) for flag in _FLAGS}}
        for token in sorted(description.added, key=_ID)
        if token.normalized != AS_SPELT
    ]
    entry = definition_of(model.name).write_json(model, _model_tokens(description))
    if len(added) < len(description.added):  # tokenizers has no such tokens: a Split parts them, to be looked up whole
        entry["ignore_merges"] = True
    return {
        "version": "1.0",
        "truncation": steps.pop("truncation"),
        "padding": steps.pop("padding"),
        "added_tokens": added,
        **steps,
        "model": {"type": MODELS[model.name].json_type, **entry},
    }


def _model_tokens(description: Description) -> Iterator[tuple[str, int]]:
    """Each spelling and ID that the model must list for `tokenizers` to number the added tokens as we do."""
    outside = {token.content: token.id for token in sorted(description.added, key=_ID)}
    count = 0
    for spelling, number in description.model.vocabulary.spellings():
        if outside.pop(spelling, number) != number:
            raise ValueError(
                f"the added token {spelling!r} is spelt as token {number} is, "
                "and a tokenizer.json cannot tell them apart; save it as .leantok"
            )
        count += 1
        yield spelling, number
    if list(outside.values()) != list(range(count, count + len(outside))):
        yield from outside.items()
