"""A loaded model, in sentencepiece's terms: pieces with scores and roles, and segmentations of normalised text."""

from __future__ import annotations

import math
import operator
import os
from array import array
from collections import namedtuple
from functools import cached_property

from leantok._runtime.remembered import Remembered
from leantok.compat.sentencepiece.normalizing import Normalizer
from leantok.subword.formats import sentencepiece as model_file
from leantok.subword.formats.sentencepiece_proto import special_id
from leantok.subword.models.pieces import BYTE, NORMAL, UNKNOWN, USER_DEFINED
from leantok.subword.steps.decoders.sentencepiece import SentencePiece
from leantok.subword.steps.description import MARK, Step
from leantok.subword.tokenizer import Tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import Any

    from leantok.compat.sentencepiece.lattice import Lattice, ScoredPieces
    from leantok.compat.sentencepiece.sampling import Path

# `ends` are places in the normalised `text`. An unknown piece is spelt as its text is.
Segmentation = namedtuple("Segmentation", "text ids pieces ends")


class Model:
    def __init__(self, tokenizer: Tokenizer) -> None:
        spec = model_file.spec_of(tokenizer.describe())
        if spec is None:
            raise ValueError("this tokenizer did not come from a SentencePiece model")
        self.tokenizer, self.spec = tokenizer, spec
        self._vocabulary = tokenizer.model.vocabulary
        self.size = len(self._vocabulary)
        self.roles = bytes(self._vocabulary.view("piece_roles"))
        self.unknown = self.roles.index(UNKNOWN)
        self.spell = Remembered(self._vocabulary.spell).__getitem__
        self._find = Remembered(self._vocabulary.find_spelling).__getitem__

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Model:
        return cls(Tokenizer.load(os.fsdecode(path)))

    @classmethod
    def parse(cls, data: bytes) -> Model:
        return cls(Tokenizer.from_description(model_file.parse(bytes(data))))

    def serialize(self) -> bytes:
        return model_file.serialize(self.tokenizer.describe())

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self.tokenizer,)

    # Pieces

    @cached_property
    def scores(self) -> array[float]:
        return array("f", self._vocabulary.view("piece_scores").cast("d"))

    @cached_property
    def special_ids(self) -> dict[str, int]:
        names = ("unk_piece", "bos_piece", "eos_piece", "pad_piece")
        ids = {self.spell(n): (n, self.roles[n]) for n in (self.find(getattr(self.spec, name)) for name in names)}
        return {name: special_id(self.spec, name, ids) for name in names}

    def find(self, piece: str) -> int:
        number = self._find(piece)
        return self.unknown if number is None else number

    def checked(self, number: int) -> int:
        if not 0 <= operator.index(number) < self.size:
            raise IndexError(f"the ID {number} is out of range: there are {self.size:,} pieces")
        return number

    # Decoding

    def decode(self, ids: list[int]) -> str:
        try:
            return self.tokenizer.decode(ids)
        except ValueError as error:
            raise IndexError(str(error)) from None

    def decode_pieces(self, pieces: list[Any]) -> str | None:
        """None unless each is a `str` that spells a piece."""
        if set(map(type, pieces)) != {str}:
            return None
        ids: list[Any] = list(map(self._find, pieces))
        return None if None in ids else self.decode(ids)

    def surfaces(self, pieces: list[str]) -> list[str]:
        """The text of each piece. A character in bytes is that of the last of them, and a non-piece is its own."""
        feed, surfaces = self._decoder.stream("replace"), []
        roles = [self.roles[self.find(piece)] for piece in pieces]
        for piece, role, following in zip(pieces, roles, [*roles[1:], NORMAL], strict=False):
            text = "".join(feed([piece], following != BYTE))
            surfaces.append(piece if role == UNKNOWN and piece != self.spell(self.unknown) else text)
        return surfaces

    @cached_property
    def _decoder(self) -> SentencePiece:
        import json

        return SentencePiece(json.loads(self.tokenizer.steps.decoder))

    # Normalising

    @cached_property
    def normalizer(self) -> Normalizer:
        return Normalizer(self.tokenizer.steps.normalizers[0])

    # Segmenting

    def pieces(self, text: str, ids: list[int]) -> list[str]:
        """The spellings of the IDs of `text`. An unknown piece is spelt as its text is."""
        if self.unknown not in ids:
            return list(map(self.spell, ids))
        normalized = self.normalizer.normalize(text)
        return [normalized[start:stop] for start, stop in self._bare_tokenizer.encode_with_offsets(normalized)[1]]

    def segment(self, text: str) -> Segmentation:
        """The best segmentation."""
        normalized = self.normalizer.normalize(text)
        ids, spans = self._bare_tokenizer.encode_with_offsets(normalized)
        path, end = [], 0
        for number, (_, stop) in zip(ids, spans, strict=True):
            if stop > end:  # else it is another byte of one character
                path.append((self.unknown if self.roles[number] == BYTE else number, end := stop))
        return self._finish(text, normalized, path)

    @cached_property
    def _bare_tokenizer(self) -> Tokenizer:
        description = self.tokenizer.describe()
        steps = description.steps._replace(normalizers=(Step("marks"),))
        return Tokenizer.from_description(description._replace(steps=steps))

    def best(self, text: str, size: int) -> list[tuple[Segmentation, float]]:
        from leantok.compat.sentencepiece.sampling import best_paths

        if self.spec.model_type != "unigram":
            raise RuntimeError("only a Unigram model has a list of the best segmentations")
        if size == 1:
            return [(self.segment(text), 0.0)]
        normalized = self.normalizer.normalize(text)
        return [
            (self._finish(text, normalized, path), score) for path, score in best_paths(self._lattice(normalized), size)
        ]

    def sample(self, text: str, size: int, alpha: float) -> Segmentation:
        from leantok.compat.sentencepiece import sampling

        if size in (0, 1) or not (math.isfinite(alpha) and alpha >= 0):
            raise ValueError(
                f"sampling needs nbest_size above 1 or negative, and alpha from 0 up, not {size} and {alpha}"
            )
        normalized = self.normalizer.normalize(text)
        if self.spec.model_type == "bpe":
            path = self._drop_merges(normalized, alpha)
        elif size < 0:
            path = self._lattice(normalized).sample(alpha, sampling.chance.random)
        else:
            path = sampling.draw(sampling.best_paths(self._lattice(normalized), size), alpha)
        return self._finish(text, normalized, path)

    def _lattice(self, normalized: str) -> Lattice:
        from leantok.compat.sentencepiece.lattice import Lattice

        return Lattice(self._scored_pieces, normalized.replace(MARK, " "))

    @cached_property
    def _scored_pieces(self) -> ScoredPieces:
        from leantok.compat.sentencepiece.lattice import ScoredPieces

        return ScoredPieces(self._vocabulary, self.scores.tobytes(), self.roles, self.unknown)

    def _drop_merges(self, normalized: str, dropout: float) -> Path:
        from leantok.compat.sentencepiece.sampling import merge_with_dropout

        def score_of(piece: str) -> float | None:
            number = self.find(piece)
            return self.scores[number] if self.roles[number] == NORMAL else None

        path, offset = [], 0
        for index, part in enumerate(self._user_defined.split(normalized)):
            ends = [len(part)] if index % 2 else merge_with_dropout(part, score_of, dropout)
            for start, end in zip([0, *ends], ends, strict=False):
                number = self.find(part[start:end])
                path.append((number if self.roles[number] in (NORMAL, USER_DEFINED) else self.unknown, offset + end))
            offset += len(part)
        return path

    @cached_property
    def _user_defined(self) -> re.Pattern[str]:
        import re

        pieces = [self.spell(number) for number, role in enumerate(self.roles) if role == USER_DEFINED]
        return re.compile(f"({'|'.join(map(re.escape, sorted(pieces, key=len, reverse=True))) or '(?!)'})")

    def _finish(self, text: str, normalized: str, path: Path) -> Segmentation:
        """Unknown text becomes its bytes, or else a run of it becomes one piece."""
        found, start = Segmentation(text, [], [], []), 0
        for number, end in path:
            piece = normalized[start:end]
            if number == self.unknown and self.spec.byte_fallback:
                spelt = [f"<0x{byte:02X}>" for byte in piece.encode()]
                found.ids.extend(map(self.find, spelt))
                found.pieces.extend(spelt)
                found.ends.extend([start] * (len(spelt) - 1) + [end])
            elif number == self.unknown and found.ids[-1:] == [number]:
                found.pieces[-1] += piece
                found.ends[-1] = end
            else:
                found.ids.append(number)
                found.pieces.append(piece)
                found.ends.append(end)
            start = end
        return found

    def original_spans(self, found: Segmentation) -> list[tuple[int, int]]:
        origins = self.normalizer.origins(found.text)
        return [(origins[start], origins[end]) for start, end in zip([0, *found.ends], found.ends, strict=False)]
