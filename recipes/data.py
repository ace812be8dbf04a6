"""What the recipes read."""

import lzma
from pathlib import Path

from leantok.words.learned.gold import parse_gold


class Data:
    """A folder with gold/NAME.txt and corpus/LANG.txt.xz, as docs/learned.md describes it."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    def gold(self, name: str) -> list[list[str]]:
        with open(self.folder / "gold" / f"{name}.txt", encoding="utf-8") as lines:
            return parse_gold(lines, name)

    def corpus(self, lang: str) -> list[str]:
        with lzma.open(self.folder / "corpus" / f"{lang}.txt.xz", "rt", encoding="utf-8") as lines:
            return [line.strip() for line in lines]
