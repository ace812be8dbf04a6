"""A tokenizer's steps, from their JSON form and back. One that cannot be followed exactly is refused by name."""

from __future__ import annotations

import json

from leantok.subword.steps.decoders import check_decoder
from leantok.subword.steps.description import BYTES, MARKS, MAX_STEPS, TEXT, Reading, Step, Steps, unsupported
from leantok.subword.steps.normalizers import table as normalizers
from leantok.subword.steps.post_processors import read_post_processor
from leantok.subword.steps.splitters import table as splitters
from leantok.subword.steps.splitters.patterns import Splitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from leantok.subword.steps.description import Row

    Json = dict[str, Any]

SEQUENCES = {  # for each part, the key under which a Sequence has its members
    "normalizer": "normalizers",
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}
KEPT = ("truncation", "padding", *SEQUENCES)


def read_steps(document: Json) -> tuple[Steps, str]:
    """The steps of a `tokenizer.json`, and the alphabet of the text that they give to the model."""
    normalizing = list(flatten(document.get("normalizer"), "normalizers"))
    splitting = list(flatten(document.get("pre_tokenizer"), "pretokenizers"))
    types = [entry["type"] for entry in splitting]
    if "ByteLevel" in types[:-1]:
        raise unsupported(f"the pre-tokenizer {types[types.index('ByteLevel') + 1]} after ByteLevel")
    alphabet = BYTES if "ByteLevel" in types else MARKS if _marks_spaces(normalizing, splitting) else TEXT
    first, second = _read_chain(normalizing, splitting, alphabet)
    if len(first) + len(second) > MAX_STEPS:
        raise ValueError(f"a tokenizer may have at most {MAX_STEPS} steps")
    check_decoder(document.get("decoder"))
    processors = list(flatten(document.get("post_processor"), "processors"))
    kept = json.dumps({key: document.get(key) for key in KEPT})
    return Steps(first, second, *read_post_processor(processors), kept), alphabet


def write_steps(steps: Steps) -> Json:
    """The entries KEPT. Steps that came from no `tokenizer.json` are one pattern, of which only the matches count."""
    if steps.json:
        kept = json.loads(steps.json)
        if not isinstance(kept, dict) or not set(kept) <= set(KEPT):
            raise ValueError("the tokenizer's file is damaged: its steps are not those of a tokenizer.json")
        return dict.fromkeys(KEPT) | kept
    splitter = Splitter(steps.pattern or "")
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    leaves_gaps = splitter.scanner is None
    split = {
        "type": "Split",
        "pattern": {"Regex": splitter.hugging_face_expression},
        "behavior": "Removed" if leaves_gaps else "Isolated",
        "invert": leaves_gaps,
    }
    pre_tokenizer: Json = {"type": "Sequence", "pretokenizers": [split, byte_level]}
    if splitter.is_gpt2:
        pre_tokenizer = {**byte_level, "use_regex": True}
    return dict.fromkeys(KEPT) | {"pre_tokenizer": pre_tokenizer, "decoder": {**byte_level}}


def flatten(entry: Json | None, members: str) -> Iterator[Json]:
    """The entries that are not a Sequence, in order. `members` is the key under which a Sequence has its own."""
    if entry is not None and entry["type"] == "Sequence":
        for member in entry[members]:
            yield from flatten(member, members)
    elif entry is not None:
        yield entry


def _marks_spaces(normalizing: list[Json], splitting: list[Json]) -> bool:
    """Whether a step turns spaces into marks, and those after it can work on text that has spaces in their place."""
    try:
        first, second = _read_chain(normalizing, splitting, MARKS)
    except ValueError:
        return False
    return Step("marks") in first + second


def _read_chain(
    normalizing: list[Json], splitting: list[Json], alphabet: str
) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    first, reading = _read_entries(normalizing, normalizers.NORMALIZERS, "normalizer", Reading(alphabet, False))
    second, _ = _read_entries(splitting, splitters.SPLITTERS, "pre-tokenizer", reading)
    return tuple(normalizers.simplify(first)), tuple(splitters.simplify(second))


def _read_entries(
    entries: list[Json], rows: Mapping[str, Row], noun: str, reading: Reading
) -> tuple[list[Step], Reading]:
    actions = {row.json_type: action for action, row in rows.items() if row.json_type}
    steps: list[Step] = []
    for entry in entries:
        action = actions.get(entry["type"])
        if action is None:
            raise unsupported(f"the {noun} {entry['type']}")
        row = rows[action]
        if reading.marked and not row.after_marks:
            raise unsupported(f"the {noun} {entry['type']} after spaces have become marks")
        steps += row.read(entry, reading) if row.read else [Step(action)]
        reading = reading._replace(marked=reading.marked or Step("marks") in steps)
    return steps, reading
