"""The steps that join tokens, and turn bytes into characters."""

from __future__ import annotations

import codecs

from leantok.subword.steps.decoders.step import REPLACEMENT, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.subword.steps.decoders.step import TextFeed, TokenFeed

_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")
_INVISIBLE = (*range(0x21), *range(0x7F, 0xA1), 0xAD)  # the bytes that are spelt from U+0100 up
_NOT_A_BYTE = 0xFFFD
_BYTE_OF = {0x100 + i: byte for i, byte in enumerate(_INVISIBLE)} | dict.fromkeys(_INVISIBLE, _NOT_A_BYTE)


def utf8_stream(errors: str) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder("utf-8")(errors)


def fallback_byte(token: str) -> int | None:
    """The byte of a token such as `<0xE0>`. Rust's parser of numbers also takes `<0x+E>`."""
    if len(token) == len("<0xE0>") and token.startswith("<0x") and token[-1] == ">":
        digits = token[3:5]
        if _HEX_DIGITS.issuperset(digits.removeprefix("+")):
            return int(digits, 16)
    return None


class Fuse(Step):
    fuses = True

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        return ["".join(tokens)]

    def stream(self, errors: str) -> TokenFeed:
        return lambda tokens, last: tokens

    def stream_fused(self, errors: str) -> TextFeed:
        return lambda text, last: text


class ByteLevel(Step):
    """Each character stands for a byte. A token with any character outside that alphabet stands for itself."""

    fuses = True

    @staticmethod
    def to_bytes(token: str) -> bytes:
        try:
            return token.translate(_BYTE_OF).encode("latin-1")
        except UnicodeEncodeError:
            return token.encode("utf-8", "surrogateescape")

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        return [b"".join(map(self.to_bytes, tokens)).decode("utf-8", errors)]

    def stream(self, errors: str) -> TokenFeed:
        utf8 = utf8_stream(errors)
        return lambda tokens, last: [utf8.decode(b"".join(map(self.to_bytes, tokens)), last)]


class ByteFallback(Step):
    """A run of byte tokens becomes one token. If any of it is not UTF-8, every byte of it becomes U+FFFD."""

    def apply(self, tokens: list[str], errors: str) -> list[str]:
        return self.stream(errors)(tokens, True)

    def stream(self, errors: str) -> TokenFeed:
        """A character is given as soon as it is whole, so a byte that breaks its run later cannot take it back."""
        run = bytearray()

        def feed(tokens: list[str], last: bool) -> list[str]:
            changed: list[str] = []
            for token in tokens:
                if (byte := fallback_byte(token)) is not None:
                    run.append(byte)
                    continue
                if run:
                    changed += _end_run(run, errors)
                changed.append(token)
            if run:
                changed += _end_run(run, errors) if last else _take_characters(run)
            return changed

        return feed


def _end_run(run: bytearray, errors: str) -> list[str]:
    data = bytes(run)
    run.clear()
    try:
        return [data.decode("utf-8", "strict" if errors == "replace" else errors)]
    except UnicodeDecodeError:
        if errors != "replace":
            raise
        return [REPLACEMENT] * len(data)


def _take_characters(run: bytearray) -> list[str]:
    try:
        text, size = codecs.utf_8_decode(run, "strict", False)
    except UnicodeDecodeError:  # the run is broken, and waits for its end
        return []
    del run[:size]
    return [text] if text else []
