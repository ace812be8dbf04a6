"""Changes an expression so that combining marks count as letters."""

from __future__ import annotations

from dataclasses import replace

from leantok.subword.steps.expressions.fancy import parse_fancy
from leantok.subword.steps.expressions.properties import NAMED
from leantok.subword.steps.expressions.tree import (
    Complement,
    Intersection,
    InvalidSyntaxError,
    Node,
    Union,
    UnsupportedError,
    with_children,
)
from leantok.subword.steps.expressions.writer import for_fancy


def letters_with_marks(expression: str, marks: str) -> str | None:
    r"""`expression` with `[\p{L}marks]` for each `\p{L}`; None if only `regex` can read it."""
    letters = parse_fancy(rf"[\p{{L}}{marks}]")

    def widened(node: Node) -> Node:
        if node == NAMED["l"]:
            return letters
        if isinstance(node, Complement):
            return replace(node, of=widened(node.of))  # type: ignore[arg-type]
        if isinstance(node, (Union, Intersection)):
            return replace(node, items=tuple(map(widened, node.items)))
        return with_children(node, widened)

    try:
        return for_fancy(widened(parse_fancy(expression)))
    except (InvalidSyntaxError, UnsupportedError):
        return None
