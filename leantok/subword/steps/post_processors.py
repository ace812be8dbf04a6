"""Post-processors: the IDs that go round a text or a pair, their type IDs, and how offsets are trimmed."""

from __future__ import annotations

from itertools import combinations

from leantok.subword.steps.description import KEEP_SPACES, MAX_ID, TRIM_BUT_PREFIX, TRIM_SPACES, unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
    Template = list[tuple[int | str, int]]  # an ID, or "A" or "B" for a text; and its type ID

_PLAIN: tuple[Template, Template] = [("A", 0)], [("A", 0), ("B", 1)]


def _bert(entry: Json) -> tuple[Template, Template]:
    first, separator = entry["cls"][1], entry["sep"][1]
    single: Template = [(first, 0), ("A", 0), (separator, 0)]
    return single, [*single, ("B", 1), (separator, 1)]


def _roberta(entry: Json) -> tuple[Template, Template]:
    single, pair = _bert(entry)
    if entry.get("trim_offsets") is None or entry.get("add_prefix_space") is None:  # tokenizers reads it as BERT's
        return single, pair
    return single, [*single, single[-1], ("B", 0), single[-1]]


def _template(entry: Json) -> tuple[Template, Template]:
    templates: tuple[Template, Template] = [], []
    for template, pieces in zip(templates, (entry["single"], entry["pair"]), strict=True):
        for piece in pieces:
            if "Sequence" in piece:
                template.append((piece["Sequence"]["id"], piece["Sequence"]["type_id"]))
            else:
                token = piece["SpecialToken"]
                template += [(number, token["type_id"]) for number in entry["special_tokens"][token["id"]]["ids"]]
    return templates


# For each type, what gives its templates for a single text and for a pair; None if it adds nothing.
POST_PROCESSORS = {
    "ByteLevel": None,
    "BertProcessing": _bert,
    "RobertaProcessing": _roberta,
    "TemplateProcessing": _template,
}


def read_templates(entries: list[Json]) -> tuple[Template, Template]:
    """For a single text, and for a pair."""
    templates = _PLAIN
    for entry in entries:
        if entry["type"] not in POST_PROCESSORS:
            raise unsupported(f"the post-processor {entry['type']}")
        if read := POST_PROCESSORS[entry["type"]]:
            if templates != _PLAIN:
                raise unsupported(f"the post-processor {entry['type']} after another that adds tokens")
            templates = read(entry)
    for item, _ in templates[0] + templates[1]:
        if item not in ("A", "B") and (type(item) is not int or not 0 <= item <= MAX_ID):
            raise ValueError(f"the post-processor adds {item!r}, which is not an ID")
    return templates


def read_post_processor(entries: list[Json]) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
    """How offsets are trimmed, and the IDs before and after a single text."""
    items: list[Any] = [item for item, _ in read_templates(entries)[0]]
    if items.count("A") != 1 or "B" in items:
        raise unsupported("a TemplateProcessing that does not hold the text exactly once")
    trimming = [entry for entry in entries if entry.get("trim_offsets") and entry["add_prefix_space"] is not None]
    trims = [TRIM_BUT_PREFIX if entry["add_prefix_space"] else TRIM_SPACES for entry in trimming]
    if len(trims) > 1:
        raise unsupported("a second post-processor with trim_offsets")
    for earlier, entry in combinations(entries, 2):  # these two join their tokens to the text, which is then not first
        keeps_prefix = entry.get("trim_offsets") and entry["add_prefix_space"]
        if keeps_prefix and earlier["type"] in ("BertProcessing", "RobertaProcessing"):
            raise unsupported(f"trim_offsets with add_prefix_space after {earlier['type']}")
    text = items.index("A")
    return trims[0] if trims else KEEP_SPACES, tuple(items[:text]), tuple(items[text + 1 :])
