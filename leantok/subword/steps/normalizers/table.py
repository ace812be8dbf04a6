"""The normalisers: a row for each kind, by its action."""

from __future__ import annotations

from leantok.subword.steps.description import MARK, MARKS, Row, Step, unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from leantok.subword.steps.description import Reading

    Json = dict[str, Any]

# The expressions of converted SentencePiece models, which run natively.
INNER_SPACES, OUTER_SPACES = " {2,}", r"\A +| +\z"


def _prepend(entry: Json, reading: Reading) -> Iterator[Step]:
    if entry["prepend"] == "":  # tokenizers then takes the first character's offsets away
        raise unsupported("the normalizer Prepend of nothing")
    yield Step("prepend", _text(entry["prepend"], "prepend"))


def _replace(entry: Json, reading: Reading) -> Iterator[Step]:
    pattern, content = entry["pattern"], _text(entry["content"], "content")
    if pattern == {"String": " "} and content == MARK and reading.alphabet == MARKS:
        yield Step("marks")
    elif pattern == {"Regex": INNER_SPACES}:
        yield Step("squeeze", " ", content)
    elif pattern == {"Regex": OUTER_SPACES} and not content:
        yield Step("strip", " ", "left right")
    elif pattern.get("String"):
        yield Step("replace", _text(pattern["String"], "pattern"), content)
    else:
        from leantok.subword.steps.expressions.matcher import from_hugging_face

        expression = "(?:)" if pattern == {"String": ""} else _text(pattern["Regex"], "pattern")
        yield Step("replace_matches", from_hugging_face(expression), content)


def _text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"the {field} of a normalizer must be a string, not {value!r:.80}")
    return value


def _strip(entry: Json, reading: Reading) -> Iterator[Step]:
    yield Step("strip", behavior=" ".join(end for end in ("left", "right") if entry[f"strip_{end}"]))


def _precompiled(entry: Json, reading: Reading) -> Iterator[Step]:
    from base64 import b64decode

    yield Step("precompiled", data=b64decode(_text(entry["precompiled_charsmap"], "charsmap"), validate=True))


def _edit(name: str) -> Callable[[Json, Reading], list[Step]]:
    return lambda entry, reading: [Step("edits", behavior=name)]


def _bert(entry: Json, reading: Reading) -> Iterator[Step]:
    def edits(**wanted: bool) -> list[Step]:
        names = " ".join(name for name in wanted if wanted[name])
        return [Step("edits", behavior=names)] if names else []

    lowercase = entry["lowercase"]
    strips_accents = lowercase if entry.get("strip_accents") is None else entry["strip_accents"]
    yield from edits(clean=entry["clean_text"], pad_han=entry["handle_chinese_chars"])
    yield from [Step("nfd")] if strips_accents else []
    yield from edits(drop_nonspacing=strips_accents, lowercase=lowercase)


_HERE = "leantok.subword.steps.normalizers"
NORMALIZERS = {
    "nfc": Row(f"{_HERE}.forms:NormalForm", "NFC", after_marks=True),
    "nfd": Row(f"{_HERE}.forms:NormalForm", "NFD"),
    "nfkc": Row(f"{_HERE}.forms:NormalForm", "NFKC"),
    "nfkd": Row(f"{_HERE}.forms:NormalForm", "NFKD"),
    "edits": Row(f"{_HERE}.edits:CharacterEdits", "BertNormalizer", _bert),
    "lowercase": Row(None, "Lowercase", _edit("lowercase"), after_marks=True),
    "strip_accents": Row(None, "StripAccents", _edit("drop_marks"), after_marks=True),
    "nmt": Row(None, "Nmt", _edit("nmt")),
    "strip": Row(f"{_HERE}.replacing:Strip", "Strip", _strip),
    "replace": Row(f"{_HERE}.replacing:ReplaceText", "Replace", _replace),
    "squeeze": Row(f"{_HERE}.replacing:ReplaceText"),
    "replace_matches": Row(f"{_HERE}.expression:ReplaceMatches"),
    "precompiled": Row(f"{_HERE}.precompiled:Precompiled", "Precompiled", _precompiled),
    "sentencepiece": Row(f"{_HERE}.sentencepiece:SentencePieceNormalizer"),
    "prepend": Row("leantok.subword.steps.marks:Prefix", "Prepend", _prepend),
    "marks": Row("leantok.subword.steps.marks:Marks"),
}


def simplify(steps: list[Step]) -> list[Step]:
    """Steps that do the same with less work."""
    if steps[-2:] == [Step("prepend", MARK), Step("marks")]:  # Llama 2's
        return [*steps[:-2], Step("prepend", " "), Step("marks")]
    return steps
