"""What counts as a page's prose. Every version of the cleaner shares these rules, so their results must not change."""

# ruff: noqa: SIM905  # as literals, the tables of names would take a line for each

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

# A dump lists one name for each namespace. Every wiki also takes the English ones, and these wikis their aliases.
EMBEDDED = frozenset(
    "file image media category ไฟล์ ภาพ หมวดหมู่ 文件 檔案 档案 图像 圖像 图片 圖片 分类 分類 "
    "ファイル 画像 カテゴリ 파일 그림 분류".split()
)
HIDDEN_TAGS = frozenset(
    "categorytree ce charinsert chem gallery graph hiero imagemap includeonly indicator inputbox mapframe maplink math "
    "ref references rp rt score script section source style syntaxhighlight table td templatedata templatestyles th "
    "timeline tr".split()
)
BLOCK_TAGS = frozenset("blockquote br center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem pre ul".split())
INLINE_TAGS = frozenset(
    "abbr b bdi bdo big cite code data del dfn em font i ins kbd mark noinclude nowiki onlyinclude q rb ruby s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
LITERAL_TAGS = ("nowiki", "pre")

# XML cannot carry these control characters, so they are free to mark literal text and headings.
_LITERAL, HEADING = "\x01", "\x02"
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]")

_MEDIA_SUFFIX = re.compile(r"\.(?:djvu|flac|gif|jpe?g|midi?|mp3|og[agv]|pdf|png|stl|svg|tiff?|wav|web[mp]|xcf)$", re.I)
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_QUOTES = re.compile(r"'{2,}")
_SWITCH = re.compile(r"__(?:[A-Z]|[^\x00-\x7f\s]){2,30}(?:_[A-Z]{2,30}){0,4}__")
SPACES = re.compile(r"[ \t\xa0]{2,}|\t")
_MARKED_LITERAL = re.compile(rf"{_LITERAL}(\d+){_LITERAL}")


class UnreadablePageError(ValueError):
    """A page is past one of the cleaner's limits. The dump goes on without it."""


class Literals:
    """Text that is set aside behind a numbered mark, where later steps cannot take it for markup."""

    def __init__(self) -> None:
        self._texts: list[str] = []

    def keep(self, text: str) -> str:
        self._texts.append(CONTROLS.sub("", text))
        return f"{_LITERAL}{len(self._texts) - 1}{_LITERAL}"

    def restore(self, text: str) -> str:
        return _MARKED_LITERAL.sub(lambda mark: self._texts[int(mark[1])], text)


def link_text(embedded: frozenset[str], target: str, label: str = "") -> str:
    """What `[[target|label]]` shows in a sentence: nothing for a file, a category or another language's page."""
    target = target.strip()
    prefix, colon, _ = target.partition(":")
    if colon and prefix:
        if prefix.replace("_", " ").strip().casefold() in embedded or _MEDIA_SUFFIX.search(target):
            return ""
        if not label and _LANGUAGE_CODE.fullmatch(prefix):
            return ""
    return label or target.removeprefix(":")


def without_styles(text: str) -> str:
    """Drops the quotes of bold and italic, and switches such as __NOTOC__."""
    return _SWITCH.sub("", _QUOTES.sub(_apostrophes, text))


def _apostrophes(quotes: re.Match[str]) -> str:
    """Two, three and five quotes are italic, bold and both; any more are apostrophes."""
    return "'" * (1 if len(quotes[0]) == 4 else len(quotes[0]) - 5)


def outside_tables(lines: Iterable[str]) -> Iterator[str]:
    """Drops the lines of tables, also of those that a template opens or closes."""
    depth = 0
    for line in map(str.strip, lines):
        if line.startswith(HEADING):
            depth = 0
        if line.startswith("{|"):
            depth += 1
        elif line.startswith("|}"):
            depth = max(depth - 1, 0)
        elif not depth and not line.startswith(("|", "!")):
            yield line.lstrip(":; ")  # as in ";{{template}}: definition"


def without_empty_sections(lines: Iterator[str]) -> Iterator[str]:
    """Drops lines of bare punctuation, and headings with nothing left under them, such as "References"."""
    waiting: list[str] = []
    for line in lines:
        if line.startswith(HEADING):
            waiting = [*(heading for heading in waiting if heading[1] < line[1]), line]
        elif any(map(str.isalnum, line)):
            yield from (heading[2:].strip() for heading in waiting)
            yield line.replace(HEADING, "")
            waiting = []
