"""The class of every code point, as the split patterns tell them apart, in Unicode 16."""

from pathlib import Path

import unicodedata2

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "split_classes.h"
SOURCES = ["tables/_code_points.py"]
CLASSES = {  # one bit each, so that a character set is a mask
    "UPPER": "Lu Lt",
    "LOWER": "Ll",
    "CASELESS": "Lm Lo",
    "MARK": "Mn Mc Me",
    "NUMBER": "Nd Nl No",
    "BLANK": "Zs Zl Zp",
    "NEWLINE": "",
    "OTHER": "",
}


def write(path: Path) -> None:
    bit = {name: 1 << i for i, name in enumerate(CLASSES)}
    by_category = {category: bit[name] for name, categories in CLASSES.items() for category in categories.split()}
    classes = [by_category.get(unicodedata2.category(chr(c)), bit["OTHER"]) for c in CODE_POINTS]
    for name, controls in (("BLANK", "\t\v\f\x85"), ("NEWLINE", "\r\n")):
        for control in controls:
            classes[ord(control)] = bit[name]
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {', '.join(f'SPLIT_{name} = {value}' for name, value in bit.items())} }};\n"
        + c_lookup("split_class", classes)
    )
