"""The script of each letter, from the pinned `regex` release, and how usual each Han character is in each country.

The national character sets come from Python's codecs. Those standards are closed, so every Python gives the same.
"""

from contextlib import suppress
from pathlib import Path

import regex
from regex import _regex

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "letters.h"
SOURCES = ["tables/_code_points.py"]

NO_SCRIPT = {"COMMON", "INHERITED", "UNKNOWN"}
UNSPACED = r"[\p{Line_Break=Complex_Context}\p{Line_Break=Ideographic}\p{Line_Break=Aksara}\p{Tibetan}\p{Hangul}]"
# Each standard's codec, and the code at which its second level, of rare characters, begins.
STANDARDS = {"GB 2312": ("gb2312", b"\xd8\xa1"), "Big5": ("big5", b"\xc9\x40"), "JIS X 0208": ("euc_jp", b"\xd0\xa1")}
USUAL, RARE, ABSENT = 0, 1, 2
SPACED_BIT, FIRST_RARITY_BIT = 8, 9


def script_names() -> list[str]:
    """Each script's name without spaces or underscores, in capitals."""
    names: dict[int, str] = {}
    for name, number in _regex.get_properties()["SCRIPT"][1].items():
        names.setdefault(number, name)  # the full name comes before its short ones
    return sorted(set(names.values()) - NO_SCRIPT)


def rarity(character: str, codec: str, second_level: bytes) -> int:
    with suppress(UnicodeEncodeError):
        if len(code := character.encode(codec)) == 2:
            return USUAL if code < second_level else RARE
    return ABSENT


def write(path: Path) -> None:
    letters = "".join(regex.findall(r"[\p{L}\p{M}\p{Han}]", "".join(map(chr, CODE_POINTS))))
    names = ["NONE", *script_names()]
    packed = [0] * len(CODE_POINTS)
    for number, name in enumerate(names[1:], 1):
        members = "".join(regex.findall(rf"\p{{Script={name}}}+", letters))
        spaced = not regex.search(UNSPACED, members)
        for character in members:
            packed[ord(character)] = number | spaced << SPACED_BIT
    for character in regex.findall(r"\p{Han}", letters):
        for i, standard in enumerate(STANDARDS.values()):
            packed[ord(character)] |= rarity(character, *standard) << FIRST_RARITY_BIT + 2 * i
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f'#define SCRIPT_NAMES "{",".join(names)}"\n#define STANDARD_NAMES "{",".join(STANDARDS)}"\n'
        f"enum {{ STANDARD_COUNT = {len(STANDARDS)} }};\n" + c_lookup("leantok_letter_properties", packed)
    )
