"""Mistral's `tekken.json`: tiktoken's ranks and pattern, with the IDs moved up past those of the special tokens."""

from __future__ import annotations

import json
from base64 import b64decode
from itertools import islice

from leantok.subword.description import Description
from leantok.subword.formats.json_files import read_object, shaped_as
from leantok.subword.formats.ranks import compile_ranks
from leantok.subword.formats.side_files import check_size, framing_entry
from leantok.subword.models.members import items_of
from leantok.subword.steps.chain import write_steps
from leantok.subword.steps.decoders import JOIN
from leantok.subword.steps.description import MAX_ID, AddedToken
from leantok.subword.steps.stages import from_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from leantok.subword.steps.description import Steps

    Json = dict[str, Any]

MAX_SPECIAL = 1 << 16
_EARLY_VERSIONS = ("v1", "v2", "v3", "v7")  # which need not list their special tokens, since all have these
_EARLY_SPECIAL = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] "
    "[IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)
_ROLES = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}


def read(path: str, pattern: str | None = None) -> Description:
    check_size(path)
    document = read_object(path, None, ("vocab",))
    with shaped_as("tekken.json"):
        config = document["config"]
        size = _count(config, "default_vocab_size", MAX_ID + 1)
        special = _special_ids(document, _count(config, "default_num_special_tokens", min(size, MAX_SPECIAL)))
        model = compile_ranks(_numbered(items_of(document, "vocab", list), len(special), size))
        steps = _steps(config["pattern"], special)
    roles = {role: spelling for role, spelling in _ROLES.items() if spelling in special}
    return Description(steps, model, [AddedToken(*item) for item in special.items()], json.dumps(roles))


def _count(config: Json, key: str, most: int) -> int:
    if type(config[key]) is not int or not 0 <= config[key] <= most:
        raise ValueError(f"{key} is {config[key]!r:.40}; expected a whole number from 0 to {most:,}")
    return config[key]


def _special_ids(document: Json, count: int) -> dict[str, int]:
    """Those that the file does not name are called by their numbers."""
    listed, version = document.get("special_tokens"), document["config"].get("version")
    if listed is not None:
        spellings = [entry["token_str"] for entry in _in_order(listed, "special token")]
    elif version in _EARLY_VERSIONS:
        spellings = _EARLY_SPECIAL.split()
    else:
        raise ValueError(f"a tekken.json of version {version!r:.40} must list its special_tokens")
    if len(spellings) > count:
        raise ValueError(f"there are {len(spellings):,} special tokens, but default_num_special_tokens is {count:,}")
    spellings += [f"<SPECIAL_{number}>" for number in range(len(spellings), count)]
    ids: dict[str, int] = {}
    for number, spelling in enumerate(spellings):
        if not isinstance(spelling, str) or ids.setdefault(spelling, number) != number:
            raise ValueError(f"special token {number}, {spelling!r:.40}, is listed twice or is not a string")
    return ids


def _numbered(entries: Iterable[Json], first_id: int, size: int) -> Iterator[tuple[bytes, int]]:
    """A file lists more tokens than its model uses. The others are left out."""
    count = first_id
    for entry in islice(_in_order(entries, "token"), size - first_id):
        try:
            token = b64decode(entry["token_bytes"], validate=True)
        except ValueError:
            raise ValueError(f"token {entry['rank']} is not in base64: {entry['token_bytes']!r:.40}") from None
        yield token, count
        count += 1
    if count < size:
        raise ValueError(f"default_vocab_size is {size:,}, but there are only {count:,} tokens")


def _in_order(entries: Iterable[Json], noun: str) -> Iterator[Json]:
    for rank, entry in enumerate(entries):
        if entry["rank"] != rank:
            raise ValueError(f"{noun} {rank} has the rank {entry['rank']!r:.40}; the ranks must count up from 0")
        yield entry


def _steps(pattern: str, special: dict[str, int]) -> Steps:
    steps = from_pattern(pattern)
    if "<s>" not in special:
        return steps
    document = write_steps(steps) | {"post_processor": framing_entry(["<s>"], [], special)}
    return steps._replace(before=(special["<s>"],), json=json.dumps(document), decoder=json.dumps(JOIN))
