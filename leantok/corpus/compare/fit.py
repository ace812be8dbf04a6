"""How well a tokenizer fits a text: its bytes per token, and the tokens that cut a character or a Thai cluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from leantok.words.thai.tcc import tcc_pos_array

if TYPE_CHECKING:
    from leantok.corpus.readers.texts import Texts
    from leantok.subword.tokenizer import Tokenizer

_BATCH_SIZE = 1 << 16
_LOOKAHEAD = 32  # tokens: more bytes than it takes to see where a cluster ends
_THAI_PREFIXES = (0xE0B8, 0xE0B9)  # how the UTF-8 of U+0E00 to U+0E7F begins


@dataclass
class Fit:
    """Counts over one text. A token counts as `broken` or `split` if either of its edges is at fault."""

    bytes: int = 0
    tokens: int = 0
    broken: int = 0  # tokens that begin or end inside a character
    split: int = 0  # tokens that begin or end inside a Thai character cluster


def faulty_edges(tokens: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """For each of the `len(tokens) + 1` edges: whether it lies inside a character, and inside a Thai cluster.

    Clusters are found in the tokens' own text, which may be a normalized form of the input.
    """
    # A vocabulary that lacks some bytes can leave parts of characters behind; each such byte becomes a "?".
    text = b"".join(tokens).decode(errors="surrogateescape").encode(errors="replace")
    data = np.frombuffer(text + b"\0\0", np.uint8)
    edges = np.concatenate(([0], np.cumsum(np.fromiter(map(len, tokens), np.int64, len(tokens)))))
    cluster_ends = np.frombuffer(tcc_pos_array(text.decode()), np.uint8)
    begins_character = data & 0xC0 != 0x80
    character = np.cumsum(begins_character)[edges] - 1  # the one that each edge is in, or just before
    lead = np.flatnonzero(begins_character)[character]
    is_thai = np.isin(data[lead].astype(np.uint16) << 8 | data[lead + 1], _THAI_PREFIXES)
    in_character = ~begins_character[edges]
    return in_character, np.where(in_character, is_thai, (cluster_ends[character] == 0) & (character > 0))


def measure_fit(tok: Tokenizer, texts: Texts) -> Fit:
    """Encode `texts` a batch at a time, and count."""
    fit = Fit()
    held: list[bytes] = []
    for tokens, unfinished in _token_batches(tok, texts, fit):
        tokens = held + tokens
        in_character, in_cluster = faulty_edges(tokens)
        # Where the document goes on, so may its last cluster: count up to a clean edge, and hold back the rest.
        clean = np.flatnonzero(~(in_character | in_cluster)[:-_LOOKAHEAD])
        done = len(tokens) if not unfinished else int(clean[-1]) if len(clean) else 0
        held = tokens[done:]
        fit.broken += int(np.count_nonzero((in_character[:-1] | in_character[1:])[:done]))
        fit.split += int(np.count_nonzero((in_cluster[:-1] | in_cluster[1:])[:done]))
    if not fit.tokens:
        raise ValueError(f"there is no text to compare on: {texts.name} is empty")
    return fit


def _token_batches(tok: Tokenizer, texts: Texts, fit: Fit) -> Iterator[tuple[list[bytes], bool]]:
    """Each batch's tokens, and whether its last document goes on. Adds the bytes and tokens to `fit`."""
    spell = cache(tok.token_bytes)
    for batch in tok.batches(texts, _BATCH_SIZE, 4, None):
        block, ends = tok.encode_block(batch, 4, None)
        ids = np.frombuffer(block, "<u4").tolist()
        fit.bytes += len(batch.data)
        fit.tokens += len(ids)
        tokens: list[bytes] = []
        start = 0
        for end in ends[: len(batch.ends) - batch.unfinished]:
            tokens += map(spell, ids[start:end])
            tokens.append(b"\n")  # keeps a cluster from running into the next document; its own edges are clean
            start = end
        tokens += map(spell, ids[start:])
        yield tokens, batch.unfinished
