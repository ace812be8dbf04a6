"""`Tokenizer`: a model, the steps round it, and its added tokens.

The kernels and the formats are imported by the calls that need them, so that loading and training stay light.
"""

from __future__ import annotations

import operator
import os
from _thread import allocate_lock

from leantok.subword.coders import Coders
from leantok.subword.description import RECIPE, Description
from leantok.subword.models.table import MODELS
from leantok.subword.steps.description import BYTES, AddedToken
from leantok.subword.vocab.overlay import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    import numpy as np
    from numpy.typing import NDArray

    from leantok._runtime.batch import Batch
    from leantok.subword.coders import Allowed
    from leantok.subword.encoder import Encoder
    from leantok.subword.models.model import Model
    from leantok.subword.steps.decoders import Decoder, DecodeStream
    from leantok.subword.steps.description import Steps

    SpecialTokens = Mapping[str, int] | Iterable[str]

LONG_TEXT = 1 << 19  # characters; a longer text is encoded in parts


class _Merges:
    """A trainer's merges, which are compiled at their first use."""

    def __init__(self, merges: array[int]) -> None:
        self.merges, self.size = merges, 256 + len(merges) // 2


class _Ready:
    """What has been made for the added tokens as they are. Adding one replaces it, whatever is still being made."""

    coders: Coders | None = None
    plain: Encoder | None = None  # the encoder that allows no special token
    decoder: Decoder | None = None
    digest: str | None = None


class Tokenizer:
    """A subword tokenizer: BPE, Unigram or WordPiece. Get one from `Tokenizer.load`, or from a trainer.

    It is safe to share between threads and across `fork`, and it pickles: by reference, if its file is mapped.
    """

    def __init__(self, description: Description) -> None:
        self._steps: Steps = description.steps
        self._model: Model | _Merges = description.model
        self._extension: Sequence[int] = description.extension
        self._extras: Mapping[str, bytes] = description.extras
        self._stored_settings: dict[str, Any] | str = description.settings  # as JSON, until they are asked for
        self._overlay = Overlay(self._model.size if isinstance(self._model, _Merges) else len(self._model.vocabulary))
        self._adding = allocate_lock()  # readers don't take it, so a fork cannot leave them waiting
        self._ready = _Ready()
        self.add_tokens(description.added)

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
        """Open a tokenizer's file, in any format that leantok reads and whatever its name, or a model's folder.

        tiktoken's ranks come without a pattern, so all but the well-known ones need `pattern`. `special_tokens` are
        added, as spellings or as a mapping to IDs. `verify` reads all of a `.leantok` file, to check its checksum.
        """
        from leantok.subword.formats.files import load

        path = os.fspath(source)
        description = load(path, pattern)
        try:
            tokenizer = cls(description)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        if verify:
            tokenizer.verify()
        if special_tokens:
            tokenizer.add_special_tokens(special_tokens)
        return tokenizer

    @classmethod
    def from_description(cls, description: Description) -> Tokenizer:
        """The tokenizer that `describe` would describe so."""
        return cls(description)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Tokenizer:
        """The tokenizer of a parsed `tokenizer.json`. Its truncation and padding are kept, but not applied."""
        from leantok.subword.formats.hugging_face import parse

        return cls(parse(document))

    @classmethod
    def from_ranks(cls, ranks: Mapping[bytes, int], *, pattern: str, special_tokens: SpecialTokens = ()) -> Tokenizer:
        """The tokenizer that gives tiktoken's IDs for these `mergeable_ranks`."""
        from leantok.subword.formats.ranks import compile_ranks
        from leantok.subword.steps.stages import from_pattern

        tokenizer = cls(Description(from_pattern(pattern), compile_ranks(ranks.items())))
        tokenizer.add_special_tokens(special_tokens)
        return tokenizer

    @classmethod
    def from_merges(
        cls,
        merges: Iterable[int],
        *,
        pattern: str,
        special_tokens: Iterable[str] = (),
        base: Tokenizer | None = None,
        characters: Sequence[str] = (),
    ) -> Tokenizer:
        """`merges` has the left and the right ID of each new token. New IDs follow the 256 bytes, or all of `base`'s.

        The special tokens come last. An extension keeps the steps of its base, whatever `pattern` is. If the base
        starts from characters, new `characters` come before the merges.
        """
        from array import array

        from leantok.subword.models.bpe.merge_lists import check_merges
        from leantok.subword.steps.stages import from_pattern

        merges = array("I", merges)
        if base is not None:
            tokenizer = cls(base._extended(merges, characters))
        elif characters:
            raise ValueError("only a base can be given new characters")
        else:
            check_merges(merges, 256)
            tokenizer = cls(Description(from_pattern(pattern), _Merges(merges)))
        tokenizer._overlay.add(tokenizer._as_special(special_tokens), lambda _: None)
        return tokenizer

    def _extended(self, merges: array[int], characters: Sequence[str]) -> Description:
        from leantok.subword.models.bpe.merge_lists import check_merges, compile_merges
        from leantok.subword.models.bpe.model import Bpe

        self.verify()
        model, first_id, extras = self.model, self.first_free_id, {}
        if not isinstance(model, Bpe):
            raise ValueError(f"only a BPE tokenizer can be extended with merges, and this is a {model.name} one")
        if characters:
            import json

            if self.alphabet == BYTES or any(len(character) != 1 for character in characters):
                raise ValueError("new characters are single ones, for a base that is not byte-level")
            parts = {number: self.encode_chunk(text.encode()) for number, text in enumerate(characters, first_id)}
            extras = {RECIPE: json.dumps(parts).encode()}
        first_id += len(characters)
        check_merges(merges, first_id)
        grown, described = compile_merges(merges, first_id, model, characters), self.describe()
        extras |= {name: data for name, data in described.extras.items() if name != RECIPE}
        return described._replace(model=grown, extension=[first_id, *merges], extras=extras)

    def add_special_tokens(self, tokens: SpecialTokens) -> list[int]:
        """Add special tokens, and return their IDs. As in `tokenizers`, a spelling that has an ID keeps it."""
        tokens = tokens if isinstance(tokens, (str, bytes)) or hasattr(tokens, "items") else list(tokens)
        with self._adding:
            return self._add(self._as_special(tokens))

    def add_tokens(self, tokens: Iterable[AddedToken]) -> list[int]:
        """Add tokens with flags of their own, and return their IDs."""
        tokens = list(tokens)
        with self._adding:
            return self._add(tokens)

    def _as_special(self, tokens: SpecialTokens) -> list[AddedToken]:
        if isinstance(tokens, (str, bytes)):
            raise TypeError(f"expected a collection of tokens, not one {type(tokens).__name__}; put it in a list")
        known = self._overlay.by_content
        if not hasattr(tokens, "items"):
            return [known[text]._replace(special=True) if text in known else AddedToken(text) for text in tokens]
        for text, number in tokens.items():
            if operator.index(number) < 0:
                raise ValueError(f"the special token {text!r} has a negative ID, {number}")
            in_model = self.model.vocabulary.token(min(number, self.vocab_size)) is not None
            if (in_model or number in self._overlay.contents or text in known) and self.token_to_id(text) != number:
                raise ValueError(f"the special token {text!r} cannot have the ID {number}: one of the two is in use")
        return [
            known.get(text, AddedToken(text, int(number)))._replace(special=True) for text, number in tokens.items()
        ]

    def _add(self, tokens: list[AddedToken]) -> list[int]:
        if self._overlay.add(tokens, self.token_to_id):
            self._ready = _Ready()
        return [self._overlay.by_content[token.content].id for token in tokens]

    # Encoding

    def encode(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False, threads: int | None = None
    ) -> list[int]:
        """The IDs of `text`. A special token's spelling is plain text, unless `allowed_special` has it or is "all".

        `add_special_tokens` adds what the model expects round a text, such as a first `<s>`. Only a long text is
        encoded on `threads`.
        """
        if type(text) is str and len(text) > LONG_TEXT:
            coders = self._coders()
            data = _encode_long(coders, text, allowed_special, coders.itemsize, threads)
            ids = self.model.vocabulary.unpack(data, coders.itemsize)
        else:
            ids = ((not allowed_special and self._ready.plain) or self._encoder(allowed_special)).encode(text)
        return self._framed(ids) if add_special_tokens else ids

    def encode_array(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False, threads: int | None = None
    ) -> NDArray[np.uint32]:
        """`encode`, as an array of uint32."""
        if type(text) is str and len(text) > LONG_TEXT:
            import numpy as np

            ids = np.frombuffer(_encode_long(self._coders(), text, allowed_special, 4, threads), np.uint32)
        else:
            ids = ((not allowed_special and self._ready.plain) or self._encoder(allowed_special)).encode_array(text)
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
        from leantok._runtime.threads import thread_count
        from leantok.subword.threaded import encode_many

        lists = encode_many(self._encoder(allowed_special), texts, thread_count(threads))
        return list(map(self._framed, lists)) if add_special_tokens else lists

    def encode_with_offsets(
        self, text: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The IDs, and the code points of `text` that each came from, as `tokenizers` gives them.

        Tokens that share a character each cover all of it. One that `add_special_tokens` adds has the span (0, 0).
        """
        ids, spans, _ = self.encode_aligned(text, allowed_special)
        if add_special_tokens:
            return self._framed(ids), [(0, 0)] * len(self._steps.before) + spans + [(0, 0)] * len(self._steps.after)
        return ids, spans

    def encode_pair(
        self, first: str, second: str, *, allowed_special: Allowed = (), add_special_tokens: bool = False
    ) -> tuple[list[int], list[int]]:
        """The IDs of two texts as one input, such as a question and a passage, and the type ID of each."""
        texts = {"A": first, "B": second}
        ids: list[int] = []
        type_ids: list[int] = []
        for item, type_id in self._coders().pair_template():
            if isinstance(item, str):
                ids += self.encode(texts[item], allowed_special=allowed_special)
            elif add_special_tokens:
                ids.append(item)
            type_ids += [type_id] * (len(ids) - len(type_ids))
        return ids, type_ids

    def _framed(self, ids: list[int]) -> list[int]:
        ids[:0] = self._steps.before
        ids += self._steps.after
        return ids

    def _coders(self, ready: _Ready | None = None) -> Coders:
        ready = ready or self._ready
        if ready.coders is None:
            ready.coders = Coders(self._steps, self.model, self.added_tokens)
        return ready.coders

    def _encoder(self, allowed_special: Allowed = ()) -> Encoder:
        ready = self._ready
        encoder = (ready.coders or self._coders(ready)).encoder(allowed_special)
        if not allowed_special:
            ready.plain = encoder
        return encoder

    # Encoding, for the parts of leantok that work on blocks and chunks

    def encode_aligned(
        self, text: str, allowed_special: Allowed = ()
    ) -> tuple[list[int], list[tuple[int, int]], list[int]]:
        """The IDs, the span of each in `text`, and the number of the word that each came from."""
        return self._encoder(allowed_special).encode_aligned(text)

    def batches(self, texts: Iterable[str], size: int, itemsize: int, separator_id: int | None) -> Iterator[Batch]:
        """`texts` in batches of about `size` bytes, for `encode_block` with the same last two arguments."""
        from leantok.subword.relay import relay

        coders = self._coders()
        return relay(coders.encoder(), coders.cutter(), texts, size, itemsize, separator_id)

    def encode_block(self, batch: Batch, itemsize: int, separator_id: int | None) -> tuple[bytes, array[int]]:
        """The IDs of a batch, in `itemsize` bytes each, and the end of each document among them."""
        from leantok.subword.relay import encode_block

        return encode_block(self._encoder(), batch, itemsize, separator_id)

    def split_block(self, batch: Batch) -> tuple[bytes, array[int]]:
        """The chunks of a batch as the model would get them, back to back, and the end of each."""
        return self._encoder().split_block(batch)

    def encode_chunk(self, chunk: bytes) -> list[int]:
        """The model's IDs for any bytes, with no step before it."""
        return (self._ready.plain or self._encoder()).encode_chunk(chunk)

    def last_cut(self, data: bytes) -> int:
        """The last offset at which a document that begins with `data` may be cut without changing its IDs, or 0."""
        return self._coders().cutter().last_cut(data)

    # Decoding

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False, errors: str = "replace") -> str:
        """The text of `ids`. Bytes that are not UTF-8 become U+FFFD, or what `errors` says, as in `bytes.decode`."""
        return (self._ready.decoder or self.decoder).decode(ids, skip_special_tokens, errors)

    def decode_bytes(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> bytes:
        return (self._ready.decoder or self.decoder).decode_bytes(ids, skip_special_tokens)

    def decode_stream(self, *, skip_special_tokens: bool = False, errors: str = "replace") -> DecodeStream:
        """A decoder whose `step(id)` gives text as it is completed, and never half a character."""
        return self.decoder.stream(skip_special_tokens, errors)

    def token_bytes(self, token_id: int) -> bytes:
        return (self._ready.decoder or self.decoder).token_bytes(token_id)

    @property
    def decoder(self) -> Decoder:
        ready = self._ready
        decoder = ready.decoder = self._coders(ready).decoder()
        return decoder

    # The vocabulary

    @property
    def vocab_size(self) -> int:
        """One more than the highest ID, added tokens included."""
        return self._overlay.size

    @property
    def first_free_id(self) -> int:
        """Where an extension's IDs begin: after these, and after those that the model of well-known ranks keeps."""
        if self._steps.json and self._overlay.contents:  # a tokenizer.json lists its model's special tokens
            return self.vocab_size
        from leantok.subword.formats.ranks import first_unreserved_id

        return max(self.vocab_size, first_unreserved_id(self.model.vocabulary))

    @property
    def special_tokens(self) -> dict[str, int]:
        return {token.content: token.id for token in self.added_tokens if token.special}

    @property
    def added_tokens(self) -> tuple[AddedToken, ...]:
        """Every token that is found by its spelling, special or not, with its flags."""
        return self._overlay.tokens()

    @property
    def pattern(self) -> str | None:
        """The expression that splits text into chunks (the last, of several); None if there is none."""
        return self._steps.pattern

    @property
    def recipe(self) -> dict[int, list[int]]:
        """For a tokenizer trained with `base=`, the IDs of the base that each new token is made of."""
        import json

        from leantok.subword.models.bpe.merge_lists import expand

        known = {int(number): parts for number, parts in json.loads(bytes(self._extras.get(RECIPE, b"{}"))).items()}
        return expand(self._extension[1:], self._extension[0], known) if self._extension else known

    def mergeable_ranks(self) -> dict[bytes, int]:
        """The ID of each ordinary token's bytes: what `tiktoken.Encoding` takes."""
        from leantok.subword.formats.ranks import mergeable_ranks

        self.verify()
        return dict(mergeable_ranks(self.describe()))

    def token_to_id(self, spelling: str) -> int | None:
        """The ID of a token as `tokenizer.json` spells it, such as "Ġthe"."""
        added = self._overlay.by_content.get(spelling)
        return added.id if added else self.model.vocabulary.find_spelling(spelling)

    def id_to_token(self, token_id: int) -> str | None:
        if token_id in self._overlay.contents:
            return self._overlay.contents[token_id]
        return self.model.vocabulary.spell(token_id) if 0 <= token_id < self.vocab_size else None

    def get_vocab(self) -> dict[str, int]:
        return dict(self.model.vocabulary.spellings()) | {token.content: token.id for token in self.added_tokens}

    # Its parts

    @property
    def model(self) -> Model:
        model = self._model
        if isinstance(model, _Merges):
            from leantok.subword.models.bpe.merge_lists import compile_merges

            model = self._model = compile_merges(model.merges)
        return model

    @property
    def model_type(self) -> str:
        """Its kind of model: "bpe", "unigram" or "wordpiece"."""
        return "bpe" if isinstance(self._model, _Merges) else MODELS[self._model.name].json_type.lower()

    @property
    def alphabet(self) -> str:
        """How tokens are spelt: "bytes" (as in "Ġthe"), "marks" (as in "▁the") or "text"."""
        return BYTES if isinstance(self._model, _Merges) else self._model.vocabulary.alphabet

    @property
    def steps(self) -> Steps:
        return self._steps

    @property
    def settings(self) -> dict[str, Any]:
        """What transformers keeps in `tokenizer_config.json`. Changes to it are saved and pickled."""
        if isinstance(self._stored_settings, str):
            import json

            settings = json.loads(self._stored_settings or "{}")
            self._stored_settings = settings if isinstance(settings, dict) else {}
        return self._stored_settings

    def describe(self) -> Description:
        """Its parts as they are now. They share its tables."""
        settings = self._stored_settings
        if not isinstance(settings, str):
            import json

            settings = json.dumps(settings) if settings else ""
        return Description(self._steps, self.model, self.added_tokens, settings, self._extension, self._extras)

    def digest(self) -> str:
        """The SHA-256 of all that decides its IDs: model, steps and added tokens. It is the same from any format."""
        from leantok.subword.description import digest_of

        ready = self._ready
        if ready.digest is None:
            ready.digest = digest_of(self.describe())
        return ready.digest

    def verify(self) -> None:
        """If it is mapped from a `.leantok` file, read all of that, and raise ValueError unless its checksum holds.

        Every call that copies the tables does this first, so that damage never gets a fresh checksum.
        """
        if not isinstance(self._model, _Merges) and not isinstance(tables := self._model.vocabulary.tables, dict):
            tables.verify()

    # Other forms

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format that the suffix says, such as `.leantok` (mapped) or `.json` (Hugging Face)."""
        from leantok.subword.formats.files import save

        self.verify()
        save(os.fspath(path), self.describe())

    def to_json(self, *, model: bool = True) -> dict[str, Any]:
        """The contents of a `tokenizer.json`. Without `model`, its tokens and merges are empty."""
        from leantok.subword.formats.hugging_face import dump

        if model:
            self.verify()
        return dump(self.describe(), model=model)

    def as_hf(self, **settings: Any) -> Any:
        """This tokenizer as a `transformers.PreTrainedTokenizerBase`, with settings such as `eos_token`."""
        from leantok.hf.adapter import as_hf

        return as_hf(self, **settings)

    def __getstate__(self) -> dict[str, Any]:
        """Also what `copy.copy` takes: a copy shares the tables, and has its own added tokens and settings."""
        return self.describe()._asdict() | {"extras": {name: bytes(data) for name, data in self._extras.items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_overlay" in state:
            from leantok.subword.formats.released import from_pickle

            state = from_pickle(state)._asdict()
        Tokenizer.__init__(self, Description(**state))

    def __repr__(self) -> str:
        return f"<leantok.Tokenizer of {self.vocab_size:,} tokens>"


def _encode_long(coders: Coders, text: str, allowed_special: Allowed, itemsize: int, threads: int | None) -> bytearray:
    from leantok._runtime.threads import thread_count
    from leantok.subword.threaded import encode_long

    encoder, cutter = coders.encoder(allowed_special), coders.cutter(allowed_special)
    return encode_long(encoder, cutter, text, itemsize, thread_count(threads))
