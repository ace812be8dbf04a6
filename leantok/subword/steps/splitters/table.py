"""The pre-tokenizers: a row for each kind, by its action."""

from __future__ import annotations

from leantok.subword.steps.description import MARK, MARKS, Row, Step, unsupported
from leantok.subword.steps.splitters.patterns import from_hugging_face
from leantok.subword.steps.splitters.scanners.table import BLOOM_SPLIT, DEEPSEEK_SPLITS, PATTERNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from leantok.subword.steps.description import Reading

    Json = dict[str, Any]

# What a Split may do with its expression's matches; and what it does with them when it is inverted, and so does that
# with the text between them. "Matches" keeps them alone, as tiktoken does.
INVERTED = {
    "Isolated": "Isolated",
    "Removed": "Matches",
    "MergedWithPrevious": "MergedWithNext",
    "MergedWithNext": "MergedWithPrevious",
    "Contiguous": "Contiguous",
}
_PREFIXES = {"always": "prefix", "first": "prefix_first", "never": None}


def _byte_level(entry: Json, reading: Reading) -> Iterator[Step]:
    if entry["add_prefix_space"]:
        yield Step("prefix", " ")
    if entry.get("use_regex", True):
        yield Step("split", PATTERNS["gpt2"], "Isolated")


def _digits(entry: Json, reading: Reading) -> Iterator[Step]:
    yield Step("digits" if entry["individual_digits"] else "numbers")


def _metaspace(entry: Json, reading: Reading) -> Iterator[Step]:
    replacement, scheme = _character(entry, "replacement"), entry.get("prepend_scheme", "always")
    if scheme not in _PREFIXES or (reading.alphabet == MARKS and replacement != MARK):
        raise unsupported(f"the pre-tokenizer Metaspace with replacement {replacement!r} and prepend_scheme {scheme!r}")
    as_spaces = reading.alphabet == MARKS
    yield Step("marks") if as_spaces else Step("replacement", replacement)
    if (prefix := _PREFIXES[scheme]) and entry.get("add_prefix_space") is not False:
        yield Step(prefix, " " if as_spaces else replacement)
    if entry.get("split") is not False:
        yield Step("words") if as_spaces else Step("delimiter", replacement, "MergedWithNext")


def _split(entry: Json, reading: Reading) -> Iterator[Step]:
    import re

    pattern, behavior = entry["pattern"], _behavior(entry)
    if reading.marked:
        if pattern != {"String": " "} or entry["invert"]:  # that one, Gemma's, has no space left to find
            raise unsupported(f"the pre-tokenizer Split after spaces have become {MARK}")
        return
    expression = from_hugging_face(pattern["Regex"] if "Regex" in pattern else re.escape(pattern["String"]))
    yield Step("split", expression, INVERTED[behavior] if entry["invert"] else behavior)


def _punctuation(entry: Json, reading: Reading) -> Iterator[Step]:
    yield Step("punctuation", "", _behavior(entry))


def _delimiter(entry: Json, reading: Reading) -> Iterator[Step]:
    yield Step("delimiter", _character(entry, "delimiter"), "Removed")


def _fixed_length(entry: Json, reading: Reading) -> Iterator[Step]:
    length = entry.get("length", 5)
    if type(length) is not int or length < 1:
        raise ValueError(f"the length of the pre-tokenizer FixedLength is {length!r}, not a positive whole number")
    yield Step("fixed_length", str(length))


def _behavior(entry: Json) -> str:
    behavior = entry.get("behavior", "Isolated")
    if behavior not in INVERTED:
        raise unsupported(f"the pre-tokenizer {entry['type']} with behavior {behavior!r}")
    return behavior


def _character(entry: Json, key: str) -> str:
    if not isinstance(entry[key], str) or len(entry[key]) != 1:
        raise ValueError(f"the {key} of the pre-tokenizer {entry['type']} is {entry[key]!r}, not one character")
    return entry[key]


_HERE = "leantok.subword.steps.splitters"
SPLITTERS = {
    "byte_level": Row(None, "ByteLevel", _byte_level),
    "split": Row(f"{_HERE}.matches:divider_for", "Split", _split, after_marks=True),
    "digits": Row(f"{_HERE}.dividers:Digits", "Digits", _digits, after_marks=True),
    "numbers": Row(f"{_HERE}.dividers:Digits"),
    "bert": Row(f"{_HERE}.runs:Runs", "BertPreTokenizer"),
    "whitespace": Row(f"{_HERE}.runs:Runs", "Whitespace"),
    "whitespace_split": Row(f"{_HERE}.runs:Runs", "WhitespaceSplit"),
    "punctuation": Row(f"{_HERE}.delimited:Delimited", "Punctuation", _punctuation, after_marks=True),
    "delimiter": Row(f"{_HERE}.delimited:Delimited", "CharDelimiterSplit", _delimiter),
    "fixed_length": Row(f"{_HERE}.matches:FixedLength", "FixedLength", _fixed_length, after_marks=True),
    "marks": Row("leantok.subword.steps.marks:Marks", "Metaspace", _metaspace, after_marks=True),
    "replacement": Row(f"{_HERE}.spaces:Replacement"),
    "spaced_words": Row(f"{_HERE}.spaces:SpacedWords"),
    "prefix": Row("leantok.subword.steps.marks:Prefix"),
    "prefix_first": Row("leantok.subword.steps.marks:Prefix"),
    "words": Row(f"{_HERE}.dividers:Words"),
}


def _isolating(*expressions: str) -> list[Step]:
    return [Step("split", expression, "Isolated") for expression in expressions]


# Steps that stand together, and others that do the same with less work.
_SHORTCUTS = [
    (_isolating(*DEEPSEEK_SPLITS), _isolating(PATTERNS["deepseek"])),
    (_isolating(BLOOM_SPLIT), _isolating(PATTERNS["bloom"])),
    (
        [Step("whitespace_split"), Step("marks"), Step("prefix", " "), Step("words")],  # XLM-R's and T5's
        [Step("spaced_words"), Step("marks"), Step("words")],
    ),
]


def simplify(steps: list[Step]) -> list[Step]:
    """Steps that do the same with less work."""
    steps = list(steps)
    for slow, fast in _SHORTCUTS:
        for start in range(len(steps)):
            if steps[start : start + len(slow)] == slow:
                steps[start : start + len(slow)] = fast
    return steps
