"""What each code point is to grapheme clusters, and its role in a word, from the pinned `regex` release."""

from pathlib import Path

import regex

from tables._code_points import CODE_POINTS, c_lookup

OUTPUT = "graphemes.h"
SOURCES = ["tables/_code_points.py"]

# In each table the first name is the default, and a later line overrides an earlier one.
BREAKS = {
    "PLAIN": None,
    "PICTOGRAPH": r"\p{Extended_Pictographic}",
    "CONSONANT": r"\p{InCB=Consonant}",
    "RETURN": r"\r",
    "LINE_FEED": r"\n",
    "CONTROL": r"\p{GCB=Control}",
    "PREPEND": r"\p{GCB=Prepend}",
    "FLAG_HALF": r"\p{GCB=Regional_Indicator}",
    **{f"JAMO_{name}": rf"\p{{GCB={name}}}" for name in ("L", "V", "T", "LV", "LVT")},
    "SPACING_MARK": r"[\p{GCB=SpacingMark}\p{M}]",  # a few marks start a cluster, but none may start a token
    "EXTEND": r"\p{GCB=Extend}",
    "JOINER": r"\p{GCB=ZWJ}",
}
CONJUNCTS = {"NONE": None, "EXTEND": r"\p{InCB=Extend}", "LINKER": r"\p{InCB=Linker}"}
ROLES = {
    "SYMBOL": None,
    "SPACE": r"\p{White_Space}",
    "BRACKET": r"[\p{Ps}\p{Pe}]",
    "EMOJI": r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]",
    "DIGIT": r"\p{Nd}",
    "LETTER": r"[[\p{L}\p{M}]--\p{Extended_Pictographic}]",
    "LATIN": r"[\p{Latin}&&\p{L}]",
    "THAI": r"[\p{Thai}&&[\p{L}\p{M}]]",
    "HAN": r"\p{Han}",
    "HIRAGANA": r"[\p{Hiragana}&&\p{L}]",
    "KATAKANA": r"[\p{Katakana}&&\p{L}]",
    "HANGUL": r"[\p{Hangul}&&\p{L}]",
}
FIELDS = (("BREAK", BREAKS, 0), ("ROLE", ROLES, 4), ("CONJUNCT", CONJUNCTS, 8))  # name, values, lowest bit


def write(path: Path) -> None:
    every_character = "".join(map(chr, CODE_POINTS))
    packed = [0] * len(CODE_POINTS)
    header = "#pragma once\n#include <stdint.h>\n"
    for field, values, shift in FIELDS:
        header += f"enum {{ {', '.join(f'{field}_{name}' for name in values)} }};\n"
        for number, expression in enumerate(values.values()):
            for run in regex.finditer(f"(?V1){expression}+", every_character) if expression else ():
                for code_point in range(*run.span()):
                    packed[code_point] = packed[code_point] & ~(15 << shift) | number << shift
    path.write_text(header + c_lookup("leantok_grapheme_properties", packed))
