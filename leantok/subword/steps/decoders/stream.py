"""Decoding IDs as a model produces them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from leantok.subword.steps.decoders.step import Step, TokenFeed


class DecodeStream:
    """Holds back text that may still change. The pieces, with `finish`, join to what `decode` gives for all the IDs."""

    def __init__(self, feed: Callable[[Iterable[int], bool], str]) -> None:
        self._feed = feed

    def step(self, ids: int | Iterable[int]) -> str:
        """The text that one more ID, or several, complete. It is empty while a character is unfinished."""
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        return self._feed([ids] if isinstance(ids, int) else ids, False)

    def finish(self) -> str:
        """What was held back: U+FFFD if the IDs ended inside a character, and for most tokenizers nothing else."""
        return self._feed([], True)


def stream_chain(steps: Sequence[Step], errors: str, fused: bool = False) -> TokenFeed:
    """The steps at work one after another. `fused`: what they are fed is the parts of a single token."""
    count = 0 if fused else next((i + 1 for i, step in enumerate(steps) if step.fuses), len(steps))
    on_tokens = [step.stream(errors) for step in steps[:count]]
    on_text = [step.stream_fused(errors) for step in steps[count:]]

    def feed(tokens: list[str], last: bool) -> list[str]:
        for feed_tokens in on_tokens:
            tokens = feed_tokens(tokens, last)
        for feed_text in on_text:
            tokens = [feed_text("".join(tokens), last)]
        return tokens

    return feed
