"""What an expression means, in no engine's syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace


class InvalidSyntaxError(ValueError):
    """The engine that the expression was written for would not take it either."""


class UnsupportedError(ValueError):
    """Something that leantok cannot follow exactly. The message is its name."""


@dataclass(frozen=True)
class Node:
    """A part of an expression."""

    @property
    def children(self) -> tuple[Node, ...]:
        return ()


@dataclass(frozen=True)
class Set(Node):
    """Matches one character."""


@dataclass(frozen=True)
class Range(Set):
    first: str
    last: str


@dataclass(frozen=True)
class Property(Set):
    r"""A general category, script or binary property of Unicode 16. Both peers know it as `\p{name}`."""

    name: str
    kind: str


@dataclass(frozen=True)
class Complement(Set):
    of: Set

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.of,)


@dataclass(frozen=True)
class Several(Node):
    items: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.items


class Union(Several, Set):
    """A character of any of the items."""


class Intersection(Several, Set):
    """A character of all of the items."""


class Sequence(Several):
    """The items, one after another."""


class Choice(Several):
    """The first of the items that lets the rest of the expression match."""


@dataclass(frozen=True)
class Wrapper(Node):
    body: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.body,)


@dataclass(frozen=True)
class Repeat(Wrapper):
    least: int
    most: int | None
    lazy: bool = False


class Atomic(Wrapper):
    """The body's first match, with no going back into it."""


@dataclass(frozen=True)
class Look(Wrapper):
    behind: bool = False
    negated: bool = False


class Capture(Wrapper):
    """A numbered group. They count from 1, in the order in which they open."""


@dataclass(frozen=True)
class Backreference(Node):
    number: int


ANY = Range("\0", "\U0010ffff")
NOTHING = Complement(ANY)
EMPTY = Sequence(())
TEXT_START = Look(ANY, behind=True, negated=True)
TEXT_END = Look(ANY, negated=True)


def literal(character: str) -> Range:
    return Range(character, character)


def union(*sets: Set) -> Set:
    items = tuple(dict.fromkeys(item for item in _flattened(sets, Union) if item != NOTHING))
    return items[0] if len(items) == 1 else Union(items) if items else NOTHING  # type: ignore[return-value]


def complement(characters: Set) -> Set:
    return characters.of if isinstance(characters, Complement) else Complement(characters)


def difference(characters: Set, without: Set) -> Set:
    return Intersection((characters, complement(without)))


def sequence(*nodes: Node) -> Node:
    items = tuple(_flattened(nodes, Sequence))
    return items[0] if len(items) == 1 else Sequence(items)


def choice(*nodes: Node) -> Node:
    return nodes[0] if len(nodes) == 1 else Choice(tuple(_flattened(nodes, Choice)))


def _flattened(nodes: Iterable[Node], kind: type[Several]) -> Iterator[Node]:
    for node in nodes:
        yield from node.items if isinstance(node, kind) else (node,)


def walk(node: Node) -> Iterator[Node]:
    """`node` and everything inside it."""
    yield node
    for child in node.children:
        yield from walk(child)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """`node` with `change` applied to each of its children. A set stays as it is."""
    if isinstance(node, Wrapper):
        return replace(node, body=change(node.body))
    if isinstance(node, (Sequence, Choice)):
        return (sequence if isinstance(node, Sequence) else choice)(*map(change, node.items))
    return node


def may_be_empty(node: Node) -> bool:
    """Whether `node` might match no text."""
    match node:
        case Set():
            return False
        case Sequence(items):
            return all(map(may_be_empty, items))
        case Choice(items):
            return any(map(may_be_empty, items))
        case Repeat(body, least):
            return least == 0 or may_be_empty(body)
        case Atomic(body) | Capture(body):
            return may_be_empty(body)
    return True


def is_anchor(node: Node) -> bool:
    """Whether `node`, or one of its alternatives, is a lookaround and nothing more."""
    return any(map(is_anchor, node.items)) if isinstance(node, Choice) else isinstance(node, Look)
