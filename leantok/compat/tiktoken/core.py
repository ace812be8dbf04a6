"""tiktoken's `Encoding`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from leantok._runtime.threads import thread_count
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.vocab.vocabulary import TokenKind

if TYPE_CHECKING:
    import numpy as np

    Allowed = Literal["all"] | AbstractSet[str]
    Disallowed = Literal["all"] | Collection[str]


_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Encoding:
    """A byte-level BPE from its split pattern, ranks and special tokens. The ranks are compiled, and not kept.

    Attributes:
        name: The name that it was given.
        tokenizer: The `leantok.Tokenizer` underneath.
    """

    def __init__(
        self,
        name: str,
        *,
        pat_str: str,
        mergeable_ranks: dict[bytes, int],
        special_tokens: Mapping[str, int],
        explicit_n_vocab: int | None = None,
    ) -> None:
        self.name = name
        self.tokenizer = Tokenizer.from_ranks(mergeable_ranks, pattern=pat_str, special_tokens=dict(special_tokens))
        count = len(mergeable_ranks) + len(special_tokens)
        if explicit_n_vocab and not explicit_n_vocab == count == self.n_vocab:
            found = f"{count:,} tokens, with IDs up to {self.max_token_value:,}"
            raise ValueError(f"explicit_n_vocab is {explicit_n_vocab:,}, but there are {found}")

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        pat_str: str | None = None,
        special_tokens: Mapping[str, int] | None = None,
    ) -> Encoding:
        """The encoding in any file that `leantok.Tokenizer.load` reads, in place of tiktoken's downloads."""
        encoding = cls.__new__(cls)
        encoding.name = os.path.splitext(os.path.basename(path))[0]
        encoding.tokenizer = Tokenizer.load(path, pattern=pat_str, special_tokens=special_tokens)
        return encoding

    def __repr__(self) -> str:
        return f"<Encoding {self.name!r}>"

    def encode_ordinary(self, text: str) -> list[int]:
        """The IDs of `text`, in which the spelling of a special token is plain text."""
        return self.tokenizer.encode(text)

    def encode(
        self, text: str, *, allowed_special: Allowed = frozenset(), disallowed_special: Disallowed = "all"
    ) -> list[int]:
        """The IDs of `text`.

        A string in `disallowed_special` raises `ValueError`; "all" means each special token that is not allowed.
        A token in `allowed_special` becomes its ID, and one in neither is plain text.
        """
        allowed = self._screen((text,), allowed_special, disallowed_special)
        return self.tokenizer.encode(text, allowed_special=allowed)

    def encode_to_numpy(
        self, text: str, *, allowed_special: Allowed = frozenset(), disallowed_special: Disallowed = "all"
    ) -> np.ndarray:
        """`encode`, into an array of uint32."""
        allowed = self._screen((text,), allowed_special, disallowed_special)
        return self.tokenizer.encode_array(text, allowed_special=allowed).astype("uint32", copy=False)

    def encode_ordinary_batch(self, text: Iterable[str], *, num_threads: int = 8) -> list[list[int]]:
        """`encode_ordinary` for each text."""
        return self.encode_batch(text, num_threads=num_threads, disallowed_special=())

    def encode_batch(
        self,
        text: Iterable[str],
        *,
        num_threads: int = 8,
        allowed_special: Allowed = frozenset(),
        disallowed_special: Disallowed = "all",
    ) -> list[list[int]]:
        """`encode` for each text, on no more threads than there are CPUs."""
        texts = list(text)
        allowed = self._screen(texts, allowed_special, disallowed_special)
        return self.tokenizer.encode_batch(texts, threads=min(num_threads, thread_count(None)), allowed_special=allowed)

    def _screen(self, texts: Sequence[str], allowed: Allowed, disallowed: Disallowed) -> Collection[str]:
        """Raise `ValueError` for a disallowed string in `texts`, and return the allowed tokens that exist."""
        special = self.special_tokens_set
        if isinstance(allowed, str) and allowed != "all":
            raise TypeError(f'allowed_special must be "all" or a set of tokens, not the string {allowed!r}')
        known = special if allowed == "all" else special.intersection(allowed) if allowed else ()
        # A vocabulary may reserve thousands of special tokens, but few texts hold even their first characters.
        initials = self._special_initials if disallowed == "all" else ("",) if disallowed else ()
        for text in texts:
            for initial in initials:
                if initial in text:
                    _refuse(text, special.difference(known) if disallowed == "all" else disallowed)
                    break
        return known

    @cached_property
    def _special_initials(self) -> set[str]:
        return {token[:2] for token in self.special_tokens_set}

    def encode_single_token(self, text_or_bytes: str | bytes) -> int:
        """The ID of the ordinary or special token with this spelling; `KeyError` if there is none."""
        token = text_or_bytes.encode() if isinstance(text_or_bytes, str) else text_or_bytes
        if (found := self.tokenizer.model.vocabulary.find(token, TokenKind.TEXT)) is not None:
            return found
        with suppress(KeyError, UnicodeDecodeError):
            return self._special_tokens[token.decode()]
        raise KeyError(token)

    def decode_bytes(self, tokens: Sequence[int]) -> bytes:
        """The bytes of `tokens`; `KeyError` for an unknown ID."""
        try:
            return self.tokenizer.decode_bytes(tokens)
        except ValueError as error:
            raise KeyError(str(error)) from None

    def decode(self, tokens: Sequence[int], errors: str = "replace") -> str:
        """The text of `tokens`, with `errors` as in `bytes.decode`."""
        return self.decode_bytes(tokens).decode(errors=errors)

    def decode_single_token_bytes(self, token: int) -> bytes:
        """The bytes of one token; `KeyError` for an unknown ID."""
        try:
            return self.tokenizer.token_bytes(token)
        except ValueError as error:
            raise KeyError(str(error)) from None

    def decode_tokens_bytes(self, tokens: Sequence[int]) -> list[bytes]:
        """The bytes of each token."""
        return list(map(self.decode_single_token_bytes, tokens))

    def decode_with_offsets(self, tokens: Sequence[int]) -> tuple[str, list[int]]:
        """The text, which must be valid UTF-8, and for each token the index of the character that it begins in."""
        pieces = self.decode_tokens_bytes(tokens)
        text = b"".join(pieces).decode()
        offsets, begun = [], 0
        for piece in pieces:
            offsets.append(begun - (piece != b"" and piece[0] in _CONTINUATION_BYTES))
            begun += len(piece.translate(None, _CONTINUATION_BYTES))
        return text, offsets

    def decode_batch(
        self, batch: Sequence[Sequence[int]], *, errors: str = "replace", num_threads: int = 8
    ) -> list[str]:
        """`decode` for each list. Decoding is a copy, which threads would not speed up."""
        return [self.decode(tokens, errors) for tokens in batch]

    def decode_bytes_batch(self, batch: Sequence[Sequence[int]], *, num_threads: int = 8) -> list[bytes]:
        """`decode_bytes` for each list."""
        return list(map(self.decode_bytes, batch))

    def token_byte_values(self) -> list[bytes]:
        """The ordinary tokens, sorted by their bytes."""
        return sorted(self.tokenizer.mergeable_ranks())

    def is_special_token(self, token: int) -> bool:
        """Whether this ID is a special token's."""
        return token in self._special_tokens.values()

    @property
    def eot_token(self) -> int:
        """The ID of `<|endoftext|>`."""
        return self._special_tokens["<|endoftext|>"]

    @cached_property
    def special_tokens_set(self) -> set[str]:
        """The spellings of the special tokens."""
        return set(self._special_tokens)

    @property
    def n_vocab(self) -> int:
        """One more than the highest ID."""
        return self.tokenizer.vocab_size

    @property
    def max_token_value(self) -> int:
        """The highest ID."""
        return self.n_vocab - 1

    # tiktoken's README extends an encoding through these three, so programs rely on them.

    @property
    def _pat_str(self) -> str | None:
        return self.tokenizer.pattern

    @cached_property
    def _mergeable_ranks(self) -> dict[bytes, int]:
        return self.tokenizer.mergeable_ranks()

    @cached_property
    def _special_tokens(self) -> dict[str, int]:
        return dict(self.tokenizer.special_tokens)

    def __getstate__(self) -> dict[str, Any]:
        return {"name": self.name, "tokenizer": self.tokenizer}


def _refuse(text: str, disallowed: Iterable[str]) -> None:
    if found := [token for token in disallowed if token in text]:
        token = min(found, key=text.index)
        raise ValueError(
            f"the text holds the disallowed special token {token!r}; to encode it as that token, pass "
            f"allowed_special={{{token!r}}}, and to encode it as plain text, pass disallowed_special=()"
        )
