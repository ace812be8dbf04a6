"""Training a Unigram tokenizer."""

from __future__ import annotations

import operator
import warnings

from leantok._runtime.threads import thread_count
from leantok.subword.training.arguments import EmptyCorpusError, check_base, checked_tokens, tokens_to_learn
from leantok.subword.training.budget import Budget
from leantok.subword.training.counting.characters import count_characters
from leantok.subword.training.counting.counter import count
from leantok.subword.training.counting.counts import ChunkCounts
from leantok.subword.training.counting.records import unpack
from leantok.subword.training.counting.store import CountStore
from leantok.subword.training.unigram.learning import Learner, learning_memory
from leantok.subword.training.unigram.options import UnigramOptions, check_options
from leantok.subword.training.unigram.origin import Origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from concurrent.futures import Executor

    from leantok.subword.tokenizer import Tokenizer
    from leantok.subword.training.counting.chunker import Chunker
    from leantok.words.segmenter import Segmenter

MAX_VOCAB_SIZE = 1_000_000
MAX_TOKEN_LENGTH = 512  # as in sentencepiece
DEFAULT_NORMALIZATION = "nmt_nfkc"


def train_unigram(
    texts_or_counts: Iterable[str] | ChunkCounts,
    vocab_size: int,
    *,
    character_coverage: float = 0.9995,
    byte_fallback: bool = True,
    normalization: str = DEFAULT_NORMALIZATION,
    max_token_length: int = 16,
    special_tokens: Iterable[str] = (),
    words: str | Segmenter | None = None,
    base: Tokenizer | None = None,
    scripts: Iterable[str] | None = None,
    options: UnigramOptions | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
) -> Tokenizer:
    """Learn a SentencePiece Unigram tokenizer of `vocab_size` pieces in all, from texts or from their counts.

    All the text is used, however long its lines. The last three options never change the result.

    Args:
        character_coverage: The commonest characters that make up this share of the text get pieces.
        byte_fallback: Any other character is encoded as its bytes, and not as `<unk>`.
        normalization: "nmt_nfkc", "nmt_nfkc_cf", "nfkc", "nfkc_cf", or "identity", which also keeps all spaces.
        max_token_length: The most characters in a piece, with the mark for a space as one.
        special_tokens: These follow `<unk>`, `<s>` and `</s>`.
        words: A language code or a `Segmenter`, by which the text is cut further, for training only.
        base: A Unigram tokenizer to add pieces to. It brings its own normalization and byte fallback.
        scripts: With a base: text that has no character of these, such as "thai" or "han", encodes as before.
        options: sentencepiece's rarer flags.
        threads: By default, one for each CPU.
        memory_limit: The most that the call adds to the process: bytes, or text such as "64MB".
        executor: Counts on its workers, such as a Dask cluster's.
    """
    check_base(base, scripts)
    if isinstance(texts_or_counts, ChunkCounts) and words is not None:
        raise ValueError("the chunks of counts are cut already; give words to count_chunks")
    options = UnigramOptions(remove_extra_whitespaces=normalization != "identity") if options is None else options
    check_options(options)
    check_numbers(vocab_size, character_coverage, max_token_length)
    specials = checked_tokens(special_tokens)
    if base is None:
        origin = Origin(vocab_size, specials, byte_fallback, normalization, words, options)
    elif normalization != DEFAULT_NORMALIZATION or not byte_fallback:
        raise ValueError("a base brings its own normalization and byte_fallback; leave those out")
    else:
        from leantok.subword.training.unigram.extension import extension_of

        origin = extension_of(base, words, scripts, options)
    wanted = tokens_to_learn(vocab_size, origin.first_id, origin.description, origin.count_new(specials))
    needs = learning_memory(wanted, 0, options) + origin.memory
    budget = Budget(memory_limit, thread_count(threads), needs, origin.chunker.memory, vocab_size, "unigram")

    if isinstance(texts_or_counts, ChunkCounts):
        store = _recount(texts_or_counts, origin.chunker, budget)
    else:
        store = count(texts_or_counts, origin.chunker, budget, executor)
    counts = count_characters(store.blocks())
    if not counts:
        raise EmptyCorpusError(f"nothing to train on: {getattr(texts_or_counts, 'name', 'the corpus')} has no text")
    characters, total = origin.alphabet(counts, character_coverage, wanted), sum(counts.values())
    if total >= 2**64:
        raise OverflowError("the counts stand for more than 2**64 characters of text; scale them down")
    learner = Learner(characters, origin.known(characters), max_token_length, origin.tests, options, budget)
    blocks = store.blocks(consume=True)
    del store, counts
    tokenizer = origin.finish(learner.learn(blocks, total, wanted), specials)

    if tokenizer.vocab_size < vocab_size:
        message = f"the text ran out of pieces: it has enough for a vocab_size of {tokenizer.vocab_size}"
        if options.hard_vocab_limit:
            raise ValueError(f"{message}, not {vocab_size}; ask for fewer, or turn hard_vocab_limit off")
        warnings.warn(f"{message}, not {vocab_size}", stacklevel=2)
    return tokenizer


def check_numbers(vocab_size: int, character_coverage: float, max_token_length: int) -> None:
    if not 1 <= operator.index(vocab_size) <= MAX_VOCAB_SIZE:
        raise ValueError(f"vocab_size must be from 1 to {MAX_VOCAB_SIZE:,}, not {vocab_size:,}")
    if not 0 < character_coverage <= 1:
        raise ValueError(f"character_coverage must be above 0 and at most 1, not {character_coverage}")
    if not 1 <= operator.index(max_token_length) <= MAX_TOKEN_LENGTH:
        raise ValueError(f"max_token_length must be from 1 to {MAX_TOKEN_LENGTH}, not {max_token_length}")


def _recount(counts: ChunkCounts, chunker: Chunker, budget: Budget) -> CountStore:
    """`counts`, with each chunk normalised and cut as text would be."""
    store = CountStore()
    for block in counts.store.blocks():
        budget.require(chunker.copies * len(block), f"a chunk of {len(block):,} bytes or so", store.table.resident)
        store.fit(budget)
        for chunk, number in unpack(block):
            for part in chunker.split_counted(chunk):
                store.add(part, number)
    if store.runs:
        store.spill()
    return store
