"""A tree as an expression, in the plain syntax that all three engines read alike but for a few spellings."""

from __future__ import annotations

from leantok.subword.steps.expressions.properties import BINARY, corrections
from leantok.subword.steps.expressions.tree import (
    ANY,
    EMPTY,
    NOTHING,
    TEXT_END,
    TEXT_START,
    Atomic,
    Backreference,
    Capture,
    Choice,
    Complement,
    Intersection,
    Look,
    Node,
    Property,
    Range,
    Repeat,
    Sequence,
    Set,
    Union,
    UnsupportedError,
    is_anchor,
    walk,
)

_QUANTIFIERS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"} | {symbol: "\\" + symbol for symbol in r"\.+*?()|[]{}^$-&~"}


def for_fancy(tree: Node) -> str:
    return _Writer(tree).write(tree)


def for_oniguruma(tree: Node) -> str:
    for node in walk(tree):
        if isinstance(node, Look) and node.behind:
            for inner in walk(node.body):
                allowed = isinstance(inner, Look) and inner.behind and (node.negated or not inner.negated)
                if isinstance(inner, Look) and inner != TEXT_START and not allowed:
                    raise UnsupportedError("this anchor or lookaround inside a lookbehind")
    return _Writer(tree).write(tree)


def for_regex(tree: Node, *, newer: bool = False) -> str:
    """Only with `newer` is it right about text that has characters from after Unicode 16."""
    return "(?V1)" + _RegexWriter(tree, newer).write(tree)


class _Writer:
    text_end = r"\z"

    def __init__(self, tree: Node) -> None:
        self.captures = any(isinstance(node, Backreference) for node in walk(tree))

    def code_point(self, character: str) -> str:
        return rf"\x{{{ord(character):X}}}"

    def property(self, of: Property) -> str:
        return rf"\p{{{of.name}}}"

    def character(self, character: str) -> str:
        plain = character.isascii() and character.isprintable() and character != ":"  # `[:` may begin a POSIX class
        return _ESCAPES.get(character, character if plain else self.code_point(character))

    def write(self, node: Node) -> str:
        match node:
            case Set() if node == NOTHING:
                return "[a&&b]"  # Oniguruma miscounts the complement of everything
            case Range(first, last) if first == last:
                return self.character(first)
            case Property():
                return self.property(node)
            case Set():
                return self.bracket(node)
            case Sequence(items):
                return "".join(self.unit(item) if isinstance(item, Choice) else self.write(item) for item in items)
            case Choice(items):
                return "|".join(map(self.write, items))
            case Repeat(body, least, most, lazy):
                interval = f"{{{least},{'' if most is None else most}}}"
                return self.repeatable(body) + _QUANTIFIERS.get((least, most), interval) + "?" * lazy
            case Atomic(body):
                return f"(?>{self.write(body)})"
            case Look(body, behind, negated):
                anchors: dict[Node, str] = {TEXT_START: r"\A", TEXT_END: self.text_end}
                return anchors.get(node) or f"(?{'<' * behind}{'!' if negated else '='}{self.write(body)})"
            case Capture(body):
                return f"({self.write(body)})" if self.captures else self.unit(body)
            case Backreference(number):
                return rf"(?:\{number})"
        raise TypeError(node)

    def unit(self, node: Node) -> str:
        return self.write(node) if isinstance(node, Set) else f"(?:{self.write(node)})"

    def repeatable(self, node: Node) -> str:
        """The peers refuse to repeat an anchor, unless something else stands with it."""
        while isinstance(node, Capture) and not self.captures:
            node = node.body
        return f"(?:(?>){self.unit(node)})" if is_anchor(node) or node == EMPTY else self.unit(node)

    def bracket(self, characters: Node) -> str:
        if isinstance(characters, Complement):
            return f"[^{self.members(characters.of)}]"
        if isinstance(characters, Intersection):
            return f"[{'&&'.join(map(self.members, characters.items))}]"
        return f"[{self.members(characters)}]"

    def members(self, characters: Node) -> str:
        """A set, as it stands inside brackets."""
        if isinstance(characters, Union):
            return "".join(map(self.members, characters.items))
        if isinstance(characters, Range) and characters.first != characters.last:
            return f"{self.character(characters.first)}-{self.character(characters.last)}"
        return self.write(characters)


class _RegexWriter(_Writer):
    text_end = r"\Z"

    def __init__(self, tree: Node, newer: bool) -> None:
        super().__init__(tree)
        self.newer = newer

    def code_point(self, character: str) -> str:
        return rf"\U{ord(character):08X}"

    def members(self, characters: Node) -> str:
        if isinstance(characters, Complement):  # `regex` takes [^\p{L}\P{L}] for everything, so it never sees a \P
            return f"[{self.members(ANY)}--{self.write(characters.of)}]"
        return super().members(characters)

    def property(self, of: Property) -> str:
        written = rf"\p{{{of.name}=Yes}}" if of.kind == BINARY else rf"\p{{{of.kind}={of.name}}}"
        added, taken = corrections(of, newer=self.newer)
        if taken != NOTHING:
            written = f"[{written}--{self.bracket(taken)}]"
        return written if added == NOTHING else f"[{written}{self.members(added)}]"
