"""Wikitext to the prose that a reader sees: a line for each paragraph, heading and list item.

The passes follow MediaWiki's order. None goes back over what it has read, so no page can take more than linear time.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from leantok.corpus.wiki import prose
from leantok.corpus.wiki.prose import Literals, UnreadablePageError
from leantok.corpus.wiki.templates import Templates
from leantok.corpus.wiki.variants import variant_text

# Nested markup is copied once for each level round it. Real pages copy under three times their size.
MAX_COPIES = 32

# More of the control characters that XML cannot carry. The first stands where markup showed nothing.
_DROPPED, _EQUALS, _BAR = "\x03", "\x04", "\x05"

_OPAQUE_TAGS = sorted([*prose.HIDDEN_TAGS, *prose.LITERAL_TAGS])
_OPAQUE = re.compile(rf"<!--|<({'|'.join(_OPAQUE_TAGS)})(?:[\s/][^<>]*)?>", re.IGNORECASE)
_END_OF = {name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in _OPAQUE_TAGS}
_KNOWN_TAGS = sorted(prose.HIDDEN_TAGS | prose.BLOCK_TAGS | prose.INLINE_TAGS)
_TAG = re.compile(rf"</?({'|'.join(_KNOWN_TAGS)})(?:[\s/][^<>]*)?>", re.IGNORECASE)
# A template's parameter, or a bracket. In "-{{a}}" the hyphen is text; in "-{{{a}}}-" it opens a conversion.
_BRACKET = re.compile(r"\{\{\{[^{}]*\}\}\}|\{\{|\}\}|\[\[|\]\]|\}-|-\{(?!\{[^{])")
_OPENER_OF = {"}}": "{{", "]]": "[[", "}-": "-{"}
_EXTERNAL_LINK = re.compile(r"\[(?:(?:[a-z]{2,9}:)?//|mailto:)[^\s\[\]]*(?:[^\S\n]([^\[\]\n]*))?\]")
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")

# What dropped markup leaves behind: "Paris (; ) is", "Einstein (; born 1879) .". The author's own "f()" has no mark.
_PAIRS = ("()", "（）", "（)", "(）", "[]", "「」", "『』", "〈〉", "《》", "【】", "〔〕", "“”", "‘’", "⟨⟩")
_SEPARATORS = " \xa0,;:/，；、：・"
_GAP = f"[{_SEPARATORS}]*{_DROPPED}[{_SEPARATORS}{_DROPPED}]*"
_EMPTY_PAIRS = (_GAP.join(map(re.escape, pair)) for pair in _PAIRS)
_EMPTIED = re.compile("|".join([*_EMPTY_PAIRS, f'(?<= )"{_DROPPED}+"']))
_STRANDED = re.compile(
    f"(?<=[(（]){_GAP}|(?<![{_SEPARATORS}{_DROPPED}]){_GAP}(?=[)）])"
    f"| {_DROPPED}+(?=[,.](?: |$))|[;；、] ?{_DROPPED}+(?=[;；、])"
)


def clean_wikitext(wikitext: str, embedded: frozenset[str] = frozenset(), templates: Templates | None = None) -> str:
    """The prose of a page. `embedded` has the wiki's own names for files and categories, case-folded."""
    literals = Literals()
    text = "".join(_outside_opaque_tags(prose.CONTROLS.sub("", wikitext), literals))
    text = _Brackets(prose.EMBEDDED | embedded, templates or Templates()).resolve(prose.without_styles(text))
    text = _EXTERNAL_LINK.sub(lambda link: (link[1] or "").strip() or _DROPPED, text)
    text = _TAG.sub(lambda tag: "\n" if tag[1].lower() in prose.BLOCK_TAGS else "", text)
    text = _ENTITY.sub(lambda entity: literals.keep(html.unescape(entity[0])), text)
    lines = prose.without_empty_sections(map(_tidy, prose.outside_tables(_lines(text))))
    text = literals.restore("\n".join(lines)).replace(_EQUALS, "=").replace(_BAR, "|")
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _outside_opaque_tags(text: str, literals: Literals) -> Iterator[str]:
    """The pieces of `text` without comments and hidden tags, and with literal text set aside."""
    done = 0
    never_closed = set()
    while tag := _OPAQUE.search(text, done):
        yield text[done : tag.start()]
        done = tag.end()
        if tag[0] == "<!--":
            comment_end = text.find("-->", done)
            done = len(text) if comment_end < 0 else comment_end + len("-->")
            continue
        name, contents = tag[1].casefold(), ""
        if not tag[0].endswith("/>") and name in _END_OF and name not in never_closed:
            if end := _END_OF[name].search(text, done):
                contents, done = text[done : end.start()], end.end()
            else:
                never_closed.add(name)
        if name not in prose.LITERAL_TAGS:
            yield _DROPPED
        else:
            literal = literals.keep(_ENTITY.sub(lambda entity: html.unescape(entity[0]), contents))
            yield f"\n{literal}\n" if name in prose.BLOCK_TAGS else literal
    yield text[done:]


class _Brackets:
    """Replaces templates, links and conversions with their text, innermost first. Unpaired brackets are dropped."""

    def __init__(self, embedded: frozenset[str], templates: Templates) -> None:
        self._embedded, self._templates = embedded, templates
        self._pieces: list[str] = []
        self._open: list[tuple[str, int]] = []  # each bracket, and where its contents begin in the pieces
        self._open_templates = 0

    def resolve(self, text: str) -> str:
        done, budget = 0, MAX_COPIES * (len(text) + 1000)
        while match := _BRACKET.search(text, done):
            self._pieces.append(text[done : match.start()])
            bracket, done = match[0], match.end()
            if bracket in ("{{", "[[", "-{"):
                self._open.append((bracket, len(self._pieces)))
                self._open_templates += bracket == "{{"
            elif (contents := self._close(bracket)) is not None:
                if bracket == "]]" and text.startswith("]", done) and contents.count("[") > contents.count("]"):
                    contents, done = contents + "]", done + 1  # the label ends in an external link
                shown = self._shown(bracket, contents)
                # What is shown divides no arguments of the construct round it.
                self._pieces.append(shown.replace("=", _EQUALS).replace("|", _BAR) or _DROPPED)
                budget -= max(len(contents), len(shown))
                if budget < 0:
                    raise UnreadablePageError("its markup is nested too deeply")
            elif bracket == "}-":  # as in {a}-b
                self._pieces.append(bracket)
        return "".join(self._pieces) + text[done:]

    def _close(self, bracket: str) -> str | None:
        """Take the contents of the construct that `bracket` closes, if there is one."""
        if bracket == "}}" and self._open_templates:
            while self._open[-1][0] != "{{":  # a link that was left open does not keep its template open
                self._open.pop()
            self._open_templates -= 1
        elif not self._open or self._open[-1][0] != _OPENER_OF.get(bracket):
            return None
        _, start = self._open.pop()
        contents = "".join(self._pieces[start:])
        del self._pieces[start:]
        return contents

    def _shown(self, bracket: str, contents: str) -> str:
        if bracket == "}}":
            return self._templates.expand(contents)
        if bracket == "}-":
            return variant_text(contents)
        target, _, label = contents.partition("|")
        return prose.link_text(self._embedded, target, label)


def _lines(text: str) -> Iterator[str]:
    """The lines, without the signs of lists and rules, and with headings marked."""
    for line in text.split("\n"):
        line = line.strip(f" \t{_DROPPED}")
        if line.startswith("=") and line.endswith("="):
            level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")), 6)
            yield f"{prose.HEADING}{level}{line[level:-level]}"
        elif line.startswith("----"):
            yield line.lstrip("-")
        else:
            item = line.lstrip("*#:; ")
            defines = ";" in line[: len(line) - len(item)] and "://" not in item
            yield from item.split(":", 1) if defines else [item]


def _tidy(line: str) -> str:
    if _DROPPED in line:
        line = _EMPTIED.sub(_DROPPED, _EMPTIED.sub(_DROPPED, line))  # twice, for （「」）
        line = _STRANDED.sub("", line).replace(_DROPPED, "")
    return prose.SPACES.sub(" ", line).strip()
