"""Keeps the wikitext parser's time linear.

The parser reads to the end of the page before it gives up on markup that is never closed, and takes it for text.
Where that would be slow, such markup is found here in one pass and hidden from it.
"""

from __future__ import annotations

import re
from collections import Counter

_MAX_REREAD = 1 << 22  # characters; about half a second of the parser's time
_HIDE = str.maketrans("<{[", "\x03\x04\x05")
_REVEAL = str.maketrans("\x03\x04\x05", "<{[")
_OPENER_OF = {"}}": "{{", "]]": "[[", "|}": "{|", "-->": "<!--"}
_MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}(?!\})|<!--|-->"
    r"|(?P<link>\[(?=[a-z]{0,9}:?//)(?![^\[\]\n]*\]))"
    r"|<(?P<slash>/?)(?P<tag>[^\s<>/{\[]+)(?=[^<>]*?(?P<end>/?>)|)"
)
_NEED_NO_END = frozenset(("br", "dd", "dt", "hr", "li", "td", "th", "tr", "wbr"))


def hide_unclosed(wikitext: str) -> str:
    """`wikitext`, unchanged unless its unclosed markup would be slow to parse. `reveal` undoes the change."""
    spans = _unclosed(wikitext)
    if sum(len(wikitext) - start for start, _ in spans) <= _MAX_REREAD:
        return wikitext
    pieces: list[str] = []
    done = 0
    for start, stop in sorted(spans):
        pieces += wikitext[done:start], wikitext[start:stop].translate(_HIDE)
        done = stop
    return "".join(pieces) + wikitext[done:]


def reveal(text: str) -> str:
    """`text` with the characters that `hide_unclosed` hid."""
    return text.translate(_REVEAL) if "\x03" in text or "\x04" in text or "\x05" in text else text


def _unclosed(wikitext: str) -> list[tuple[int, int]]:
    unclosed: list[tuple[int, int]] = []
    stack: list[tuple[str, tuple[int, int]]] = []
    waiting: Counter[str] = Counter()
    for markup in _MARKUP.finditer(wikitext):
        tag = markup["tag"]
        kind = tag.lower() if tag else _OPENER_OF.get(markup[0], markup[0])
        if markup["link"] or (tag and not markup["end"]):
            unclosed.append(markup.span())
        elif markup["slash"] or markup[0] in _OPENER_OF:
            while waiting[kind]:
                inner, span = stack.pop()
                waiting[inner] -= 1
                if inner == kind:
                    break
                unclosed.append(span)
        elif markup["end"] != "/>" and kind not in _NEED_NO_END:
            stack.append((kind, markup.span()))
            waiting[kind] += 1
    return unclosed + [span for _, span in stack]
