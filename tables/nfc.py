"""What NFC needs to know of each code point, in Unicode 9: the version that `tokenizers` normalises by.

Normalisation is stable between versions, so Unicode 9's data is Unicode 16's without the characters added since.
"""

from pathlib import Path

import unicodedata2

from tables._code_points import CODE_POINTS, c_array, c_lookup

OUTPUT = "nfc_tables.h"
SOURCES = ["tables/_code_points.py"]

# Ranges in which every character with a combining class or a canonical decomposition is newer than Unicode 9.
NEWER = """
    7FD 897-89F 8CA-8D3 9FE C3C D3B-D3C EBA 1715 1ABF-1ACE 1DF6-1DFA A82C 105C9-105E4 10D24-10F85 11070 1133B
    11383-113D0 1145E 11839-11A99 11D42-11F42 16121-1612F 16D68-16FF1 1E08F-1E5EF
"""
UNSTABLE = 256  # added to the combining class where the quick check's answer is No or Maybe
HANGUL = range(0xAC00, 0xD7A4)
HANGUL_VOWELS_AND_FINALS = (*range(0x1161, 0x1176), *range(0x11A8, 0x11C3))
LONGEST = 4  # code points in a full decomposition


def write(path: Path) -> None:
    ranges = [[int(end, 16) for end in span.split("-")] for span in NEWER.split()]
    newer = {c for ends in ranges for c in range(ends[0], ends[-1] + 1)}
    classes = [0 if c in newer else unicodedata2.combining(chr(c)) for c in CODE_POINTS]
    decompositions, compositions = {}, {}
    for c in CODE_POINTS:
        parts = unicodedata2.decomposition(chr(c))
        if not parts or parts.startswith("<") or c in newer or c in HANGUL:
            continue
        decompositions[c] = [ord(part) for part in unicodedata2.normalize("NFD", chr(c)).ljust(LONGEST, "\0")]
        if unicodedata2.normalize("NFC", chr(c)) == chr(c):
            first, second = (int(part, 16) for part in parts.split())
            compositions[first << 21 | second] = c
            classes[second] |= UNSTABLE
        else:
            classes[c] |= UNSTABLE
    for c in HANGUL_VOWELS_AND_FINALS:
        classes[c] |= UNSTABLE
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ NFC_DECOMPOSITIONS = {len(decompositions)}, NFC_COMPOSITIONS = {len(compositions)} }};\n"
        + c_lookup("nfc_class", classes, shift=6)
        + c_array("nfc_decomposable", list(decompositions))
        + c_array("nfc_decompositions", [part for parts in decompositions.values() for part in parts])
        + c_array("nfc_pairs", sorted(compositions))
        + c_array("nfc_composites", [compositions[pair] for pair in sorted(compositions)])
    )
