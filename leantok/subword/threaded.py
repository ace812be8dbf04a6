"""One long text, or many texts, on several threads."""

from __future__ import annotations

from leantok._runtime.threads import ordered_map
from leantok.subword.relay import encode_block, relay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.cuts import Cutter
    from leantok.subword.encoder import Encoder

TASK = 1 << 18  # characters, about
TEXT_COST = 32  # of a text besides its characters


def encode_long(encoder: Encoder, cutter: Cutter, text: str, itemsize: int, threads: int) -> bytearray:
    """The IDs of `text`, in `itemsize` bytes each."""
    ids = bytearray()
    batches = relay(encoder, cutter, [text], TASK, itemsize, None)
    for block, _ in ordered_map(lambda batch: encode_block(encoder, batch, itemsize, None), batches, threads):
        ids += block
    return ids


def encode_many(encoder: Encoder, texts: Iterable[str], threads: int) -> list[list[int]]:
    if isinstance(texts, (str, bytes)):
        raise TypeError(f"expected an iterable of texts, not one {type(texts).__name__}; put a single text in a list")
    groups = list(_group(texts))
    lists: list[list[int]] = []
    for group in ordered_map(encoder.encode_each, groups, max(min(threads, len(groups)), 1)):
        lists += group
    return lists


def _group(texts: Iterable[str]) -> Iterator[tuple[str, ...]]:
    group: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {number} is a {type(text).__name__}, not a str")
        group.append(text)
        size += len(text) + TEXT_COST
        if size >= TASK:
            yield tuple(group)
            group, size = [], 0
    if group:
        yield tuple(group)
