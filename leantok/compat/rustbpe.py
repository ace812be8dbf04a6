"""rustbpe's `Tokenizer`, over leantok's trainer and encoder: `from leantok.compat import rustbpe`."""

from __future__ import annotations

import operator
import warnings
from array import array

from leantok.subword import tokenizer
from leantok.subword.steps.splitters.patterns import PATTERNS
from leantok.subword.training.arguments import EmptyCorpusError
from leantok.subword.training.bpe.train import train_bpe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

__all__ = ["Tokenizer"]


class Tokenizer:
    """A byte-level BPE tokenizer. Until it is trained, it has the 256 bytes and no pattern, so it encodes nothing."""

    def __init__(self) -> None:
        self._pattern = ""
        self._tokenizer = _bytes_only(PATTERNS["gpt4"])

    def train_from_iterator(
        self,
        iterator: Iterable[str],
        vocab_size: int,
        buffer_size: int = 8192,
        pattern: str | None = None,
        min_freq: int = 1,
    ) -> None:
        """Learn `vocab_size - 256` merges, in place of any earlier ones. `buffer_size` has no effect."""
        if operator.index(buffer_size) < 1:
            raise ValueError(f"buffer_size must be at least 1, not {buffer_size}")
        pattern = PATTERNS["gpt4"] if pattern is None else PATTERNS.get(pattern, pattern)
        try:
            self._tokenizer = train_bpe(iterator, vocab_size, pattern=pattern, min_freq=min_freq)
        except EmptyCorpusError as error:  # rustbpe goes on without merges
            warnings.warn(str(error), stacklevel=2)
            self._tokenizer = _bytes_only(pattern)
        self._pattern = pattern

    @property
    def vocab_size(self) -> int:
        """The 256 bytes and the merges."""
        return self._tokenizer.vocab_size

    def get_pattern(self) -> str:
        """The expression that cuts text into chunks."""
        return self._pattern

    def get_mergeable_ranks(self) -> list[tuple[bytes, int]]:
        """Each token's bytes and ID, by ID: what `tiktoken.Encoding` takes, as a dict."""
        return [(self._tokenizer.token_bytes(id), id) for id in range(self.vocab_size)]

    def encode(self, text: str) -> list[int]:
        """The IDs of `text`."""
        return self._tokenizer.encode(text) if self._pattern else []

    def batch_encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The IDs of each text, on all CPUs."""
        return self._tokenizer.encode_batch(texts) if self._pattern else [[] for _ in texts]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of `ids`. An unknown ID, or bytes that are not UTF-8, raise ValueError."""
        return self._tokenizer.decode_bytes(ids).decode()


def _bytes_only(pattern: str) -> tokenizer.Tokenizer:
    return tokenizer.Tokenizer.from_merges(array("I"), pattern=pattern)
