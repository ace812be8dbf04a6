"""What `--base` has gained: bytes per token before and after, and the new tokens that the text never uses."""

from __future__ import annotations

import logging
from collections import Counter
from contextlib import closing

from leantok._runtime.threads import ordered_map, thread_count
from leantok.corpus.readers.sources import Source
from leantok.subword.training.bases import unknown_id
from leantok.subword.training.budget import MIB, LimitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok._runtime.batch import Batch, Cut
    from leantok.corpus.readers.texts import Texts
    from leantok.subword.tokenizer import Tokenizer
    from leantok.subword.training.budget import ProcessLimit

BATCH_SIZE = 1 << 15
ID_SIZE = 4
NOTABLE_SHARE = 0.001  # of tokens that are unknown
ENCODING = 6 * MIB  # what a thread's cache and the tally of IDs may grow by
COPIES = 32  # bytes for each of a batch, while it is encoded


class _Metered:
    """`texts`, with room asked of `limit` for each batch."""

    def __init__(self, texts: Texts, limit: ProcessLimit) -> None:
        self._texts, self._limit = texts, limit

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def batches(self, size: int, cut: Cut) -> Iterator[Batch]:
        for batch in self._texts.batches(size, cut, self._limit.require):
            self._limit.require(ENCODING + COPIES * len(batch.data), "encoding")
            yield batch


def report(base: Tokenizer, grown: Tokenizer, texts: Texts, threads: int | None, limit: ProcessLimit | None) -> None:
    """Encode `texts` with both tokenizers, and log the figures."""
    log = logging.getLogger("leantok").info
    if any(Source.of(path).size is None for path in texts.files):
        log("a pipe cannot be read again to measure the gain; leantok compare does that on a file")
        return
    source, threads = (texts, threads) if limit is None else (_Metered(texts, limit), 1)
    try:
        before = _measure(base, source, threads)[0]
        after, uses = _measure(grown, source, threads)
    except LimitError:
        log("the memory limit has no room to measure the gain; leantok compare does that")
        return
    new = grown.recipe.keys()
    unused = len(new - uses.keys())
    log("bytes per token on this text: %s before, %s after", before, after)
    log("new tokens that it never uses: %.1f%% (%d of %d)", 100 * unused / max(len(new), 1), unused, len(new))


def _measure(tok: Tokenizer, texts: Iterable[str], threads: int | None) -> tuple[str, Counter[int]]:
    """The bytes per token, as they are shown, and how often each ID occurs."""

    def encode(batch: Batch) -> tuple[int, bytes]:
        return len(batch.data), tok.encode_block(batch, ID_SIZE, None)[0]

    size, uses = 0, Counter[int]()
    batches = tok.batches(texts, BATCH_SIZE, ID_SIZE, None)
    with closing(ordered_map(encode, batches, thread_count(threads))) as encoded:
        for text_bytes, ids in encoded:
            size += text_bytes
            uses.update(memoryview(ids).cast("I"))
    tokens = max(uses.total(), 1)
    unknown = uses.get(unknown_id(tok), 0) / tokens  # type: ignore[arg-type]  # one such can stand for a whole line
    return f"{size / tokens:.2f}" + (f" (with {unknown:.1%} unknown)" if unknown >= NOTABLE_SHARE else ""), uses
