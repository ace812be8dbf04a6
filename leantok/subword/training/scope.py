"""The text that an extension may change. Text with none of its characters must encode as the base encodes it.

A new token is used only where the text has its bytes. So it is enough that those bytes prove such a character.
"""

from __future__ import annotations

from collections.abc import Iterable

from leantok.subword.training.counting.script_runs import SCRIPTS, combining_marks, is_letter_or_mark, script_of

ALIASES = {"kana": ("hiragana", "katakana")}
NO_SCRIPT = ("unknown", "common", "inherited")
# What English is written with: ASCII and Latin-1's signs, then curly quotes, dashes, currencies, arrows and the like.
ENGLISH = (range(0xC0), range(0xD7, 0xD8), range(0xF7, 0xF8), range(0x2000, 0x2C00))


class Scope:
    """The letters of `scripts`; with None, every character but those of English text."""

    def __init__(self, scripts: Iterable[str] | None) -> None:
        self.scripts = None if scripts is None else _known_scripts(scripts)
        self._openings: dict[bytes, tuple[bool, bool]] = {}

    def __contains__(self, character: str) -> bool:
        if self.scripts is None:
            return not any(ord(character) in block for block in ENGLISH)
        return script_of(ord(character)) in self.scripts and is_letter_or_mark(ord(character))

    @property
    def marks(self) -> str | None:
        """The combining marks of the scripts; None without scripts."""
        if self.scripts is None:
            return None
        return "".join(mark for mark in combining_marks() if script_of(ord(mark)) in self.scripts)

    def covers(self, token: bytes) -> bool:
        """Whether `token` has one of these characters, or ends in the first bytes of one."""
        if any(map(self.__contains__, token.decode(errors="ignore"))):
            return True
        opening = _open_character(token)
        if not opening:
            return False
        if opening not in self._openings:
            self._openings[opening] = self._judge(opening)
        proves, is_needed = self._openings[opening]
        return proves or (is_needed and token == opening)

    def _judge(self, opening: bytes) -> tuple[bool, bool]:
        """Whether a character that begins so must be in scope, and whether a token of these bytes alone is needed.

        Thai's letters share their first two bytes with ฿, and Devanagari's with its full stop. A base that lacks that
        token could learn no letter without it, so those signs go with the script.
        """
        codes = [code for code in _completions(opening) if script_of(code) != "unknown"]
        inside = sum(chr(code) in self for code in codes)
        if self.scripts is None:
            return 0 < inside == len(codes), False
        strangers = {script_of(code) for code in codes} - self.scripts
        return inside > 0 and not strangers, 2 * inside > len(codes) and strangers.issubset(NO_SCRIPT)


def _known_scripts(scripts: Iterable[str]) -> frozenset[str]:
    found: set[str] = set()
    for name in [scripts] if isinstance(scripts, str) else scripts:
        if not isinstance(name, str):
            raise TypeError(f"a script is named by a str, not {type(name).__name__}")
        plain = "".join(filter(str.isalpha, name.lower()))
        if plain in NO_SCRIPT or not (plain in SCRIPTS or plain in ALIASES):
            raise ValueError(f"unknown script {name!r}: use Unicode's names, such as thai, han, kana or hangul")
        found.update(ALIASES.get(plain, [plain]))
    if not found:
        raise ValueError("scripts is empty; name at least one, or leave it out")
    return frozenset(found)


def _length_from(lead: int) -> int:
    """The bytes of a character of UTF-8, by its first."""
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


def _open_character(token: bytes) -> bytes:
    """The first bytes of a character that `token` ends inside, if it has them."""
    for length in range(1, min(len(token), 3) + 1):
        if token[-length] >= 0xC0:
            return token[-length:] if length < _length_from(token[-length]) else b""
    return b""


def _completions(opening: bytes) -> range:
    """The code points whose UTF-8 begins with `opening`."""
    length = _length_from(opening[0])
    known = opening[0] & 0x7F >> length
    for byte in opening[1:]:
        known = known << 6 | byte & 0x3F
    unknown_bits = 6 * (length - len(opening))
    least = (0x80, 0x800, 0x10000)[length - 2]
    return range(max(known << unknown_bits, least), min((known + 1) << unknown_bits, 0x110000))
