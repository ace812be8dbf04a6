"""Each code point's part in the grapheme clusters of `tokenizers`' Precompiled step, those of Unicode 17."""

from pathlib import Path

import regex

from tables._code_points import CODE_POINTS, c_lookup
from tables._unicode_ages import JOINING_AFTER_17

OUTPUT = "cluster_breaks.h"
SOURCES = ["tables/_code_points.py", "tables/_unicode_ages.py"]

# The first is the default, and a later line overrides an earlier one.
CLASSES = {
    "OTHER": None,
    "PICTOGRAPH": r"\p{Extended_Pictographic}",
    "CONSONANT": r"\p{InCB=Consonant}",
    "CONTROL": r"[\p{GCB=Control}\r\n]",
    "PREPEND": r"\p{GCB=Prepend}",
    **{name: rf"\p{{GCB={name}}}" for name in ("L", "V", "T", "LV", "LVT")},
    "SPACING_MARK": r"\p{GCB=SpacingMark}",
    "EXTEND": r"\p{GCB=Extend}",
    "LINKER": r"[\p{InCB=Linker}&&\p{GCB=Extend}]",
    "JOINER": r"\p{GCB=ZWJ}",
}


def write(path: Path) -> None:
    every_character = "".join(map(chr, CODE_POINTS))
    classes = [0] * len(CODE_POINTS)
    for number, expression in enumerate(CLASSES.values()):
        for run in regex.finditer(f"(?V1){expression}+", every_character) if expression else ():
            classes[run.start() : run.end()] = [number] * len(run[0])
    for c in JOINING_AFTER_17:
        classes[c] = 0
    names = ", ".join(f"CLUSTER_{name}" for name in CLASSES)
    path.write_text(f"#pragma once\n#include <stdint.h>\nenum {{ {names} }};\n" + c_lookup("cluster_class", classes))
