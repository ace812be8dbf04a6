"""The dividers that run in Python: by the matches of a regular expression, and by length."""

from __future__ import annotations

from leantok.subword.steps.splitters.patterns import Splitter
from leantok.subword.steps.splitters.table import INVERTED
from leantok.subword.steps.stage import Divider

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.steps.description import Step


def divider_for(step: Step) -> Divider:
    splitter = Splitter(step.expression)
    if step.behavior not in ("Matches", *INVERTED):
        raise ValueError(f"a split has no behavior {step.behavior!r}")
    if splitter.scanner is not None and step.behavior in ("Matches", "Isolated"):  # a scanner leaves no gaps
        return splitter.scanner
    return Expression(step, splitter)


class Expression(Divider):
    def __init__(self, step: Step, splitter: Splitter) -> None:
        super().__init__(step)
        self._splitter, self._behavior = splitter, step.behavior

    def __repr__(self) -> str:
        return f"the pattern {self._splitter.expression!r}"

    def spans(self, text: str) -> list[tuple[int, int]]:
        if self._behavior == "Matches":
            return self._splitter.spans(text)
        spans: list[tuple[int, int]] = []
        after_match = False
        for start, stop, is_match in _alternate(self._splitter.spans(text, empty=True), len(text)):
            joins = {
                "MergedWithPrevious": is_match and not after_match,
                "MergedWithNext": after_match and not is_match,
                "Contiguous": is_match == after_match,
            }.get(self._behavior)
            if joins and spans:
                spans[-1] = spans[-1][0], stop
            elif not (is_match and self._behavior == "Removed"):
                spans.append((start, stop))
            after_match = is_match
        return spans


class FixedLength(Divider):
    """Pieces of as many characters as the step's expression says."""

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self._length = max(int(step.expression), 1)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [(start, min(start + self._length, len(text))) for start in range(0, len(text), self._length)]


def _alternate(matches: Iterable[tuple[int, int]], length: int) -> Iterator[tuple[int, int, bool]]:
    """The matches and the gaps between them."""
    end = 0
    for start, stop in matches:
        if end < start:
            yield end, start, False
        yield start, stop, True
        end = stop
    if end < length:
        yield end, length, False
