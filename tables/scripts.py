"""The Unicode script of each code point, from the pinned `regex` release."""

from pathlib import Path

import regex
from regex import _regex  # the one place that lists the scripts

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "scripts.h"
SOURCES = ["tables/_code_points.py"]

NAMED_IN_C = ("unknown", "common", "inherited", "han", "hiragana", "katakana")


def write(path: Path) -> None:
    full_names: dict[int, str] = {}
    for name, number in _regex.get_properties()["SCRIPT"][1].items():  # the full name comes before its short ones
        full_names.setdefault(number, name.lower())
    names = [*NAMED_IN_C, *sorted(set(full_names.values()).difference(NAMED_IN_C))]
    assigned = "".join(regex.findall(r"\P{Script=Unknown}+", "".join(map(chr, CODE_POINTS))))
    scripts = [0] * len(CODE_POINTS)
    for number, name in enumerate(names):
        for character in "".join(regex.findall(rf"\p{{Script={name}}}+", assigned)):
            scripts[ord(character)] = number
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {', '.join(f'SCRIPT_{name.upper()}' for name in NAMED_IN_C)} }};\n"
        f'static const char SCRIPT_NAMES[] = "{" ".join(names)}";\n' + c_lookup("leantok_script", scripts)
    )
