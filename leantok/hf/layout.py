"""From the IDs of texts to a model's inputs: truncation, the template's tokens, and padding.

The rules are those of `tokenizers`, which the tests compare them with.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import tokenizers


class Slot(NamedTuple):
    """One place of a template: text number `value`, or the special token with that ID."""

    is_special: bool
    value: int
    type_id: int


Template = tuple[Slot, ...]


def read_templates(post_processor: dict[str, Any] | None) -> dict[tuple[bool, bool], Template]:
    """The templates, by whether the input is a pair and whether special tokens are added.

    They are read off what the post-processor does to the one-token texts 0 and 1, which serves every kind of it.
    """
    model = {"type": "WordLevel", "vocab": {"0": 0, "1": 1}, "unk_token": "0"}
    stand_in = tokenizers.Tokenizer.from_str(json.dumps({"model": model, "post_processor": post_processor}))
    templates = {}
    for pair, special in product((False, True), repeat=2):
        seen = stand_in.encode("0", "1" if pair else None, add_special_tokens=special)
        templates[pair, special] = tuple(map(Slot, map(bool, seen.special_tokens_mask), seen.ids, seen.type_ids))
    return templates


class Truncation(NamedTuple):
    """The arguments of `tokenizers.Tokenizer.enable_truncation`."""

    max_length: int
    strategy: str
    direction: str

    def apply(self, sides: list[list[list[Any]]], template: Template) -> list[list[list[Any]]] | None:
        """Cut the first and any second text of each input to fit, or return None if that cannot be done."""
        room = self.max_length - sum(slot.is_special for slot in template)
        if room <= 0:
            return None
        cut = slice(None, room) if self.direction == "right" else slice(-room, None)
        if len(sides) == 1 and self.strategy != "only_second":
            return [[row[cut] if len(row) > room else row for row in sides[0]]]
        if len(sides) == 1:
            return None

        firsts, seconds = [], []
        for first, second in zip(*sides, strict=True):
            kept = self._share(len(first), len(second), room)
            if kept is None:
                return None
            firsts.append(self._keep(first, kept[0]))
            seconds.append(self._keep(second, kept[1]))
        return [firsts, seconds]

    def _share(self, first: int, second: int, room: int) -> tuple[int, int] | None:
        if first + second <= room:
            return first, second
        if self.strategy == "only_first":
            return (room - second, second) if room > second else None
        if self.strategy == "only_second":
            return (first, room - first) if room > first else None
        shorter = min(first, second, room // 2)
        return (room - shorter, shorter) if first > second else (shorter, room - shorter)

    def _keep(self, row: list[Any], count: int) -> list[Any]:
        return row[:count] if self.direction == "right" else row[len(row) - count :]


class Padding(NamedTuple):
    """The arguments of `tokenizers.Tokenizer.enable_padding`."""

    length: int | None
    pad_to_multiple_of: int | None
    direction: str
    pad_id: int
    pad_type_id: int
    pad_token: str

    def width(self, lengths: Sequence[int]) -> int:
        """The length that shorter rows are brought to."""
        width = max(lengths) if self.length is None else self.length
        return width + -width % self.pad_to_multiple_of if self.pad_to_multiple_of else width


def fill(template: Template, sides: list[list[list[Any]]], special: Any = None) -> list[list[Any]]:
    """A row for each input: its texts' values, and each template token's ID, or `special` in its place."""
    if len(template) == 1:
        return sides[0]
    rows = []
    for texts in zip(*sides, strict=True):
        row = []
        for is_special, value, _ in template:
            if is_special:
                row.append(value if special is None else special)
            else:
                row += texts[value]
        rows.append(row)
    return rows


def label(template: Template, sides: list[list[list[int]]], labels: Sequence[int]) -> list[list[int]]:
    """A row for each input, in which every token has the label of its place in the template."""
    rows = []
    for texts in zip(*sides, strict=True):
        row: list[int] = []
        for slot, value in zip(template, labels, strict=True):
            row += [value] * (1 if slot.is_special else len(texts[slot.value]))
        rows.append(row)
    return rows


def pad(rows: list[list[Any]], filler: Any, width: int, left: bool) -> list[list[Any]]:
    """Pad `rows` in place."""
    for row in rows:
        if len(row) < width:
            at = 0 if left else len(row)
            row[at:at] = [filler] * (width - len(row))
    return rows


def pad_array(rows: list[list[int]], filler: int, width: int, left: bool) -> np.ndarray:
    """The same as an int64 matrix, with no Python object for the padding. No row is longer than `width`."""
    matrix = np.full((len(rows), width), filler, dtype=np.int64)
    for line, row in zip(matrix, rows, strict=True):
        start = width - len(row) if left else 0
        line[start : start + len(row)] = row
    return matrix


def attention_array(lengths: Sequence[int], width: int, left: bool) -> np.ndarray:
    """The attention mask of such a matrix."""
    places = np.arange(width)
    return ((places[::-1] if left else places) < np.array(lengths)[:, None]).astype(np.int64)
