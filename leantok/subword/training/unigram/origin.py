"""What a Unigram vocabulary starts from. Here that is sentencepiece's reserved pieces; `extension.py` has the bases."""

from __future__ import annotations

from leantok.subword.formats.sentencepiece import describe
from leantok.subword.formats.sentencepiece_proto import Spec
from leantok.subword.models.pieces import Piece
from leantok.subword.steps.description import MARK
from leantok.subword.steps.normalizers.standard_rules import charsmap
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training.counting.run_chunker import GAP, RunChunker
from leantok.subword.training.unigram.options import reserved_pieces
from leantok.subword.training.unigram.piece_list import PieceList

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from leantok.subword.training.counting.chunker import Chunker
    from leantok.subword.training.unigram.options import UnigramOptions
    from leantok.words.segmenter import Segmenter


class Origin:
    """In the text of a piece, here, a space is a space."""

    first_id: int  # how many IDs are taken before any piece is learned
    description: str
    memory = 0  # that it takes while learning
    tests: Sequence[Callable[[bytes], bool]] = ()  # that a new piece of several characters must pass
    chunker: Chunker

    def __init__(
        self,
        vocab_size: int,
        specials: list[str],
        byte_fallback: bool,
        normalization: str,
        words: str | Segmenter | None,
        options: UnigramOptions,
    ) -> None:
        shared = {name: getattr(options, name) for name in options._fields if name in Spec._fields}
        self._spec = Spec("unigram", bool(byte_fallback), normalization, bytes(charsmap(normalization)), **shared)
        self._reserved = reserved_pieces(options, specials, bool(byte_fallback), vocab_size)
        spellings = (piece.spelling for piece in self._reserved.values())
        self._taken = {spelling.replace(MARK, " ") for spelling in spellings if " " not in spelling}
        self._required = (options.required_chars + " ").replace(MARK, " ")
        self.first_id = len(self._reserved)
        self.description = f"{self.first_id} reserved pieces"
        space = [] if " " in self._taken else [Piece(MARK, 0.0)]
        bare = Tokenizer(describe([*self._reserved.values(), *space], self._spec))  # for its steps
        rules = options.split_by_unicode_script, options.split_by_number, options.split_digits
        self.chunker = RunChunker(bare, words, rules, options.user_defined_symbols)
        # Most reserved pieces mix scripts, and could not be learned anyway. With no test, seeding is faster.
        runs = {text.encode() for text in self._taken if len(self.chunker.split_counted(text.encode())) == 1}
        self.tests = [lambda piece: piece not in runs] if runs else []

    def count_new(self, specials: list[str]) -> int:
        """How many of these special tokens need an ID from `first_id` on."""
        return 0

    def alphabet(self, counts: Mapping[str, int], coverage: float, most: int) -> str:
        """The characters that pieces may have. `most` of them can get an ID."""
        characters = dict.fromkeys([*commonest(counts, coverage), *self._required])
        alphabet = "".join(character for character in characters if character not in self._taken)
        if len(alphabet) > most:
            raise ValueError(
                f"vocab_size must be at least {self.first_id + len(alphabet)}, for {self.description} and the "
                f"{len(alphabet)} characters of character_coverage={coverage}; raise the one, or lower the other"
            )
        return alphabet

    def known(self, characters: str) -> Mapping[str, float]:
        """The score of each piece that exists already, and is spelt with `characters`."""
        return {}

    def finish(self, scored: Iterable[tuple[str, float]], specials: list[str]) -> Tokenizer:
        """The tokenizer with these pieces, which come best first."""
        pieces = PieceList()
        for text, score in scored:
            while len(pieces) in self._reserved:
                pieces.append(self._reserved[len(pieces)])
            pieces.append(Piece(text.replace(" ", MARK), score))
        for number in sorted(self._reserved.keys() - range(len(pieces))):
            if number > len(pieces):
                spelling = self._reserved[number].spelling
                raise ValueError(f"the text has only {len(pieces)} pieces, so {spelling!r} cannot have the ID {number}")
            pieces.append(self._reserved[number])
        return Tokenizer(describe(pieces, self._spec))


def commonest(counts: Mapping[str, int], coverage: float) -> list[str]:
    """The fewest characters that make up the share `coverage` of the text, by falling count."""
    ordered = sorted(counts.keys() - {GAP, MARK}, key=lambda character: (-counts[character], character))
    spare = (1 - coverage) * sum(map(counts.__getitem__, ordered))
    while ordered and counts[ordered[-1]] <= spare:
        spare -= counts[ordered.pop()]
    return ordered
