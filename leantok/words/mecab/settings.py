"""MeCab's settings: `dicrc` and `mecabrc` files, and those of their keys that change which words are found."""

from __future__ import annotations

DEFAULT_MAX_GROUP = 24
MAX_GROUP = 4096
MAX_POS_ID = 0xFFFF
MAX_PENALTY = 10**6
# Modes that give something else than the one best path. The remaining keys are for output, training or compiling.
REFUSED = ("partial", "all-morphs", "marginal")


class Settings:
    """Keys and their values. As in MeCab, the first value that a key is given counts."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self.max_group = DEFAULT_MAX_GROUP  # characters that may follow the first in an unknown word made of a run
        self.space_penalties: dict[int, int] = {}  # by part-of-speech ID: what a word costs more after whitespace
        self.unknown_line: str | None = None  # the features of every unknown word
        self.user_files: list[str] = []

    def read(self, data: bytes, source: str) -> None:
        """Take the `key = value` lines of a file. Its comments may be in any encoding."""
        for number, line in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
            if line.strip() and not line.lstrip().startswith((";", "#")):
                key, equals, value = line.partition("=")
                if not equals:
                    raise ValueError(f"{source}:{number}: expected `key = value`, not {line.strip()!r:.60}")
                self.add(key.strip(), value.strip(), f"{source}:{number}")

    def add(self, key: str, value: str, place: str) -> None:
        """Take one setting, which messages say is at `place`."""
        if key not in self.values:
            self.values[key] = value
            try:
                self._follow(key, value)
            except ValueError as error:
                raise ValueError(f"{place}: {key}: {error}") from None

    def _follow(self, key: str, value: str) -> None:
        if key == "max-grouping-size":
            self.max_group = whole_number(value, 0, MAX_GROUP) or DEFAULT_MAX_GROUP
        elif not value:
            return
        elif key == "left-space-penalty-factor":
            self.space_penalties = _space_penalties(value)
        elif key == "unk-feature":
            self.unknown_line = value
        elif key == "userdic":
            import csv

            self.user_files = next(csv.reader([value.replace("\r", "")], skipinitialspace=True))
        elif key in REFUSED and value != "0":
            raise ValueError("leantok gives only the one best path through the whole text")


def _space_penalties(value: str) -> dict[int, int]:
    """mecab-ko's list of part-of-speech IDs, each followed by its penalty. The first mention of an ID counts."""
    fields = value.split(",")
    if len(fields) % 2:
        raise ValueError("expected pairs of a part-of-speech ID and a cost")
    pairs = reversed(list(zip(fields[::2], fields[1::2], strict=True)))
    return {whole_number(tag, 0, MAX_POS_ID): whole_number(cost, -MAX_PENALTY, MAX_PENALTY) for tag, cost in pairs}


def whole_number(field: str, least: int, most: int) -> int:
    try:
        number = int(field)
    except ValueError:
        number = most + 1
    if not least <= number <= most:
        raise ValueError(f"{field.strip()!r:.40} is not a whole number from {least:,} to {most:,}")
    return number
