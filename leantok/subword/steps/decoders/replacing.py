"""The step that rewrites a string or the matches of an expression."""

from __future__ import annotations

from leantok.subword.steps.decoders.step import TokenStep, field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.subword.steps.decoders.step import Json, TextFeed

LOOK_BEHIND = 256  # characters of the text already given that a stream keeps for an expression to look at


class Replace(TokenStep):
    def __init__(self, description: Json) -> None:
        self.content = field(description, "content", str)
        pattern = field(description, "pattern", dict)
        if list(pattern) not in (["String"], ["Regex"]) or not isinstance(*pattern.values(), str):  # type: ignore[call-arg]
            raise ValueError(f"the decoder Replace needs a String or a Regex as its pattern, not {pattern!r}")
        self.literal: str | None = pattern.get("String")
        self._expression = None if self.literal is not None else _compile(pattern["Regex"])

    def change(self, token: str, first: bool, last: bool) -> str:
        if not token:  # `tokenizers` finds nothing in it, not even an empty match
            return token
        if self.literal is not None:
            return token.replace(self.literal, self.content)
        return self._rewrite(self._expression, token, 0, -1, last=True)[0]

    def _rewrite(self, expression: Any, text: str, start: int, match_end: int, last: bool) -> tuple[str, int, int]:
        """`text[start:]` rewritten, up to where more text could change it; that place; and the last match's end."""
        parts: list[str] = []
        position, stop = start, len(text)
        while position <= len(text) and (match := expression.search(text, position, partial=not last)):
            if not last and match.end() == len(text):
                stop = match.start()
                break
            if match.end() != match_end:  # `tokenizers` passes over an empty match at the end of another
                parts += text[start : match.start()], self.content
                start = match_end = match.end()
            position = match.end() + (match.start() == match.end())
        return "".join(parts) + text[start:stop], stop, match_end

    def stream_fused(self, errors: str) -> TextFeed:
        if self.literal is not None and len(self.literal) == 1:
            return lambda text, last: self.change(text, True, last)
        import regex

        expression = self._expression if self.literal is None else regex.compile(regex.escape(self.literal))
        window, done, match_end = "", 0, -1

        def feed(text: str, last: bool) -> str:
            nonlocal window, done, match_end
            dropped = max(0, done - LOOK_BEHIND)
            window = window[dropped:] + text
            if not window:
                return ""
            text, done, match_end = self._rewrite(expression, window, done - dropped, match_end - dropped, last)
            return text

        return feed


def _compile(expression: str) -> Any:
    from leantok.subword.steps.expressions.matcher import Matcher

    return Matcher.from_hugging_face(expression).compiled
