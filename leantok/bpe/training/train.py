"""Training a byte-level BPE tokenizer."""

from __future__ import annotations

import operator
import sys
import warnings

from leantok._native.progress import progress_bar
from leantok._native.threads import thread_count
from leantok.bpe.steps import MAX_ID
from leantok.bpe.training.budget import Budget
from leantok.bpe.training.chunker import DEFAULT_PATTERN, Chunker, DefaultPattern
from leantok.bpe.training.counts import ChunkCounts, count
from leantok.bpe.training.merging import Merges, learn_merges, working_memory
from leantok.bpe.training.records import FrequencyFilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor

    from leantok.bpe.tokenizer import Tokenizer
    from leantok.words.segmenter import Segmenter

MAX_VOCAB_SIZE = MAX_ID + 1


class EmptyCorpusError(ValueError):
    """There is no chunk to train on."""


def train_bpe(
    texts_or_counts: Iterable[str] | ChunkCounts,
    vocab_size: int,
    *,
    pattern: str = DEFAULT_PATTERN,
    min_freq: int = 1,
    special_tokens: Iterable[str] = (),
    words: str | Segmenter | None = None,
    base: Tokenizer | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
) -> Tokenizer:
    """Learn a tokenizer of `vocab_size` tokens, special ones included, from an iterable of texts or from their counts.

    The most frequent pair merges first, and of equally frequent ones, that with the smallest IDs. The last three
    options never change the result.

    Args:
        pattern: A name or a regular expression that cuts the text into chunks. Counts and a base bring their own.
        min_freq: Chunks that occur less often are left out.
        special_tokens: These get the last IDs.
        words: A language code or a `Segmenter`, by which the chunks are cut further, for training only.
        base: A byte-level tokenizer to go on from. The result's `recipe` gives each new token in the base's IDs.
        threads: For counting, and for merging from disk; by default, one for each CPU.
        memory_limit: The most that the call adds to the process: bytes, or text such as "64MB".
        executor: Counts on its workers, such as a Dask cluster's.
    """
    from leantok.bpe.tokenizer import Tokenizer

    if base is not None and not isinstance(base, Tokenizer):
        raise TypeError(f"base must be a Tokenizer, not {type(base).__name__}; see Tokenizer.load")
    counts = texts_or_counts if isinstance(texts_or_counts, ChunkCounts) else None
    if counts is not None and words is not None:
        raise ValueError("the chunks of counts are cut already; give words to count_chunks")
    if not 1 <= operator.index(min_freq) < 2**64:
        raise ValueError(f"min_freq must be from 1 to 2**64 - 1, not {min_freq}")
    specials = _checked_specials(special_tokens)
    first_id, wanted = _plan(vocab_size, specials, base)
    chunker = Chunker(_choose_pattern(pattern, counts, base), words, base)
    extension = None
    if base is not None:
        from leantok.bpe.training.extension import Extension

        extension = Extension(base)
    needs = working_memory(first_id, wanted) + (extension.memory if extension else 0)
    budget = Budget(memory_limit, thread_count(threads), needs, chunker.memory)

    owned = counts is None
    if counts is None:
        counts = count(texts_or_counts, chunker, budget, executor)  # type: ignore[arg-type]
    size, held = counts._text_size(), counts._table.resident if owned else 0
    blocks = _frequent(counts._blocks(consume=owned), min_freq, getattr(texts_or_counts, "name", "the corpus"))
    if extension is not None:
        blocks = extension.tokenize(blocks, resplit=not owned)
    del counts
    with progress_bar("merging", wanted, "merge") as advance:
        merges = Merges(first_id, wanted, extension, advance)
        learn_merges(merges, blocks, size, held, budget)
    if merges.missing:
        reached = vocab_size - merges.missing
        warnings.warn(f"the text ran out of pairs: the vocabulary has {reached} tokens, not {vocab_size}", stacklevel=2)
    return Tokenizer.from_merges(merges.ids, pattern=chunker.pattern, special_tokens=specials, base=base)


def _checked_specials(special_tokens: Iterable[str]) -> list[str]:
    if isinstance(special_tokens, (str, bytes)):
        raise TypeError("special_tokens must be a collection of str; put a single token in a list")
    specials: dict[str, None] = {}
    for token in special_tokens:
        if not isinstance(token, str):
            raise TypeError(f"a special token must be a str, not {type(token).__name__}")
        if not token or token in specials:
            raise ValueError(f"the special token {token!r} is {'given twice' if token else 'empty'}")
        specials[token] = None
    return list(specials)


def _plan(vocab_size: int, specials: list[str], base: Tokenizer | None) -> tuple[int, int]:
    """The ID of the first merge, and how many merges fill the vocabulary."""
    first_id = 256 if base is None else base.vocab_size
    added = len(set(specials) - {token.content for token in (base.added_tokens if base else ())})
    if operator.index(vocab_size) < first_id + added:
        given = "the 256 bytes" if base is None else f"the base's {first_id} tokens"
        given += f" and {added} special token{'s' * (added > 1)}" if added else ""
        raise ValueError(f"vocab_size must be at least {first_id + added}, for {given}, not {vocab_size}")
    if vocab_size > MAX_VOCAB_SIZE:
        raise ValueError(f"vocab_size must be at most {MAX_VOCAB_SIZE:,}, not {vocab_size:,}")
    return first_id, operator.index(vocab_size) - first_id - added


def _choose_pattern(pattern: str, counts: ChunkCounts | None, base: Tokenizer | None) -> str:
    if base is not None and base._steps.sentencepiece:
        raise ValueError("base must be a byte-level tokenizer, and this one is SentencePiece style")
    source = counts if base is None else base
    if source is None or source.pattern is None:
        return pattern
    if not isinstance(pattern, DefaultPattern) and Chunker(pattern).pattern != source.pattern:
        owner = "the counts'" if base is None else "the base's"
        raise ValueError(f"the pattern {pattern!r} is not {owner} own; leave it out, and that is used")
    return source.pattern


def _frequent(blocks: Iterable[bytes], min_freq: int, source: str) -> Iterator[bytes]:
    """`blocks` without the chunks rarer than `min_freq`."""
    tally = FrequencyFilter(min_freq)
    yield from map(tally, blocks)
    if not tally.kept + tally.dropped:
        raise EmptyCorpusError(f"nothing to train on: {source} is empty, or the pattern matches none of its text")
    if not tally.kept:
        raise EmptyCorpusError(f"min_freq={min_freq} drops every chunk: the highest count is {tally.highest}")
    if tally.kept_text >= 2**64:
        raise OverflowError("the counts stand for more than 2**64 bytes of text; scale them down")
    if logging := sys.modules.get("logging"):  # if nobody has imported it, nobody listens
        share = 100 * tally.dropped_text / (tally.kept_text + tally.dropped_text)
        message = "min_freq=%d kept %d distinct chunks and dropped %d (%.1f%% of the text)"
        logging.getLogger("leantok").info(message, min_freq, tally.kept, tally.dropped, share)
