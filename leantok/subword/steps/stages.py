"""From the description of steps to the objects that run them."""

from __future__ import annotations

from leantok.subword.steps.description import MAX_STEPS, Step, Steps
from leantok.subword.steps.normalizers.table import NORMALIZERS
from leantok.subword.steps.splitters.patterns import Splitter
from leantok.subword.steps.splitters.table import SPLITTERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from leantok.subword.steps.description import Row
    from leantok.subword.steps.stage import Rewriter, Stage


def from_pattern(pattern: str) -> Steps:
    """The steps of tiktoken: only the matches of one pattern count."""
    return Steps((), (Step("split", Splitter(pattern).expression, "Matches"),))


def check_steps(steps: Steps) -> None:
    if len(steps.normalizers) + len(steps.splitters) > MAX_STEPS:
        raise ValueError(f"a tokenizer may have at most {MAX_STEPS} steps")
    for listed, rows in (steps.normalizers, NORMALIZERS), (steps.splitters, SPLITTERS):
        for step in listed:
            if step.action not in rows or rows[step.action].stage is None:
                raise ValueError(f"unknown step {step.action!r}")


def make_stages(steps: Steps) -> tuple[list[Rewriter], list[Stage]]:
    """The running normalisers and splitters."""
    check_steps(steps)
    return [_make(step, NORMALIZERS) for step in steps.normalizers], [_make(s, SPLITTERS) for s in steps.splitters]


def _make(step: Step, rows: Mapping[str, Row]) -> Any:
    module, _, name = rows[step.action].stage.partition(":")
    return getattr(__import__(module, fromlist=[name]), name)(step)
