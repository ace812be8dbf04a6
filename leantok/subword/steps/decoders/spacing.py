"""The steps that put spaces between tokens, or take them away."""

from __future__ import annotations

from leantok.subword.steps.decoders.step import TokenStep, character, field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.subword.steps.decoders.step import Json, TextFeed

# What WordPiece's `cleanup` rewrites, in this order. It sees one token at a time, with the space before it.
CLEANUPS = (
    *((" " + mark, mark) for mark in ".?!,"),
    (" ' ", "'"),
    *((" " + ending, ending) for ending in ("n't", "'m")),
    (" do not", " don't"),
    *((" " + ending, ending) for ending in ("'s", "'ve", "'re")),
)


class Spaces(TokenStep):
    """What `tokenizers` does where there is no decoder."""

    def change(self, token: str, first: bool, last: bool) -> str:
        return token if first else " " + token


class Metaspace(TokenStep):
    """Marks become spaces. If encoding adds one, the first token loses all of its marks, not just a leading one."""

    def __init__(self, description: Json) -> None:
        self.mark = character(description, "replacement")
        scheme = field(description, "prepend_scheme", str, "always")
        if scheme not in ("always", "first", "never"):
            raise ValueError(f"the decoder Metaspace with prepend_scheme {scheme!r} is not supported")
        self.prepends = scheme != "never" and description.get("add_prefix_space") is not False

    def change(self, token: str, first: bool, last: bool) -> str:
        return token.replace(self.mark, "" if first and self.prepends else " ")

    def stream_fused(self, errors: str) -> TextFeed:
        return lambda text, last: self.change(text, True, last)


class WordPiece(TokenStep):
    """A token with the prefix continues a word, and any other begins one."""

    def __init__(self, description: Json) -> None:
        self.prefix = field(description, "prefix", str)
        self.cleanups = CLEANUPS if field(description, "cleanup", bool) else ()

    def change(self, token: str, first: bool, last: bool) -> str:
        if not first:
            token = token.removeprefix(self.prefix) if token.startswith(self.prefix) else " " + token
        for old, new in self.cleanups:
            token = token.replace(old, new)
        return token


class WordSuffix(TokenStep):
    """A suffix such as `</w>` ends a word."""

    minds_last = True

    def __init__(self, description: Json) -> None:
        self.suffix = field(description, "suffix", str)

    def change(self, token: str, first: bool, last: bool) -> str:
        return token.replace(self.suffix, "" if last else " ")


class Strip(TokenStep):
    """Takes up to `start` of one character off the front of each token, and up to `stop` off its end."""

    def __init__(self, description: Json) -> None:
        self.content = character(description, "content")
        self.start, self.stop = field(description, "start", int), field(description, "stop", int)
        if self.start < 0 or self.stop < 0:
            raise ValueError(f"the decoder Strip cannot take {min(self.start, self.stop)} characters off a token")

    def change(self, token: str, first: bool, last: bool) -> str:
        token = token[: self.start].lstrip(self.content) + token[self.start :]
        return token[: len(token) - self._at_end(token)] if self.stop else token

    def _at_end(self, text: str) -> int:
        return min(self.stop, len(text) - len(text.rstrip(self.content)))

    def stream_fused(self, errors: str) -> TextFeed:
        allowance, held = self.start, ""

        def feed(text: str, last: bool) -> str:
            nonlocal allowance, held
            kept = text[:allowance].lstrip(self.content) + text[allowance:]
            allowance = 0 if kept else allowance - len(text)
            kept = held + kept
            end = len(kept) - self._at_end(kept)
            held = "" if last else kept[end:]
            return kept[:end]

        return feed
