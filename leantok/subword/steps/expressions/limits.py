"""What leantok refuses in any syntax: trees that are too large, and those on which the engines disagree."""

from __future__ import annotations

from leantok.subword.steps.expressions.tree import (
    Atomic,
    Backreference,
    Capture,
    Choice,
    Look,
    Node,
    Property,
    Repeat,
    Sequence,
    UnsupportedError,
    may_be_empty,
    walk,
)

MAX_LENGTH = 10_000  # characters
MAX_DEPTH = 60  # groups and classes inside one another
MAX_REPEAT = 100_000
MAX_SIZE = 200_000  # parts, once repeats are written out as `regex` does
PROPERTY_SIZE = 100  # about as many ranges correct a property to Unicode 16


def check(tree: Node) -> None:
    _size(tree)
    for node in walk(tree):
        if isinstance(node, Repeat):
            _check_repeat(node)
        elif isinstance(node, Look) and node.behind:
            _check_lookbehind(node)
    if any(isinstance(node, Backreference) for node in walk(tree)):
        _check_captures(tree)


def _size(node: Node) -> int:
    size = PROPERTY_SIZE if isinstance(node, Property) else 1
    for child in node.children:
        size += _size(child) * (max(node.least, 1) if isinstance(node, Repeat) else 1)
        if size > MAX_SIZE:
            raise UnsupportedError(f"an expression of more than {MAX_SIZE:,} parts, with its repeats written out,")
    return size


def _check_lookbehind(look: Look) -> None:
    """Some engines match it backwards and some forwards, which these would show."""
    if any(isinstance(inner, (Atomic, Backreference)) for inner in walk(look)):
        raise UnsupportedError("an atomic group, a possessive repeat or a backreference in a lookbehind")


def _check_repeat(repeat: Repeat) -> None:
    if max(repeat.least, repeat.most or 0) > MAX_REPEAT:
        raise UnsupportedError(f"a repeat of more than {MAX_REPEAT:,}")
    body = repeat.body
    while isinstance(body, Capture):
        body = body.body
    if isinstance(body, Repeat) and (body.lazy or repeat.lazy):  # each engine merges the two in its own way
        raise UnsupportedError("a repeat of a repeat, one of them lazy,")
    if repeat.most != 1 and not _tries_empty_last(body):  # engines leave such a loop at different moments
        raise UnsupportedError("a repeat of something that would rather match no text")
    if repeat.least > 1 and may_be_empty(body) and any(isinstance(n, (Look, Backreference)) for n in walk(body)):
        # Oniguruma leaves the loop after an empty turn, though more are due. The others go on, and may then find text.
        raise UnsupportedError("a repeat, twice or more, of something that matches no text only in some places,")


def _tries_empty_last(node: Node) -> bool:
    """Whether `node` matches no text only when it has no other match left."""
    if not may_be_empty(node):
        return True
    match node:
        case Choice(items):
            return not any(map(may_be_empty, items[:-1])) and _tries_empty_last(items[-1])
        case Sequence(items):
            return all(map(_tries_empty_last, items))
        case Repeat(body, lazy=lazy):
            return not lazy and _tries_empty_last(body)
        case Capture(body):
            return _tries_empty_last(body)
    return True


def _check_captures(tree: Node) -> None:
    """What a group holds after these differs between the engines, and a backreference would show it."""
    for node in walk(tree):
        doubtful = isinstance(node, Look) or (isinstance(node, Repeat) and node.most != 1)
        if doubtful and any(isinstance(inner, Capture) for inner in walk(node)):
            raise UnsupportedError("a backreference, with a capturing group inside a repeat or a lookaround,")
