"""What a decoding step is. A chain takes the spellings of the tokens, and its last step's tokens are joined."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Json = dict[str, Any]
    Field = TypeVar("Field")
    # A step at work on a stream. It is told whether this input is the last, and gives what can no longer change.
    TokenFeed = Callable[[list[str], bool], list[str]]
    TextFeed = Callable[[str, bool], str]

MARK = "\u2581"  # SentencePiece's space
REPLACEMENT = "\ufffd"


class Step:
    """Made from its JSON form, and never changed. `errors` says what becomes of bytes that are not UTF-8."""

    fuses = False  # it leaves a single token

    def __init__(self, description: Json) -> None:
        pass

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        raise NotImplementedError

    def stream(self, errors: str) -> TokenFeed:
        """`apply`, for tokens that come a few at a time. One that `fuses` gives its token in parts."""
        raise NotImplementedError

    def stream_fused(self, errors: str) -> TextFeed:
        """`apply`, for a single token that comes in parts. Unless a step knows better, it waits for them all."""
        parts: list[str] = []

        def feed(text: str, last: bool) -> str:
            parts.append(text)
            if not last:
                return ""
            token = "".join(parts)
            parts.clear()
            return "".join(self.apply([token], errors))

        return feed


class TokenStep(Step):
    """Changes each token by itself, so that the result can be remembered by ID."""

    minds_last = False  # it treats the last token differently, so a stream must keep one back

    def change(self, token: str, first: bool, last: bool) -> str:
        raise NotImplementedError

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        end = len(tokens) - 1
        return [self.change(token, i == 0, i == end) for i, token in enumerate(tokens)]

    def stream(self, errors: str) -> TokenFeed:
        held: list[str] = []
        begun = False

        def feed(tokens: list[str], last: bool) -> list[str]:
            nonlocal held, begun
            tokens, held = held + tokens, []
            if self.minds_last and not last:
                tokens, held = tokens[:-1], tokens[-1:]
            end = len(tokens) - 1 if last else -1
            changed = [self.change(token, i == 0 and not begun, i == end) for i, token in enumerate(tokens)]
            begun = begun or bool(tokens)
            return changed

        return feed


def field(description: Json, name: str, kind: type[Field], default: Field | None = None) -> Field:
    """One setting of a step. Without a `default` it must be there."""
    value = description.get(name, default)
    if type(value) is not kind:
        raise ValueError(f"the decoder {description['type']} needs a {kind.__name__} as its {name}, not {value!r}")
    return value


def character(description: Json, name: str) -> str:
    value = field(description, name, str)
    if len(value) != 1:
        raise ValueError(f"the decoder {description['type']} needs one character as its {name}, not {value!r}")
    return value
