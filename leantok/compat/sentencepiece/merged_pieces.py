"""Training SentencePiece's BPE: `train_bpe`'s merges, from the characters and the chunks of `train_unigram`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.arguments import EmptyCorpusError, tokens_to_learn
from leantok.subword.training.bpe.learning import learn_merges
from leantok.subword.training.bpe.merging import Merges
from leantok.subword.training.bpe.rules import SpellingRule
from leantok.subword.training.budget import Budget
from leantok.subword.training.counting.characters import count_characters
from leantok.subword.training.counting.counter import count
from leantok.subword.training.counting.records import pack_tokenized, unpack
from leantok.subword.training.unigram.options import UnigramOptions, check_options
from leantok.subword.training.unigram.origin import Origin
from leantok.subword.training.unigram.train import check_numbers

_ID_BYTES = 3  # the most that a character's ID takes in a record


def train_merged_pieces(
    texts: Iterable[str],
    vocab_size: int,
    *,
    character_coverage: float,
    byte_fallback: bool,
    normalization: str,
    max_token_length: int,
    threads: int,
    options: UnigramOptions,
) -> Tokenizer:
    """Pieces whose scores fall in the order of their merges, and then the characters. The caller makes them a BPE."""
    check_options(options)
    check_numbers(vocab_size, character_coverage, max_token_length)
    origin, budget = Origin(vocab_size, [], byte_fallback, normalization, None, options), Budget(None, threads)
    wanted = tokens_to_learn(vocab_size, origin.first_id, origin.description, 0)
    store = count(texts, origin.chunker, budget, None)
    if not (counts := count_characters(store.blocks())):
        raise EmptyCorpusError("nothing to train on: the corpus has no text")
    alphabet = origin.alphabet(counts, character_coverage, wanted)

    tests = [lambda piece: len(piece.decode()) <= max_token_length, *origin.tests]
    rule = SpellingRule(len(alphabet), lambda number: alphabet[number].encode(), tests)
    merges, size = Merges(len(alphabet), wanted - len(alphabet), rule), store.text_size * _ID_BYTES
    learn_merges(merges, _as_characters(store.blocks(consume=True), alphabet), True, size, 0, budget)
    if merges.missing and options.hard_vocab_limit:
        raise ValueError(
            f"the text ran out of pairs: it has enough for a vocab_size of {vocab_size - merges.missing}, not "
            f"{vocab_size}; ask for fewer, or turn hard_vocab_limit off"
        )
    pieces = list(alphabet)
    for left, right in zip(merges.ids[::2], merges.ids[1::2], strict=True):
        pieces.append(pieces[left] + pieces[right])
    ranked = [*pieces[len(alphabet) :], *alphabet]
    return origin.finish(((piece, -float(rank)) for rank, piece in enumerate(ranked)), [])


def _as_characters(blocks: Iterable[bytes], alphabet: str) -> Iterator[bytes]:
    """Records of places in `alphabet`. Any other character parts its chunk."""
    places = {character: place for place, character in enumerate(alphabet)}
    known = re.compile(f"[{re.escape(alphabet)}]{{2,}}")
    for block in blocks:
        runs = [(run, number) for chunk, number in unpack(block) for run in known.findall(chunk.decode())]
        chunks = [[places[character] for character in run] for run, _ in runs]
        yield pack_tokenized(chunks, [number for _, number in runs], bytearray(len(alphabet)))
