"""The kinds of character that `tokenizers`' normalisers drop or change, each by the Unicode version that it uses."""

from pathlib import Path

import unicodedata2

from tables._code_points import CODE_POINTS, c_lookup
from tables._unicode_ages import AFTER_8, AFTER_9, MARKS_IN_9_ONLY, NONSPACING_IN_8_ONLY, code_points

OUTPUT = "character_edits.h"
SOURCES = ["tables/_code_points.py", "tables/_unicode_ages.py"]

LINE_SPACES = code_points("9 A D")
BERT_HAN = code_points("3400-4DBF 4E00-9FFF F900-FAFF 20000-2A6DF 2A700-2B81F 2B920-2CEAF 2F800-2FA1F")
LOWERCASE_IN_17 = {c: c + 1 for c in code_points("A7CE A7D2 A7D4")} | {c: c + 27 for c in code_points("16EA0-16EB8")}


def lowercase(c: int) -> int:
    """The first character of the lower case in Unicode 17. A capital that this Python does not know goes by name."""
    if unicodedata2.category(chr(c)) not in ("Lu", "Lt", "Nl", "So"):
        return LOWERCASE_IN_17.get(c, c)
    if chr(c).isprintable():
        return ord(chr(c).lower()[0])
    try:
        return ord(unicodedata2.lookup(unicodedata2.name(chr(c)).replace("CAPITAL", "SMALL")))
    except KeyError:
        return c


def write(path: Path) -> None:
    categories = [unicodedata2.category(chr(c)) for c in CODE_POINTS]

    def of(*names: str) -> set[int]:
        return {c for c, category in enumerate(categories) if category in names}

    lower = [lowercase(c) for c in CODE_POINTS]
    kinds = {
        "BERT_CONTROL": (of("Cc", "Cf", "Co") | {0xFFFD}) - AFTER_8 - LINE_SPACES,
        "BERT_SPACE": (of("Zs", "Zl", "Zp") | LINE_SPACES) - {ord(" ")},
        "BERT_HAN": BERT_HAN,
        "NMT_CONTROL": code_points("1-8 B E-1F 7F 8F 9F"),
        "NMT_SPACE": code_points("9 A C D 1680 200B-200F 2028 2029 2581 FEFF FFFD"),
        "MARK": of("Mn", "Mc", "Me") - AFTER_9 | MARKS_IN_9_ONLY,
        "NONSPACING": of("Mn") - AFTER_8 | NONSPACING_IN_8_ONLY,
        "CAPITAL": {c for c in CODE_POINTS if lower[c] != c},
    }
    bits = [0] * len(CODE_POINTS)
    for number, members in enumerate(kinds.values()):
        for c in members:
            bits[c] |= 1 << number
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {', '.join(f'KIND_{name} = {1 << number}' for number, name in enumerate(kinds))} }};\n"
        + c_lookup("character_kinds", bits)
        + c_lookup("lowercase_difference", [c ^ lower[c] for c in range(max(kinds["CAPITAL"]) + 1 | 63)] + [0], 6)
    )
