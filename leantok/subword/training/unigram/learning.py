"""From counts to scored pieces.

BPE proposes more seeds than are wanted, with no suffix array. Then EM fits their probabilities, and the seeds that
would be missed least are pruned, by turns, until the wanted number is left.
"""

from __future__ import annotations

from array import array
from itertools import chain

from leantok._runtime.progress import progress_bar
from leantok._runtime.threads import ordered_map
from leantok.subword.training.bpe.learning import learn_merges
from leantok.subword.training.bpe.merging import Merges
from leantok.subword.training.bpe.rules import LengthRule, SpellingRule
from leantok.subword.training.budget import working_memory
from leantok.subword.training.counting.characters import Alphabet
from leantok.subword.training.counting.records import HeldBlocks
from leantok.subword.training.unigram.lattices import SuffixTrie, spell_merges, spellings, trie_memory
from leantok.subword.training.unigram.model import Model, Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

    from leantok.subword.training.budget import Budget
    from leantok.subword.training.counting.spill import SpillFile
    from leantok.subword.training.unigram.options import UnigramOptions

    Kept = HeldBlocks | SpillFile

SEEDS_PER_PIECE = 1.5  # more fit the training text better, and other text worse
PER_SEED = 96  # bytes, for the model, its pruning and one tally
PER_SEED_AND_THREAD = 8  # a tally
BLOCKS_PER_THREAD = 8  # fewer don't repay a thread and its tally
HELD_SHARE = 4  # text or lattices that take more than one part in so many of the room go to the disk
FIXED_POINT_BITS = 62  # of the sum of all expected counts


def seed_count(wanted: int, options: UnigramOptions) -> int:
    return max(min(int(SEEDS_PER_PIECE * wanted), options.seed_sentencepiece_size), wanted)


def learning_memory(wanted: int, known: int, options: UnigramOptions) -> int:
    """What learning needs beside the text. Merging takes the most."""
    return working_memory(0, seed_count(wanted, options) + known) + PER_SEED * known


class Learner:
    """One training, on text spelt with `characters`. Those, and the `known` pieces, are never pruned.

    A known piece also keeps its score. Any other has `longest` characters at most, and its bytes pass all `tests`.
    """

    def __init__(
        self,
        characters: str,
        known: Mapping[str, float],
        longest: int,
        tests: Sequence[Callable[[bytes], bool]],
        options: UnigramOptions,
        budget: Budget,
    ) -> None:
        self._characters, self._known, self._longest, self._tests = characters, known, longest, tests
        self._options, self._budget = options, budget
        self._fixed = [*characters, *(text for text in known if len(text) > 1)]

    def learn(self, blocks: Iterable[bytes], total: int, wanted: int) -> Iterator[tuple[str, float]]:
        """Up to `wanted` new pieces and their scores, best first, for blocks of records of `total` characters."""
        alphabet = Alphabet(self._characters)
        text = self._keep(map(alphabet.encode, blocks))
        seeds = alphabet.spell(self._fixed)
        del alphabet
        merges = self._propose(text, wanted)
        size = len(self._fixed) + len(merges) // 2
        seeds += spell_merges(merges, len(self._characters))

        self._budget.require(trie_memory(seeds) + PER_SEED * size, "the seed pieces")
        trie = SuffixTrie(seeds)
        own_lattices, tails = trie.lattices(seeds), trie.tails(seeds)
        lattices = self._keep(ordered_map(trie.lattices, text.drain(), self._budget.threads))
        del trie, text

        given = array("d", (self._known.get(piece, float("nan")) for piece in self._fixed))
        model = Model(own_lattices, tails, given, 2.0 ** (FIXED_POINT_BITS - total.bit_length()))
        self._fit(model, lattices, wanted + len(self._known))
        del lattices
        ranking, scores = model.ranking(), model.scores()
        del model, own_lattices, tails
        if self._budget.limit is not None:
            sizes = array("I", (len(piece.encode()) for piece in spellings(seeds, self._characters, ranking)))
            self._budget.require_tokenizer(len(sizes), sum(sizes), max(sizes, default=0))
        scored = zip(spellings(seeds, self._characters, ranking), map(scores.__getitem__, ranking), strict=True)
        return (piece for piece in scored if piece[0] not in self._known)

    def _propose(self, text: Kept, wanted: int) -> array[int]:
        """Merges of the characters' IDs. Those that give a known piece are no use, so there are more for them."""
        first_id = len(self._characters)
        missing = wanted - sum(character not in self._known for character in self._characters)
        missing = missing and seed_count(missing, self._options) + len(self._fixed) - first_id
        rule: LengthRule | SpellingRule = LengthRule(first_id, self._longest)
        if self._tests:
            tests = [lambda piece: len(piece.decode()) <= self._longest, *self._tests]
            rule = SpellingRule(first_id, lambda id: self._characters[id].encode(), tests)
        with progress_bar("seeding", missing, "piece") as advance:
            merges = Merges(first_id, missing, rule, advance)
            learn_merges(merges, _each(text), True, text.size, 0, self._budget)
        return merges.ids

    def _fit(self, model: Model, lattices: Kept, wanted: int) -> None:
        sizes = [model.left]
        while sizes[-1] > wanted:
            sizes.append(max(int(sizes[-1] * self._options.shrinking_factor), wanted))
        spare_tallies = self._budget.room() // 2 // (PER_SEED_AND_THREAD * model.size)
        threads = min(self._budget.threads, 1 + len(lattices) // BLOCKS_PER_THREAD, 1 + spare_tallies)
        idle = [Tally(model.size) for _ in range(threads)]

        def expect(block: bytes) -> None:
            tally = idle.pop()
            try:
                model.expect(block, tally)
            finally:
                idle.append(tally)

        with progress_bar("fitting", len(sizes) * self._options.num_sub_iterations * len(lattices), "block") as advance:
            for size in sizes:
                model.prune(size)
                for _ in range(self._options.num_sub_iterations):
                    for _ in ordered_map(expect, _each(lattices), threads):
                        advance(1)
                    model.maximize(idle)

    def _keep(self, blocks: Iterable[bytes]) -> Kept:
        """`blocks`, to be read again and again: in memory while they take a small part of the room, else on disk."""
        source, held = filter(None, blocks), HeldBlocks()
        for block in source:
            held.append(block)
            if held.size > self._budget.room(held.size) // HELD_SHARE:
                from leantok.subword.training.counting.spill import SpillFile

                return SpillFile(chain(held.drain(), source))
        return held


def _each(blocks: Kept) -> Iterator[bytes]:
    return map(blocks.__getitem__, range(len(blocks)))
