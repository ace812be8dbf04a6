"""What merging starts from. Here that is the 256 bytes; `extension.py` has the bases."""

from __future__ import annotations

from leantok.subword.training.counting.chunker import Chunker, DefaultPattern, PatternChunker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from leantok.subword.tokenizer import Tokenizer
    from leantok.subword.training.counting.counts import ChunkCounts
    from leantok.subword.training.counting.store import CountStore
    from leantok.words.segmenter import Segmenter


class Origin:
    first_id = 256  # of the first merge
    description = "the 256 bytes"
    size = 256  # the bytes of all tokens so far
    memory = 0  # that it takes while merging
    growth = 1  # the most that `tokenize` makes of a byte of text
    tests: Sequence[Callable[[bytes], bool]] = ()  # that a new token must pass
    chunker: Chunker

    def __init__(self, pattern: str, counts: ChunkCounts | None, words: str | Segmenter | None) -> None:
        own = None if counts is None else counts.pattern
        self.chunker = PatternChunker(own if own and isinstance(pattern, DefaultPattern) else pattern, words)
        if own and self.chunker.pattern != own:
            raise ValueError(f"the pattern {pattern!r} is not the counts' own; leave it out, and that is used")

    def token(self, id: int) -> bytes:
        """The bytes of an ID below `first_id`."""
        return bytes([id])

    def count_new(self, specials: list[str]) -> int:
        """How many of these special tokens need an ID."""
        return len(specials)

    def add_characters(self, store: CountStore, most: int, resplit: bool) -> int:
        """Make tokens of the characters that merges cannot build, and return how many. `first_id` moves past them."""
        return 0

    def tokenize(self, blocks: Iterable[bytes], resplit: bool) -> Iterable[bytes]:
        """Blocks of records, as merging takes them. `resplit` first cuts chunks that `chunker` did not make."""
        return blocks

    def finish(self, merges: Sequence[int], specials: list[str]) -> Tokenizer:
        from leantok.subword.tokenizer import Tokenizer

        return Tokenizer.from_merges(merges, pattern=self.chunker.pattern or "", special_tokens=specials)
