"""The section of a compiled dictionary that keeps what its entries state besides a frequency.

It is JSON, which only `analyze` and a listing read: `[[pos, lemma, reading, cost, [word, ...]], ...]`.
"""

from __future__ import annotations

import json

from leantok.words.lexicon.entries import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from leantok._runtime.mapped import Tables


def pack_details(details: Mapping[str, Sequence[Any]]) -> bytes:
    """The section for each word's (pos, lemma, reading, cost)."""
    groups: dict[tuple[Any, ...], list[str]] = {}
    for word, stated in details.items():
        groups.setdefault(tuple(stated), []).append(word)
    text = json.dumps([[*stated, words] for stated, words in groups.items()], ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")


def unpack_details(tables: Tables) -> Iterator[Entry]:
    """An entry without its frequency for each word that the section has."""
    try:
        for pos, lemma, reading, cost, words in json.loads(str(tables["details"], "utf-8", "surrogatepass")):
            for word in words:
                yield Entry(word, None, pos, lemma, reading, cost)
    except (ValueError, TypeError, RecursionError):
        raise tables.damaged("the details of its words cannot be read") from None
