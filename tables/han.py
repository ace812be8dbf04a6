"""Which code points are of the Han script in Unicode 16, for Kimi's split pattern."""

from pathlib import Path

import regex
import unicodedata2

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "han.h"
SOURCES = ["tables/_code_points.py"]


def write(path: Path) -> None:
    in_any_version = regex.findall(r"\p{Script=Han}", "".join(map(chr, CODE_POINTS)))
    han = {ord(character) for character in in_any_version if unicodedata2.category(character) != "Cn"}
    path.write_text("#pragma once\n#include <stdint.h>\n" + c_lookup("is_han", [int(c in han) for c in CODE_POINTS]))
