"""How a `tokenizer.json` spells tokens.

A byte-level vocabulary writes each byte as a visible character: the printable ones of Latin-1 as themselves, and the
others as the code points from U+0100 up. A SentencePiece-style one writes text, with a mark for the space.
"""

from __future__ import annotations

from leantok.bpe.steps import MARK
from leantok.bpe.vocabulary import TokenKind

_INVISIBLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_TO_CHARACTER = {byte: 0x100 + i for i, byte in enumerate(_INVISIBLE)}
_TO_BYTE = {**dict.fromkeys(_INVISIBLE, 0xFFFF), **{character: byte for byte, character in _TO_CHARACTER.items()}}
_TO_BYTE_TABLE = "".join(chr(_TO_BYTE.get(c, c)) for c in range(0x100 + len(_INVISIBLE)))
_FALLBACK_BYTES = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}


def read_spelling(spelling: str, sentencepiece: bool) -> tuple[bytes, int]:
    """The bytes of a token, and its TokenKind."""
    if not sentencepiece:
        try:
            return spelling.translate(_TO_BYTE_TABLE).encode("latin-1"), TokenKind.TEXT
        except UnicodeEncodeError:
            return spelling.encode(), TokenKind.LITERAL
    if spelling in _FALLBACK_BYTES:
        return _FALLBACK_BYTES[spelling], TokenKind.BYTE
    if " " in spelling:
        return spelling.encode(), TokenKind.LITERAL
    return spelling.replace(MARK, " ").encode(), TokenKind.TEXT


def spell(token: bytes, kind: int, sentencepiece: bool) -> str:
    if kind == TokenKind.LITERAL:
        return token.decode()
    if kind == TokenKind.BYTE:
        return f"<0x{token.hex().upper()}>"
    return token.decode().replace(" ", MARK) if sentencepiece else token.decode("latin-1").translate(_TO_CHARACTER)


def spelling_bytes(spelling: str) -> bytes:
    """The bytes of a token of a byte-level vocabulary."""
    return read_spelling(spelling, sentencepiece=False)[0]
