"""One small interface over leantok's tokenizer and transformers', without importing transformers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from leantok.subword.steps.description import BYTES, MARKS
from leantok.subword.tokenizer import Tokenizer
from leantok.subword.vocab.spellings import read_spelling
from leantok.subword.vocab.vocabulary import TokenKind

_BYTE_LEVEL_SPACE = "\u0120"


class TokenizerView(ABC):
    """What the chat functions ask of a tokenizer."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    @abstractmethod
    def encode(self, text: str, *, allow_special: bool) -> list[int]:
        """The IDs of `text`, with no template around them."""

    @abstractmethod
    def token_id(self, token: str) -> int | None:
        """The ID of the token with this spelling."""

    @abstractmethod
    def special_tokens(self) -> dict[str, int]:
        """The special tokens' IDs."""

    @abstractmethod
    def add_control_tokens(self, tokens: list[str]) -> None:
        """Make `tokens` special, beside those that are already."""

    @abstractmethod
    def setting(self, name: str) -> Any:
        """A setting, under transformers' name for it, or None."""

    @abstractmethod
    def configure(self, **settings: Any) -> None:
        """Change settings."""

    @abstractmethod
    def _added_tokens(self) -> dict[str, int]: ...

    @abstractmethod
    def _alphabet(self) -> str: ...

    def rows(self) -> int:
        """The highest ID + 1, which is more than the number of tokens where IDs have gaps."""
        return max(self._tokenizer.get_vocab().values(), default=-1) + 1

    def tokens(self) -> Iterator[tuple[int, bytes, bool]]:
        """Each token's ID, the bytes that it stands for, and whether it is one of the tokens for a single byte."""
        added, alphabet = self._added_tokens(), self._alphabet()
        for spelling, token_id in self._tokenizer.get_vocab().items():
            data, kind = read_spelling(spelling, alphabet)
            if kind != TokenKind.BYTE and spelling in added:
                yield token_id, spelling.encode(), False
            else:
                yield token_id, data, kind == TokenKind.BYTE or (alphabet == BYTES and len(data) == 1)


class _LeantokView(TokenizerView):
    def encode(self, text: str, *, allow_special: bool) -> list[int]:
        return self._tokenizer.encode(text, allowed_special="all" if allow_special else ())

    def token_id(self, token: str) -> int | None:
        return self._tokenizer.token_to_id(token)

    def special_tokens(self) -> dict[str, int]:
        return dict(self._tokenizer.special_tokens)

    def add_control_tokens(self, tokens: list[str]) -> None:
        special = self._tokenizer.special_tokens
        self._tokenizer.add_special_tokens([token for token in tokens if token not in special])

    def setting(self, name: str) -> Any:
        value = self._tokenizer.settings.get(name)
        # A tokenizer_config.json may write a token as an object with its flags.
        return value.get("content") if name.endswith("_token") and isinstance(value, dict) else value

    def configure(self, **settings: Any) -> None:
        self._tokenizer.settings.update(settings)

    def rows(self) -> int:
        return self._tokenizer.vocab_size

    def _added_tokens(self) -> dict[str, int]:
        return {token.content: token.id for token in self._tokenizer.added_tokens}

    def _alphabet(self) -> str:
        return BYTES if self._tokenizer.alphabet == BYTES else MARKS


class _TransformersView(TokenizerView):
    def encode(self, text: str, *, allow_special: bool) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": not allow_special, "verbose": False}
        return self._tokenizer.encode(text, **options)

    def token_id(self, token: str) -> int | None:
        token_id = self._tokenizer.convert_tokens_to_ids(token)  # the unknown token's, if there is none
        return token_id if token_id is not None and self._tokenizer.convert_ids_to_tokens(token_id) == token else None

    def special_tokens(self) -> dict[str, int]:
        named = zip(self._tokenizer.all_special_tokens, self._tokenizer.all_special_ids, strict=True)
        added = self._tokenizer.added_tokens_decoder.items()
        return dict(named) | {token.content: token_id for token_id, token in added if token.special}

    def add_control_tokens(self, tokens: list[str]) -> None:
        self._tokenizer.add_special_tokens({"extra_special_tokens": tokens}, replace_extra_special_tokens=False)

    def setting(self, name: str) -> Any:
        return getattr(self._tokenizer, name, None)

    def configure(self, **settings: Any) -> None:
        for name, value in settings.items():
            setattr(self._tokenizer, name, value)
        self._tokenizer.init_kwargs["padding_side"] = self._tokenizer.padding_side  # else it would not be saved

    def _added_tokens(self) -> dict[str, int]:
        return self._tokenizer.get_added_vocab()

    def _alphabet(self) -> str:
        return BYTES if self._tokenizer.convert_tokens_to_string([f"a{_BYTE_LEVEL_SPACE}a"]) == "a a" else MARKS


def view_of(tokenizer: Any) -> TokenizerView:
    """The view for this kind of tokenizer."""
    if isinstance(tokenizer, Tokenizer):
        return _LeantokView(tokenizer)
    if hasattr(tokenizer, "convert_tokens_to_ids"):
        return _TransformersView(tokenizer)
    raise TypeError(f"expected a leantok.Tokenizer or a transformers tokenizer, not {type(tokenizer).__name__}")
