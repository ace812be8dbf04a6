"""Where the training text is cut: by a pattern or by a tokenizer's steps, and perhaps between words too."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from itertools import pairwise

from leantok._runtime.batch import Batch
from leantok.subword.steps.splitters.patterns import Splitter
from leantok.subword.steps.splitters.scanners.scanner import Scanner
from leantok.subword.steps.splitters.scanners.table import scanner_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.tokenizer import Tokenizer
    from leantok.subword.training.counting.chunk_table import ChunkTable
    from leantok.words.segmenter import Segmenter

WHOLE = Scanner()  # takes each document as one chunk
BATCH_SIZE = 1 << 17
PASSAGE_SIZE = 1 << 16  # a longer document is segmented in passages of about this many bytes
SAMPLE_SIZE = 1 << 11
MARKED_LEAD = b"\xe0"  # the first byte of every character of Thai, Lao, Tibetan and the scripts of India
MARKED_WORD = "น้ำตาล"
MARKS_HINT = (
    'hint: this pattern cuts Thai, Hindi and their kin at every vowel or tone mark; --pattern marks (pattern="marks") '
    "keeps their words whole, and needs far fewer tokens for them"
)


class DefaultPattern(str):
    """A pattern that the caller did not ask for, which gives way to that of counts or of a base."""


DEFAULT_PATTERN = DefaultPattern("gpt4")


class Chunker(ABC):
    """Counts the chunks of batches. It pickles, to go to an executor's workers."""

    pattern: str | None = None  # the expression that cuts the chunks, if one does

    def __init__(self, words: str | Segmenter | None) -> None:
        self._segmenter = None if words is None else _segmenter_for(words)
        self.memory = 0 if self._segmenter is None else self._segmenter.dictionary_memory

    @abstractmethod
    def split(self, batch: Batch) -> tuple[bytes, array[int]]:
        """The chunks side by side, and their ends."""

    @abstractmethod
    def last_cut(self, data: bytes) -> int:
        """The last place where a long document may be cut with no chunk changed, or 0."""

    @property
    def copies(self) -> int:
        """The most bytes of memory that counting takes for each byte of a batch that could not be cut."""
        return 32

    def count(self, batch: Batch, table: ChunkTable, weight: int = 1) -> None:
        """Add the chunks of `batch` to `table`."""
        if self._segmenter is None:
            table.add_text(*self.split(batch), WHOLE, array("q"), weight)
            return
        # Splitting may rewrite the text or leave gaps, so words are found in what it gives.
        start, starts = 0, {0, *batch.ends} - ({0} if batch.continued else set())
        for end in self._passages(batch):
            data, ends = self.split(Batch(batch.data[start:end], array("q", [end - start]), start not in starts))
            table.add_text(data, ends, WHOLE, self._word_ends(data, array("q", [len(data)])), weight)
            start = end

    def cut(self, data: bytes) -> int:
        """Where a long document may be cut: with words, only between passages, so that no batch size changes them."""
        if self._segmenter is None:
            return self.last_cut(data)
        return max(self._passage_ends(data, 0, len(data)), default=0)

    def split_counted(self, chunk: bytes) -> list[bytes]:
        """The chunks of one that was counted under another pattern."""
        data = chunk.decode(errors="replace").encode()
        data, ends = self.split(Batch(data, array("q", [len(data)]), continued=True, unfinished=True))
        return [data[start:end] for start, end in pairwise([0, *ends])]

    @staticmethod
    def sample(data: bytes) -> bytes:
        """The part of a batch that `hint` needs."""
        start = data.find(MARKED_LEAD, len(data) // 2)
        start = data.find(MARKED_LEAD) if start < 0 else start
        return b"" if start < 0 else data[: start + SAMPLE_SIZE][-SAMPLE_SIZE:]

    def hint(self, sample: bytes) -> str | None:
        """Advice, if a quarter of `sample` is in scripts with combining marks and the chunks end at those."""
        if 3 * sample.count(MARKED_LEAD) > len(sample) // 4 and len(self.split_counted(MARKED_WORD.encode())) > 1:
            return MARKS_HINT
        return None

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
            if length := self.last_cut(data[start : start + reach]):
                start, reach = start + length, PASSAGE_SIZE
                yield start
            else:
                reach *= 2

    def _word_ends(self, data: bytes, passages: Iterable[int]) -> array[int]:
        if self._segmenter is None:
            return array("q")
        from leantok.words.blocks import word_ends

        return word_ends(self._segmenter.engine, data, array("q", passages))


class PatternChunker(Chunker):
    """The chunks of a pattern, in the text as it is."""

    pattern: str

    def __init__(self, pattern: str, words: str | Segmenter | None = None) -> None:
        super().__init__(words)
        self._splitter = Splitter(pattern)
        self.pattern = self._splitter.expression

    def split(self, batch: Batch) -> tuple[bytes, array[int]]:
        data, ends = bytearray(), array("q")
        for start, end in pairwise((0, *batch.ends)):
            for chunk in self._splitter.split(batch.data[start:end].decode()):
                data += chunk.encode()
                ends.append(len(data))
        return bytes(data), ends

    def last_cut(self, data: bytes) -> int:
        return self._splitter.cut(data)

    @property
    def copies(self) -> int:
        if self._splitter.scanner is None:
            return 200  # at worst, a tuple and a str for each byte
        return 2 if self._segmenter is None else super().copies

    def count(self, batch: Batch, table: ChunkTable, weight: int = 1) -> None:
        scanner = scanner_for(self._splitter.expression)
        if scanner is None:
            super().count(batch, table, weight)
        else:  # the table runs the scanner itself, and no chunk is copied on the way
            cuts = self._word_ends(batch.data, self._passages(batch))
            table.add_text(batch.data, batch.ends, scanner, cuts, weight)


class StepsChunker(Chunker):
    """The chunks that a tokenizer's model would see."""

    def __init__(self, tokenizer: Tokenizer, words: str | Segmenter | None = None) -> None:
        super().__init__(words)
        self._tokenizer = tokenizer
        self.pattern = tokenizer.pattern

    def split(self, batch: Batch) -> tuple[bytes, array[int]]:
        return self._tokenizer.split_block(batch)

    def last_cut(self, data: bytes) -> int:
        return self._tokenizer.last_cut(data)


def _segmenter_for(words: str | Segmenter) -> Segmenter:
    from leantok.words.segmenter import Segmenter

    if not isinstance(words, (str, Segmenter)):
        raise TypeError(f"words must be a language code or a Segmenter, not {type(words).__name__}")
    return Segmenter(words) if isinstance(words, str) else words
