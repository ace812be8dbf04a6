"""MeCab's output formats: `-Owakati`, those that a dictionary names, and `-F`, `-U`, `-B` and `-E`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter

from leantok.compat.MeCab.arguments import EOS_FORMAT, NODE_FORMAT
from leantok.compat.MeCab.nodes import MECAB_UNK_NODE, Node, Sentence, byte_length
from leantok.words.mecab.features import BLANK, Features
from leantok.words.mecab.output import listing, tokens
from leantok.words.mecab.search import MecabEngine
from leantok.words.mecab.settings import Settings

Part = Callable[[Node], object]

ESCAPES = dict(zip("0abtnvfrs\\", "\0\a\b\t\n\v\f\r \\", strict=True))  # any other stands for a NUL
PART = re.compile(
    r"(?P<text>[^%\\]+)|\\(?P<escape>.)|%(?:f|F(?P<separator>\\.|.))\[(?P<fields>[0-9,]+)\]|%(?P<name>ph.|p.|.?)",
    re.DOTALL,
)
KINDS = ("node", "unk", "bos", "eos")
CACHED = 8192  # rows of output

# The directives that a word and its lexeme decide, and then those that need its place in the sentence.
OF_WORD: dict[str, Part] = {
    "%": lambda node: "%",
    "m": attrgetter("surface"),
    "H": attrgetter("feature"),
    "h": attrgetter("posid"),
    "c": attrgetter("wcost"),
    "t": attrgetter("char_type"),
    "s": attrgetter("stat"),
    "pw": attrgetter("wcost"),
    "pl": attrgetter("length"),
    "pb": lambda node: "*",
    "phl": attrgetter("lcAttr"),
    "phr": attrgetter("rcAttr"),
}
OF_PLACE: dict[str, Part] = {
    "S": attrgetter("owner.text"),
    "L": lambda node: byte_length(node.owner.text),
    "M": lambda node: node.white_space + node.surface,
    "pS": attrgetter("white_space"),
    "pL": attrgetter("rlength"),
    "ps": attrgetter("start"),
    "pe": lambda node: node.start + node.length,
    "pc": attrgetter("cost"),
    "pn": lambda node: node.cost - (node.prev or node).cost,
    "pC": lambda node: node.cost - (node.prev or node).cost - node.wcost,
}


def writer(engine: MecabEngine, settings: Settings) -> Callable[[str], str]:
    """What `parse` is under `settings`."""
    style = settings.values.get("output-format-type", "")
    if style == "wakati":
        return lambda text: listing(engine, text, False) + "\n"
    if style == "none":
        return lambda text: ""
    suffix = f"-{style}" if style else ""
    known, unknown, first, last = (settings.values.get(f"{kind}-format{suffix}", "") for kind in KINDS)
    if style and not known:
        raise ValueError(f"the dictionary defines no output format {style!r}")
    if (known, unknown, first, last) == (NODE_FORMAT, NODE_FORMAT, "", EOS_FORMAT):
        return lambda text: listing(engine, text, True) + "EOS\n"
    formats = map(Format, (known, known if unknown == NODE_FORMAT else unknown, first, last))
    return Writer(engine, settings, *formats).write


class Format:
    """A line such as `%m\\t%f[7]\\n`, as the parts that it is made of."""

    def __init__(self, source: str) -> None:
        matches = list(PART.finditer(source))
        self.parts = [_part(match, source) for match in matches]
        self.needs_place = any(match["name"] in OF_PLACE for match in matches)

    def fill(self, node: Node) -> str:
        return "".join([str(part(node)) for part in self.parts])


class Writer:
    def __init__(
        self, engine: MecabEngine, settings: Settings, known: Format, unknown: Format, first: Format, last: Format
    ) -> None:
        self._engine, self._settings = engine, settings
        self._known, self._unknown, self._first, self._last = known, unknown, first, last
        self._needs_place = any(each.needs_place for each in (known, unknown, first, last))
        self._empty = Sentence(engine, settings, "")
        self._rows: dict[tuple[int, str], str] = {}  # by lexeme and word; filling one takes longer than finding it

    def write(self, text: str) -> str:
        if self._needs_place:
            first, *words, last = Sentence(self._engine, self._settings, text).nodes
            rows = list(map(self._row, words))
        else:
            first, last = self._empty.nodes
            kept, words = self._rows.get, tokens(self._engine, text, Node)
            rows = [kept((word.number, word.surface)) or self._kept_row(word) for word in words]
        return self._first.fill(first) + "".join(rows) + self._last.fill(last)

    def _row(self, node: Node) -> str:
        return (self._unknown if node.stat == MECAB_UNK_NODE else self._known).fill(node)

    def _kept_row(self, node: Node) -> str:
        if len(self._rows) >= CACHED:
            self._rows.clear()
        row = self._rows[node.number, node.surface] = self._row(node)
        return row


def _part(match: re.Match[str], source: str) -> Part:
    if match["fields"]:
        separator = match["separator"] or "\t"
        indices = [int(index or 0) for index in match["fields"].split(",")]
        return partial(_fields, indices, ESCAPES.get(separator[1], "\0") if separator[1:] else separator)
    if match["name"] is None:
        text = match["text"] or ESCAPES.get(match["escape"], "\0")
        return lambda node: text
    if part := (OF_WORD | OF_PLACE).get(match["name"]):
        return part
    raise ValueError(f"the output format {source!r:.80} has %{match['name']}, which leantok does not give")


def _fields(indices: list[int], separator: str, node: Node) -> str:
    """The features at `indices` that are not blank. MeCab writes no separator where it has just left one out."""
    features = Features.parse(node.feature)
    if max(indices) >= len(features):
        raise RuntimeError(f"the output format asks for feature {max(indices)}, which {node.surface!r:.40} lacks")
    text, follows = "", False
    for index in indices:
        is_stated = not features[index].startswith(BLANK)
        if is_stated:
            text += separator + features[index] if follows else features[index]
        follows = is_stated
    return text
