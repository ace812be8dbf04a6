"""Wikitext to the prose that a reader sees: a line for each paragraph, heading and list item."""

# ruff: noqa: SIM905  # as literals, the tables of names would take a line for each

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import Any

from leantok._native.extras import require
from leantok.corpus.unclosed import hide_unclosed, reveal

# A dump lists one name for each namespace. Every wiki also takes the English ones, and these wikis their aliases.
_EMBEDDED = frozenset(
    "file image media category ไฟล์ ภาพ หมวดหมู่ 文件 檔案 档案 图像 圖像 图片 圖片 分类 分類 "
    "ファイル 画像 カテゴリ 파일 그림 분류".split()
)
_HIDDEN_TAGS = frozenset(
    "categorytree ce charinsert chem gallery graph hiero imagemap includeonly indicator inputbox mapframe maplink math "
    "ref references rp rt score script section source style syntaxhighlight table td templatedata templatestyles th "
    "timeline tr".split()
)
_BLOCK_TAGS = frozenset("blockquote br center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem pre ul".split())
_INLINE_TAGS = frozenset(
    "abbr b bdi bdo big cite code data del dfn em font i ins kbd mark noinclude nowiki onlyinclude q rb ruby s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
_LITERAL_TAGS = ("nowiki", "pre")

# XML cannot carry these control characters, so they are free to mark literal text and headings.
_LITERAL, _HEADING = "\x01", "\x02"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]")

_MEDIA_SUFFIX = re.compile(r"\.(?:djvu|flac|gif|jpe?g|midi?|mp3|og[agv]|pdf|png|stl|svg|tiff?|wav|web[mp]|xcf)$", re.I)
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_QUOTES = re.compile(r"'{2,}")
_SWITCH = re.compile(r"__(?:[A-Z]|[^\x00-\x7f\s]){2,30}(?:_[A-Z]{2,30}){0,4}__")
_VARIANTS = re.compile(r"-\{(?:([-A-Za-z; ]{1,30})\|)?([^{}]*)\}-")
_FIRST_VARIANT = re.compile(r"\s*(?:zh|sr|kk)(?:-[a-z]+)?\s*:([^;]*)", re.I)
_UNPAIRED = re.compile(
    rf"</?(?:{'|'.join(sorted(_HIDDEN_TAGS | _BLOCK_TAGS | _INLINE_TAGS))})(?:[\s/][^<>\n]*)?>|\[\[|\]\]|\{{\{{|\}}\}}",
    re.I,
)
_SPACES = re.compile(r"[ \t\xa0]{2,}|\t")
# What a dropped template leaves behind: "Paris ( ; ) is", "Einstein (; born 1879)".
_EMPTY_BRACKETS = re.compile(r" ?(?<![A-Za-z_])[(（][ ,;:，；、：]*[)）]")
_AFTER_BRACKET = re.compile(r"(?<=[(（])[ ,;，；、]+")
_BEFORE_BRACKET = re.compile(r"(?<![ ,;，；、])[ ,;，；、]+(?=[)）])")
_BEFORE_STOP = re.compile(r" (?=[,.](?: |$))")
_MARKED_LITERAL = re.compile(rf"{_LITERAL}(\d+){_LITERAL}")


def clean_wikitext(wikitext: str, embedded: frozenset[str] = frozenset()) -> str:
    """The prose of a page. `embedded` has the wiki's own names for files and categories, case-folded."""
    wikitext = hide_unclosed(_CONTROLS.sub("", wikitext))
    # Unbalanced '' would make the parser give up on the table or reference around it, so quotes are dropped later.
    tree = require("mwparserfromhell", "wiki").parse(wikitext, skip_style_tags=True)
    renderer = _Renderer(_EMBEDDED | embedded)
    text = _VARIANTS.sub(_choose_variant, reveal(renderer.render(tree)))
    lines = _without_empty_sections(map(_tidy, _outside_tables(text.split("\n"))))
    text = _MARKED_LITERAL.sub(lambda mark: renderer.literals[int(mark[1])], "\n".join(lines))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


class _Renderer:
    """Turns the parser's tree into text. Literal text is set aside, where later steps cannot take it for markup."""

    def __init__(self, embedded: frozenset[str]) -> None:
        self.literals: list[str] = []
        self._embedded = embedded

    def render(self, tree: Any) -> str:
        return "".join(map(self._node, tree.nodes))

    def _node(self, node: Any) -> str:
        match type(node).__name__:
            case "Text":
                return _SWITCH.sub("", _QUOTES.sub(_apostrophes, node.value))
            case "Wikilink":
                return self._link(node)
            case "Tag":
                return self._tag(node)
            case "HTMLEntity":
                return self._literal(str(node))
            case "Heading":
                return f"{_HEADING}{node.level}{self.render(node.title)}"
            case "ExternalLink" if node.brackets:
                return self.render(node.title) if node.title else ""
            case "ExternalLink":
                return self.render(node.url)
            case _:  # templates, their arguments, and comments
                return ""

    def _literal(self, text: str) -> str:
        self.literals.append(_CONTROLS.sub("", html.unescape(reveal(text))))
        return f"{_LITERAL}{len(self.literals) - 1}{_LITERAL}"

    def _link(self, link: Any) -> str:
        target = self.render(link.title).strip()
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            if prefix.replace("_", " ").strip().casefold() in self._embedded or _MEDIA_SUFFIX.search(target):
                return ""
            if not link.text and _LANGUAGE_CODE.fullmatch(prefix):
                return ""
        return self.render(link.text) if link.text else target.removeprefix(":")

    def _tag(self, tag: Any) -> str:
        name = str(tag.tag).strip().lower()
        if name in _HIDDEN_TAGS:
            return ""
        text = self._literal(str(tag.contents)) if name in _LITERAL_TAGS else self.render(tag.contents)
        return f"\n{text}\n" if name in _BLOCK_TAGS else text


def _apostrophes(quotes: re.Match[str]) -> str:
    """Two, three and five quotes are italic, bold and both; any more are apostrophes."""
    return "'" * (1 if len(quotes[0]) == 4 else len(quotes[0]) - 5)


def _choose_variant(conversion: re.Match[str]) -> str:
    """The first spelling in `-{zh-hans:软件; zh-hant:軟體}-`; nothing for a rule that only sets a conversion."""
    flags, text = conversion[1] or "", conversion[2]
    if flags.strip() in ("H", "T", "-"):
        return ""
    return variant[1].strip() if (variant := _FIRST_VARIANT.match(text)) else text


def _outside_tables(lines: list[str]) -> Iterator[str]:
    """Drops the tables that the parser cannot see: the indented, and those that a template opens or closes."""
    depth = 0
    for line in map(str.strip, lines):
        if line.startswith(_HEADING):
            depth = 0
        if line.startswith("{|"):
            depth += 1
        elif line.startswith("|}"):
            depth = max(depth - 1, 0)
        elif not depth and not line.startswith(("|", "!")):
            yield line.lstrip(":; ")  # as in ";{{template}}: definition"


def _tidy(line: str) -> str:
    line = _SPACES.sub(" ", _UNPAIRED.sub("", line))
    if "(" in line or "（" in line:
        line = _BEFORE_BRACKET.sub("", _AFTER_BRACKET.sub("", _EMPTY_BRACKETS.sub("", line)))
    return _BEFORE_STOP.sub("", line).strip()


def _without_empty_sections(lines: Iterator[str]) -> Iterator[str]:
    """Drops lines of bare punctuation, and headings with nothing left under them, such as "References"."""
    waiting: list[str] = []
    for line in lines:
        if line.startswith(_HEADING):
            waiting = [*(heading for heading in waiting if heading[1] < line[1]), line]
        elif any(map(str.isalnum, line)):
            yield from (heading[2:].strip() for heading in waiting)
            yield line.replace(_HEADING, "")
            waiting = []
