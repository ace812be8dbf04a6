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

# The parser's tokens, by the names of their classes.
_OPENERS = frozenset(
    "ArgumentOpen CommentStart ExternalLinkOpen HeadingStart HTMLEntityStart TagOpenOpen TemplateOpen "
    "WikilinkOpen".split()
)
_DIVIDERS = frozenset("ExternalLinkSeparator TagAttrStart TagCloseOpen TagOpenClose WikilinkSeparator".split())
_CLOSERS = frozenset(
    "ArgumentClose CommentEnd ExternalLinkClose HeadingEnd HTMLEntityEnd TagCloseClose TagCloseSelfclose "
    "TemplateClose WikilinkClose".split()
)
_ENTITY_SIGNS = {"HTMLEntityNumeric": "#", "HTMLEntityHex": "x"}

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
    # A build of the parser without its C extension has only the Python tokenizer.
    parser = require("mwparserfromhell.parser", "wiki")
    tokenizer = (parser.CTokenizer or require("mwparserfromhell.parser.tokenizer", "wiki").Tokenizer)()
    # Unbalanced '' would make the parser give up on the table or reference around it, so it is told to skip styles.
    tokens = tokenizer.tokenize(hide_unclosed(_CONTROLS.sub("", wikitext)), 0, True)
    renderer = _Renderer(_EMBEDDED | embedded)
    text = _VARIANTS.sub(_choose_variant, reveal(renderer.render(tokens)))
    lines = _without_empty_sections(map(_tidy, _outside_tables(text.split("\n"))))
    text = renderer.restore("\n".join(lines))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


class _Renderer:
    """Turns the parser's tokens into text; building its tree of nodes first would take several times as long.

    Literal text is set aside, where later steps cannot take it for markup.
    """

    def __init__(self, embedded: frozenset[str]) -> None:
        self._literals: list[str] = []
        self._embedded = embedded

    def render(self, tokens: list[Any]) -> str:
        pieces: list[str] = []  # of the part being read
        parts: list[str] = []  # the earlier parts of the innermost open construct
        outer: list[tuple[Any, list[str], list[str]]] = []
        for token in tokens:
            kind = type(token).__name__
            if kind == "Text":
                text = token["text"]
                if ("''" in text or "__" in text) and not (parts and parts[0].strip().lower() in _LITERAL_TAGS):
                    text = _SWITCH.sub("", _QUOTES.sub(_apostrophes, text))
                pieces.append(text)
            elif kind in _OPENERS:
                outer.append((token, parts, pieces))
                parts, pieces = [], []
            elif kind in _DIVIDERS:
                parts.append("".join(pieces))
                pieces = []
            elif kind in _CLOSERS:
                inner = [*parts, "".join(pieces)]
                opener, parts, pieces = outer.pop()
                pieces.append(self._construct(kind, opener, inner))
            elif kind in _ENTITY_SIGNS:
                pieces.append(_ENTITY_SIGNS[kind])
        return "".join(pieces)

    def _construct(self, closer: str, opener: Any, parts: list[str]) -> str:
        match closer:
            case "WikilinkClose":
                return self._link(*parts)
            case "TagCloseClose":  # the name, each attribute, the contents, and the name again
                return self._tag(parts[0], parts[-2])
            case "TagCloseSelfclose":
                return self._tag(parts[0], "")
            case "HTMLEntityEnd":
                return self._literal(html.unescape(f"&{parts[0]};"))
            case "HeadingEnd":
                return f"{_HEADING}{opener.level}{parts[0]}"
            case "ExternalLinkClose":  # the address, and perhaps a label
                return "".join(parts[1:] if opener.brackets else parts)
            case _:  # templates, their arguments, and comments
                return ""

    def _literal(self, text: str) -> str:
        self._literals.append(_CONTROLS.sub("", text))
        return f"{_LITERAL}{len(self._literals) - 1}{_LITERAL}"

    def restore(self, text: str) -> str:
        """`text` with its literals back in place."""
        return _MARKED_LITERAL.sub(lambda mark: self._literals[int(mark[1])], text)

    def _link(self, target: str, label: str = "") -> str:
        target = target.strip()
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            if prefix.replace("_", " ").strip().casefold() in self._embedded or _MEDIA_SUFFIX.search(target):
                return ""
            if not label and _LANGUAGE_CODE.fullmatch(prefix):
                return ""
        return label or target.removeprefix(":")

    def _tag(self, name: str, contents: str) -> str:
        name = name.strip().lower()
        if name in _HIDDEN_TAGS:
            return ""
        text = self._literal(reveal(self.restore(contents))) if name in _LITERAL_TAGS else contents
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
