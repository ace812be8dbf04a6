"""The encoders and the decoder of a tokenizer, each made at its first use."""

from __future__ import annotations

from leantok.subword.steps.description import AS_SPELT, MARK, MARKS, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from leantok.subword.cuts import Cutter
    from leantok.subword.encoder import Encoder, IdleWorkers
    from leantok.subword.models.model import Model
    from leantok.subword.steps.decoders import Decoder
    from leantok.subword.steps.description import AddedToken, Steps
    from leantok.subword.steps.post_processors import Template

    Allowed = str | Collection[str]

MAX_ENCODERS = 16  # one for each choice of allowed special tokens


class Coders:
    """Its tokens never change: a tokenizer that gets more makes new coders, so a call under way is consistent."""

    def __init__(self, steps: Steps, model: Model, tokens: Sequence[AddedToken]) -> None:
        self._steps, self._model = steps, model
        self._tokens = {token.content: token for token in tokens}
        highest = max([len(model.vocabulary) - 1, *(token.id for token in tokens), *steps.before, *steps.after])
        self.itemsize = 2 if highest < 1 << 16 else 4
        self._stages: tuple[list[Any], list[Any]] | None = None
        self._encoders: dict[object, Encoder] = {}
        self._models = {False: model, True: model.with_special_tokens()}  # by whether all special tokens are allowed
        self._idle: dict[Model, IdleWorkers] = {}
        self._decoder: Decoder | None = None
        self._pair_template: Template | None = None

    def encoder(self, allowed: Allowed = ()) -> Encoder:
        key = allowed if isinstance(allowed, str) else frozenset(allowed or ())
        encoder = self._encoders.get(key)
        if encoder is None:
            if len(self._encoders) >= MAX_ENCODERS:
                self._encoders = {}
            encoder = self._encoders[key] = self._make_encoder(self._active(key))
        return encoder

    def cutter(self, allowed: Allowed = ()) -> Cutter:
        from leantok.subword.cuts import Cutter

        normalizers, splitters = self._running()
        tokens = self._active(allowed)
        spellings = {*(token.content for token in tokens), *map(self._as_found, tokens)} - {""}
        return Cutter(normalizers + splitters, spellings, self.encoder(allowed), self._model_for(tokens))

    def decoder(self) -> Decoder:
        if self._decoder is None:
            from leantok.subword.steps.decoders import JOIN, Decoder

            description: Any = JOIN
            if self._steps.decoder or self._steps.json:
                import json

                from leantok.subword.steps.chain import write_steps

                own = self._steps.decoder
                description = json.loads(own) if own else write_steps(self._steps)["decoder"]
            special = {token.content for token in self._tokens.values() if token.special}
            spelt = {token.id: self._spell(token) for token in self._tokens.values()}
            added = {number: (spelling, spelling in special) for number, spelling in spelt.items()}
            vocabulary = self._model.vocabulary
            self._decoder = Decoder(description, vocabulary.alphabet, vocabulary.decode, vocabulary.spell, added)
        return self._decoder

    def pair_template(self) -> Template:
        if self._pair_template is None:
            from leantok.subword.steps.chain import flatten, write_steps
            from leantok.subword.steps.post_processors import read_templates

            processor = write_steps(self._steps)["post_processor"] if self._steps.json else None
            self._pair_template = read_templates(list(flatten(processor, "processors")))[1]
        return self._pair_template

    def _spell(self, token: AddedToken) -> str:
        """An added token as `tokenizers` spells it: normalised, if it is looked for in normalised text."""
        if not token.normalized or token.normalized == AS_SPELT:
            return token.content
        return self._as_found(token).replace(" ", MARK) if self._marked else self._as_found(token)

    @property
    def _marked(self) -> bool:
        """Whether a space in normalised text stands for a mark."""
        return self._model.vocabulary.alphabet == MARKS and Step("marks") in self._steps.normalizers

    def _running(self) -> tuple[list[Any], list[Any]]:
        if self._stages is None:
            from leantok.subword.steps.stages import make_stages

            self._stages = make_stages(self._steps)
        return self._stages

    def _active(self, allowed: Allowed) -> list[AddedToken]:
        """The tokens that are looked for in text."""
        if isinstance(allowed, str):
            if allowed != "all":
                raise ValueError(f'allowed_special is "all" or a collection of tokens, not the string {allowed!r}')
            return list(self._tokens.values())
        for content in allowed:
            if content not in self._tokens:
                raise ValueError(f"allowed_special names {content!r}, which is not a special token of this tokenizer")
        return [token for token in self._tokens.values() if not token.special or token.content in allowed]

    def _model_for(self, active: list[AddedToken]) -> Model:
        return self._models[len(active) == len(self._tokens)]

    def _as_found(self, token: AddedToken) -> str:
        """A token as it stands in the text in which it is looked for."""
        text = token.content
        if token.normalized == AS_SPELT:
            return text.replace(MARK, " ") if self._marked else text
        for normalizer in self._running()[0] if token.normalized else ():
            text = normalizer.apply(text)
        return text

    def _make_encoder(self, tokens: list[AddedToken]) -> Encoder:
        from leantok.subword.encoder import Encoder, IdleWorkers
        from leantok.subword.steps.added import Matcher

        normalizers, splitters = self._running()
        raw = {token.content.encode(): token for token in tokens if not token.normalized}
        normalized = {
            found.encode(): token for token in tokens if token.normalized and (found := self._as_found(token))
        }
        stages = [Matcher(raw, False)] if raw else []
        stages += normalizers
        stages += [Matcher(normalized, self._marked)] if normalized else []
        model = self._model_for(tokens)
        idle = self._idle.setdefault(model, IdleWorkers())
        return Encoder(model, stages + splitters, self._steps.trim, self.itemsize, idle)
