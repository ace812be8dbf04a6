"""Which script a token belongs to, judged by its bytes, whole characters or not."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterable
from functools import cached_property

ScriptChoice = str | range | tuple[int, int]

ASCII = "ascii"
DEFAULT_SCRIPTS = (ASCII, "devanagari")
RANGES = {
    "devanagari": ((0x0900, 0x097F), (0x1CD0, 0x1CFF), (0xA8E0, 0xA8FF), (0x200C, 0x200D)),
    "thai": ((0x0E00, 0x0E7F),),
    # With the radicals, and the CJK and full-width punctuation that such text is written with.
    "han": (
        (0x2E80, 0x2FDF),
        (0x3000, 0x303F),
        (0x3400, 0x4DBF),
        (0x4E00, 0x9FFF),
        (0xF900, 0xFAFF),
        (0xFF01, 0xFF65),
        (0x20000, 0x323AF),
    ),
    "kana": ((0x3040, 0x30FF), (0x31F0, 0x31FF), (0xFF66, 0xFF9F), (0x1AFF0, 0x1B16F)),
    "hangul": ((0x1100, 0x11FF), (0x3130, 0x318F), (0xA960, 0xA97F), (0xAC00, 0xD7FF), (0xFFA0, 0xFFDC)),
}

_WRITTEN_RANGE = re.compile(r"U\+([0-9A-F]{1,6})(?:[-\u2013](?:U\+)?([0-9A-F]{1,6}))?", re.IGNORECASE)
# A token is the end of one character, then whole characters, then the start of another; any of the three may be absent.
_TOKEN_PARTS = re.compile(
    rb"([\x80-\xbf]*)(.*?)([\xc0-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf7][\x80-\xbf]{0,2}|)", re.DOTALL
)


class Script:
    """A named set of code points."""

    def __init__(self, name: str, ranges: Iterable[tuple[int, int]], written: str | None = None) -> None:
        self.name = name
        self.written = written or name
        self._ranges = tuple(ranges)

    def __contains__(self, character: str) -> bool:
        return any(first <= ord(character) <= last for first, last in self._ranges)

    @cached_property
    def ends(self) -> set[bytes]:
        """What is left of each character after a cut inside it."""
        return {data[cut:] for data in self._encoded() for cut in range(1, len(data))}

    @cached_property
    def starts(self) -> set[bytes]:
        """What comes before each such cut."""
        return {data[:cut] for data in self._encoded() for cut in range(1, len(data))}

    @cached_property
    def middles(self) -> set[bytes]:
        """The inner bytes of the characters of four bytes."""
        return {start[1:] for start in self.starts if len(start) == 3}

    def _encoded(self) -> Iterable[bytes]:
        return (chr(code).encode(errors="ignore") for first, last in self._ranges for code in range(first, last + 1))


class ScriptSet:
    """The scripts to keep, from names, `range`s, `(first, last)` pairs and text such as `U+0E80-0EFF`."""

    def __init__(self, choices: Iterable[ScriptChoice] | str) -> None:
        chosen = [choices] if isinstance(choices, str | range) else list(choices)
        self.keeps_ascii = ASCII in chosen
        self.scripts = [_read_script(choice) for choice in chosen if choice != ASCII]

    def written(self) -> list[str]:
        """The same choices, as text."""
        return [ASCII] * self.keeps_ascii + [script.written for script in self.scripts]

    def script_of(self, token: bytes) -> str | None:
        """The first script that a token has a part of, if all its other parts are ASCII or in these scripts too."""
        head, body, tail = _TOKEN_PARTS.fullmatch(token).groups()  # type: ignore[union-attr]
        try:
            characters = body.decode()
        except UnicodeDecodeError:
            return None

        owners = []
        for character in characters:
            scripts = [script for script in self.scripts if character in script]
            if scripts:
                owners.append(scripts)
            elif not character.isascii():
                return None
        if head:
            owners.append([script for script in self.scripts if head in script.ends or token in script.middles])
        if tail:
            owners.append([script for script in self.scripts if tail in script.starts])
        if not owners or not all(owners):
            return None
        return next(script.name for script in self.scripts if any(script in owner for owner in owners))


def _read_script(choice: ScriptChoice) -> Script:
    if isinstance(choice, str) and choice in RANGES:
        return Script(choice, RANGES[choice])
    if isinstance(choice, str) and (written := _WRITTEN_RANGE.fullmatch(choice)):
        first, last = int(written[1], 16), int(written[2] or written[1], 16)
    elif isinstance(choice, range) and choice.step == 1:
        first, last = choice.start, choice.stop - 1
    elif isinstance(choice, tuple | list) and len(choice) == 2 and all(isinstance(end, int) for end in choice):
        first, last = choice
    else:
        names = ", ".join([ASCII, *RANGES])
        raise ValueError(f"unknown script {choice!r}; use {names}, or a range of code points such as U+0E80-0EFF")
    if not 0 <= first <= last <= sys.maxunicode:
        raise ValueError(f"the script {choice!r} is not a range of code points")
    return Script(f"u{first:04x}_{last:04x}", [(first, last)], f"U+{first:04X}-{last:04X}")


def scripts_in(characters: Collection[str]) -> list[str]:
    """The named scripts that these characters belong to."""
    scripts = [Script(name, ranges) for name, ranges in RANGES.items()]
    return [script.name for script in scripts if any(character in script for character in characters)]
