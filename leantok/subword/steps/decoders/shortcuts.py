"""The chains whose first steps only undo the spelling of tokens. The tables hold their result already."""

from __future__ import annotations

from leantok.subword.steps.decoders.joining import ByteFallback, ByteLevel, Fuse, fallback_byte
from leantok.subword.steps.decoders.replacing import Replace
from leantok.subword.steps.decoders.sentencepiece import SentencePiece
from leantok.subword.steps.decoders.step import MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from leantok.subword.steps.decoders.step import Step


class Shortcut:
    """Joining the tables' bytes stands for all the steps but `rest`, and `to_bytes` does as much for an added token.

    With `byte_fallback`, that holds only for bytes that are UTF-8: those steps have rules of their own for the others.
    `sentencepiece` is that step, if it is the one: it still has to say how many leading spaces go.
    """

    def __init__(
        self,
        to_bytes: Callable[[str], bytes],
        rest: Sequence[Step] = (),
        byte_fallback: bool = False,
        sentencepiece: SentencePiece | None = None,
    ) -> None:
        self.to_bytes = to_bytes
        self.rest = rest
        self.byte_fallback = byte_fallback
        self.sentencepiece = sentencepiece


def find_shortcut(steps: Sequence[Step], alphabet: str) -> Shortcut | None:
    kinds = tuple(map(type, steps[:3]))
    first = steps[0] if steps else None
    if alphabet == "bytes" and isinstance(first, ByteLevel):
        return Shortcut(first.to_bytes, steps[1:])
    if alphabet != "marks":
        return None
    if isinstance(first, SentencePiece):
        fixed = first.fixed
        return Shortcut(
            lambda token: fixed[token].encode() if token in fixed else _unmark(token), steps[1:], True, first
        )
    is_llama = kinds == (Replace, ByteFallback, Fuse)
    if is_llama and isinstance(first, Replace) and (first.literal, first.content) == (MARK, " "):
        return Shortcut(_unmark, steps[3:], byte_fallback=True)
    return None


def _unmark(token: str) -> bytes:
    byte = fallback_byte(token)
    return token.replace(MARK, " ").encode() if byte is None else bytes([byte])
