"""A tokenizer's added tokens, and the encoders that look for them."""

from __future__ import annotations

from leantok.bpe.steps import MARK, MAX_ID, AddedToken, check_added_token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from leantok._native.batch import Cut
    from leantok.bpe.encoder import Encoder
    from leantok.bpe.steps import Steps
    from leantok.bpe.vocabulary import Vocabulary

    Allowed = str | Collection[str]

MAX_ENCODERS = 16  # one for each choice of allowed special tokens


class Overlay:
    """Its tokens never change: adding some makes a new overlay, so a call under way keeps a consistent one."""

    def __init__(self, steps: Steps, model_size: int, tokens: Iterable[AddedToken] = ()) -> None:
        self.steps = steps
        self.model_size = model_size  # the IDs of the vocabulary under it
        self.tokens = {token.content: token for token in tokens}
        self.spellings = {token.id: token.content for token in self.tokens.values()}
        self.size = max(model_size, max(self.spellings, default=0) + 1)
        self.itemsize = 2 if max((self.size - 1, *steps.before, *steps.after)) < 1 << 16 else 4
        self.plain: Encoder | None = None  # the encoder that allows no special token, once it has been made
        self._encoders: dict[object, Encoder] = {}
        self._idle: list[object] = [None]
        self._bytes: dict[int, bytes] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Overlay, (self.steps, self.model_size, tuple(self.tokens.values()))

    def extended(self, tokens: Iterable[AddedToken], find: Callable[[str], int | None]) -> Overlay:
        """With `tokens` too. One whose ID is -1 gets the ID that it has here, or that `find` gives, or the next."""
        known, size = dict(self.tokens), self.size
        for token in tokens:
            check_added_token(token.content)
            earlier = known.get(token.content)
            if token.id == -1:
                number = earlier.id if earlier else find(token.content)
                token = token._replace(id=size if number is None else number)
            if not 0 <= token.id <= MAX_ID:
                raise ValueError(f"the token {token.content!r} has the ID {token.id}; IDs go from 0 to {MAX_ID:,}")
            known[token.content], size = token, max(size, token.id + 1)
        return self if known == self.tokens else Overlay(self.steps, self.model_size, known.values())

    @property
    def token_bytes(self) -> dict[int, bytes]:
        if self._bytes is None:
            space = " " if self.steps.sentencepiece else MARK
            self._bytes = {number: text.replace(MARK, space).encode() for number, text in self.spellings.items()}
        return self._bytes

    def active(self, allowed: Allowed) -> list[AddedToken]:
        """The tokens that are looked for in text."""
        if isinstance(allowed, str):
            if allowed != "all":
                raise ValueError(f'allowed_special is "all" or a collection of tokens, not the string {allowed!r}')
            return list(self.tokens.values())
        for content in allowed:
            if content not in self.tokens:
                raise ValueError(f"allowed_special names {content!r}, which is not a special token of this tokenizer")
        return [token for token in self.tokens.values() if not token.special or token.content in allowed]

    def encoder(self, vocabulary: Vocabulary, allowed: Allowed) -> Encoder:
        key = allowed if isinstance(allowed, str) else frozenset(allowed or ())
        encoder = self._encoders.get(key)
        if encoder is None:
            from leantok.bpe.encoder import Encoder

            if len(self._encoders) >= MAX_ENCODERS:
                self._encoders = {}
            encoder = self._encoders[key] = Encoder(vocabulary, self.steps, self.active(key), self.itemsize, self._idle)
            if not key:
                self.plain = encoder
        return encoder

    def cutter(self, vocabulary: Vocabulary, allowed: Allowed) -> Cut:
        from leantok.bpe.cuts import cutter

        return cutter(self.steps, self.active(allowed), self.encoder(vocabulary, allowed), vocabulary)
