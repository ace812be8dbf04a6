"""Where the training text is cut: by a pattern or a base tokenizer, and perhaps between words too."""

from __future__ import annotations

from array import array
from itertools import pairwise

from leantok._native.batch import Batch
from leantok.bpe.patterns import Splitter
from leantok.bpe.scanner import WHOLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.bpe.tokenizer import Tokenizer
    from leantok.bpe.training.chunk_table import ChunkTable
    from leantok.words.segmenter import Segmenter

BATCH_SIZE = 1 << 17
PASSAGE_SIZE = 1 << 16  # a longer document is segmented in passages of about this many bytes
# The MiB of a mapped dictionary that a corpus touches. With "auto", the text decides which are used.
DICTIONARY_MEMORY = {"th": 4, "zh": 8, "auto": 12, "ja": 28, "ko": 80}


class DefaultPattern(str):
    """A pattern that the caller did not ask for, which gives way to that of counts or of a base."""


DEFAULT_PATTERN = DefaultPattern("gpt4")


class Chunker:
    """Counts the chunks of batches. It pickles, to go to an executor's workers."""

    def __init__(self, pattern: str, words: str | Segmenter | None = None, base: Tokenizer | None = None) -> None:
        self._splitter = Splitter(pattern)
        self._base = base
        self._segmenter = None if words is None else _segmenter_for(words)
        self._scanner = self._splitter.scanner if base is None else None
        self.pattern = self._splitter.expression
        self.memory = 0 if self._segmenter is None else _dictionary_memory(self._segmenter)

    def count(self, batch: Batch, table: ChunkTable) -> int:
        """Add the chunks of `batch` to `table`, and return its size."""
        if self._scanner is not None:
            table.add_text(batch.data, batch.ends, self._scanner, self._word_ends(batch.data, self._passages(batch)))
        elif self._segmenter is None:
            table.add_text(*self._split(batch), WHOLE, array("q"))
        else:  # splitting may rewrite the text or leave gaps, so words are found in what it gives
            start, starts = 0, {0, *batch.ends} - ({0} if batch.continued else set())
            for end in self._passages(batch):
                data, ends = self._split(Batch(batch.data[start:end], array("q", [end - start]), start not in starts))
                table.add_text(data, ends, WHOLE, self._word_ends(data, array("q", [len(data)])))
                start = end
        return len(batch.data)

    def cut(self, data: bytes) -> int:
        """Where a long document may be cut: with words, only between passages, so that no batch size changes them."""
        if self._segmenter is None:
            return self._last_cut(data)
        return max(self._passage_ends(data, 0, len(data)), default=0)

    def _last_cut(self, data: bytes) -> int:
        return self._splitter.cut(data) if self._base is None else self._base._cut(data)

    def _split(self, batch: Batch) -> tuple[bytes, array[int]]:
        """The chunks side by side, and their ends."""
        if self._base is not None:
            return self._base._split_block(batch)
        data, ends = bytearray(), array("q")
        for start, end in pairwise((0, *batch.ends)):
            for chunk in self._splitter.split(batch.data[start:end].decode()):
                data += chunk.encode()
                ends.append(len(data))
        return bytes(data), ends

    def _passages(self, batch: Batch) -> Iterator[int]:
        """The end of each stretch of `batch` that the segmenter sees at once."""
        start = 0
        for end in batch.ends:
            if end - start > PASSAGE_SIZE:
                yield from self._passage_ends(batch.data, start, end)
            yield (start := end)

    def _passage_ends(self, data: bytes, start: int, stop: int) -> Iterator[int]:
        """Where the passages of the document `data[start:stop]` end, but for the last."""
        reach = PASSAGE_SIZE
        while start + reach < stop:
            if length := self._last_cut(data[start : start + reach]):
                start, reach = start + length, PASSAGE_SIZE
                yield start
            else:
                reach *= 2

    def _word_ends(self, data: bytes, passages: Iterable[int]) -> array[int]:
        if self._segmenter is None:
            return array("q")
        from leantok.bpe.training.word_ends import word_ends

        return word_ends(self._segmenter.engine, data, array("q", passages))


def _dictionary_memory(segmenter: Segmenter) -> int:
    """A model that was learned for another language counts as the smallest dictionary."""
    return DICTIONARY_MEMORY.get(segmenter.lang, min(DICTIONARY_MEMORY.values())) << 20


def _segmenter_for(words: str | Segmenter) -> Segmenter:
    from leantok.words.segmenter import Segmenter

    if not isinstance(words, (str, Segmenter)):
        raise TypeError(f"words must be a language code or a Segmenter, not {type(words).__name__}")
    return Segmenter(words) if isinstance(words, str) else words
