"""`encode_files` and `encode_texts`: text to a token file, in constant memory. `TokenFile` opens the result."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing

from leantok._runtime.batch import keep_pages_between_batches
from leantok._runtime.files import atomic_write_set
from leantok._runtime.progress import progress_bar
from leantok._runtime.threads import ordered_map, thread_count
from leantok.corpus.manifest import manifest_bytes
from leantok.corpus.readers.reader import check_choice
from leantok.corpus.readers.sources import protect_inputs
from leantok.corpus.readers.texts import Texts, read_texts
from leantok.corpus.token_files.description import FORMAT, VERSION, describe_tokenizer
from leantok.corpus.token_files.layouts import ITEM_SIZES, LAYOUTS, dtype_for, validation_name
from leantok.corpus.token_files.parts import Block, Holdout, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any

    from leantok._runtime.batch import Batch
    from leantok.corpus.readers.sources import Path
    from leantok.subword.tokenizer import Tokenizer

BATCH_SIZE = 1 << 18
SHARD_SIZE = 1 << 23  # a task for an executor: large enough to repay sending the tokenizer with it


def encode_files(
    tok: Tokenizer,
    paths: Path | Iterable[Path] | Texts,
    out: Path,
    *,
    documents: str = "file",
    separator: str | int | None = None,
    field: str | None = None,
    encoding: str = "utf-8-sig",
    format: str | None = None,
    missing: str = "error",
    layout: str = "flat",
    validation: float = 0.0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Write the IDs that `tok.encode` gives for each document to `out`, and return the manifest.

    `out` holds little-endian uint16, or uint32 past 65,536 tokens. The manifest goes to `out + ".json"` and the
    documents' offsets to `out + ".idx"`. Their bytes do not depend on `threads` or `executor`, and they replace
    earlier files all together or not at all.

    Args:
        paths: What `read_texts` takes, with `documents`, `field`, `encoding`, `format` and `missing` as there; or what
            it returns, which brings its own.
        separator: A token, or its ID, to write after each document.
        layout: "flat", or "megatron" for Megatron-LM's `out + ".bin"` and `out + ".idx"`.
        validation: The share of documents to hold out, by the hash of their text, in a second token file:
            `tokens.val.bin` beside `tokens.bin`.
        threads: Threads that encode. With `executor`, its number of workers.
        executor: Encodes shards of the files, which its workers must see under the same paths.
    """
    if not isinstance(paths, Texts):
        paths = read_texts(paths, documents=documents, field=field, encoding=encoding, format=format, missing=missing)
    elif (documents, field, encoding, format, missing) != ("file", None, "utf-8-sig", None, "error"):
        import warnings

        warnings.warn("the reading options have no effect on what read_texts returned; give them to it", stacklevel=2)
    return _write(_Job(tok, separator, layout, validation), paths, out, thread_count(threads), executor)


def encode_texts(
    tok: Tokenizer,
    texts: Iterable[str],
    out: Path,
    *,
    separator: str | int | None = None,
    layout: str = "flat",
    validation: float = 0.0,
    threads: int | None = None,
) -> dict[str, Any]:
    """`encode_files` for any iterable of `str`, such as a column of a data set. It is read once, as it is needed."""
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:  # looping over it would give its columns' names
        raise TypeError(f"expected an iterable of texts, not a {type(texts).__name__}; pass its column of texts")
    return _write(_Job(tok, separator, layout, validation), texts, out, thread_count(threads), None)


def output_names(out: Path, layout: str = "flat", validation: float = 0.0) -> list[str]:
    """The paths that are written: the IDs, the manifest and the index, and with `validation` three more."""
    names = LAYOUTS[layout].names(out)
    return [*names, *(LAYOUTS[layout].names(validation_name(names[0])) if validation else ())]


class _Job:
    """What is to be written, checked. Called with a task, on any thread or worker, it encodes that."""

    def __init__(self, tok: Tokenizer, separator: str | int | None, layout: str, validation: float) -> None:
        check_choice("layout", layout, LAYOUTS)
        if not 0 <= validation < 1:
            raise ValueError(f"validation is the share of documents to hold out, from 0 to below 1, not {validation}")
        self.tok = tok
        self.separator = _separator_id(tok, separator)
        self.layout = layout
        self.dtype = dtype_for(tok.vocab_size, layout)
        self.validation = float(validation)

    def __call__(self, task: Texts | list[Batch]) -> tuple[list[Block], int]:
        """The blocks of a shard or of some batches, and how many records the shard skipped."""
        if isinstance(task, Texts):
            return list(map(self._encode, self.batches(task))), task.skipped
        return list(map(self._encode, task)), 0

    def batches(self, texts: Iterable[str]) -> Iterator[Batch]:
        return self.tok.batches(texts, BATCH_SIZE, ITEM_SIZES[self.dtype], self.separator)

    def _encode(self, batch: Batch) -> Block:
        ids, ends = self.tok.encode_block(batch, ITEM_SIZES[self.dtype], self.separator)
        finished = ends[: len(batch.ends) - batch.unfinished]
        return Block(ids, finished, len(batch.data), batch if self.validation else None)


def _separator_id(tok: Tokenizer, separator: str | int | None) -> int | None:
    if separator is None:
        return None
    if not isinstance(separator, str):
        tok.token_bytes(separator)  # refuses an ID that the vocabulary lacks
        return operator.index(separator)
    if separator in tok.special_tokens:
        return tok.special_tokens[separator]
    if len(ids := tok.encode(separator, allowed_special="all")) != 1:
        special = ", ".join(list(tok.special_tokens)[:5]) or "none"
        raise ValueError(f"the separator {separator!r} is {len(ids)} tokens, not one (special tokens: {special})")
    return ids[0]


def _write(job: _Job, texts: Iterable[str], out: Path, threads: int, executor: Executor | None) -> dict[str, Any]:
    names = output_names(out, job.layout, job.validation)
    folder = os.path.dirname(names[0]) or "."
    os.stat(folder)  # so that a missing folder is reported by its own name
    name, size = "the iterable", None
    if isinstance(texts, Texts):
        protect_inputs(texts.files, names)
        name, size = texts.name, texts.size

    keep_pages_between_batches(BATCH_SIZE)

    # This thread reads, hashes and writes, without the GIL, while the others encode.
    with atomic_write_set(names) as files, ExitStack() as stack:
        parts = [Part(ids, index, job.layout, job.dtype) for ids, index in zip(files[0::3], files[2::3], strict=True)]
        add = parts[0].add
        if job.validation:
            from tempfile import TemporaryFile

            add = Holdout(parts[0], parts[1], job.validation, stack.enter_context(TemporaryFile(dir=folder))).add
        advance = stack.enter_context(progress_bar("encoding", size, "B"))
        for block in stack.enter_context(closing(_blocks(job, texts, threads, executor))):
            add(block)
            advance(block.text_bytes)
        _check_filled(parts, name)
        manifests = _manifests(job, parts)
        for file, fields in zip(files[1::3], manifests, strict=True):
            file.write(manifest_bytes(FORMAT, VERSION, fields))
    if not job.validation and os.path.exists(stale := validation_name(names[0])):
        import warnings

        warnings.warn(f"{stale} was not written with {names[0]}, which may hold its documents too", stacklevel=3)
    return manifests[0]


def _blocks(job: _Job, texts: Iterable[str], threads: int, executor: Executor | None) -> Generator[Block]:
    """The encoded batches, in order."""
    sharded = texts if executor and isinstance(texts, Texts) else None
    skipped: list[int] = []
    tasks = _shard_tasks(job, sharded, skipped) if sharded else ([batch] for batch in job.batches(texts))
    with closing(ordered_map(job, tasks, threads, executor)) as results:
        for blocks, count in results:
            yield from blocks
            if count:
                skipped.append(count)
    if sharded:
        sharded.report_skipped(sum(skipped))


def _shard_tasks(job: _Job, texts: Texts, skipped: list[int]) -> Iterator[Texts | list[Batch]]:
    """Shards for workers to read. One of unbounded size is read here and sent in parts, to bound every result."""
    for shard in texts.shards(SHARD_SIZE, warn=False):
        if shard.weight <= 2 * SHARD_SIZE:
            yield shard
            continue
        task, size = [], 0
        for batch in job.batches(shard):
            task.append(batch)
            size += len(batch.data)
            if size >= SHARD_SIZE:
                yield task
                task, size = [], 0
        skipped.append(shard.skipped)
        yield task


def _check_filled(parts: list[Part], name: str) -> None:
    if not any(part.text_bytes for part in parts):
        raise ValueError(f"there is no text to encode: {name} is empty")
    if not any(part.tokens for part in parts):
        raise ValueError(f"the tokenizer gives no token for any text of {name}")
    if not all(part.tokens for part in parts):
        count, side = sum(part.documents for part in parts), "none" if parts[0].tokens else "all"
        raise ValueError(
            f"validation would hold out {side} of the documents, of which there are {count:,}; choose another share, "
            'or smaller documents with --documents, or documents= in Python ("line" or "paragraph")'
        )


def _manifests(job: _Job, parts: list[Part]) -> list[dict[str, Any]]:
    shared = {
        "format": FORMAT,
        "version": VERSION,
        "layout": job.layout,
        "dtype": job.dtype,
        "separator": job.separator,
    }
    shared |= describe_tokenizer(job.tok)
    manifests = [part.finish() | shared | {"validation": None} for part in parts]
    if job.validation:
        held_out = {field: manifests[1][field] for field in ("documents", "tokens", "sha256")}
        for manifest in manifests:
            manifest["validation"] = held_out | {"fraction": job.validation}
    return manifests
