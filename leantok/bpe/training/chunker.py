"""Where the training text is cut: by a pattern or a base tokenizer, and perhaps between words too."""

from __future__ import annotations

from array import array

from leantok._native.batch import Batch
from leantok.bpe.patterns import Splitter
from leantok.bpe.scanner import WHOLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from leantok.bpe.tokenizer import Tokenizer
    from leantok.bpe.training.chunk_table import ChunkTable
    from leantok.words.segmenter import Segmenter

BATCH_SIZE = 1 << 17
PASSAGE_SIZE = 1 << 16  # a longer document is segmented in passages of about this many bytes
DICTIONARY_MEMORY = 6 << 20  # set aside before the dictionary's real share can be measured


class DefaultPattern(str):
    """A pattern that the caller did not ask for, which gives way to that of counts or of a base."""


DEFAULT_PATTERN = DefaultPattern("gpt4")


class Chunker:
    """Counts the chunks of batches. It pickles, to go to an executor's workers."""

    def __init__(self, pattern: str, words: str | Segmenter | None = None, base: Tokenizer | None = None) -> None:
        self._splitter = Splitter(pattern)
        self._base = base
        self._segmenter = None if words is None else _segmenter_for(words)
        self.pattern = self._splitter.expression
        self.memory = 0 if words is None else DICTIONARY_MEMORY

    def __reduce__(self) -> tuple[Any, ...]:
        return Chunker, (self.pattern, self._segmenter, self._base)

    def count(self, batch: Batch, table: ChunkTable) -> int:
        """Add the chunks of `batch` to `table`, and return its size."""
        size, scanner = len(batch.data), self._splitter.scanner
        if self._segmenter is not None and (self._base is not None or scanner is None):
            return self._count_passages(batch, table)
        cuts = array("q") if self._segmenter is None else self._word_ends(batch.data, self._passages(batch))
        if self._base is not None or scanner is None:
            batch, scanner = self._presplit(batch), WHOLE
        table.add_text(batch.data, batch.ends, scanner, cuts)
        return size

    def cut(self, data: bytes) -> int:
        """Where a long document may be cut: with words, only between passages, so that no batch size changes them."""
        if self._segmenter is None:
            return self._last_cut(data)
        return max(self._passage_ends(data, 0, len(data)), default=0)

    def _last_cut(self, data: bytes) -> int:
        return self._splitter.cut(data) if self._base is None else self._base._cut(data)

    def _presplit(self, batch: Batch) -> Batch:
        return self._splitter.presplit(batch) if self._base is None else self._base._presplit(batch)

    def _passage_ends(self, data: bytes, start: int, stop: int) -> Iterator[int]:
        """Where the passages of the document `data[start:stop]` end, but for the last."""
        reach = PASSAGE_SIZE
        while start + reach < stop:
            if length := self._last_cut(data[start : start + reach]):
                start, reach = start + length, PASSAGE_SIZE
                yield start
            else:
                reach *= 2

    def _passages(self, batch: Batch) -> array[int]:
        ends, start = array("q"), 0
        for end in batch.ends:
            if end - start > PASSAGE_SIZE:
                ends.extend(self._passage_ends(batch.data, start, end))
            ends.append(start := end)
        return ends

    def _word_ends(self, data: bytes, ends: array[int]) -> array[int]:
        from leantok.bpe.training.word_ends import word_ends

        return word_ends(self._segmenter.engine, data, ends)

    def _count_passages(self, batch: Batch, table: ChunkTable) -> int:
        """Words in text that splitting may rewrite or leave gaps in: each passage is split first, then segmented."""
        start = 0
        for end in self._passages(batch):
            piece = Batch(batch.data[start:end], array("q", [end - start]))
            chunks = self._presplit(piece)
            table.add_text(chunks.data, chunks.ends, WHOLE, self._word_ends(chunks.data, array("q", [len(chunks.data)])))
            start = end
        return len(batch.data)


def _segmenter_for(words: str | Segmenter) -> Segmenter:
    from leantok.words.segmenter import Segmenter

    if not isinstance(words, (str, Segmenter)):
        raise TypeError(f"words must be a language code or a Segmenter, not {type(words).__name__}")
    return Segmenter(words) if isinstance(words, str) else words
