"""Finds the matches of an expression, with the `regex` package, as the library that it was written for would."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import regex

from leantok.subword.steps.expressions.fancy import parse_fancy
from leantok.subword.steps.expressions.limits import MAX_LENGTH
from leantok.subword.steps.expressions.oniguruma import parse_oniguruma
from leantok.subword.steps.expressions.tree import InvalidSyntaxError, Node, UnsupportedError, may_be_empty
from leantok.subword.steps.expressions.unassigned import has_unassigned
from leantok.subword.steps.expressions.writer import for_fancy, for_oniguruma, for_regex

AS_REGEX = "(?V0)"  # before an expression, it asks for the syntax of `regex`. So does (?V1)


class Matcher:
    """An expression in tiktoken's syntax. One that is valid only for `regex` means what it means there."""

    def __init__(self, expression: str) -> None:
        _check_length(expression)
        self.expression = expression
        self._tree: Node | None = None
        try:
            self._tree = parse_fancy(expression)
        except InvalidSyntaxError as error:
            self._regex = _compile_untranslated(expression, error)
        except UnsupportedError as error:
            raise ValueError(
                f"{error} is not supported, in the pattern {expression!r}. "
                f"To run it as the regex package reads it, begin it with {AS_REGEX}"
            ) from None
        else:
            self._regex = regex.compile(for_regex(self._tree), cache_pattern=False)
        self._may_be_empty = self._tree is not None and may_be_empty(self._tree)

    @classmethod
    def from_hugging_face(cls, expression: str) -> Matcher:
        return cls(from_hugging_face(expression))

    def __reduce__(self) -> tuple[type[Matcher], tuple[str]]:
        return Matcher, (self.expression,)

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        """Right for any text. `_regex` is faster, but only for text with no character from after Unicode 16."""
        if self._tree is None:
            return self._regex
        return regex.compile(for_regex(self._tree, newer=True), cache_pattern=False)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The code-point offsets of each match, the empty ones too."""
        compiled = self.compiled if has_unassigned(text) else self._regex
        if self._may_be_empty:
            return list(_spans_as_in_rust(compiled, text))
        return [match.span() for match in compiled.finditer(text)]

    def for_hugging_face(self) -> str:
        """An expression with which `tokenizers` finds the same matches."""
        try:
            if self._tree is None:
                raise UnsupportedError("syntax that only the regex package has")
            written = for_oniguruma(self._tree)
            parse_oniguruma(written)  # which refuses what Oniguruma is known to get wrong
        except UnsupportedError as error:
            raise ValueError(f"a tokenizer.json cannot hold {error}, as in the pattern {self.expression!r}") from None
        return self.expression if _reads_as(parse_oniguruma, self.expression, self._tree) else written


def from_hugging_face(expression: str) -> str:
    """An expression of a `tokenizer.json`, in tiktoken's syntax. It keeps its spelling if that means the same."""
    _check_length(expression)
    try:
        tree = parse_oniguruma(expression)
    except InvalidSyntaxError as error:
        raise ValueError(f"the pattern {expression!r} is not a valid regular expression: {error}") from None
    except UnsupportedError as error:
        raise ValueError(f"{error} is not supported, in the pattern {expression!r}") from None
    return expression if _reads_as(partial(parse_fancy, strict=True), expression, tree) else for_fancy(tree)


def _check_length(expression: str) -> None:
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"the pattern has {len(expression):,} characters; the limit is {MAX_LENGTH:,}")


def _reads_as(parse: Callable[[str], Node], expression: str, tree: Node) -> bool:
    try:
        return parse(expression) == tree
    except (InvalidSyntaxError, UnsupportedError):
        return False


def _spans_as_in_rust(compiled: regex.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Both peers skip an empty match that touches the match before, and after one they move on by a character.

    `finditer` would keep the first, and after the second would look for a longer match in the same place.
    """
    position, last_end = 0, -1
    while position <= len(text) and (match := compiled.search(text, position)):
        start, end = match.span()
        if start < end or end != last_end:
            yield start, end
        position, last_end = end + (start == end), end


def _compile_untranslated(expression: str, fault: InvalidSyntaxError) -> regex.Pattern[str]:
    """As `regex` reads it, except that `$` is the very end of the text, as it is for tiktoken."""
    asked = expression.startswith((AS_REGEX, "(?V1)"))
    message = f"the pattern {expression!r} is not a valid regular expression: "
    if "&&" in expression and not asked:  # meant for another engine: `regex` would take it as two characters
        raise ValueError(f"{message}{fault}")
    anchors = {r"\z": r"\Z"} if "(?m" in expression else {r"\z": r"\Z", "$": r"\Z"}
    escape_bracket_or_end = r"(?s)\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*+\]|\$"
    try:
        translated = regex.sub(escape_bracket_or_end, lambda found: anchors.get(found[0], found[0]), expression)
        return regex.compile(translated, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError, KeyError, ValueError) as error:
        raise ValueError(f"{message}{error if asked else fault}") from None
