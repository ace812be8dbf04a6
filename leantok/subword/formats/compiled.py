"""`.leantok`: the model's sections as they are, and the rest of the tokenizer in a few more."""

from __future__ import annotations

import struct
from itertools import accumulate, pairwise

from leantok._runtime.mapped import Tables, write_tables
from leantok.subword.description import Description
from leantok.subword.models.table import open_model
from leantok.subword.steps.description import ALPHABETS, AS_SPELT, MAX_ID, TRIM_BUT_PREFIX, AddedToken, Step, Steps
from leantok.subword.steps.stages import check_steps
from leantok.subword.vocab.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

KIND = "tokenizer"
VERSION = 2
# The flags of an AddedToken, by the byte that holds them: a bit for each, and one more for AS_SPELT.
_FLAGS: list[tuple[int, ...]] = [tuple(bool(bits >> i & 1) for i in range(5)) for bits in range(32)]
_FLAGS += [(special, AS_SPELT, *rest) for special, _, *rest in _FLAGS]


def write(path: str, description: Description) -> None:
    steps, model, added, settings, extension, extras = description
    sections = {
        **_pack("model", [model.name, model.vocabulary.alphabet]),
        "model_digest": model.digest(),
        "options": _numbers([steps.trim]),
        "ids_before": _numbers(steps.before),
        "ids_after": _numbers(steps.after),
        **_pack_steps("normalizers", steps.normalizers),
        **_pack_steps("splitters", steps.splitters),
        **_pack("added", [token.content for token in added]),
        "added_ids": _numbers([token.id for token in added]),
        "added_flags": bytes(_FLAGS.index(tuple(token[2:])) for token in added),
        "json": steps.json.encode(),
        "decoder": steps.decoder.encode(),
        "settings": settings.encode(),
        "extension": _numbers(extension),
        **_pack("extras", list(extras)),
        **{f"extra_{name}": data for name, data in extras.items()},
    }
    write_tables(path, KIND, VERSION, {**sections, **model.vocabulary.sections})


def read(path: str, pattern: str | None = None) -> Description:
    tables = Tables.open(path, KIND, VERSION)
    try:
        description = _read_first_version(tables) if tables.version == 1 else _read(tables)
        check_steps(description.steps)
        return description
    except ValueError as error:
        raise error if str(error).startswith(tables.source) else tables.damaged(str(error)) from None


def _read(tables: Tables) -> Description:
    name, alphabet = _unpack(tables, "model")
    if alphabet not in ALPHABETS:
        raise ValueError(f"unknown alphabet {alphabet!r}")
    (trim,) = tables.array("options", "I")
    steps = Steps(*_read_chain(tables), min(trim, TRIM_BUT_PREFIX), *_read_frame(tables), _text(tables, "decoder"))
    extras = {extra: tables[f"extra_{extra}"] for extra in _unpack(tables, "extras")}
    return Description(steps, open_model(name, Vocabulary(tables, alphabet)), *_read_additions(tables), extras)


def _read_first_version(tables: Tables) -> Description:
    from leantok.subword.formats import released

    marked, strips_prefix, trim = tables.array("options", "I")
    options = marked, strips_prefix, min(trim, TRIM_BUT_PREFIX)
    steps = released.Steps(*_read_chain(tables), *options, *_read_frame(tables))
    return released.describe(tables, steps, *_read_additions(tables))


def _read_chain(tables: Tables) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    return _unpack_steps(tables, "normalizers"), _unpack_steps(tables, "splitters")


def _read_frame(tables: Tables) -> tuple[tuple[int, ...], tuple[int, ...], str]:
    return tuple(tables.array("ids_before", "I")), tuple(tables.array("ids_after", "I")), _text(tables, "json")


def _read_additions(tables: Tables) -> tuple[list[AddedToken], str, list[int]]:
    fields = zip(_unpack(tables, "added"), tables.array("added_ids", "I"), tables["added_flags"], strict=True)
    added = [AddedToken(content, token, *_FLAGS[flags % len(_FLAGS)]) for content, token, flags in fields]
    if not all(token.content and token.id <= MAX_ID for token in added):
        raise ValueError("an added token is empty or has too high an ID")
    return added, _text(tables, "settings"), tables.array("extension", "I").tolist()


def _numbers(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _text(tables: Tables, name: str) -> str:
    return str(tables[name], "utf-8")


def _pack(name: str, texts: Sequence[str]) -> dict[str, bytes]:
    return {name: "".join(texts).encode(), f"{name}_ends": _numbers([*accumulate(map(len, texts))])}


def _unpack(tables: Tables, name: str) -> list[str]:
    text, ends = _text(tables, name), [0, *tables.array(f"{name}_ends", "I")]
    if ends != sorted(ends):
        raise ValueError(f"the offsets of {name!r} are out of order")
    return [text[start:stop] for start, stop in pairwise(ends)]


def _pack_steps(name: str, steps: Sequence[Step]) -> dict[str, bytes]:
    data = {f"{name}_{i}": step.data for i, step in enumerate(steps) if step.data}
    return _pack(name, [field for step in steps for field in step[:3]]) | data


def _unpack_steps(tables: Tables, name: str) -> tuple[Step, ...]:
    fields = _unpack(tables, name)
    return tuple(
        Step(*strings, tables[f"{name}_{i}"] if f"{name}_{i}" in tables else b"")  # noqa: SIM401
        for i, strings in enumerate(zip(fields[::3], fields[1::3], fields[2::3], strict=True))
    )
