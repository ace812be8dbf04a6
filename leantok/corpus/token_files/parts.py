"""Where encoded batches go: into one token file, or by each document's hash into one of two."""

from __future__ import annotations

import hashlib

from leantok.corpus.token_files.layouts import ITEM_SIZES, LAYOUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import IO, Any, BinaryIO

    from leantok._runtime.batch import Batch

_BLOCK_SIZE = 1 << 18


class Block:
    """One batch, encoded. It keeps the `batch` itself only if documents are to be held out."""

    def __init__(self, ids: bytes, ends: Sequence[int], text_bytes: int, batch: Batch | None = None) -> None:
        self.ids = ids
        self.ends = ends  # of the documents that end in this block, counted in its IDs
        self.text_bytes = text_bytes
        self.batch = batch


class Part:
    """Appends blocks to the IDs and the index of one token file."""

    def __init__(self, ids: BinaryIO, index: BinaryIO, layout: str, dtype: str) -> None:
        self._ids, self._ids_hash = ids, hashlib.sha256()
        self._index_file, self._index = index, LAYOUTS[layout](index, dtype)
        self.itemsize = ITEM_SIZES[dtype]
        self.tokens = self.documents = self.text_bytes = 0

    def add(self, block: Block) -> None:
        self._ids_hash.update(block.ids)
        self._ids.write(block.ids)
        self._index.add(map(self.tokens.__add__, block.ends))
        self.tokens += len(block.ids) // self.itemsize
        self.documents += len(block.ends)
        self.text_bytes += block.text_bytes

    def finish(self) -> dict[str, Any]:
        """Complete the index, and give the manifest's fields about the two files."""
        self._index.finish()
        self._index_file.seek(0)
        index_hash = hashlib.sha256()
        while block := self._index_file.read(_BLOCK_SIZE):
            index_hash.update(block)
        return {
            "tokens": self.tokens,
            "documents": self.documents,
            "text_bytes": self.text_bytes,
            "sha256": self._ids_hash.hexdigest(),
            "index_sha256": index_hash.hexdigest(),
        }


class Holdout:
    """Sends a document to `held_out` if the SHA-256 of its text, as a share of the largest, is below `fraction`.

    So its side depends on no tokenizer, order or other document, and copies of it are never on both. The IDs of a
    document that spans blocks wait in `spool`, an empty file, until its hash is known.
    """

    def __init__(self, kept: Part, held_out: Part, fraction: float, spool: IO[bytes]) -> None:
        self._kept, self._held_out = kept, held_out
        self._threshold = int(fraction * 2**256).to_bytes(32, "big")
        self._spool = spool
        self._hash = hashlib.sha256()
        self._text_bytes = 0  # of the document so far

    def add(self, block: Block) -> None:
        batch: Any = block.batch
        itemsize = self._kept.itemsize
        start = text_start = 0
        for number, text_end in enumerate(batch.ends):
            self._hash.update(batch.data[text_start:text_end])
            self._text_bytes += text_end - text_start
            if number == len(block.ends):  # the last, and unfinished
                self._spool.write(block.ids[start:])
                break
            end = block.ends[number] * itemsize
            part = self._held_out if self._hash.digest() < self._threshold else self._kept
            if number == 0 and batch.continued:
                self._empty_spool(part)
            part.add(Block(block.ids[start:end], [(end - start) // itemsize], self._text_bytes))
            self._hash, self._text_bytes = hashlib.sha256(), 0
            start, text_start = end, text_end

    def _empty_spool(self, part: Part) -> None:
        self._spool.seek(0)
        while ids := self._spool.read(_BLOCK_SIZE):
            part.add(Block(ids, [], 0))
        self._spool.seek(0)
        self._spool.truncate()
