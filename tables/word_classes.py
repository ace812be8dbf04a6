"""What the simple pre-tokenizers of `tokenizers` need to know of each code point.

Their white space and word characters are those of Unicode 16, but their punctuation is that of Unicode 8.
"""

from pathlib import Path
from string import punctuation

import regex
import unicodedata2

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "word_classes.h"
SOURCES = ["tables/_code_points.py"]
CLASSES = {"WHITE": 1, "PUNCTUATION": 2, "NOT_WORD": 4}  # punctuation is both of the last two, but for connectors


def code_points(ranges: str) -> set[int]:
    ends = ([int(end, 16) for end in span.split("-")] for span in ranges.split())
    return {c for pair in ends for c in range(pair[0], pair[-1] + 1)}


PUNCTUATION_AFTER_8 = code_points("""
    61D 9FD A76 C77 C84 1B4E-1B4F 1B7D-1B7F 2E43-2E5D 10D6E-10F89 113D4-1145D 11660-116B9 1183B-11FFF 12FF1-12FF2
    16D6D-16FE2 1E5FF-1E95F
""")
PUNCTUATION_IN_8_ONLY = code_points("166D 111C9")


def write(path: Path) -> None:
    categories = [unicodedata2.category(chr(c)) for c in CODE_POINTS]
    assigned = "".join(chr(c) for c in CODE_POINTS if categories[c] != "Cn")
    white = set(map(ord, regex.findall(r"\p{White_Space}", assigned)))
    word = set(map(ord, regex.findall(r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]", assigned)))
    marks = {c for c in CODE_POINTS if categories[c][0] == "P"} - PUNCTUATION_AFTER_8
    marks |= PUNCTUATION_IN_8_ONLY | set(map(ord, punctuation))
    classes = [
        CLASSES["WHITE"]
        if c in white
        else CLASSES["PUNCTUATION"] * (c in marks) + CLASSES["NOT_WORD"] * (c not in word)
        for c in CODE_POINTS
    ]
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {', '.join(f'WORD_CLASS_{name} = {value}' for name, value in CLASSES.items())} }};\n"
        + c_lookup("word_class", classes)
    )
