"""Replace with a regular expression."""

from __future__ import annotations

from leantok.subword.steps.expressions.matcher import Matcher
from leantok.subword.steps.stage import Rewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from leantok.subword.steps.description import Step


class ReplaceMatches(Rewriter):
    """Puts the step's behaviour, as it is, in place of each match of its expression, which is in tiktoken's syntax."""

    def __init__(self, step: Step) -> None:
        self._pattern = Matcher(step.expression)
        self._content = step.behavior

    def edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        for start, stop in self._pattern.spans(text):
            yield start, stop, self._content
