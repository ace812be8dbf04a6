"""`Tokenizer`: a vocabulary, the steps round it, and its added tokens.

The kernels and the formats are imported by the calls that need them, so that loading and training stay light.
"""

from __future__ import annotations

import operator
import os

from leantok.bpe.overlay import Overlay
from leantok.bpe.steps import AddedToken, Steps
from leantok.bpe.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    import numpy as np
    from numpy.typing import NDArray

    from leantok._native.batch import Batch
    from leantok.bpe.encoder import Encoder
    from leantok.bpe.overlay import Allowed
    from leantok.bpe.streams import DecodeStream

    SpecialTokens = Mapping[str, int] | Iterable[str]

LONG_TEXT = 1 << 19  # characters; a longer text is encoded in parts


class Tokenizer:
    """A BPE tokenizer. Get one from `Tokenizer.load` or `leantok.train_bpe`.

    It is safe to share between threads and across `fork`, and it pickles: by reference, if its file is mapped.
    """

    def __init__(self, vocabulary: Vocabulary | array[int], overlay: Overlay) -> None:
        self._model = vocabulary  # or a trainer's merges, which are compiled at their first use
        self._overlay = overlay
        self._extension: Sequence[int] = ()  # the first ID after a base's, then the merges from there on
        self._stored_settings: dict[str, Any] | str = ""  # as JSON, until they are asked for

    # Making one

    @classmethod
    def load(
        cls,
        source: str | os.PathLike[str],
        *,
        pattern: str | None = None,
        special_tokens: SpecialTokens | None = None,
        verify: bool = False,
    ) -> Tokenizer:
        """Open a `.leantok` file, a `tokenizer.json` or its folder, or a file of tiktoken's ranks, whatever its name.

        Ranks come without a pattern, so all but the well-known ones need `pattern`. `special_tokens` are added, as
        spellings or as a mapping to IDs. `verify` reads the whole of a `.leantok` file, to check its checksum.
        """
        from leantok.bpe.formats.files import load

        tokenizer = load(cls, os.fspath(source), pattern, verify)
        if special_tokens:
            tokenizer.add_special_tokens(special_tokens)
        return tokenizer

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Tokenizer:
        """The tokenizer of a parsed `tokenizer.json`. Its truncation and padding are not applied."""
        from leantok.bpe.formats.hugging_face import parse

        vocabulary, steps, added = parse(document)
        tokenizer = cls(vocabulary, Overlay(steps, len(vocabulary)))
        tokenizer._add_tokens(added)
        return tokenizer

    @classmethod
    def from_ranks(cls, ranks: Mapping[bytes, int], *, pattern: str, special_tokens: SpecialTokens = ()) -> Tokenizer:
        """The tokenizer that gives tiktoken's IDs for these `mergeable_ranks`."""
        from leantok.bpe.formats.ranks import compile_ranks

        steps, vocabulary = Steps.from_pattern(pattern), compile_ranks(ranks)
        tokenizer = cls(vocabulary, Overlay(steps, len(vocabulary)))
        tokenizer.add_special_tokens(special_tokens)
        return tokenizer

    @classmethod
    def from_merges(
        cls, merges: Iterable[int], *, pattern: str, special_tokens: Iterable[str] = (), base: Tokenizer | None = None
    ) -> Tokenizer:
        """`merges` has the left and the right ID of each new token. New IDs follow the 256 bytes, or all of `base`'s.

        The special tokens come last. An extension keeps the steps of its base, whatever `pattern` is.
        """
        from array import array

        from leantok.bpe.merge_lists import check_merges, compile_merges

        merges, first_id = array("I", merges), 256 if base is None else base.vocab_size
        check_merges(merges, first_id)
        size = first_id + len(merges) // 2
        if base is None:
            tokenizer = cls(merges, Overlay(Steps.from_pattern(pattern), size))
        elif base._steps.sentencepiece:
            raise ValueError("only a byte-level tokenizer can be extended, and this base is SentencePiece style")
        else:
            vocabulary = compile_merges(merges, first_id, base._vocabulary)
            tokenizer = cls(vocabulary, Overlay(base._steps, size, base.added_tokens))
            tokenizer._extension, tokenizer._stored_settings = [first_id, *merges], base._settings_json()
        tokenizer._overlay = tokenizer._overlay.extended(tokenizer._as_special(special_tokens), lambda _: None)
        return tokenizer

    def add_special_tokens(self, tokens: SpecialTokens) -> list[int]:
        """Add special tokens, and return their IDs. As in `tokenizers`, a spelling that has an ID keeps it."""
        return self._add_tokens(self._as_special(tokens))

    def _as_special(self, tokens: SpecialTokens) -> list[AddedToken]:
        if isinstance(tokens, (str, bytes)):
            raise TypeError(f"expected a collection of tokens, not one {type(tokens).__name__}; put it in a list")
        known = self._overlay.tokens
        if not hasattr(tokens, "items"):
            return [known[text]._replace(special=True) if text in known else AddedToken(text) for text in tokens]
        for text, number in tokens.items():
            if operator.index(number) < 0:
                raise ValueError(f"the special token {text!r} has a negative ID, {number}")
            taken = (
                number in self._overlay.spellings or self._vocabulary.token(min(number, self.vocab_size)) is not None
            )
            if (taken or text in known) and self.token_to_id(text) != number:
                raise ValueError(f"the special token {text!r} cannot have the ID {number}: one of the two is in use")
        return [
            known.get(text, AddedToken(text, int(number)))._replace(special=True) for text, number in tokens.items()
        ]

    def _add_tokens(self, tokens: Iterable[AddedToken]) -> list[int]:
        tokens = list(tokens)
        overlay = self._overlay = self._overlay.extended(tokens, self.token_to_id)
        return [overlay.tokens[token.content].id for token in tokens]

    # Encoding

    def encode(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False, threads: int | None = None
    ) -> list[int]:
        """The IDs of `text`. A special token's spelling is plain text, unless `allowed_special` has it or is "all".

        `add_special_tokens` adds what the model expects round a text, such as a first `<s>`. Only a long text is
        encoded on `threads`.
        """
        if type(text) is str and len(text) > LONG_TEXT:
            itemsize = self._overlay.itemsize
            ids = self._vocabulary.unpack(self._encode_long(text, allowed_special, itemsize, threads), itemsize)
        else:
            ids = ((not allowed_special and self._overlay.plain) or self._encoder(allowed_special)).encode(text)
        return self._framed(ids) if add_special_tokens else ids

    def encode_array(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False, threads: int | None = None
    ) -> NDArray[np.uint32]:
        """`encode`, as an array of uint32."""
        if type(text) is str and len(text) > LONG_TEXT:
            import numpy as np

            ids = np.frombuffer(self._encode_long(text, allowed_special, 4, threads), np.uint32)
        else:
            ids = ((not allowed_special and self._overlay.plain) or self._encoder(allowed_special)).encode_array(text)
        if add_special_tokens:
            import numpy as np

            ids = np.concatenate([np.array(self._steps.before, np.uint32), ids, np.array(self._steps.after, np.uint32)])
        return ids

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        threads: int | None = None,
        allowed_special: Allowed = (),
        add_special_tokens: bool = False,
    ) -> list[list[int]]:
        """`encode` for each of `texts`."""
        from leantok._native.threads import thread_count
        from leantok.bpe.threaded import encode_many

        lists = encode_many(self._encoder(allowed_special), texts, thread_count(threads))
        return list(map(self._framed, lists)) if add_special_tokens else lists

    def encode_with_offsets(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The IDs, and the code points of `text` that each came from, as `tokenizers` gives them.

        Tokens that share a character each cover all of it. One that `add_special_tokens` adds has the span (0, 0).
        """
        ids, spans, _ = self._encode_aligned(text, allowed_special)
        if add_special_tokens:
            return self._framed(ids), [(0, 0)] * len(self._steps.before) + spans + [(0, 0)] * len(self._steps.after)
        return ids, spans

    def _framed(self, ids: list[int]) -> list[int]:
        ids[:0] = self._steps.before
        ids += self._steps.after
        return ids

    def _encoder(self, allowed_special: Allowed = ()) -> Encoder:
        return self._overlay.encoder(self._vocabulary, allowed_special)

    def _encode_long(self, text: str, allowed_special: Allowed, itemsize: int, threads: int | None) -> bytearray:
        from leantok._native.threads import thread_count
        from leantok.bpe.threaded import encode_long

        cut = self._overlay.cutter(self._vocabulary, allowed_special)
        return encode_long(self._encoder(allowed_special), cut, text, itemsize, thread_count(threads))

    def _encode_aligned(
        self, text: str, allowed_special: Allowed
    ) -> tuple[list[int], list[tuple[int, int]], list[int]]:
        return self._encoder(allowed_special).encode_aligned(text)

    def _encode_block(self, batch: Batch, itemsize: int, separator_id: int | None) -> tuple[bytes, array[int]]:
        return self._encoder().encode_block(batch, itemsize, separator_id)

    def _split_block(self, batch: Batch) -> tuple[bytes, array[int]]:
        return self._encoder().split_block(batch)

    def _encode_chunk(self, chunk: bytes) -> list[int]:
        return self._encoder().encode_chunk(chunk)

    def _cut(self, data: bytes) -> int:
        return self._overlay.cutter(self._vocabulary, ())(data)

    # Decoding

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False, errors: str = "replace") -> str:
        """The text of `ids`. Bytes that are not UTF-8 become U+FFFD, or what `errors` says, as in `bytes.decode`."""
        return self.decode_bytes(ids, skip_special_tokens=skip_special_tokens).decode("utf-8", errors)

    def decode_bytes(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> bytes:
        data = self._join(ids, skip_special_tokens)
        return data.removeprefix(b" ") if self._steps.strips_prefix else data

    def decode_stream(self, *, skip_special_tokens: bool = False) -> DecodeStream:
        """A decoder whose `step(id)` gives text as it is completed, and never half a character."""
        from leantok.bpe.streams import DecodeStream

        return DecodeStream(lambda ids: self._join(ids, skip_special_tokens), self._steps.strips_prefix)

    def token_bytes(self, token_id: int) -> bytes:
        return self._join([token_id], False)

    def _join(self, ids: Iterable[int], skip_special_tokens: bool) -> bytes:
        ids, overlay = ids.tolist() if hasattr(ids, "tolist") else ids, self._overlay
        if skip_special_tokens:
            spellings, tokens = overlay.spellings, overlay.tokens
            ids = [number for number in ids if not (number in spellings and tokens[spellings[number]].special)]
        return self._vocabulary.decode(ids, overlay.token_bytes)

    # The vocabulary

    @property
    def vocab_size(self) -> int:
        """One more than the highest ID, added tokens included."""
        return self._overlay.size

    @property
    def special_tokens(self) -> dict[str, int]:
        return {token.content: token.id for token in self._overlay.tokens.values() if token.special}

    @property
    def added_tokens(self) -> tuple[AddedToken, ...]:
        """Every token that is found by its spelling, special or not, with its flags."""
        return tuple(self._overlay.tokens.values())

    @property
    def pattern(self) -> str | None:
        """The expression that splits text into chunks (the last, of several); None if there is none."""
        return self._steps.pattern

    @property
    def recipe(self) -> dict[int, list[int]]:
        """For a tokenizer trained with `base=`, the IDs of the base that each new token is made of."""
        from leantok.bpe.merge_lists import expand

        return expand(self._extension[1:], self._extension[0]) if self._extension else {}

    def mergeable_ranks(self) -> dict[bytes, int]:
        """The ID of each ordinary token's bytes: what `tiktoken.Encoding` takes."""
        from leantok.bpe.formats.ranks import mergeable_ranks

        return mergeable_ranks(self._vocabulary, self.added_tokens)

    def token_to_id(self, spelling: str) -> int | None:
        """The ID of a token as `tokenizer.json` spells it, such as "Ġthe"."""
        from leantok.bpe.spellings import read_spelling

        if spelling in self._overlay.tokens:
            return self._overlay.tokens[spelling].id
        return self._vocabulary.find(*read_spelling(spelling, self._steps.sentencepiece))

    def id_to_token(self, token_id: int) -> str | None:
        from leantok.bpe.spellings import spell

        token = self._vocabulary.token(token_id) if 0 <= token_id < self.vocab_size else None
        if token is None or token_id in self._overlay.spellings:
            return self._overlay.spellings.get(token_id)
        return spell(token, self._vocabulary.sections["token_kinds"][token_id], self._steps.sentencepiece)

    def get_vocab(self) -> dict[str, int]:
        from leantok.bpe.formats.hugging_face import spellings

        added = {token.content: token.id for token in self.added_tokens}
        return dict(spellings(self._vocabulary, self._steps.sentencepiece)) | added

    @property
    def _vocabulary(self) -> Vocabulary:
        model = self._model
        if not isinstance(model, Vocabulary):
            from leantok.bpe.merge_lists import compile_merges

            model = self._model = compile_merges(model)
        return model

    @property
    def _steps(self) -> Steps:
        return self._overlay.steps

    @property
    def _settings(self) -> dict[str, Any]:
        """What transformers keeps in `tokenizer_config.json`. Changes to it are saved and pickled."""
        if isinstance(self._stored_settings, str):
            import json

            settings = json.loads(self._stored_settings or "{}")
            self._stored_settings = settings if isinstance(settings, dict) else {}
        return self._stored_settings

    def _settings_json(self) -> str:
        if isinstance(self._stored_settings, str):
            return self._stored_settings
        import json

        return json.dumps(self._stored_settings) if self._stored_settings else ""

    # Other forms

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.leantok` (mapped), `.json` (Hugging Face) or `.tiktoken` file, as the suffix says."""
        from leantok.bpe.formats.files import save

        save(self, os.fspath(path))

    def to_json(self, *, model: bool = True) -> dict[str, Any]:
        """The contents of a `tokenizer.json`. Without `model`, its tokens and merges are empty."""
        from leantok.bpe.formats.hugging_face import dump

        return dump(self._vocabulary if model else None, self._steps, self.added_tokens)

    def as_hf(self, **settings: Any) -> Any:
        """This tokenizer as a `transformers.PreTrainedTokenizerBase`, with settings such as `eos_token`."""
        from leantok.hf.adapter import as_hf

        return as_hf(self, **settings)

    def __getstate__(self) -> dict[str, Any]:
        """Also what `copy.copy` takes: a copy shares the tables, and has its own added tokens and settings."""
        return {**vars(self), "_model": self._vocabulary, "_stored_settings": self._settings_json()}

    def __repr__(self) -> str:
        return f"<leantok.Tokenizer of {self.vocab_size:,} tokens>"
