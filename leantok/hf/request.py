"""One call of the tokenizer: its columns now, and its `encodings` if they are ever asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import tokenizers

from leantok.hf import layout
from leantok.hf.backend import Backend
from leantok.hf.engines import Engine, Spans
from leantok.hf.layout import Padding, Template, Truncation

_NO_SPAN = (0, 0)


@dataclass
class Request(Sequence["Encoding"]):
    """The texts and options of a call. As a sequence, it is the `encodings` of the call's result."""

    backend: Backend
    engine: Engine
    sides: list[list[str]]  # the first text of each input and, for pairs, the second
    template: Template
    add_special_tokens: bool
    split_special: bool
    truncation: Truncation | None
    padding: Padding | None

    def columns(self, names: Sequence[str], as_arrays: bool) -> dict[str, Any] | None:
        """The named model inputs, or None if this takes `tokenizers`. Even rows of numbers may come as arrays."""
        sides = self._cut([self.engine.encode(texts, self.split_special) for texts in self.sides])
        if sides is None:
            return None
        ids = layout.fill(self.template, sides)
        lengths = list(map(len, ids))
        width, left = self._width(lengths), self._pads_left
        as_arrays = as_arrays and max(lengths) <= width
        pad_id, pad_type_id = (self.padding.pad_id, self.padding.pad_type_id) if self.padding else (0, 0)

        # Every column is made before any is padded: without a template, `ids` and `sides` share their lists.
        unpadded = {"input_ids": (ids, pad_id)}
        if "token_type_ids" in names:
            type_ids = [slot.type_id for slot in self.template]
            unpadded["token_type_ids"] = layout.label(self.template, sides, type_ids), pad_type_id
        if "special_tokens_mask" in names:
            flags = [int(slot.is_special) for slot in self.template]
            unpadded["special_tokens_mask"] = layout.label(self.template, sides, flags), 1
        if "attention_mask" in names and not as_arrays:
            unpadded["attention_mask"] = [[1] * length for length in lengths], 0

        pad = layout.pad_array if as_arrays else layout.pad
        made: dict[str, Any] = {
            name: pad(rows, filler, width, left) if width else rows for name, (rows, filler) in unpadded.items()
        }
        if "attention_mask" in names and as_arrays:
            made["attention_mask"] = layout.attention_array(lengths, width, left)
        if "offset_mapping" in names:
            made["offset_mapping"] = self.offsets
        if "length" in names:
            made["length"] = [max(length, width) for length in lengths]
        return {name: made[name] for name in names}

    @cached_property
    def offsets(self) -> list[Spans]:
        """The span of every token of every row."""
        # `tokenizers` trims a row's first span by a rule of its own, after it has cut the row's start off.
        if self.truncation is None or self.truncation.direction == "right":
            sides = self._cut([self.engine.offsets(texts, self.split_special) for texts in self.sides])
            if sides is not None:
                rows = layout.fill(self.template, sides, _NO_SPAN)
                return layout.pad(rows, _NO_SPAN, self._width(list(map(len, rows))), self._pads_left)
        return [encoding.offsets for encoding in self.reference_encodings]

    @cached_property
    def reference_encodings(self) -> list[tokenizers.Encoding]:
        """The same call, answered by `tokenizers`, which knows the word and the spelling of each token."""
        if self.backend.engine() is not self.engine:
            raise RuntimeError("the tokenizer has been changed since this text was encoded; encode it again")
        reference = self.backend.reference()
        reference.encode_special_tokens = self.split_special
        reference.no_truncation()
        reference.no_padding()
        if self.truncation is not None:
            reference.enable_truncation(**self.truncation._asdict())
        if self.padding is not None:
            reference.enable_padding(**self.padding._asdict())
        inputs = self.sides[0] if len(self.sides) == 1 else list(zip(*self.sides, strict=True))
        return reference.encode_batch(inputs, add_special_tokens=self.add_special_tokens)

    def _cut(self, sides: list[Any]) -> list[list[list[Any]]] | None:
        if None in sides:
            return None
        return sides if self.truncation is None else self.truncation.apply(sides, self.template)

    def _width(self, lengths: list[int]) -> int:
        return 0 if self.padding is None else self.padding.width(lengths)

    @property
    def _pads_left(self) -> bool:
        return self.padding is not None and self.padding.direction == "left"

    def __len__(self) -> int:
        return len(self.sides[0])

    def __getitem__(self, index: Any) -> Any:
        rows = range(len(self))[index]
        return Encoding(self, rows) if isinstance(rows, int) else [Encoding(self, row) for row in rows]

    def __reduce__(self) -> tuple[Any, ...]:
        # A data loader pickles every batch, which must neither carry the vocabulary nor encode the texts again.
        return type(None), ()


class Encoding:
    """One row, with the attributes of a `tokenizers.Encoding`."""

    def __init__(self, request: Request, row: int) -> None:
        self._request = request
        self._row = row

    @property
    def offsets(self) -> Spans:
        """The span of each token."""
        return self._request.offsets[self._row]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._request.reference_encodings[self._row], name)

    def __len__(self) -> int:
        return len(self.offsets)

    def __reduce__(self) -> Any:
        return tokenizers.Encoding, (), self._request.reference_encodings[self._row].__getstate__()
