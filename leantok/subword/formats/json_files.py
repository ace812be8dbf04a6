"""Reading the JSON files of tokenizers."""

from __future__ import annotations

import json
import os
from contextlib import contextmanager
from itertools import chain

from leantok.subword.formats.json_slices import Slices, find_value
from leantok.subword.models.members import Members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    Json = dict[str, Any]


def read_object(path: str, parent: str | None = None, large: Sequence[str] = ()) -> Json:
    """The object in a file. The `large` values in it, or in its object `parent`, are left unparsed, as Members."""
    with open(path, "rb") as file:
        data = file.read()
    opening = data.find(b"{") if parent is None else find_value(data, data.find(b"{"), parent, "{")
    slices = {key: Slices(data, start) for key in large if (start := find_value(data, opening, key, "{[")) >= 0}
    rest, position = b"", 0
    for value in sorted(slices.values(), key=lambda value: value.start):
        rest += data[position : value.start + 1]
        position = value.stop
    document = _parse_object(rest + data[position:])
    holder = document if parent is None else document.get(parent)
    if isinstance(holder, dict):
        for key, value in slices.items():
            is_object = data[value.start] == ord("{")
            items = chain.from_iterable(map(dict.items, value) if is_object else value)
            holder[key] = Members(dict if is_object else list, items)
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


def read_beside(folder: str, name: str) -> Json:
    """The object in a file that a folder may have."""
    path = os.path.join(folder, name)
    try:
        return read_object(path) if os.path.exists(path) else {}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_settings(folder: str) -> Json:
    """What transformers keeps beside a tokenizer's file."""
    settings, template = read_beside(folder, "tokenizer_config.json"), os.path.join(folder, "chat_template.jinja")
    if os.path.exists(template):
        with open(template, encoding="utf-8-sig") as file:
            settings["chat_template"] = file.read()
    return settings


@contextmanager
def shaped_as(name: str) -> Iterator[None]:
    """Turns what goes wrong in reading a document of the wrong shape into a ValueError."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"not a valid {name}: {error} is missing") from None
    except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise ValueError(f"not a valid {name}: {error}") from None
