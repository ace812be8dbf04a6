"""A chain of steps, bound to a vocabulary."""

from __future__ import annotations

from itertools import groupby, takewhile

from leantok._runtime.remembered import Remembered
from leantok.subword.steps.decoders.chain import JOIN, read_chain
from leantok.subword.steps.decoders.joining import utf8_stream
from leantok.subword.steps.decoders.shortcuts import Shortcut, find_shortcut
from leantok.subword.steps.decoders.step import MARK, TokenStep
from leantok.subword.steps.decoders.stream import DecodeStream, stream_chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from leantok.subword.steps.decoders.step import Json


class Decoder:
    """Turns IDs into text.

    `join(ids, added)` gives the bytes that the tables hold for these IDs, with those of `added` for the IDs that they
    lack, and `spell(id)` a token's spelling. `alphabet` says how the two are related: "bytes" (a character for each
    byte), "marks" (a mark for each space, and `<0xE0>` for a lone byte) or "text". `added` has each added token's
    spelling, as normalised, and whether `skip_special_tokens` leaves it out.
    """

    def __init__(
        self,
        description: Json | None,
        alphabet: str,
        join: Callable[[Iterable[int], dict[int, bytes]], bytes],
        spell: Callable[[int], str | None],
        added: Mapping[int, tuple[str, bool]],
    ) -> None:
        self._join, self._spell_in_model = join, spell
        self._added = {number: spelling for number, (spelling, _) in added.items()}
        self._special = frozenset(number for number, (_, special) in added.items() if special)
        self._space = " " if alphabet == "marks" else MARK

        self._steps = [] if description == JOIN else read_chain(description)
        self._by_token = list(takewhile(lambda step: isinstance(step, TokenStep), self._steps))
        self._inner_tokens = Remembered(self._change)

        shortcut = self._shortcut = (
            Shortcut(str.encode) if description == JOIN else find_shortcut(self._steps, alphabet)
        )
        self._added_bytes = (
            {number: shortcut.to_bytes(text) for number, text in self._added.items()} if shortcut else {}
        )
        # The added tokens that the tables hold too, but with other bytes.
        self._overridden = frozenset(
            number for number, data in self._added_bytes.items() if join([number], self._added_bytes) != data
        )

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = False, errors: str = "replace") -> str:
        if skip_special_tokens or type(ids) is not list:
            ids = self._listed(ids, skip_special_tokens)
        shortcut = self._shortcut
        if shortcut is None:
            return self._follow(ids, errors)
        if shortcut.byte_fallback:
            text = self._join_pieces(ids, shortcut)
            if text is None:
                return self._follow(ids, errors)
        else:
            data = self._join_bytes(ids) if self._overridden else self._join(ids, self._added_bytes)
            text = data.decode("utf-8", errors)
        for step in shortcut.rest:
            text = step.change(text, True, True) if isinstance(step, TokenStep) else "".join(step.apply([text], errors))
        return text

    def decode_bytes(self, ids: Iterable[int], skip_special_tokens: bool = False) -> bytes:
        """The text in UTF-8, with the bytes that are not UTF-8 left as they are."""
        shortcut = self._shortcut
        if shortcut is None or shortcut.rest or shortcut.byte_fallback or self._overridden:
            return self.decode(ids, skip_special_tokens, "surrogateescape").encode("utf-8", "surrogateescape")
        if skip_special_tokens or type(ids) is not list:
            ids = self._listed(ids, skip_special_tokens)
        return self._join(ids, self._added_bytes)

    def token_bytes(self, token_id: int) -> bytes:
        """The bytes that one token stands for, whatever is round it."""
        spelling = self._added.get(token_id)
        return self._join(
            [token_id], {} if spelling is None else {token_id: spelling.replace(MARK, self._space).encode()}
        )

    def stream(self, skip_special_tokens: bool = False, errors: str = "replace") -> DecodeStream:
        shortcut = self._shortcut
        if shortcut is None or shortcut.byte_fallback:
            chain = stream_chain(self._steps, errors)

            def follow(ids: Iterable[int], last: bool) -> str:
                return "".join(chain(list(map(self._spell, self._listed(ids, skip_special_tokens))), last))

            return DecodeStream(follow)

        utf8, rest = utf8_stream(errors), stream_chain(shortcut.rest, errors, fused=True) if shortcut.rest else None

        def join(ids: Iterable[int], last: bool) -> str:
            if skip_special_tokens or type(ids) is not list:
                ids = self._listed(ids, skip_special_tokens)
            text = utf8.decode(self._join_bytes(ids) if self._overridden else self._join(ids, self._added_bytes), last)
            return text if rest is None else "".join(rest([text], last))

        return DecodeStream(join)

    def _listed(self, ids: Iterable[int], skip_special_tokens: bool) -> list[int]:
        listed = ids.tolist() if hasattr(ids, "tolist") else list(ids)
        special = self._special
        return [number for number in listed if number not in special] if skip_special_tokens else listed

    # By the tables' bytes

    def _runs(self, ids: list[int]) -> list[bytes]:
        """The bytes of each run of IDs that are overridden, and of each run between them."""
        if self._overridden.isdisjoint(ids):
            return [self._join(ids, self._added_bytes)]
        return [
            b"".join(map(self._added_bytes.__getitem__, run)) if overridden else self._join(run, self._added_bytes)
            for overridden, run in groupby(ids, self._overridden.__contains__)
        ]

    def _join_bytes(self, ids: list[int]) -> bytes:
        return b"".join(self._runs(ids))

    def _join_pieces(self, ids: list[int], shortcut: Shortcut) -> str | None:
        """None for bytes that are not UTF-8, and for what may be a byte token that the tables hold as text."""
        try:
            if self._overridden:
                text = "".join(map(bytes.decode, self._runs(ids)))
            else:
                text = self._join(ids, self._added_bytes).decode()
        except UnicodeDecodeError:
            return None
        if shortcut.sentencepiece is not None:
            return text[shortcut.sentencepiece.leading_spaces(map(self._spell, ids)) :]
        return None if "<" in text and "<0x" in text else text

    # Step by step

    def _follow(self, ids: list[int], errors: str) -> str:
        tokens = list(map(self._inner_tokens.__getitem__, ids))
        if ids and self._by_token:
            tokens[-1] = self._change(ids[-1], last=True)
            tokens[0] = self._change(ids[0], first=True, last=len(ids) == 1)
        for step in self._steps[len(self._by_token) :]:
            tokens = step.apply(tokens, errors)
        return "".join(tokens)

    def _change(self, token_id: int, first: bool = False, last: bool = False) -> str:
        """A token, after the steps at the start of the chain that take one token at a time."""
        token = self._spell(token_id)
        for step in self._by_token:
            token = step.change(token, first, last)  # type: ignore[attr-defined]
        return token

    def _spell(self, token_id: int) -> str:
        spelling = self._added.get(token_id)
        if spelling is None:
            self._join([token_id], {})  # which refuses what is not an ID
            spelling = self._spell_in_model(int(token_id))
        return spelling or ""
