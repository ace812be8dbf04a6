"""`SentencePieceNormalizer`: where its rules come from, and its flags."""

from __future__ import annotations

import os

from leantok.compat.sentencepiece import outputs
from leantok.compat.sentencepiece.normalizing import Normalizer
from leantok.subword.steps.description import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = {"add_dummy_prefix": "prefix", "escape_whitespaces": "escape", "remove_extra_whitespaces": "squeeze"}


class SentencePieceNormalizer:
    """The normaliser of a model, of a `normalizer_spec`, or of a standard `rule_name`. It needs `protobuf`.

    A flag that is not given is as its source has it. User-defined pieces are normalised like any other text.
    """

    def __init__(
        self,
        model_file: str | os.PathLike[str] | None = None,
        model_proto: Any = None,
        normalizer_spec: Any = None,
        rule_tsv: str | None = None,
        rule_name: str | None = None,
        norm_map: Any = None,
        add_dummy_prefix: bool | None = None,
        escape_whitespaces: bool | None = None,
        remove_extra_whitespaces: bool | None = None,
    ) -> None:
        if rule_tsv or norm_map:
            raise ValueError("rule_tsv and norm_map are not supported: leantok reads compiled rules, and compiles none")
        if model_file:
            with open(model_file, "rb") as file:
                model_proto = file.read()
        self._spec = spec = _spec_of(model_proto, normalizer_spec, rule_name)
        for name, value in zip(_FLAGS, (add_dummy_prefix, escape_whitespaces, remove_extra_whitespaces), strict=True):
            if value is not None:
                setattr(spec, name, value)
        behavior = " ".join(flag for name, flag in _FLAGS.items() if getattr(spec, name))
        self._normalizer = Normalizer(Step("sentencepiece", "", behavior, spec.precompiled_charsmap))

    def normalize(self, input: Any, with_offsets: bool | None = None) -> Any:
        """A text, or each of a list, normalised and, `with_offsets`, where each place in that was in `input`."""
        if isinstance(input, list):
            return [outputs.normalized(self._normalizer, text, bool(with_offsets)) for text in input]
        return outputs.normalized(self._normalizer, input, bool(with_offsets))

    Normalize = normalize

    def serialized_normalizer_spec(self) -> bytes:
        """The rules and flags, for `normalizer_spec`."""
        return self._spec.SerializeToString()


def _spec_of(model: Any, spec: Any, rule_name: str | None) -> Any:
    from google.protobuf.message import DecodeError

    from leantok.compat.sentencepiece.sentencepiece_model_pb2 import ModelProto, NormalizerSpec
    from leantok.subword.steps.normalizers.standard_rules import charsmap

    source = model or spec
    if not source:
        if not rule_name:
            raise ValueError("give model_file, model_proto, normalizer_spec or rule_name")
        return NormalizerSpec(name=rule_name, precompiled_charsmap=bytes(charsmap(rule_name)))
    data = source.SerializeToString() if hasattr(source, "SerializeToString") else source
    try:
        return NormalizerSpec.FromString(
            ModelProto.FromString(data).normalizer_spec.SerializeToString() if model else data
        )
    except DecodeError as error:
        raise ValueError(f"not a valid SentencePiece {'model' if model else 'normalizer_spec'}: {error}") from None
