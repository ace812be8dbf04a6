"""The general category of every code point in Unicode 16, whatever Python runs the build."""

from pathlib import Path

import unicodedata2

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "categories.h"
SOURCES = ["tables/_code_points.py"]
GROUPS = ("Cn Cc Cf Cs Co", "Lu Ll Lt Lm Lo", "Mn Mc Me", "Nd Nl No", "Pc Pd Ps Pe Pi Pf Po", "Sm Sc Sk So", "Zs Zl Zp")
CATEGORIES = [name for group in GROUPS for name in group.split()]


def write(path: Path) -> None:
    number = {name: i for i, name in enumerate(CATEGORIES)}
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {', '.join('CATEGORY_' + name for name in CATEGORIES)} }};\n"
        + c_lookup("leantok_category", [number[unicodedata2.category(chr(c))] for c in CODE_POINTS])
    )
