"""The syntax of Oniguruma, which `tokenizers` runs on the expressions of a `tokenizer.json`."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from leantok.subword.steps.expressions import properties
from leantok.subword.steps.expressions.cases import any_case, ligatures, members
from leantok.subword.steps.expressions.limits import MAX_DEPTH, check
from leantok.subword.steps.expressions.parser import IN_LINE, LINE_END, NEWLINE, Parser
from leantok.subword.steps.expressions.properties import NAMED, cased_characters, loose, ranges, set_of
from leantok.subword.steps.expressions.tree import (
    ANY,
    TEXT_END,
    TEXT_START,
    Atomic,
    Intersection,
    Look,
    Node,
    Repeat,
    Sequence,
    Set,
    UnsupportedError,
    Wrapper,
    choice,
    complement,
    is_anchor,
    literal,
    sequence,
    union,
    with_children,
)

_GRAPH = complement(union(properties.SPACE, NAMED["cc"], NAMED["cn"]))
_POSIX = {name: NAMED[name] for name in ("alpha", "ascii", "cntrl", "digit", "lower", "space", "upper")} | {
    "alnum": properties.ALPHANUMERIC,
    "blank": properties.BLANK,
    "graph": _GRAPH,
    "print": union(_GRAPH, NAMED["zs"]),
    "punct": union(NAMED["p"], NAMED["s"]),
    "word": properties.WORD,
    "xdigit": properties.HEX_DIGIT,
}
_LINE_START = choice(TEXT_START, sequence(Look(NEWLINE, behind=True), Look(ANY)))  # a final line end begins no line
_QUANTIFIER = r"[?*+]|\{(\d+,?\d*|,\d+)\}"
_REFUSED_ESCAPES = "cCMXyY"
_LONGEST_FOLDING = 3  # characters


def parse_oniguruma(expression: str) -> Node:
    tree = _without_caseless(_OnigurumaParser(expression).parse())
    check(tree)
    return tree


@dataclass(frozen=True)
class _Caseless(Set):
    """A literal under `(?i)`. What it matches depends on its neighbours: "ss" matches "ß"."""

    character: str


class _Apart(Wrapper):
    """A group that sets flags. Its literals do not fold together with those around it."""


class _OnigurumaParser(Parser):
    word = union(properties.WORD, ranges("B2-B3 B9 BC-BE"))  # outside brackets, Latin-1 has a table of its own
    spaces = r" \t\r\n\f"

    def word_set(self, *, in_bracket: bool) -> Set:
        return properties.WORD if in_bracket else self.word

    def repeated(self, node: Node) -> Node:
        """Quantifiers stack, and a `+` after an interval is one more of them."""
        if is_anchor(node) and self.take_match(_QUANTIFIER):
            raise UnsupportedError("a repeat of an anchor")
        for _ in range(MAX_DEPTH - self.depth + 1):
            if counts := self.short_repeat():
                lazy = self.take("?")
                node = Repeat(node, *counts, lazy=lazy)
                if not lazy and self.take("+"):
                    node = Atomic(node)
            elif exact := self.take_match(r"\{(\d+)\}"):
                node = _repeat(node, *self.interval(exact[1], exact[1]), lazy=False)
            elif braces := self.take_match(r"\{(?!,\})(\d*),(\d*)\}"):
                node = _repeat(node, *self.interval(braces[1], braces[2]), lazy=self.take("?"))
            else:
                return node
            self.skip_comments()
        raise UnsupportedError(f"nesting more than {MAX_DEPTH} deep")

    def atom(self) -> Node:
        if self.take_match(_QUANTIFIER):
            raise self.invalid("nothing to repeat")
        return super().atom()

    def special(self, character: str) -> Node:
        if character == ".":
            return ANY if "m" in self.flags else IN_LINE
        return _LINE_START if character == "^" else LINE_END

    def character(self, character: str) -> Node:
        return _Caseless(character) if "i" in self.flags else literal(character)

    def flag_group(self) -> Node:
        """Flags on their own open a group that runs to the end of the one around them, across any `|`."""
        found = self.take_match(r"([imx]*)(?:-([imx]*))?([:)])")
        if not found:
            raise UnsupportedError(f"the group or flag (?{self.take_character()}")
        outer = self.flags
        self.flags = outer.union(found[1]).difference(found[2] or "")
        body = self.grouped() if found[3] == ":" else self.alternatives()
        self.flags = outer
        return body if found[0] == ":" else _Apart(body)

    def own_escape(self) -> Node | None:
        if number := self.take_match(r"[1-9](?!\d)"):
            if self.names:
                raise self.invalid("a numbered backreference among named groups")
            return self.backreference(number[0])
        if self.take("Z"):
            return Look(sequence(Repeat(NEWLINE, 0, 1), TEXT_END))
        return None

    def escaped_character(self, letter: str, *, in_bracket: bool) -> str | Set:
        if letter == "o" and (code := self.take_match(r"\{([0-7]{1,11})\}")):
            return self.code_point(int(code[1], 8))
        if letter == "x" and (code := self.take_match("[0-7][0-9A-Fa-f]|[0-9A-Fa-f](?![0-9A-Fa-f])")):
            return chr(int(code[0], 16))
        if letter == "0" and (code := self.take_match("[0-7]{0,2}")):
            return chr(int("0" + code[0], 8))
        if letter == "x":
            raise UnsupportedError(r"\x with a byte past 7F, or with no single code point,")
        if letter.isdigit() or letter in _REFUSED_ESCAPES or letter in "uk" or (letter in "opP" and self.sees("{")):
            raise UnsupportedError(rf"the escape \{letter}")
        return letter

    def named_set(self, name: str, *, negated: bool, in_bracket: bool) -> Set:
        key = loose(name)
        found = self.word_set(in_bracket=in_bracket) if key == "word" else NAMED.get(key) or _POSIX.get(key)
        found = found or properties.script(key)
        if found is None and key.startswith("in"):
            found = properties.block(key.removeprefix("in"))
        if found is None:
            raise UnsupportedError(rf"the property \p{{{name}}}")
        return complement(found) if negated else found

    def bracket(self) -> Node:
        """Case is ignored for the class as a whole, before its `^` applies."""
        negated = self.take("^")
        found = self._intersection()
        if "i" not in self.flags:
            return complement(found) if negated else found
        if negated:
            return complement(any_case(found))
        cased = members(found, cased_characters())
        spelt_out = [_any_case_text(text) for text, joined in ligatures().items() if cased.intersection(joined)]
        return choice(any_case(found), *spelt_out)

    def _intersection(self) -> Set:
        """The rest of a class, and its `]`."""
        with self.nested():
            operands = [self._members(opening=True)]
            while self.take("&&"):
                operands.append(self._members(opening=False))
            self.take("]")
        return operands[0] if len(operands) == 1 else Intersection(tuple(operands))

    def _members(self, *, opening: bool) -> Set:
        sets: list[Set] = []
        while (opening and not sets and self.sees("]")) or not self.sees("]", "&&"):
            if posix := self.take_match(rf"\[:(\^?)({'|'.join(_POSIX)}):\]"):
                sets.append(complement(_POSIX[posix[2]]) if posix[1] else _POSIX[posix[2]])
            elif self.sees("[:"):
                raise UnsupportedError("[: that begins no POSIX class")
            elif self.take("["):
                sets.append(self._nested_class())
            else:
                sets.append(self._range_or_member())
        if not sets:
            raise UnsupportedError("&& with nothing on one side")
        return union(*sets)

    def _nested_class(self) -> Set:
        negated = self.take("^")
        found = self._intersection()
        if self.sees("-") and not self.sees("-]"):
            raise UnsupportedError("a - after a nested class")
        if negated and _seems_all_beyond_ascii(found):
            raise UnsupportedError("a nested class that negates all but ASCII")  # Oniguruma gets it wrong
        return complement(found) if negated else found

    def _range_or_member(self) -> Set:
        first = self._member()
        if self.sees("-]", "-&&") or not self.take("-"):
            return literal(first) if isinstance(first, str) else first
        if not isinstance(first, str) or self.sees("["):
            raise UnsupportedError("a range with a class at one end")
        return self.range(first, self._member())

    def _member(self) -> str | Set:
        return self.escaped_member(in_bracket=True) if self.take("\\") else self.take_character()


def _repeat(node: Node, least: int, most: int | None, *, lazy: bool) -> Node:
    """Once is no repeat at all: such a literal folds together with its neighbours."""
    return node if least == most == 1 else Repeat(node, least, most, lazy=lazy and least != most)


def _seems_all_beyond_ascii(characters: Set) -> bool:
    one_of_each_kind = "\x80\xa0\xe9\xc9\u0301\u0663\u0e01\u4e2d\u3002\U0001f642\U0010ffff"
    return members(characters, one_of_each_kind) == set(one_of_each_kind)


def _without_caseless(node: Node) -> Node:
    """`node` with each run of caseless literals replaced by what it matches."""
    if isinstance(node, _Caseless):
        return _folded(node.character)
    if isinstance(node, _Apart):
        return _without_caseless(node.body)
    if not isinstance(node, Sequence):
        return with_children(node, _without_caseless)
    items: list[Node] = []
    for caseless, run in groupby(node.items, lambda item: isinstance(item, _Caseless)):
        if caseless:
            items.append(_folded("".join(item.character for item in run if isinstance(item, _Caseless))))
        else:
            items += map(_without_caseless, run)
    return sequence(*items)


def _folded(text: str) -> Node:
    """From the left, the longest piece that some one character folds to matches that character too."""
    items: list[Node] = []
    while text:
        pieces = (text[:size] for size in range(_LONGEST_FOLDING, 0, -1))
        piece = next((piece for piece in pieces if _is_ligature(piece)), None)
        if piece is None:
            items.append(any_case(literal(text[0])))
        else:
            items.append(choice(set_of(ligatures()[piece.casefold()]), _any_case_text(piece.casefold())))
        text = text[len(piece or text[0]) :]
    return sequence(*items)


def _is_ligature(piece: str) -> bool:
    """Whether `piece` is one, or spells one out."""
    return piece.casefold() in ligatures() and len(piece) in (1, len(piece.casefold()))


def _any_case_text(text: str) -> Node:
    return sequence(*(any_case(literal(character)) for character in text))
