"""Wikitext to prose, from mwparserfromhell's tokens."""

# ruff: noqa: SIM905  # as literals, the tables of names would take a line for each

from __future__ import annotations

import html
import re
from typing import Any

from leantok._runtime.extras import require
from leantok.corpus.wiki.cleaner1.unclosed import hide_unclosed, reveal
from leantok.corpus.wiki.prose import (
    BLOCK_TAGS,
    CONTROLS,
    EMBEDDED,
    HEADING,
    HIDDEN_TAGS,
    INLINE_TAGS,
    LITERAL_TAGS,
    SPACES,
    Literals,
    UnreadablePageError,
    link_text,
    outside_tables,
    without_empty_sections,
    without_styles,
)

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

_HEADING_LINE = re.compile(r"^=.*", re.MULTILINE)
_MAX_HEADING_SIGNS = 5000  # the parser recurses for each, and would overflow the C stack
_VARIANTS = re.compile(r"-\{(?:([-A-Za-z; ]{1,30})\|)?([^{}]*)\}-")
_FIRST_VARIANT = re.compile(r"\s*(?:zh|sr|kk)(?:-[a-z]+)?\s*:([^;]*)", re.I)
_UNPAIRED = re.compile(
    rf"</?(?:{'|'.join(sorted(HIDDEN_TAGS | BLOCK_TAGS | INLINE_TAGS))})(?:[\s/][^<>\n]*)?>|\[\[|\]\]|\{{\{{|\}}\}}",
    re.I,
)
# What a dropped template leaves behind: "Paris ( ; ) is", "Einstein (; born 1879)".
_EMPTY_BRACKETS = re.compile(r" ?(?<![A-Za-z_])[(（][ ,;:，；、：]*[)）]")
_AFTER_BRACKET = re.compile(r"(?<=[(（])[ ,;，；、]+")
_BEFORE_BRACKET = re.compile(r"(?<![ ,;，；、])[ ,;，；、]+(?=[)）])")
_BEFORE_STOP = re.compile(r" (?=[,.](?: |$))")


def clean_wikitext(wikitext: str, embedded: frozenset[str] = frozenset()) -> str:
    """The prose of a page. `embedded` has the wiki's own names for files and categories, case-folded."""
    if any(line.count("=") > _MAX_HEADING_SIGNS for line in _HEADING_LINE.findall(wikitext)):
        raise UnreadablePageError(f"a heading has more than {_MAX_HEADING_SIGNS:,} equals signs")
    # A build of the parser without its C extension has only the Python tokenizer.
    parser = require("mwparserfromhell.parser", "wiki")
    tokenizer = (parser.CTokenizer or require("mwparserfromhell.parser.tokenizer", "wiki").Tokenizer)()
    # Unbalanced '' would make the parser give up on the table or reference around it, so it is told to skip styles.
    tokens = tokenizer.tokenize(hide_unclosed(CONTROLS.sub("", wikitext)), 0, True)
    renderer = _Renderer(EMBEDDED | embedded)
    text = _VARIANTS.sub(_choose_variant, reveal(renderer.render(tokens)))
    lines = without_empty_sections(map(_tidy, outside_tables(text.split("\n"))))
    text = renderer.literals.restore("\n".join(lines))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


class _Renderer:
    """Turns the parser's tokens into text; building its tree of nodes first would take several times as long.

    Literal text is set aside, where later steps cannot take it for markup.
    """

    def __init__(self, embedded: frozenset[str]) -> None:
        self.literals = Literals()
        self._embedded = embedded

    def render(self, tokens: list[Any]) -> str:
        pieces: list[str] = []  # of the part being read
        parts: list[str] = []  # the earlier parts of the innermost open construct
        outer: list[tuple[Any, list[str], list[str]]] = []
        for token in tokens:
            kind = type(token).__name__
            if kind == "Text":
                text = token["text"]
                if ("''" in text or "__" in text) and not (parts and parts[0].strip().lower() in LITERAL_TAGS):
                    text = without_styles(text)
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
                return link_text(self._embedded, *parts)
            case "TagCloseClose":  # the name, each attribute, the contents, and the name again
                return self._tag(parts[0], parts[-2])
            case "TagCloseSelfclose":
                return self._tag(parts[0], "")
            case "HTMLEntityEnd":
                return self.literals.keep(html.unescape(f"&{parts[0]};"))
            case "HeadingEnd":
                return f"{HEADING}{opener.level}{parts[0]}"
            case "ExternalLinkClose":  # the address, and perhaps a label
                return "".join(parts[1:] if opener.brackets else parts)
            case _:  # templates, their arguments, and comments
                return ""

    def _tag(self, name: str, contents: str) -> str:
        name = name.strip().lower()
        if name in HIDDEN_TAGS:
            return ""
        text = self.literals.keep(reveal(self.literals.restore(contents))) if name in LITERAL_TAGS else contents
        return f"\n{text}\n" if name in BLOCK_TAGS else text


def _choose_variant(conversion: re.Match[str]) -> str:
    """The first spelling in `-{zh-hans:软件; zh-hant:軟體}-`; nothing for a rule that only sets a conversion."""
    flags, text = conversion[1] or "", conversion[2]
    if flags.strip() in ("H", "T", "-"):
        return ""
    return variant[1].strip() if (variant := _FIRST_VARIANT.match(text)) else text


def _tidy(line: str) -> str:
    line = SPACES.sub(" ", _UNPAIRED.sub("", line))
    if "(" in line or "（" in line:
        line = _BEFORE_BRACKET.sub("", _AFTER_BRACKET.sub("", _EMPTY_BRACKETS.sub("", line)))
    return _BEFORE_STOP.sub("", line).strip()
