"""What `(?i)` means. It is worked out while parsing, so that no engine's own rules for case come into play."""

from __future__ import annotations

from functools import cache, lru_cache

import regex

from leantok.subword.steps.expressions.properties import cased_characters, set_of
from leantok.subword.steps.expressions.tree import Set, union
from leantok.subword.steps.expressions.writer import for_regex

_TURKISH = "\u0130\u0131"  # `regex` pairs these with i and I, and neither peer does


def members(characters: Set, candidates: str) -> set[str]:
    return set(regex.findall(for_regex(characters), candidates))


@lru_cache(maxsize=256)
def any_case(characters: Set) -> Set:
    """`characters`, and each character that equals one of them under Unicode's simple case folding."""
    cased = members(characters, cased_characters()).difference(_TURKISH)
    if not cased:
        return characters
    others = "".join(set(cased_characters()).difference(cased, _TURKISH))
    partners = regex.findall(f"(?V0i)[{''.join(sorted(cased))}]", others)  # letters alone, which need no escape
    return union(characters, set_of("".join(partners)))


@cache
def ligatures() -> dict[str, str]:
    """The characters that fold to several, by what they fold to, the shortest first: "ss" gives "ßẞ"."""
    found: dict[str, str] = {}
    for character in sorted(cased_characters(), key=lambda character: len(character.casefold())):
        folded = character.casefold()
        if len(folded) > 1:
            found[folded] = found.get(folded, "") + character
    return found
