"""The syntax of fancy-regex, which tiktoken and rustbpe run. What stands in brackets is that of Rust's regex."""

from __future__ import annotations

import re

from leantok.subword.steps.expressions import properties
from leantok.subword.steps.expressions.cases import any_case
from leantok.subword.steps.expressions.limits import check
from leantok.subword.steps.expressions.parser import IN_LINE, LINE_END, NEWLINE, Parser, word_edge
from leantok.subword.steps.expressions.properties import NAMED, loose, ranges
from leantok.subword.steps.expressions.tree import (
    ANY,
    EMPTY,
    TEXT_END,
    TEXT_START,
    Atomic,
    Complement,
    Intersection,
    Look,
    Node,
    Repeat,
    Set,
    UnsupportedError,
    complement,
    difference,
    literal,
    sequence,
    union,
)

_WORD = union(properties.WORD, NAMED["joincontrol"])
_POSIX = {  # ASCII alone
    "alnum": "30-39 41-5A 61-7A",
    "alpha": "41-5A 61-7A",
    "ascii": "0-7F",
    "blank": "9 20",
    "cntrl": "0-1F 7F",
    "digit": "30-39",
    "graph": "21-7E",
    "lower": "61-7A",
    "print": "20-7E",
    "punct": "21-2F 3A-40 5B-60 7B-7E",
    "space": "9-D 20",
    "upper": "41-5A",
    "word": "30-39 41-5A 5F 61-7A",
    "xdigit": "30-39 41-46 61-66",
}
_OWN_NAMES = {
    "alnum": properties.ALPHANUMERIC,
    "blank": properties.BLANK,
    "cntrl": NAMED["cc"],
    "graph": complement(union(properties.SPACE, NAMED["c"])),
    "print": complement(NAMED["c"]),
    "word": _WORD,
}
_WORD_EDGES = {
    "start": word_edge(_WORD, before=False, after=True),
    "end": word_edge(_WORD, before=True, after=False),
    "start-half": Look(_WORD, behind=True, negated=True),
    "end-half": Look(_WORD, negated=True),
}
_OPERATORS = ("&&", "--", "~~")
_MAX_SYMMETRIC_DIFFERENCES = 8  # each doubles the size of what comes before it


def parse_fancy(expression: str, *, strict: bool = False) -> Node:
    r"""Unless `strict`, this also takes what people write for `regex`: blocks, `[\w-.]` and `(?=a)?`."""
    parser = _FancyParser(expression)
    tree = parser.parse()
    if strict and parser.beyond_fancy:
        raise parser.invalid("syntax that fancy-regex lacks")
    check(tree)
    return tree


class _FancyParser(Parser):
    word = _WORD
    spaces = r" \t\r\n"
    symmetric_differences = 0
    beyond_fancy = False

    def repeated(self, node: Node) -> Node:
        counts = self.short_repeat() or self._braces()
        if counts is None:
            return node
        if node == EMPTY:
            raise self.invalid("nothing to repeat")
        self.beyond_fancy |= isinstance(node, Look)
        self.skip_comments()
        lazy = self.take("?") != ("U" in self.flags)
        repeat = Repeat(node, *counts, lazy=lazy and counts[0] != counts[1])
        return Atomic(repeat) if self.take("+") else repeat

    def _braces(self) -> tuple[int, int | None] | None:
        """An interval. A brace that begins none is a literal."""
        start = self.position
        parts = []
        for pattern in (r"\{", r"\d*", ",?", r"\d*", r"\}"):
            self.skip_comments()
            found = self.take_match(pattern)
            parts.append(found[0] if found else "")
        opening, least, comma, most, closing = parts
        if opening and closing and (comma or (least and not most)):
            return self.interval(least, most if comma else least)
        self.position = start
        return None

    def special(self, character: str) -> Node:
        if character == ".":
            return ANY if "s" in self.flags else IN_LINE
        if "m" in self.flags:
            return Look(IN_LINE, behind=True, negated=True) if character == "^" else LINE_END
        return TEXT_START if character == "^" else TEXT_END

    def character(self, character: str) -> Node:
        return self._cased(literal(character))

    def _cased(self, characters: Set) -> Set:
        return any_case(characters) if "i" in self.flags else characters

    def group(self) -> Node:
        self.skip_comments()
        if named := self.take_match(r"\?P<([^>]+)>"):
            return self.capture(named[1])
        if named := self.take_match(r"\?P=([^)]*)\)"):
            return self.backreference(named[1])
        if self.sees("?P>"):
            raise UnsupportedError("the subroutine call (?P>")
        return super().group()

    def flag_group(self) -> Node:
        """Flags on their own hold to the end of the nearest `(?:` or `(?flags:` group. No other kind stops them."""
        found = self.take_match(r"([imsxuUR\s]*)(?:-([imsxUR\s]*))?([:)])")
        if not found or found[0] in (")", "-)", "-:"):
            raise self.invalid("an unknown kind of group or flag")
        if "R" in found[1] or found[0].split() != [found[0]]:
            raise UnsupportedError(f"the flags (?{found[0]}")
        outer = self.flags
        self.flags = outer.union(found[1]).difference(found[2] or "")
        if found[3] == ")":
            return EMPTY
        body = self.grouped()
        self.flags = outer
        return body

    def own_escape(self) -> Node | None:
        if number := self.take_match(r"[1-9]\d*"):
            return self.backreference(number[0])
        if self.take("Z"):
            return Look(sequence(Repeat(NEWLINE, 0, None), TEXT_END))
        if self.sees("<", ">"):
            return _WORD_EDGES["start" if self.take_character() == "<" else "end"]
        if edge := self.take_match(r"b\{(start|end|start-half|end-half)\}"):
            return _WORD_EDGES[edge[1]]
        if self.take_match(r"[bB]\s*\{\s*[a-z]"):
            raise UnsupportedError(r"this form of \b{...}")
        return None

    def escaped_character(self, letter: str, *, in_bracket: bool) -> str | Set:
        digits = {"x": 2, "u": 4, "U": 8}.get(letter)
        if digits and (code := self.take_match(rf"([0-9A-Fa-f]{{{digits}}})|\{{([0-9A-Fa-f]{{1,8}})\}}")):
            return self.code_point(int(code[1] or code[2], 16))
        if digits and "x" in self.flags:
            raise UnsupportedError(rf"space inside \{letter}")
        if letter in "pP":
            return self.named_set(self.take_character(), negated=letter == "P", in_bracket=in_bracket)
        if in_bracket and letter in "kAzBKGR":
            return letter
        raise self.invalid(rf"the unknown escape \{letter}")

    def named_set(self, name: str, *, negated: bool, in_bracket: bool) -> Set:
        found = _OWN_NAMES.get(name.lower())
        if found is None:
            found = self._unicode_set(name)
            negated ^= "!=" in name
        elif in_bracket and found != _WORD and (negated or isinstance(found, Complement)):
            raise UnsupportedError(rf"the complement \p{{{name}}} inside brackets")  # fancy-regex may intersect it
        return complement(self._cased(found)) if negated else self._cased(found)

    def _unicode_set(self, name: str) -> Set:
        *keys, value = (re.sub("^is(?!c$)", "", loose(part)) for part in re.split("!=|[=:]", name, maxsplit=1))
        found = None
        if not keys:
            found = NAMED.get(value) or properties.script(value)
            if found is None and value.startswith("in"):
                found = self._block(value.removeprefix("in"))
        elif keys[0] in ("gc", "generalcategory"):
            found = properties.CATEGORIES.get(value)
        elif keys[0] in ("sc", "script"):
            found = properties.script(value)
        elif keys[0] in ("scx", "scriptextensions"):
            found = properties.script_extension(value)
        elif keys[0] in ("blk", "block"):
            found = self._block(value)
        if found is None:
            raise UnsupportedError(rf"the property \p{{{name}}}")
        return found

    def _block(self, name: str) -> Set | None:
        self.beyond_fancy = True
        return properties.block(name)

    def bracket(self) -> Set:
        with self.nested():
            negated = self.take("^")
            opening = self.take_match(r"-+|\]")  # here they stand for themselves
            found = self._members(*([literal(opening[0][0])] if opening else []))
            while not self.take("]"):
                operator = self.take_character() + self.take_character()
                found = self._combined(found, operator, self._members())
            return complement(found) if negated else found

    def _combined(self, left: Set, operator: str, right: Set) -> Set:
        if operator == "&&":
            return Intersection((*(left.items if isinstance(left, Intersection) else (left,)), right))
        if operator == "--":
            return self._combined(left, "&&", complement(right))
        self.symmetric_differences += 1
        if self.symmetric_differences > _MAX_SYMMETRIC_DIFFERENCES:
            raise UnsupportedError(f"~~ more than {_MAX_SYMMETRIC_DIFFERENCES} times")
        return union(difference(left, right), difference(right, left))

    def _members(self, *first: Set) -> Set:
        """The union of what comes before the next operator or the `]`."""
        members = list(first)
        while not self.sees("]", *_OPERATORS):
            if posix := self.take_match(rf"\[:(\^?)({'|'.join(_POSIX)}):\]"):
                found = self._cased(ranges(_POSIX[posix[2]]))
                members.append(complement(found) if posix[1] else found)
            elif self.take("["):
                members.append(self.bracket())
            else:
                members.append(self._range_or_member())
        return union(*members)

    def _range_or_member(self) -> Set:
        first = self._member()
        if not isinstance(first, str):
            self.beyond_fancy |= self.sees("-") and not self.sees("-]", "--")
            return first
        if self.sees("-]", "--") or not self.take("-"):
            return self._cased(literal(first))
        if self.sees("[", r"\h", r"\H"):
            raise UnsupportedError("a range that ends with [")
        return self._cased(self.range(first, self._member()))

    def _member(self) -> str | Set:
        return self.escaped_member(in_bracket=True) if self.take("\\") else self.take_character()
