"""A model's normaliser by itself: the text that it makes, and where each character of that came from."""

from __future__ import annotations

from leantok.subword.steps.description import MARK, Step
from leantok.subword.tokenizer import Tokenizer


class Normalizer:
    """Runs the step "sentencepiece", and marks the spaces if that says so."""

    def __init__(self, step: Step) -> None:
        self._space = MARK if "escape" in step.behavior else " "
        description = Tokenizer.from_merges((), pattern="gpt2").describe()
        steps = description.steps._replace(normalizers=(step,), splitters=())
        # With no merges, the IDs that it gives are the bytes of the normalised text.
        self._tokenizer = Tokenizer.from_description(description._replace(steps=steps))

    def normalize(self, text: str) -> str:
        return bytes(self._tokenizer.encode(text)).decode().replace(" ", self._space)

    def origins(self, text: str) -> list[int]:
        """Where each character of the normalised text came from, and where the text that counts ends."""
        # One more character shows that end: it comes right after, or else a space does that is dropped without it.
        data, spans = self._tokenizer.encode_with_offsets(text + "|")
        origins = [start for byte, (start, _) in zip(data, spans, strict=True) if not 0x80 <= byte < 0xC0]
        length = len(self.normalize(text))
        is_blank = not length and origins[0] == len(text)
        return [] if is_blank else origins[: length + 1]
