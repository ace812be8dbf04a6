"""The page that `leantok compare --html` writes: one file, with no scripts and nothing fetched."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING

from leantok.corpus.compare.fit import faulty_edges

if TYPE_CHECKING:
    from leantok.subword.tokenizer import Tokenizer

_COLOURS = 5
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32)} | {0x7F: 0x2421}
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tokenizers compared</title>
<style>
body { margin: 2rem; font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff }
table { border-collapse: collapse; margin-bottom: 1.5rem }
th, td { padding: .4rem .8rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
h2, .tokens th { overflow-wrap: anywhere }
.figures :is(th, td):nth-child(n+3) { text-align: right; font-variant-numeric: tabular-nums }
.tokens { width: 100%; table-layout: fixed }
.tokens th { position: sticky; top: 0; background: #fff }
.tokens td { font-size: 1.15rem; line-height: 2; white-space: pre-wrap; overflow-wrap: anywhere }
.tokens span { display: inline-block; line-height: 1.6 }
small { display: block; color: #595959; font-size: .75rem; line-height: 1.5 }
.c0 { background: #cfe3ff } .c1 { background: #ffe6b3 } .c2 { background: #d3f0d0 }
.c3 { background: #ead6ff } .c4 { background: #c8efef }
.split { box-shadow: 0 3px 0 #c2410c } .broken { background: #ffb8b8; outline: 1px dashed #a11; outline-offset: -1px }
</style>
<h1>Tokenizers compared</h1>
"""
_LEGEND = """<p>Each <span class="c0">colour</span><span class="c1"> is</span><span class="c2"> one token</span>.
<span class="broken">A dashed box</span> holds several tokens that break a character.
<span class="c4 split">An underline</span> marks a token that splits a Thai cluster. Point at a token for its ID.</p>
"""


def render_page(
    table: Sequence[Sequence[str]], tokenizers: Mapping[str, Tokenizer], samples: Mapping[str, Sequence[str]]
) -> str:
    """The `table` of figures, whose first row is its header, and then each file's sample lines under each tokenizer."""
    parts = [_HEAD, '<table class="figures">', _row("th", map(escape, table[0]))]
    parts += [_row("td", map(escape, row)) for row in table[1:]]
    parts += ["</table>", _LEGEND]
    for name, lines in samples.items():
        parts += [f'<h2>{escape(name)}</h2>\n<table class="tokens" lang="">', _row("th", map(escape, tokenizers))]
        parts += [_row("td", (_coloured(tok, line) for tok in tokenizers.values())) for line in lines]
        parts.append("</table>\n")
    return "".join(parts) + "</html>\n"


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>\n"


def _coloured(tok: Tokenizer, line: str) -> str:
    ids = tok.encode(line)
    return "".join(_spans(ids, list(map(tok.token_bytes, ids)))) + f"<small>{len(ids)} tokens</small>"


def _spans(ids: list[int], tokens: list[bytes]) -> Iterator[str]:
    """A span for each token, or for each run of tokens that it takes to spell whole characters."""
    in_character, in_cluster = faulty_edges(tokens)
    edges = [edge for edge, inside in enumerate(in_character) if not inside]
    for number, (start, stop) in enumerate(pairwise(edges)):
        style = "broken" if stop - start > 1 else f"c{number % _COLOURS}"
        if in_cluster[start : stop + 1].any():
            style += " split"
        text = b"".join(tokens[start:stop]).decode(errors="replace").translate(_CONTROL_PICTURES)
        yield f'<span class="{style}" title="{" ".join(map(str, ids[start:stop]))}">{escape(text)}</span>'
