"""Going on from a BPE tokenizer: its tokens are where the chunks start, and it limits what may be merged."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from leantok.subword.models.bpe import by_score
from leantok.subword.models.pieces import NORMAL, UNKNOWN, Piece
from leantok.subword.steps.description import BYTES
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.training import bases
from leantok.subword.training.bpe.origin import Origin
from leantok.subword.training.budget import TO_COMPILE
from leantok.subword.training.counting.characters import count_characters
from leantok.subword.training.counting.chunk_table import ChunkTable
from leantok.subword.training.counting.chunker import Chunker, StepsChunker
from leantok.subword.training.counting.records import pack_tokenized, unpack
from leantok.subword.training.counting.run_chunker import RunChunker
from leantok.subword.training.scope import Scope
from leantok.subword.vocab.vocabulary import TokenKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.subword.models.bpe.model import Bpe
    from leantok.subword.training.counting.store import CountStore
    from leantok.words.segmenter import Segmenter

PER_BASE_TOKEN = 20  # bytes, for the tables that encoding reads
NOT_TEXT = b"\xff"  # stands for a token that no merge may take, as a fallback byte. UTF-8 never has it.
RARITY = 100  # see `CharacterExtension.add_characters`
RUN_RULES = (True, True, True)  # no token crosses a change of script or has two digits, as in Llama's vocabulary
LOWEST_RANK = -(1 << 23)  # of a score. Below it, a float cannot count on; Llama puts its runs of spaces there.


def extension_of(base: Tokenizer, pattern: str, words: str | Segmenter | None, scripts: Iterable[str] | None) -> Origin:
    if base.model_type == "unigram":
        raise ValueError("the base is a Unigram tokenizer, which has no merges; extend it with train_unigram")
    if base.model_type != "bpe":
        raise ValueError(f"the base is a {base.model_type} tokenizer; only BPE and Unigram ones can be extended")
    scope = Scope(scripts)
    base = bases.with_pattern(base, pattern, scope)
    if base.alphabet == BYTES:
        return Extension(base, StepsChunker(base, words), scope)
    kind = ScoredExtension if bases.has_scores(base) else CharacterExtension
    return kind(base, RunChunker(base, words, RUN_RULES), scope)


class Extension(Origin):
    """A byte-level base. Each new token is in `scope`, and none repeats a token of the base."""

    growth = 3

    def __init__(self, base: Tokenizer, chunker: Chunker, scope: Scope) -> None:
        self._base = base
        self._so_far = base  # with any characters that have been added
        self._added = {token.content.encode(errors="replace") for token in base.added_tokens}
        self.chunker = chunker
        self.first_id = base.first_free_id
        self.description = bases.describe_ids(base)
        self.memory = PER_BASE_TOKEN * self.first_id
        self.size = len(base.model.vocabulary.sections["token_bytes"])
        self.tests = [scope.covers, self._is_new]

    def token(self, id: int) -> bytes:
        return self._so_far.model.vocabulary.token(id) or b""

    def _is_new(self, token: bytes) -> bool:
        """Llama 3 has tokens that no merge of its own reaches."""
        return token not in self._added and self._so_far.model.vocabulary.find(token, TokenKind.TEXT) is None

    def count_new(self, specials: list[str]) -> int:
        return bases.count_new_specials(self._base, specials)

    def tokenize(self, blocks: Iterable[bytes], resplit: bool) -> Iterator[bytes]:
        is_ascii = bytearray(self.token(id).isascii() for id in range(self.first_id))  # two such never merge
        for block in self._resplit(blocks) if resplit else blocks:
            records = [(chunk, count) for chunk, count in unpack(block) if not chunk.isascii()]
            encoded = [self._so_far.encode_chunk(chunk) for chunk, _ in records]
            yield pack_tokenized(encoded, [count for _, count in records], is_ascii)

    def _resplit(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            parts = ChunkTable()
            for chunk, count in unpack(block):
                for part in self.chunker.split_counted(chunk):
                    parts.add(part, count)
            yield from parts.blocks(consume=True)

    def finish(self, merges: Sequence[int], specials: list[str]) -> Tokenizer:
        return Tokenizer.from_merges(merges, pattern="", special_tokens=specials, base=self._base)


class CharacterExtension(Extension):
    """A base of SentencePiece's style. Its merges start from characters, so those that it lacks become tokens first."""

    def __init__(self, base: Tokenizer, chunker: Chunker, scope: Scope) -> None:
        super().__init__(base, chunker, scope)
        self._not_text = self._unmergeable_ids()
        self._scope = scope
        self._characters: list[str] = []
        self.memory += TO_COMPILE["bpe"][0] * self.first_id
        self.tests = [lambda token: NOT_TEXT not in token and b"\n" not in token, *self.tests]

    def _unmergeable_ids(self) -> set[int]:
        kinds, unknown = self._base.model.vocabulary.sections["token_kinds"], bases.unknown_id(self._base)
        return {id for id, kind in enumerate(kinds) if kind not in (TokenKind.TEXT, TokenKind.WHOLE) or id == unknown}

    def token(self, id: int) -> bytes:
        return NOT_TEXT if id in self._not_text else super().token(id)

    def add_characters(self, store: CountStore, most: int, resplit: bool) -> int:
        """The commonest first. One that has fallback bytes must be worth about as much as the last merge will be.

        That merge is made some `RARITY` times less often than a `most`th of the characters occurs.
        """
        counts = count_characters(self._resplit(store.blocks()) if resplit else store.blocks())
        counts = {character: count for character, count in counts.items() if character in self._scope}
        least = sum(counts.values()) // (RARITY * max(most, 1)) if cast("Bpe", self._base.model).byte_fallback else 0
        lacking = [text for text, count in counts.items() if count >= least and self._is_new(text.encode())]
        self._characters = sorted(lacking, key=lambda character: (-counts[character], character))[:most]
        if self._characters:
            self._so_far = self.finish((), [])
        self.first_id += len(self._characters)
        return len(self._characters)

    def finish(self, merges: Sequence[int], specials: list[str]) -> Tokenizer:
        self._so_far = self._base  # which frees the other
        return Tokenizer.from_merges(
            merges, pattern="", special_tokens=specials, base=self._base, characters=self._characters
        )


class ScoredExtension(CharacterExtension):
    """A base from a `.model`, which has scores for merges. The old pieces keep theirs, and the new ones rank below."""

    def __init__(self, base: Tokenizer, chunker: Chunker, scope: Scope) -> None:
        super().__init__(base, chunker, scope)
        self.memory += bases.PER_PIECE * self.first_id

    def _unmergeable_ids(self) -> set[int]:
        return {id for id, piece in enumerate(bases.listed_pieces(self._base)) if piece.role != NORMAL}

    def finish(self, merges: Sequence[int], specials: list[str]) -> Tokenizer:
        base = self._so_far = self._base
        pieces, texts = bases.listed_pieces(base), list(self._characters)

        def text_of(id: int) -> str:
            return texts[id - len(pieces)] if id >= len(pieces) else self.token(id).decode()

        for left, right in zip(merges[::2], merges[1::2], strict=True):
            texts.append(text_of(left) + text_of(right))
        lowest = min((piece.score for piece in pieces if piece.score > LOWEST_RANK), default=0) // 1
        pieces += [Piece(bases.spelling_of(text, base), lowest - rank) for rank, text in enumerate(texts, 1)]
        unknown = next(id for id, piece in enumerate(pieces) if piece.role == UNKNOWN)
        model = by_score.from_pieces(pieces, unknown=unknown, byte_fallback=cast("Bpe", base.model).byte_fallback)
        return bases.with_model(base, model, texts, specials)
