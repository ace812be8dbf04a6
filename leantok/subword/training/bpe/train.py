"""Training a BPE tokenizer."""

from __future__ import annotations

import operator
import sys
import warnings

from leantok._runtime.progress import progress_bar
from leantok._runtime.threads import thread_count
from leantok.subword.training.arguments import EmptyCorpusError, check_base, checked_tokens, tokens_to_learn
from leantok.subword.training.bpe.origin import Origin
from leantok.subword.training.bpe.rules import SpellingRule
from leantok.subword.training.budget import Budget, working_memory
from leantok.subword.training.counting.chunker import DEFAULT_PATTERN
from leantok.subword.training.counting.counter import count
from leantok.subword.training.counting.counts import ChunkCounts
from leantok.subword.training.counting.records import FrequencyFilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor

    from leantok.subword.tokenizer import Tokenizer
    from leantok.words.segmenter import Segmenter

PER_SPELLING = 64  # bytes that a rule keeps for a new token
LONG_TOKEN = 1 << 14  # bytes; room is asked for a longer one
TOKEN_COPIES = 8  # while it is tested, some as a str


def train_bpe(
    texts_or_counts: Iterable[str] | ChunkCounts,
    vocab_size: int,
    *,
    pattern: str = DEFAULT_PATTERN,
    min_freq: int = 1,
    special_tokens: Iterable[str] = (),
    words: str | Segmenter | None = None,
    base: Tokenizer | None = None,
    scripts: Iterable[str] | None = None,
    max_token_length: int | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
) -> Tokenizer:
    """Learn a tokenizer of `vocab_size` tokens, special ones included, from an iterable of texts or from their counts.

    The most frequent pair merges first, and of equally frequent ones, that with the smallest IDs. The last three
    options never change the result.

    Args:
        pattern: A name or a regular expression that cuts the text into chunks. Counts and a base bring their own;
            with a base, "marks" changes its own only where that meets a combining mark.
        min_freq: Chunks that occur less often are left out.
        special_tokens: These get the last IDs.
        words: A language code or a `Segmenter`, by which the chunks are cut further, for training only.
        base: A BPE tokenizer to go on from. The result's `recipe` gives each new token in the base's IDs.
        scripts: With a base: text that has no character of these, such as "thai" or "han", encodes as before.
        max_token_length: The most characters in a token. A part of one counts as one.
        threads: For counting, and for merging's scans of the text; by default, one for each CPU.
        memory_limit: The most that the call adds to the process: bytes, or text such as "64MB".
        executor: Counts on its workers, such as a Dask cluster's.
    """
    check_base(base, scripts)
    counts = texts_or_counts if isinstance(texts_or_counts, ChunkCounts) else None
    if counts is not None and words is not None:
        raise ValueError("the chunks of counts are cut already; give words to count_chunks")
    if not 1 <= operator.index(min_freq) < 2**64:
        raise ValueError(f"min_freq must be from 1 to 2**64 - 1, not {min_freq}")
    if max_token_length is not None and operator.index(max_token_length) < 1:
        raise ValueError(f"max_token_length must be at least 1, not {max_token_length}")
    specials = checked_tokens(special_tokens)
    if base is None:
        origin = Origin(pattern, counts, words)
    else:
        from leantok.subword.training.bpe.extension import extension_of

        origin = extension_of(base, pattern, words, scripts)
    wanted = tokens_to_learn(vocab_size, origin.first_id, origin.description, origin.count_new(specials))
    needs = working_memory(origin.first_id, wanted) + origin.memory
    needs += 0 if base is None and max_token_length is None else PER_SPELLING * wanted
    compiles = None if base is None else "bpe"
    budget = Budget(memory_limit, thread_count(threads), needs, origin.chunker.memory, vocab_size, compiles)

    owned = counts is None
    store = counts.store if counts is not None else count(texts_or_counts, origin.chunker, budget, executor)  # type: ignore[arg-type]
    wanted -= origin.add_characters(store, wanted, resplit=not owned)
    size, held = store.text_size * origin.growth, store.table.resident if owned else 0
    blocks = _frequent(store.blocks(consume=owned), min_freq, getattr(texts_or_counts, "name", "the corpus"))
    del store
    from leantok.subword.training.bpe.learning import learn_merges  # only now: counting is often the peak
    from leantok.subword.training.bpe.merging import Merges

    with progress_bar("merging", wanted, "merge") as advance:
        merges = Merges(origin.first_id, wanted, _rule(origin, max_token_length, budget), advance)
        learn_merges(merges, origin.tokenize(blocks, resplit=not owned), base is not None, size, held, budget)
    merges.rule = None
    if merges.missing:
        reached = vocab_size - merges.missing
        warnings.warn(f"the text ran out of pairs: the vocabulary has {reached} tokens, not {vocab_size}", stacklevel=2)
    if budget.limit is not None:
        sizes = merges.sizes(lambda id: len(origin.token(id)))
        budget.require_tokenizer(merges.next_id, origin.size + sum(sizes), max(sizes, default=0))
    return origin.finish(merges.ids, specials)


def _rule(origin: Origin, max_token_length: int | None, budget: Budget) -> SpellingRule | None:
    def fits(token: bytes) -> bool:
        if len(token) > LONG_TOKEN:
            budget.require(TOKEN_COPIES * len(token), f"a token of {len(token):,} bytes (see max_token_length)")
        return True

    tests = list(origin.tests)
    if max_token_length is not None:
        tests.insert(0, lambda token: len(token.decode(errors="replace")) <= max_token_length)
    return SpellingRule(origin.first_id, origin.token, [*tests, fits]) if tests else None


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
