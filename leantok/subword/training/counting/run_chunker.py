"""The chunks that no token of SentencePiece's style crosses."""

from __future__ import annotations

from array import array
from itertools import pairwise

from leantok._runtime.batch import character_start
from leantok.subword.steps.description import MARK
from leantok.subword.training.counting.chunker import Chunker
from leantok.subword.training.counting.script_runs import run_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from leantok._runtime.batch import Batch
    from leantok.subword.tokenizer import Tokenizer
    from leantok.words.segmenter import Segmenter

GAP = "\0"  # no piece has this character
CONTEXT = 256  # bytes on each side of a cut that are tried
SEARCHED = 1 << 12  # bytes in which places to cut are looked for at once
TRIES = 4  # places in each such stretch


class RunChunker(Chunker):
    """The text that `tokenizer`'s model would see, cut before each space and between scripts.

    `rules` are sentencepiece's split_by_unicode_script, split_by_number and split_digits. `symbols` are left out.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        words: str | Segmenter | None,
        rules: tuple[bool, bool, bool] = (True, True, False),
        symbols: Iterable[str] = (),
    ) -> None:
        super().__init__(words)
        self._tokenizer = tokenizer
        self._rules = rules
        self._symbols = sorted((symbol.replace(MARK, " ").encode() for symbol in symbols), key=len, reverse=True)
        self._context = CONTEXT + max(map(len, self._symbols), default=0)

    def split(self, batch: Batch) -> tuple[bytes, array[int]]:
        data, ends = self._tokenizer.split_block(batch)
        if any(symbol in data for symbol in self._symbols):
            data = b"".join(self._without_symbols(data[start:end]) for start, end in pairwise((0, *ends)))
        return data, run_ends(data, ends, *self._rules)

    def last_cut(self, data: bytes) -> int:
        """The end of a run in the text as it is, where a trial shows that the steps leave one too."""
        for stop in range(len(data) - self._context, 0, -SEARCHED):
            start = character_start(data, max(stop - SEARCHED, 0))
            stretch = data[start : character_start(data, stop)]
            ends = run_ends(stretch, array("q", [len(stretch)]), *self._rules)
            for end in reversed(ends[-TRIES - 1 : -1]):
                if self._holds(data, start + end):
                    return start + end
        return 0

    def _holds(self, data: bytes, cut: int) -> bool:
        left = data[max(cut - self._context, 0) : cut].decode(errors="ignore").encode()
        right = data[cut : cut + self._context].decode(errors="ignore").encode()
        before, after = self.split_counted(left), self.split_counted(right)
        return any(before) and any(after) and before + after == self.split_counted(left + right)

    def _without_symbols(self, text: bytes) -> bytes:
        """`text` with gaps for the user-defined symbols, which are pieces already."""
        for symbol in self._symbols:
            text = text.replace(symbol, GAP.encode() * len(symbol))
        return text

    def hint(self, sample: bytes) -> None:
        return None
