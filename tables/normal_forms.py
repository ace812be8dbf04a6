"""What the four normal forms need to know of each code point, in Unicode 9: the version that `tokenizers` uses.

Normalisation is stable between versions, so Unicode 9's data is Unicode 16's without the characters added since.
"""

from itertools import accumulate
from pathlib import Path

import unicodedata2

from tables._code_points import CODE_POINTS, c_array, c_lookup
from tables._unicode_ages import AFTER_9

OUTPUT = "normal_forms.h"
SOURCES = ["tables/_code_points.py", "tables/_unicode_ages.py"]

# Flags above the combining class.
NOT_COMPOSED = 256  # NFC's quick check answers No or Maybe
CANONICAL = 512  # it has a canonical decomposition
COMPATIBLE = 1024  # its compatibility decomposition is another
HANGUL = range(0xAC00, 0xD7A4)
HANGUL_VOWELS_AND_FINALS = (*range(0x1161, 0x1176), *range(0x11A8, 0x11C3))


def write(path: Path) -> None:
    properties = [0 if c in AFTER_9 else unicodedata2.combining(chr(c)) for c in CODE_POINTS]
    decompositions, compositions = {}, {}  # the first by code point * 2, plus 1 for compatibility
    for c in CODE_POINTS:
        parts = unicodedata2.decomposition(chr(c))
        if not parts or c in AFTER_9 or c in HANGUL:
            continue
        canonical, compatible = (unicodedata2.normalize(form, chr(c)) for form in ("NFD", "NFKD"))
        if canonical != chr(c):
            decompositions[2 * c] = canonical
            properties[c] |= CANONICAL
            if unicodedata2.normalize("NFC", chr(c)) == chr(c):
                first, second = (int(part, 16) for part in parts.split())
                compositions[first << 21 | second] = c
                properties[second] |= NOT_COMPOSED
            else:
                properties[c] |= NOT_COMPOSED
        if compatible != canonical:
            decompositions[2 * c + 1] = compatible
            properties[c] |= COMPATIBLE
    for c in HANGUL:
        properties[c] |= CANONICAL
    for c in HANGUL_VOWELS_AND_FINALS:
        properties[c] |= NOT_COMPOSED
    path.write_text(
        "#pragma once\n#include <stdint.h>\n"
        f"enum {{ {NOT_COMPOSED=}, {CANONICAL=}, {COMPATIBLE=} }};\n"
        f"enum {{ DECOMPOSITIONS = {len(decompositions)}, COMPOSITIONS = {len(compositions)} }};\n"
        + c_lookup("form_properties", properties, shift=6)
        + c_array("decomposition_keys", list(decompositions))
        + c_array("decomposition_starts", list(accumulate(map(len, decompositions.values()), initial=0)))
        + c_array("decomposition_parts", [ord(part) for parts in decompositions.values() for part in parts])
        + c_array("composition_pairs", sorted(compositions))
        + c_array("composites", [compositions[pair] for pair in sorted(compositions)])
    )
