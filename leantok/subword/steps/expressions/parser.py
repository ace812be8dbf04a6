"""The grammar that fancy-regex and Oniguruma share. Each has a subclass for the places where they part."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from leantok.subword.steps.expressions.limits import MAX_DEPTH
from leantok.subword.steps.expressions.properties import DIGIT, HEX_DIGIT, SPACE, ranges
from leantok.subword.steps.expressions.tree import (
    ANY,
    TEXT_END,
    TEXT_START,
    Atomic,
    Backreference,
    Capture,
    InvalidSyntaxError,
    Look,
    Node,
    Range,
    Set,
    UnsupportedError,
    choice,
    complement,
    literal,
    sequence,
)

NEWLINE = literal("\n")
IN_LINE = complement(NEWLINE)
LINE_END = Look(IN_LINE, negated=True)

_CONTROLS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SHORT_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_FIXED_ESCAPES: dict[str, Node] = {
    "A": TEXT_START,
    "z": TEXT_END,
    "N": IN_LINE,
    "O": ANY,
    "R": Atomic(choice(sequence(literal("\r"), NEWLINE), ranges("A-D 85 2028-2029"))),
}
_REFUSED_ESCAPES = {"G": r"the anchor \G", "K": r"\K", "g": r"the subroutine call \g"}
_REFUSED_GROUPS = {"?(": "a conditional group", "?~": "the absent operator", "*": "a verb or callout"}


def word_edge(word: Set, *, before: bool, after: bool) -> Node:
    """A place with, or without, a word character on each side."""
    return sequence(Look(word, behind=True, negated=not before), Look(word, negated=not after))


class Parser(ABC):
    """Recursive descent. Each method reads one part from `position` on, and returns its tree."""

    word: Set  # \w, and what \b looks for
    spaces: str  # what the flag x skips

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.position = 0
        self.flags: set[str] = set()
        self.depth = 0
        self.opened = 0  # capturing groups so far
        self.closed: set[int] = set()
        self.names: dict[str, list[int]] = {}

    def parse(self) -> Node:
        if re.search("[\ud800-\udfff]", self.expression):
            raise self.invalid("a lone surrogate")
        tree = self.alternatives()
        if self.position < len(self.expression):
            raise self.invalid("an unmatched )")
        return tree

    # Where the engines part

    @abstractmethod
    def repeated(self, node: Node) -> Node:
        """`node` with the quantifiers that follow it."""

    @abstractmethod
    def special(self, character: str) -> Node:
        """What `.`, `^` or `$` means."""

    @abstractmethod
    def character(self, character: str) -> Node:
        """A literal outside brackets."""

    @abstractmethod
    def bracket(self) -> Node:
        """A class, after its `[`."""

    @abstractmethod
    def flag_group(self) -> Node:
        """After `(?`, when no other kind of group follows."""

    @abstractmethod
    def own_escape(self) -> Node | None:
        """After a backslash outside brackets: an anchor or a reference that only this engine reads so."""

    @abstractmethod
    def named_set(self, name: str, *, negated: bool, in_bracket: bool) -> Set:
        r"""`\p{name}`."""

    @abstractmethod
    def escaped_character(self, letter: str, *, in_bracket: bool) -> str | Set:
        r"""After `\` and a `letter` that has no shared meaning."""

    def word_set(self, *, in_bracket: bool) -> Set:
        return self.word

    def grouped(self) -> Node:
        """The inside of a group, and its `)`."""
        body = self.alternatives()
        if not self.take(")"):
            raise self.invalid("a missing )")
        return body

    # Reading

    def invalid(self, what: str) -> InvalidSyntaxError:
        return InvalidSyntaxError(f"{what} at position {self.position}")

    def sees(self, *texts: str) -> bool:
        return self.expression.startswith(texts, self.position)

    def take(self, text: str) -> bool:
        found = self.sees(text)
        self.position += len(text) * found
        return found

    def take_match(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern, re.ASCII | re.DOTALL).match(self.expression, self.position)
        if found:
            self.position = found.end()
        return found

    def take_character(self) -> str:
        if self.position == len(self.expression):
            raise self.invalid("an unexpected end")
        self.position += 1
        return self.expression[self.position - 1]

    def skip_comments(self) -> None:
        comment = r"\(\?#(?:\\.|[^\\)])*\)"
        self.take_match(rf"(?:{comment}|[{self.spaces}]|#[^\n]*)*" if "x" in self.flags else f"(?:{comment})*")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UnsupportedError(f"nesting more than {MAX_DEPTH} deep")
        yield
        self.depth -= 1

    # The grammar

    def alternatives(self) -> Node:
        branches = [self.branch()]
        while self.take("|"):
            branches.append(self.branch())
        return choice(*branches)

    def branch(self) -> Node:
        items = []
        self.skip_comments()
        while self.position < len(self.expression) and not self.sees("|", ")"):
            atom = self.atom()
            self.skip_comments()
            items.append(self.repeated(atom))
            self.skip_comments()
        return sequence(*items)

    def short_repeat(self) -> tuple[int, int | None] | None:
        found = self.take_match(r"[?*+]")
        return _SHORT_REPEATS[found[0]] if found else None

    def interval(self, least: str, most: str) -> tuple[int, int | None]:
        """The counts of `{least,most}`."""
        if max(len(least), len(most)) > len("100000") or (most and int(most) < int(least or 0)):
            raise UnsupportedError(f"the interval {{{least},{most}}}")
        return int(least or 0), int(most) if most else None

    def atom(self) -> Node:
        character = self.take_character()
        if character == "(":
            with self.nested():
                return self.group()
        if character == "[":
            return self.bracket()
        if character == "\\":
            return self.escape()
        if character in "?*+":
            raise self.invalid("nothing to repeat")
        return self.special(character) if character in ".^$" else self.character(character)

    def group(self) -> Node:
        for opening, name in _REFUSED_GROUPS.items():
            if self.sees(opening):
                raise UnsupportedError(name)
        if look := self.take_match(r"\?(<?)([=!])"):
            return Look(self.grouped(), behind=bool(look[1]), negated=look[2] == "!")
        if self.take("?>"):
            return Atomic(self.grouped())
        if named := self.take_match(r"\?<([^>]+)>|\?'([^']+)'"):
            return self.capture(named[1] or named[2])
        return self.flag_group() if self.take("?") else self.capture()

    def capture(self, name: str | None = None) -> Node:
        self.opened += 1
        number = self.opened
        if name is not None:
            self.names.setdefault(name, []).append(number)
        body = self.grouped()
        self.closed.add(number)
        return Capture(body)

    def backreference(self, target: str) -> Node:
        numbers = [int(target)] if re.fullmatch("[0-9]{1,4}", target) else self.names.get(target, [])
        if len(numbers) != 1 or numbers[0] not in self.closed:
            raise UnsupportedError(f"the backreference to {target!r}, which is not one group that ends before it,")
        if "i" in self.flags:
            raise UnsupportedError("a backreference that ignores case")
        return Backreference(numbers[0])

    def escape(self) -> Node:
        if (own := self.own_escape()) is not None:
            return own
        if named := self.take_match(r"k<([^>]*)>|k'([^']*)'"):
            return self.backreference(named[1] or named[2] or "")
        if self.sees(*_REFUSED_ESCAPES):
            raise UnsupportedError(_REFUSED_ESCAPES[self.take_character()])
        if self.sees(*_FIXED_ESCAPES):
            return _FIXED_ESCAPES[self.take_character()]
        if self.sees("b", "B"):
            boundary = self.take_character() == "b"
            return choice(*(word_edge(self.word, before=side, after=side != boundary) for side in (True, False)))
        found = self.escaped_member(in_bracket=False)
        return self.character(found) if isinstance(found, str) else found

    def escaped_member(self, *, in_bracket: bool) -> str | Set:
        """After a backslash: one character, or a set."""
        if named := self.take_match(r"([pP])\{(\^?)([^}]*)\}"):
            return self.named_set(named[3], negated=(named[1] == "P") != bool(named[2]), in_bracket=in_bracket)
        if code := self.take_match(r"x\{([0-9A-Fa-f]{1,8})\}|u([0-9A-Fa-f]{4})"):
            return self.code_point(int(code[1] or code[2], 16))
        letter = self.take_character()
        if letter in "dDsShHwW":
            shorthands = {"d": DIGIT, "s": SPACE, "h": HEX_DIGIT, "w": self.word_set(in_bracket=in_bracket)}
            return shorthands[letter] if letter.islower() else complement(shorthands[letter.lower()])
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter.isascii() and letter.isalnum():
            return self.escaped_character(letter, in_bracket=in_bracket)
        return letter

    def code_point(self, number: int) -> str:
        if number > ord(ANY.last) or 0xD800 <= number <= 0xDFFF:
            raise self.invalid(f"U+{number:X}, which is no character,")
        return chr(number)

    def range(self, first: str, last: str | Set) -> Range:
        if not isinstance(last, str) or last < first:
            raise self.invalid("a bad range")
        return Range(first, last)
