"""Batches of a document in which one chunk may be so long that it has to be cut.

Unigram's sum of scores runs through a whole chunk, and its rounding can turn a tie. So the batches on both sides of a
cut inside a chunk are encoded in order, by the thread that reads them, and each hands that number to the next.
"""

from __future__ import annotations

from leantok._runtime.batch import Batch, batches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterable, Iterator

    from leantok.subword.cuts import Cutter
    from leantok.subword.encoder import Encoder


class EncodedBatch(Batch):
    """`block` is what `encode_block` is to give for it."""

    __slots__ = ("block",)

    def __init__(self, batch: Batch, block: tuple[bytes, array[int]]) -> None:
        super().__init__(batch.data, batch.ends, batch.continued, batch.unfinished)
        self.block = block


def relay(
    encoder: Encoder, cutter: Cutter, texts: Iterable[str], size: int, itemsize: int, separator: int | None
) -> Iterator[Batch]:
    """`texts` in batches of about `size` bytes, each of which `encode_block` takes alone, on any thread or worker."""
    shared: int | None = None  # IDs, if the last cut was inside a chunk

    def cut(data: bytes) -> int:
        nonlocal shared
        shared = None
        if end := cutter.last_cut(data):
            return end
        end, shared = cutter.last_cut_in_chunk(data)
        return end

    carried: float | None = None
    for batch in batches(texts, size, cut):
        ends_in_chunk = batch.unfinished and shared is not None
        if carried is None and not ends_in_chunk:
            yield batch
            continue
        ids, ends, number = encoder.encode_carrying(batch, itemsize, separator, carried or 0.0)
        carried = number if ends_in_chunk else None
        if ends_in_chunk and shared:
            ids = ids[: -shared * itemsize]
            ends[-1] -= shared
        yield EncodedBatch(batch, (ids, ends))


def encode_block(encoder: Encoder, batch: Batch, itemsize: int, separator: int | None) -> tuple[bytes, array[int]]:
    return batch.block if isinstance(batch, EncodedBatch) else encoder.encode_block(batch, itemsize, separator)
