"""`.leantok`: the compiled vocabulary's sections as they are, and the rest of the tokenizer in a few more."""

from __future__ import annotations

import struct
from itertools import accumulate, pairwise

from leantok._native.mapped import Tables, write_tables
from leantok.bpe.steps import BEHAVIORS, MAX_ID, NORMALIZERS, SPLITTERS, TRIM_BUT_PREFIX, AddedToken, Step, Steps
from leantok.bpe.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Sequence

KIND = "tokenizer"
VERSION = 1
_FLAGS = [tuple(bool(bits >> i & 1) for i in range(5)) for bits in range(32)]  # of an AddedToken


def write(
    path: str | os.PathLike[str],
    vocabulary: Vocabulary,
    steps: Steps,
    added: Sequence[AddedToken],
    settings: str,
    extension: Sequence[int],
) -> None:
    sections = {
        "options": _numbers([steps.sentencepiece, steps.strips_prefix, steps.trim]),
        "ids_before": _numbers(steps.before),
        "ids_after": _numbers(steps.after),
        **_pack("normalizers", [field for step in steps.normalizers for field in step]),
        **_pack("splitters", [field for step in steps.splitters for field in step]),
        **_pack("added", [token.content for token in added]),
        "added_ids": _numbers([token.id for token in added]),
        "added_flags": bytes(_FLAGS.index(tuple(token[2:])) for token in added),
        "json": steps.json.encode(),
        "settings": settings.encode(),
        "extension": _numbers(extension),
    }
    write_tables(path, KIND, VERSION, {**sections, **vocabulary.sections})


def read(path: str | os.PathLike[str], verify: bool) -> tuple[Vocabulary, Steps, list[AddedToken], str, list[int]]:
    """What `write` was given."""
    tables = Tables.open(path, KIND, VERSION)
    if verify:
        tables.verify()
    vocabulary = Vocabulary(tables)
    try:
        sentencepiece, strips_prefix, trim = tables.array("options", "I")
        steps = Steps(
            _read_steps(tables, "normalizers", NORMALIZERS),
            _read_steps(tables, "splitters", SPLITTERS),
            bool(sentencepiece),
            bool(strips_prefix),
            min(trim, TRIM_BUT_PREFIX),
            tuple(tables.array("ids_before", "I")),
            tuple(tables.array("ids_after", "I")),
            str(tables["json"], "utf-8"),
        )
        fields = zip(_unpack(tables, "added"), tables.array("added_ids", "I"), tables["added_flags"], strict=True)
        added = [AddedToken(content, token, *_FLAGS[flags % 32]) for content, token, flags in fields]
        if not all(token.content and token.id <= MAX_ID for token in added):
            raise ValueError("an added token is empty or has too high an ID")
        return vocabulary, steps, added, str(tables["settings"], "utf-8"), tables.array("extension", "I").tolist()
    except ValueError as error:
        raise error if str(error).startswith(tables.source) else tables.damaged(str(error)) from None


def _numbers(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _pack(name: str, texts: Sequence[str]) -> dict[str, bytes]:
    return {name: "".join(texts).encode(), f"{name}_ends": _numbers([*accumulate(map(len, texts))])}


def _unpack(tables: Tables, name: str) -> list[str]:
    text, ends = str(tables[name], "utf-8"), [0, *tables.array(f"{name}_ends", "I")]
    if ends != sorted(ends):
        raise ValueError(f"the offsets of {name!r} are out of order")
    return [text[start:stop] for start, stop in pairwise(ends)]


def _read_steps(tables: Tables, name: str, actions: Sequence[str]) -> tuple[Step, ...]:
    fields = _unpack(tables, name)
    steps = tuple(map(Step._make, zip(fields[::3], fields[1::3], fields[2::3], strict=True)))
    for step in steps:
        if step.action not in actions or step.behavior not in (BEHAVIORS if step.action == "split" else ("",)):
            raise ValueError(f"unknown step {step}")
    return steps
