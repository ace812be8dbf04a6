"""Going on from a base tokenizer: its tokens are where the chunks start, and it limits what may be merged."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from leantok._native.batch import Batch
from leantok.bpe.tokenizer import Tokenizer
from leantok.bpe.training.records import pack_tokenized, unpack

PER_BASE_TOKEN = 340  # bytes, to compile the grown tokenizer


class Extension:
    """No merge joins two tokens of ASCII, so ASCII text encodes as it did. None repeats a token of the base."""

    def __init__(self, base: Tokenizer) -> None:
        self._base = base
        self._new: list[bytes] = []
        self._is_ascii = bytearray(base.vocab_size)
        self._others: set[bytes] = set()
        for id in range(base.vocab_size):
            try:
                token = base.token_bytes(id)
            except ValueError:  # a gap in the IDs
                continue
            if token.isascii():
                self._is_ascii[id] = True
            else:
                self._others.add(token)
        self.memory = PER_BASE_TOKEN * base.vocab_size

    def tokenize(self, blocks: Iterable[bytes], resplit: bool) -> Iterator[bytes]:
        """Blocks of records as the base's IDs. `resplit` first cuts chunks that the base did not make."""
        for block in blocks:
            records = unpack(block)
            if resplit:
                records = [(piece, count) for chunk, count in records for piece in self._split(chunk)]
            records = [(chunk, count) for chunk, count in records if not chunk.isascii()]
            encoded = [self._base._encode_chunk(chunk) for chunk, _ in records]
            yield pack_tokenized(encoded, [count for _, count in records], self._is_ascii)

    def accept(self, left: int, right: int) -> bool:
        """Whether the merge makes a token that the base lacks. Llama 3 has some that no merge of its own reaches."""
        return self._token(left) + self._token(right) not in self._others

    def record(self, ids: Sequence[int]) -> None:
        """Take note of merges that have been made, as flat left and right IDs."""
        for left, right in zip(ids[::2], ids[1::2], strict=True):
            self._new.append(self._token(left) + self._token(right))

    def _token(self, id: int) -> bytes:
        first = len(self._is_ascii)
        return self._new[id - first] if id >= first else self._base.token_bytes(id)

    def _split(self, chunk: bytes) -> list[bytes]:
        data = chunk.decode(errors="replace").encode()
        data, ends = self._base._split_block(Batch(data, array("q", [len(data)]), continued=True))
        return [data[start:end] for start, end in pairwise([0, *ends])]
