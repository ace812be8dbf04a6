"""PyThaiNLP's `normalize` and its parts, which `util` has too. Unlike `repair=True`, they rewrite the text."""

from __future__ import annotations

import re

CONSONANTS = "กขฃคฅฆงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"
LEADING = "\u0e40-\u0e44"  # vowels that are written before their consonant
FOLLOWING = "\u0e30\u0e32\u0e33\u0e45"
STACKED = "\u0e31\u0e34-\u0e39\u0e47\u0e4d"  # vowels above and below
TONES = "\u0e48-\u0e4b"
THANTHAKHAT = "\u0e4c"
SIGNS = f"\u0e3a{THANTHAKHAT}\u0e4e"
VOWELS = f"ฤฦ{LEADING}{FOLLOWING}{STACKED}"
MARKS = f"{STACKED}{TONES}{SIGNS}"

TONE = re.compile(f"[{TONES}]")
EARLIER_TONES = re.compile(f"[{TONES}](?=[{TONES}])")
SPACES = re.compile(" {2,}")
LINE_BREAKS = re.compile(r" ?\n[ \n]*")
DANGLING = re.compile(f"^[{MARKS}]+|(?<! )( ) *[{MARKS}]+")
STRAY_SPACE = re.compile(f"(?<=[{CONSONANTS}])(?<![{VOWELS}].) (?=[{MARKS}])")
REPEATED = re.compile(f"([{LEADING}{FOLLOWING}{STACKED}{SIGNS}])(?: *\\1)+")
# In the order that they apply. A look-behind keeps the search of a long run of marks linear.
REORDERINGS = [
    (re.compile(f"(?<![{TONES}{THANTHAKHAT}])([{TONES}{THANTHAKHAT}]+)([{STACKED}]+)"), r"\2\1"),
    (re.compile(f"\u0e4d([{TONES}]*)า"), r"\1ำ"),
    (re.compile(f"(?<![{FOLLOWING}])([{FOLLOWING}]+)([{TONES}]+)"), r"\2\1"),
    (re.compile("([^ฤฦ])ๅ"), r"\1า"),
]


def normalize(text: str) -> str:
    """`text` with its marks in order, and without doubled marks, stray spaces or zero-width characters."""
    for step in remove_zw, remove_dup_spaces, remove_spaces_before_marks, remove_repeat_vowels, remove_dangling:
        text = step(text)
    return text


def remove_zw(text: str) -> str:
    """Without zero-width spaces and non-joiners."""
    return text.replace("\u200b", "").replace("\u200c", "")


def remove_dup_spaces(text: str) -> str:
    """With one space or one line end for each run of them, and no outer whitespace."""
    return LINE_BREAKS.sub("\n", SPACES.sub(" ", text)).strip()


def remove_spaces_before_marks(text: str) -> str:
    """Without a space between a consonant and its mark, unless a vowel is before the consonant."""
    return STRAY_SPACE.sub("", text)


def reorder_vowels(text: str) -> str:
    """With vowels and tones in the standard order, and look-alike sequences as the vowel that they stand for."""
    text = text.replace("เเ", "แ")
    for pattern, replacement in REORDERINGS:
        text = pattern.sub(replacement, text)
    return text


def remove_repeat_vowels(text: str) -> str:
    """Reordered, with one of each repeated vowel or sign, and the last of several tones."""
    return EARLIER_TONES.sub("", REPEATED.sub(r"\1", reorder_vowels(text)))


def remove_dangling(text: str) -> str:
    """Without marks at the start or after a space."""
    return DANGLING.sub(r"\1", text)


def remove_tonemark(text: str) -> str:
    return TONE.sub("", text)
