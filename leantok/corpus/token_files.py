"""`encode_files`: text files to a token file, in constant memory. `token_reader` opens the result."""

from __future__ import annotations

import hashlib
import operator
import os
from array import array
from contextlib import closing
from functools import partial

from leantok._native.files import atomic_write
from leantok._native.progress import progress_bar
from leantok._native.threads import ordered_map, thread_count
from leantok.corpus.manifest import manifest_bytes
from leantok.corpus.readers import Texts, read_texts
from leantok.corpus.sources import protect_inputs
from leantok.corpus.token_reader import FORMAT, ITEM_SIZES, VERSION, dtype_for, file_names, vocabulary_probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any, BinaryIO

    from leantok._native.batch import Batch
    from leantok.bpe.tokenizer import Tokenizer
    from leantok.corpus.sources import Path

BATCH_SIZE = 1 << 18
SHARD_SIZE = 1 << 23  # a task for an executor: large enough to repay sending the tokenizer with it


def encode_files(
    tok: Tokenizer,
    paths: Path | Iterable[Path] | Texts,
    out: Path,
    *,
    documents: str = "file",
    separator: str | int | None = None,
    field: str = "text",
    encoding: str = "utf-8-sig",
    threads: int | None = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Write the IDs that `tok.encode` gives for each document to `out`, and return the manifest.

    `out` holds little-endian uint16, or uint32 past 65,536 tokens. The manifest goes to `out + ".json"` and the
    documents' offsets to `out + ".idx"`. Their bytes do not depend on `threads` or `executor`, and after an error
    none of the three has changed.

    Args:
        paths: What `read_texts` takes, with `documents`, `field` and `encoding` as there; or what it returns.
        separator: A token, or its ID, to write after each document.
        threads: Threads that encode. With `executor`, its number of workers.
        executor: Encodes shards of the files, which its workers must see under the same paths.
    """
    threads = thread_count(threads)
    texts = (
        paths if isinstance(paths, Texts) else read_texts(paths, documents=documents, field=field, encoding=encoding)
    )
    ids_name, manifest_name, index_name = names = file_names(out)
    if os.path.exists(ids_name) and not os.path.isfile(ids_name):
        raise ValueError(f"{ids_name} is not a regular file; name the token file to write")
    os.stat(os.path.dirname(ids_name) or ".")  # so that a missing folder is reported by its own name
    protect_inputs(texts.files, names)
    dtype, separator_id = dtype_for(tok.vocab_size), _separator_id(tok, separator)
    itemsize = ITEM_SIZES[dtype]
    tasks = _shard_tasks(tok, texts) if executor else ([batch] for batch in texts.batches(BATCH_SIZE, tok._cut))

    # Once glibc has freed a block this large, it keeps smaller ones, and a batch no longer costs its page faults anew.
    bytes(16 * BATCH_SIZE)

    # The manifest is renamed last. This thread reads, hashes and writes, without the GIL, while the others encode.
    with (
        atomic_write(manifest_name, sync=False) as manifest_file,
        atomic_write(index_name, sync=False) as index_file,
        atomic_write(ids_name, sync=False) as ids_file,
        closing(ordered_map(partial(_encode, tok, itemsize, separator_id), tasks, threads, executor)) as results,
        progress_bar("encoding", texts.size, "B") as advance,
    ):
        writer = _Writer(ids_file, index_file, itemsize)
        for blocks in results:
            for block in blocks:
                writer.add(block)
                advance(block.text_bytes)
        if not writer.text_bytes:
            raise ValueError(f"there is no text to encode: {texts.name} is empty")
        fields = writer.totals() | {
            "format": FORMAT,
            "version": VERSION,
            "dtype": dtype,
            "separator": separator_id,
            "vocab_size": tok.vocab_size,
            "vocabulary_probe": vocabulary_probe(tok, tok.vocab_size),
        }
        manifest_file.write(manifest_bytes(FORMAT, VERSION, fields))
        for file in (manifest_file, index_file):
            file.flush()  # a full disk must show before the first rename
    return fields


def _separator_id(tok: Tokenizer, separator: str | int | None) -> int | None:
    if separator is None:
        return None
    if not isinstance(separator, str):
        tok.token_bytes(separator)  # refuses an ID that the vocabulary lacks
        return operator.index(separator)
    if len(ids := tok.encode(separator, allowed_special="all")) != 1:
        special = ", ".join(list(tok.special_tokens)[:5]) or "none"
        raise ValueError(f"the separator {separator!r} is {len(ids)} tokens, not one (special tokens: {special})")
    return ids[0]


class _Block:
    """One batch, encoded."""

    def __init__(self, ids: bytes, ends: array[int], text_bytes: int) -> None:
        self.ids = ids
        self.ends = ends  # of the documents that end in this block, counted in its IDs
        self.text_bytes = text_bytes


def _encode(tok: Tokenizer, itemsize: int, separator: int | None, task: Texts | list[Batch]) -> list[_Block]:
    blocks = []
    for batch in task.batches(BATCH_SIZE, tok._cut) if isinstance(task, Texts) else task:
        ids, ends = tok._encode_block(batch, itemsize, separator)
        blocks.append(_Block(ids, ends[: len(batch.ends) - batch.unfinished], len(batch.data)))
    return blocks


def _shard_tasks(tok: Tokenizer, texts: Texts) -> Iterator[Texts | list[Batch]]:
    """Shards for workers to read. One of unbounded size is read here and sent in parts, to bound every result."""
    for shard in texts.shards(SHARD_SIZE):
        if shard.weight <= 2 * SHARD_SIZE:
            yield shard
            continue
        task, size = [], 0
        for batch in shard.batches(BATCH_SIZE, tok._cut):
            task.append(batch)
            size += len(batch.data)
            if size >= SHARD_SIZE:
                yield task
                task, size = [], 0
        yield task


class _Writer:
    """Appends blocks to the IDs and the index, and hashes both on the way."""

    def __init__(self, ids_file: BinaryIO, index_file: BinaryIO, itemsize: int) -> None:
        self._ids_file, self._ids_hash = ids_file, hashlib.sha256()
        self._index_file, self._index_hash = index_file, hashlib.sha256()
        self._itemsize = itemsize
        self._tokens = self._documents = self.text_bytes = 0
        self._add_offsets([0])

    def add(self, block: _Block) -> None:
        self._ids_hash.update(block.ids)
        self._ids_file.write(block.ids)
        self._add_offsets(block.ends)
        self._tokens += len(block.ids) // self._itemsize
        self._documents += len(block.ends)
        self.text_bytes += block.text_bytes

    def _add_offsets(self, ends: Iterable[int]) -> None:
        offsets = array("q", map(self._tokens.__add__, ends))
        self._index_hash.update(offsets)
        self._index_file.write(offsets)

    def totals(self) -> dict[str, Any]:
        return {
            "tokens": self._tokens,
            "documents": self._documents,
            "text_bytes": self.text_bytes,
            "sha256": self._ids_hash.hexdigest(),
            "index_sha256": self._index_hash.hexdigest(),
        }
