"""An engine, and the `tokenizers` object for the same vocabulary, kept in step."""

from __future__ import annotations

import json
import logging
import zlib
from typing import Any

import tokenizers

from leantok.hf.engines import Engine, LeantokEngine
from leantok.hf.layout import read_templates
from leantok.subword.tokenizer import Tokenizer

logger = logging.getLogger("leantok")


class Outline:
    """What the adapter asks on every call, without the vocabulary: the added tokens and the templates."""

    def __init__(self, added: dict[int, tokenizers.AddedToken], post_processor: Any, size: int) -> None:
        self.added = added
        self.added_ids = {token.content: token_id for token_id, token in added.items()}
        self.templates = read_templates(post_processor)
        self.size = size

    @classmethod
    def of_leantok(cls, tokenizer: Tokenizer) -> Outline:
        """The outline of one of our tokenizers."""
        config = tokenizer.to_json(model=False)
        added = {
            token["id"]: tokenizers.AddedToken(**{key: value for key, value in token.items() if key != "id"})
            for token in config["added_tokens"]
        }
        return cls(added, config["post_processor"], tokenizer.vocab_size)

    @classmethod
    def of_reference(cls, reference: tokenizers.Tokenizer) -> Outline:
        """The outline of a `tokenizers` object."""
        step = reference.post_processor
        post_processor = None if step is None else json.loads(step.__getstate__())
        return cls(reference.get_added_tokens_decoder(), post_processor, reference.get_vocab_size())


class Backend:
    """Owns the engine, and builds the much larger `tokenizers` object, the reference, only when something needs it.

    transformers edits a tokenizer by editing the reference. So whenever that has been lent out, it is compared with
    what the engine was built from, and the engine is built again if they differ.
    """

    def __init__(self, engine_class: type[Engine]) -> None:
        self.engine_class = engine_class
        self._engine: Engine | None = None
        self._outline: Outline | None = None
        self._definition: bytes | None = None  # the compressed tokenizer.json, unless the engine can write it
        self._reference: tokenizers.Tokenizer | None = None
        self._built_from: object = None
        self._lent = False
        self._counts_gaps = False

    @classmethod
    def of_leantok(cls, tokenizer: Tokenizer) -> Backend:
        """A back end over one of our tokenizers, which nothing else may change."""
        backend = cls(LeantokEngine)
        if tokenizer.steps.decoder:  # sentencepiece's decoder never shows a special token, and transformers' must
            description = tokenizer.describe()
            tokenizer = Tokenizer.from_description(description._replace(steps=description.steps._replace(decoder="")))
        backend._engine, backend._outline = LeantokEngine(tokenizer), Outline.of_leantok(tokenizer)
        backend._counts_gaps = True
        return backend

    @classmethod
    def copy_of(cls, reference: tokenizers.Tokenizer, engine_class: type[Engine]) -> Backend:
        """A back end that keeps no hold on `reference`. Raises if the engine does not support it."""
        backend = cls(engine_class)
        backend._build(reference)
        return backend

    @classmethod
    def owning(cls, reference: tokenizers.Tokenizer, engine_class: type[Engine]) -> Backend:
        """A back end that follows `reference`, which may not be complete yet."""
        backend = cls(engine_class)
        backend._reference, backend._lent = reference, True
        return backend

    @property
    def is_loaded(self) -> bool:
        """Whether the reference exists."""
        return self._reference is not None

    @property
    def is_ours(self) -> bool:
        """Whether it began as one of our tokenizers, and not as a copy of one of transformers'."""
        return self._counts_gaps

    def size(self) -> int:
        """The number of tokens. For one of our tokenizers, unused IDs count too, so that every ID is below it."""
        size = self.outline().size if self._reference is None else self._reference.get_vocab_size()
        return max(size, max(self.added_tokens(), default=-1) + 1) if self._counts_gaps else size

    def added_tokens(self) -> dict[int, tokenizers.AddedToken]:
        """The added tokens by ID."""
        return dict(self.outline().added) if self._reference is None else self._reference.get_added_tokens_decoder()

    def token_id(self, token: str) -> int | None:
        """The ID of the token with this spelling."""
        token_id = self.outline().added_ids.get(token) if self._reference is None else None
        return self.vocabulary().token_to_id(token) if token_id is None else token_id

    def spelling(self, token_id: int) -> str | None:
        """`tokenizers` spells a `normalized` added token as its normalisers leave it."""
        vocabulary = self.vocabulary()
        if isinstance(vocabulary, Tokenizer) and vocabulary.steps.normalizers:
            added = self.outline().added.get(token_id)
            vocabulary = self.reference() if added is not None and added.normalized else vocabulary
        return vocabulary.id_to_token(token_id)

    def vocabulary(self) -> Any:
        """Something with `token_to_id`, `id_to_token` and `get_vocab`: the reference only if it exists, or must."""
        return (
            self._engine.tokenizer
            if isinstance(self._engine, LeantokEngine) and not self.is_loaded
            else self.reference()
        )

    def reference(self) -> tokenizers.Tokenizer:
        """The reference, for a caller that leaves its steps and tokens as they are."""
        if self._reference is None:
            if self._definition is not None:
                reference = _restored(zlib.decompress(self._definition).decode())
            else:
                reference = tokenizers.Tokenizer.from_str(json.dumps(self._own_document()))
            self._built_from, self._reference = _state_of(reference), reference
        return self._reference

    def independent_reference(self, to_save: bool) -> tokenizers.Tokenizer:
        """A copy of the reference. One `to_save` has our tokenizer's own scores, which its reader will round."""
        self.engine()
        copy = _restored(self.reference().to_str())
        if to_save and self._definition is None and isinstance(copy.model, tokenizers.models.Unigram):
            copy.model = _unigram(self._own_document())
        return copy

    def _own_document(self) -> dict[str, Any]:
        return self._engine.tokenizer.to_json()  # type: ignore[union-attr]

    def lend(self) -> tokenizers.Tokenizer:
        """The reference, for a caller that may change it."""
        reference = self.reference()
        self._lent = True
        return reference

    def engine(self) -> Engine | None:
        """The engine, or None once the reference has been changed into something that it does not support."""
        if self._lent:
            self._follow_reference()
        return self._engine

    def outline(self) -> Outline:
        """The outline that goes with the engine."""
        self.engine()
        return self._outline  # type: ignore[return-value]

    def _follow_reference(self) -> None:
        reference = self.reference()
        state = _state_of(reference)
        if state != self._built_from:
            try:
                self._build(reference)
            except ValueError as error:
                logger.warning("leaving the %s back end for tokenizers': %s", self.engine_class.name, error)
                self._engine, self._outline = None, Outline.of_reference(reference)
            self._built_from = state
        self._lent = False

    def _build(self, reference: tokenizers.Tokenizer) -> None:
        definition = reference.to_str()
        self._definition = zlib.compress(definition.encode(), 1)
        self._engine, self._outline = self.engine_class.from_json(definition), Outline.of_reference(reference)
        if isinstance(self._engine, LeantokEngine):
            self._engine.is_copy = not self.is_ours

    def __getstate__(self) -> dict[str, Any]:
        # Without the reference the pickle is small, and the same before and after use, which `datasets` caches by.
        self.engine()
        return vars(self) | {"_reference": None, "_built_from": None}


def _restored(definition: str) -> tokenizers.Tokenizer:
    """`from_str` alone moves a quarter of all Unigram scores by a bit, and so breaks ties another way."""
    reference = tokenizers.Tokenizer.from_str(definition)
    if isinstance(reference.model, tokenizers.models.Unigram):
        reference.model = _unigram(json.loads(definition))
    return reference


def _unigram(document: dict[str, Any]) -> tokenizers.models.Unigram:
    model = document["model"]
    return tokenizers.models.Unigram(list(map(tuple, model["vocab"])), model["unk_id"], model["byte_fallback"])


def _state_of(reference: tokenizers.Tokenizer) -> object:
    """All that can be changed in a `tokenizers` object and bears on its answers, without reading the vocabulary."""
    steps = (reference.normalizer, reference.pre_tokenizer, reference.post_processor, reference.decoder)
    model = reference.model
    return (
        [step is not None and step.__getstate__() for step in steps],
        repr(reference.get_added_tokens_decoder()),
        [getattr(model, option, None) for option in ("dropout", "ignore_merges", "byte_fallback", "unk_token")],
        type(model),
        reference.get_vocab_size(with_added_tokens=False),
    )
