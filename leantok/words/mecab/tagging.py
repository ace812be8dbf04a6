"""The context IDs, and the usual cost, that a dictionary gives to words with certain features."""

from __future__ import annotations

import os
import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from leantok.words.mecab.features import BLANK, Features
from leantok.words.mecab.settings import MAX_POS_ID, whole_number

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from leantok.words.mecab.dictionary import MecabDictionary

DEFAULT_POS_ID = 1  # what MeCab gives every word if there is no pos-id.def
SECTION = re.compile(r"\[(unigram|left|right) rewrite\]")
FIELD = re.compile(r"\$([0-9]{1,4})")


class Kind(NamedTuple):
    """The lexemes of a dictionary that have the same IDs."""

    left_id: int
    right_id: int
    pos_id: int
    cost: int  # their mean
    size: int
    features: Features  # of one of them


class Rule(NamedTuple):
    """A line of rewrite.def or pos-id.def."""

    pattern: list[tuple[int, list[str]]]  # the fields that it tests, and what each may be
    length: int  # how many fields it needs
    result: str

    def matches(self, features: Sequence[str]) -> bool:
        return len(features) >= self.length and all(features[i] in values for i, values in self.pattern)


class Tagging:
    """A dictionary's own `.def` files decide where it has them, as in `mecab-dict-index`. Else its words show."""

    def __init__(self, dictionary: MecabDictionary) -> None:
        self._dictionary = dictionary
        self._likest: dict[tuple[str, ...], Kind | None] = {}

    def contexts(self, features: Features) -> tuple[int, int] | None:
        """The left and right ID in the matrix, or None if the dictionary has no such part of speech."""
        left_id, right_id = self._defined_id("left", features), self._defined_id("right", features)
        right_ids, left_ids = self._dictionary.shape
        if left_id is not None and right_id is not None and left_id < left_ids and right_id < right_ids:
            return self._dictionary.contexts(left_id, right_id)
        kind = self.likest(features)
        return kind and (kind.left_id, kind.right_id)

    def pos_id(self, features: Sequence[str]) -> int:
        if not self._pos_rules:
            return DEFAULT_POS_ID
        return next((int(rule.result) for rule in self._pos_rules if rule.matches(features)), MAX_POS_ID)

    def likest(self, features: Features) -> Kind | None:
        """The largest of the kinds that agree longest with the fields of `features` that are not blank."""
        tag = features[: features.POS_DEPTH]
        if tag not in self._likest:
            kinds = self._kinds.get(tag[0], [])
            for i, field in enumerate(tag[1:], 1):
                if field not in ("", BLANK):
                    kinds = [kind for kind in kinds if kind.features[i : i + 1] == (field,)] or kinds
            self._likest[tag] = max(kinds, key=lambda kind: kind.size, default=None)
        return self._likest[tag]

    def pos_of(self, lexeme: Sequence[int]) -> str:
        """The part of speech of a lexeme, by its IDs alone: a compact dictionary may have no features."""
        return self._pos_by_ids.get(tuple(lexeme[:3]), "")

    @cached_property
    def _pos_by_ids(self) -> dict[tuple[int, ...], str]:
        return {kind[:3]: pos for pos, kinds in self._kinds.items() for kind in kinds}

    @cached_property
    def _kinds(self) -> dict[str, list[Kind]]:
        by_pos: dict[str, list[Kind]] = {}
        for *numbers, line in self._dictionary.kinds():
            kind = Kind._make((*numbers, self._dictionary.split(line)))
            by_pos.setdefault(kind.features.pos, []).append(kind)
        return by_pos

    def _defined_id(self, side: str, features: Features) -> int | None:
        rule = next((rule for rule in self._rewrites.get(side, ()) if rule.matches(features)), None)
        if rule is None:
            return None
        fields = dict(enumerate(features, 1))
        return self._ids[side].get(FIELD.sub(lambda field: fields.get(int(field[1]), BLANK), rule.result))

    @cached_property
    def _rewrites(self) -> dict[str, list[Rule]]:
        sections: dict[str, list[Rule]] = {}
        rules: list[Rule] = []
        for place, line in self._lines("rewrite.def"):
            if section := SECTION.fullmatch(line):
                rules = sections.setdefault(section[1], [])
            else:
                rules.append(_rule(*_halves(place, line)))
        return sections

    @cached_property
    def _ids(self) -> dict[str, dict[str, int]]:
        ids: dict[str, dict[str, int]] = {"left": {}, "right": {}}
        for side, table in ids.items():
            for place, line in self._lines(f"{side}-id.def"):
                number, features = _halves(place, line)
                table[features] = _id(place, number)
        return ids

    @cached_property
    def _pos_rules(self) -> list[Rule]:
        halves = ((place, *_halves(place, line)) for place, line in self._lines("pos-id.def"))
        return [_rule(pattern, str(_id(place, number))) for place, pattern, number in halves]

    def _lines(self, name: str) -> Iterator[tuple[str, str]]:
        """The lines of a definition, each with its place. One that was left in EUC-JP cannot match, and is not used."""
        text = (self._dictionary.definition(name) or b"").decode("utf-8-sig", "replace")
        for number, line in enumerate(() if "\ufffd" in text else text.split("\n"), 1):
            if line.strip() and not line.startswith("#"):
                yield f"{os.path.join(self._dictionary.source, name)}:{number}", line.strip()


@lru_cache(maxsize=8)
def tagging_of(dictionary: MecabDictionary) -> Tagging:
    """One for all the engines on a dictionary, since learning its kinds reads every lexeme."""
    return Tagging(dictionary)


def _halves(place: str, line: str) -> tuple[str, str]:
    halves = re.split("[ \t]+", line, maxsplit=1)
    if len(halves) != 2:
        raise ValueError(f"{place}: expected two fields with a space between them, not {line!r:.60}")
    return halves[0], halves[1]


def _id(place: str, number: str) -> int:
    try:
        return whole_number(number, 0, MAX_POS_ID)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _rule(pattern: str, result: str) -> Rule:
    """In `pattern`, `*` is any field and `(a|b)` is either."""
    fields = Features.parse(pattern)
    tested = [(i, field) for i, field in enumerate(fields) if not field.startswith(BLANK)]
    choices = [(i, field[1:-1].split("|") if re.fullmatch(r"\(.+\)", field) else [field]) for i, field in tested]
    return Rule(choices, len(fields), result)
