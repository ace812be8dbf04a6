"""sentencepiece's own decoding, which no chain of `tokenizers` equals."""

from __future__ import annotations

import codecs

from leantok.subword.steps.decoders.joining import fallback_byte
from leantok.subword.steps.decoders.step import MARK, REPLACEMENT, Step, field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from leantok.subword.steps.decoders.step import Json, TokenFeed

_EACH_BYTE_REPLACED = dict.fromkeys(range(0xDC80, 0xDD00), REPLACEMENT)  # of text read with "surrogateescape"


class SentencePiece(Step):
    """A `control` piece gives nothing, the `unknown` one gives `unknown_text`, and marks become spaces.

    `strip` says which pieces lose a leading mark while there is no text yet: "none", the "first", or "all".
    """

    fuses = True

    def __init__(self, description: Json) -> None:
        self.byte_fallback = field(description, "byte_fallback", bool)
        self.strip = field(description, "strip", str)
        control = field(description, "control", list)
        if self.strip not in ("none", "first", "all") or not all(isinstance(piece, str) for piece in control):
            raise ValueError("the decoder SentencePiece with these settings is not supported")
        self.fixed = dict.fromkeys(control, "")  # the pieces whose text is not their spelling
        self.fixed[field(description, "unknown", str)] = field(description, "unknown_text", str)

    def byte_of(self, piece: str) -> int | None:
        byte = fallback_byte(piece) if self.byte_fallback else None
        return byte if byte is not None and piece == f"<0x{byte:02X}>" else None

    def leading_spaces(self, pieces: Iterable[str]) -> int:
        """How many spaces the text of these pieces loses at its start."""
        count = 0
        for piece in pieces:
            if self.fixed.get(piece) == "":
                continue
            if self.strip == "none" or piece in self.fixed or not piece.startswith(MARK):
                break
            count += 1
            if self.strip == "first" or piece != MARK:
                break
        return count

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        return ["".join(self.stream(errors)(tokens, True))]

    def stream(self, errors: str) -> TokenFeed:
        run = bytearray()
        at_start = self.strip != "none"

        def feed(tokens: list[str], last: bool) -> list[str]:
            nonlocal at_start
            parts = []
            for piece in tokens:
                if (byte := self.byte_of(piece)) is not None:
                    run.append(byte)
                    at_start = False
                    continue
                if run:
                    parts.append(_take_text(run, errors, last=True))
                text = self.fixed.get(piece)
                if text is None:
                    text = (piece.removeprefix(MARK) if at_start else piece).replace(MARK, " ")
                    at_start = at_start and self.strip == "all"
                at_start = at_start and not text
                parts.append(text)
            return [*parts, _take_text(run, errors, last)]

        return feed


def _take_text(run: bytearray, errors: str, last: bool) -> str:
    """sentencepiece gives a U+FFFD for each bad byte, where Python gives one for the whole of a broken character."""
    text, size = codecs.utf_8_decode(run, "surrogateescape" if errors == "replace" else errors, last)
    del run[:size]
    return text.translate(_EACH_BYTE_REPLACED) if errors == "replace" else text
