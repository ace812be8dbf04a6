"""Going on from a Unigram tokenizer: its pieces keep their IDs and scores, and the new ones are fitted among them."""

from __future__ import annotations

import warnings
from typing import cast

from leantok.subword.models.pieces import NORMAL, Piece
from leantok.subword.models.unigram.definition import from_pieces
from leantok.subword.steps.description import BYTES, MARK, MARKS
from leantok.subword.training import bases
from leantok.subword.training.counting.run_chunker import GAP, RunChunker
from leantok.subword.training.scope import Scope
from leantok.subword.training.unigram.options import UnigramOptions
from leantok.subword.training.unigram.origin import Origin, commonest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from leantok.subword.models.unigram.model import Unigram
    from leantok.subword.tokenizer import Tokenizer
    from leantok.words.segmenter import Segmenter

NOTABLE_SHARE = 0.005  # of the text, that is left unknown
# The options that bear on learning. The others shape the reserved pieces and the steps, which a base brings.
FOLLOWED = (
    *("split_by_unicode_script", "split_by_number", "split_digits", "required_chars"),
    *("seed_sentencepiece_size", "shrinking_factor", "num_sub_iterations", "hard_vocab_limit"),
)


def extension_of(
    base: Tokenizer, words: str | Segmenter | None, scripts: Iterable[str] | None, options: UnigramOptions
) -> Origin:
    if base.model_type == "bpe":
        raise ValueError("the base is a BPE tokenizer; extend it with train_bpe")
    if base.model_type != "unigram":
        raise ValueError(f"the base is a {base.model_type} tokenizer; only BPE and Unigram ones can be extended")
    if base.alphabet == BYTES:
        raise ValueError("the base is a Unigram tokenizer over bytes; only one over characters can be extended")
    for name, value, default in zip(options._fields, options, UnigramOptions(), strict=True):
        if name not in FOLLOWED and value != default:
            raise ValueError(f"a base brings its own {name}; leave that out")
    return Extension(base, words, Scope(scripts), options)


class Extension(Origin):
    """Each new piece is in `scope`."""

    def __init__(self, base: Tokenizer, words: str | Segmenter | None, scope: Scope, options: UnigramOptions) -> None:
        self._base, self._scope, self._required = base, scope, options.required_chars
        self._added = {token.content for token in base.added_tokens}
        self.first_id = len(bases.listed_pieces(base))
        self.description = bases.describe_ids(base)
        self.memory = bases.PER_PIECE * self.first_id
        self.tests = [scope.covers, lambda piece: b"\n" not in piece and self._is_new(piece.decode())]
        rules = options.split_by_unicode_script, options.split_by_number, options.split_digits
        self.chunker = RunChunker(base, words, rules)
        for character in self._required:
            if character not in scope and self._is_new(character):
                raise ValueError(f"required_chars has {character!r}, which is outside the scripts that may change")

    def _is_new(self, text: str) -> bool:
        return text not in self._added and self._base.token_to_id(bases.spelling_of(text, self._base)) is None

    def _old_pieces(self) -> Iterator[tuple[str, float]]:
        """The ordinary ones, as chunks have them."""
        is_marked = self._base.alphabet == MARKS
        for spelling, score, role in self._base.model.pieces():
            if role == NORMAL:
                yield spelling.replace(MARK, " ") if is_marked else spelling, score

    def count_new(self, specials: list[str]) -> int:
        return bases.count_new_specials(self._base, specials)

    def alphabet(self, counts: Mapping[str, int], coverage: float, most: int) -> str:
        """The text's characters that the base has, and then the commonest in scope that it lacks."""
        old = {text for text, _ in self._old_pieces() if len(text) == 1 and text in counts}
        lacking = dict.fromkeys(filter(self._is_new, [*self._required, *commonest(counts, coverage)]))
        new = [character for character in lacking if character in self._scope]
        if len(new) > most:
            raise ValueError(
                f"vocab_size must be at least {len(new) - most:,} more, for the {len(new):,} characters of "
                f"character_coverage={coverage} that the base lacks; raise the one, or lower the other"
            )
        self._warn_of_unknown([character for character in lacking if character not in self._scope], counts)
        return "".join([*sorted(old - {GAP}), *new])

    def _warn_of_unknown(self, characters: list[str], counts: Mapping[str, int]) -> None:
        share = sum(map(counts.__getitem__, characters)) / sum(counts.values())
        if share >= NOTABLE_SHARE and not cast("Unigram", self._base.model).byte_fallback:
            message = (
                f"{share:.1%} of the text stays unknown, as it is outside the scripts: {''.join(characters[:20])!r}"
            )
            warnings.warn(message, stacklevel=4)

    def known(self, characters: str) -> Mapping[str, float]:
        alphabet = set(characters)
        return {text: score for text, score in self._old_pieces() if text and alphabet.issuperset(text)}

    def finish(self, scored: Iterable[tuple[str, float]], specials: list[str]) -> Tokenizer:
        """No new score is outside the range of the old ones, from which that of an unknown character follows."""
        base, old = self._base, cast("Unigram", self._base.model)
        old_scores = [score for _, score in self._old_pieces()]
        lowest, highest = min(old_scores, default=0), max(old_scores, default=0)
        scores = {text: min(max(score, lowest), highest) for text, score in scored}
        pieces = bases.listed_pieces(base)
        pieces += [Piece(bases.spelling_of(text, base), score) for text, score in scores.items()]
        model = from_pieces(
            pieces,
            base.alphabet,
            unknown=old.unknown,
            byte_fallback=old.byte_fallback,
            rules=old.rules,
            special=base.special_tokens,
        )
        return bases.with_model(base, model, list(scores), specials)
