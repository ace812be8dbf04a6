"""The articles of a MediaWiki XML dump, as wikitext, one at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from leantok._runtime.extras import require
from leantok.corpus.readers.sources import Source, Stream

MAX_PAGE_CHARACTERS = 8 << 20  # Wikipedia saves no page past 2 MiB
MAX_DEPTH = 32
_BLOCK_SIZE = 1 << 16
_EMBEDDED_KEYS = ("-2", "6", "14")  # media, files and categories
_FIELDS = {
    ("page", "title"),
    ("page", "ns"),
    ("page", "id"),
    ("page", "redirect"),
    ("revision", "model"),
    ("revision", "text"),
    ("namespaces", "namespace"),
}
_REDIRECT = re.compile(r"\s*#(?:redirect|重定向|転送|넘겨주기|เปลี่ยนทาง)\s*:?\s*\[\[", re.IGNORECASE)


class Page(NamedTuple):
    """An article's source. `embedded` holds this wiki's names for the namespaces whose links show no text.

    `wikitext` is None if the page is longer than the limit.
    """

    id: int
    title: str
    wikitext: str | None
    embedded: frozenset[str]


class _PageCollector:
    """The XML parser's target. It builds no tree, and of a page's history it keeps only the last revision."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.unparsed = 0  # bytes fed since the parser last reported anything
        self._open: list[str] = []
        self._namespaces: dict[str, str] = {}
        self._embedded: frozenset[str] = frozenset()
        self._fields: dict[str, str] = {}
        self._pieces: list[str] | None = None
        self._length = 0
        self._key = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if not self._open and name != "mediawiki":
            raise ValueError(f"this is not a MediaWiki dump: it begins with <{name[:40]}>, not <mediawiki>")
        if len(self._open) == MAX_DEPTH:
            raise ValueError(f"elements are nested past the limit of {MAX_DEPTH}")
        self._open.append(name)
        self._key = attributes.get("key", "")
        self._pieces = [] if tuple(self._open[-2:]) in _FIELDS else None
        self._length = self.unparsed = 0

    def data(self, text: str) -> None:
        self.unparsed = 0
        if self._pieces is not None:
            if self._length <= MAX_PAGE_CHARACTERS:  # one piece past the limit is kept, to show that it was passed
                self._pieces.append(text)
            self._length += len(text)

    def end(self, _tag: str) -> None:
        name, pieces, self._pieces = self._open.pop(), self._pieces, None
        if name == "page":
            self._finish_page()
        elif name == "namespaces":
            self._embedded = frozenset(name for name, key in self._namespaces.items() if key in _EMBEDDED_KEYS)
        elif pieces and name == "namespace":
            self._namespaces["".join(pieces).casefold()] = self._key
        elif pieces is not None:
            self._fields[name] = "".join(pieces)

    def _finish_page(self) -> None:
        fields, self._fields = self._fields, {}
        title, wikitext = fields.get("title", ""), fields.get("text", "")
        prefix, colon, _ = title.partition(":")
        # Dumps from before 2012 have no <ns>; there the title tells.
        namespace = fields.get("ns", self._namespaces.get(prefix.casefold(), "0") if colon else "0")
        if namespace.strip() != "0" or fields.get("model", "wikitext") != "wikitext":
            return
        if "redirect" not in fields and not _REDIRECT.match(wikitext):
            number = fields.get("id", "").strip()
            page_id = int(number) if number.isdecimal() and len(number) < 20 else 0
            source = wikitext if len(wikitext) <= MAX_PAGE_CHARACTERS else None
            self.pages.append(Page(page_id, title, source, self._embedded))


def read_pages(source: Source) -> Iterator[Page]:
    """The pages of the main namespace that are not redirects."""
    tree = require("defusedxml.ElementTree", "wiki")
    refusal = require("defusedxml", "wiki").DefusedXmlException
    collector = _PageCollector()
    parser = tree.DefusedXMLParser(target=collector, forbid_dtd=True)
    block, total = b"", 0
    with Stream(source) as stream:
        while block or not total:
            block = stream.read(_BLOCK_SIZE)
            total += len(block)
            if not total:
                raise ValueError(f"{source.name} is empty")
            collector.unparsed += len(block)
            try:
                parser.feed(block) if block else parser.close()
                if collector.unparsed > MAX_PAGE_CHARACTERS:
                    raise ValueError(f"a tag or comment is longer than the limit of {MAX_PAGE_CHARACTERS:,} bytes")
            except refusal:
                raise ValueError(f"{source.name} declares a DTD or entities, which no MediaWiki dump does") from None
            except tree.ParseError as error:
                raise ValueError(f"{source.name} is {'not valid XML' if block else 'cut off'} ({error})") from None
            except (ValueError, LookupError) as error:
                raise ValueError(f"{source.name}: {error}") from None
            yield from collector.pages
            collector.pages.clear()
