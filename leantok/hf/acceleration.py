"""Put an engine behind a transformers tokenizer, once it has shown that it gives the same answers."""

from __future__ import annotations

import logging
from typing import Any

from leantok._runtime.extras import require
from leantok.hf.engines import Engine, GigatokenEngine, engine_class

logger = logging.getLogger("leantok")

# One line for each thing that encoders disagree about: spaces, digits, case, marks, normal forms, rare bytes.
PROBES = (
    "",
    "Hello, world! It's 2024; they'LL pay $1,234,567.89 (or 1e-05).",
    " leading,  double\tand trailing spaces  ",
    "def f(x):\r\n\tif x:\n        return camelCase_HTTPServer/2\n\n\n",
    "ภาษาไทยไม่เว้นวรรค น้ำ ที่นี่ ๑๒๓",
    "中文没有空格。日本語のテキスト、한국어 문장",
    "नमस्ते दुनिया क्\u200dष مرحبا Привет",
    "e\u0301 \u00e9 \u212b \ufb01 \uff21\u00a0\u3000\u2581 \U0001f469\u200d\U0001f4bb \x00\x7f",
)
_ADDED_TOKENS_PROBED = 32
_COLUMNS = {"input_ids": "IDs", "token_type_ids": "type IDs", "offset_mapping": "offsets"}


def accelerate(hf_tokenizer: Any, *, backend: str = "auto") -> Any:
    """A tokenizer that behaves as `hf_tokenizer` does, and encodes with `backend`: `leantok` or `gigatoken`.

    `auto` is leantok. If the back end is missing, does not support the model, or gives other IDs, offsets or
    decoded text on a probe, one line is logged and `hf_tokenizer` itself is returned. It is never changed.
    """
    engine = engine_class(backend)
    try:
        return _build(hf_tokenizer, engine)
    except Exception as error:  # whatever went wrong, the original still works
        reason = " ".join(str(error).split()) or type(error).__name__
        logger.warning("keeping %s, without the %s back end: %s", type(hf_tokenizer).__name__, engine.name, reason)
        return hf_tokenizer


def build_gigatoken_tokenizer(hf_tokenizer: Any) -> Any:
    """`accelerate(hf_tokenizer, backend="gigatoken")`, but an error in place of the fallback.

    It is ImportError without gigatoken, and ValueError for a model that gigatoken lacks or encodes differently.
    """
    require("gigatoken", "gigatoken")
    return _build(hf_tokenizer, GigatokenEngine)


def _build(original: Any, engine: type[Engine]) -> Any:
    from leantok.hf.adapter import LeantokTokenizer, adapt

    if isinstance(original, LeantokTokenizer):
        if original.backend == engine.name:
            return original
        original = original.without_engine()
    adapter = adapt(original, engine)

    reference = original.backend_tokenizer
    truncation, padding = reference.truncation, reference.padding
    try:
        _probe(original, adapter)
    finally:  # a call clears what the original's file said of these
        if truncation is not None:
            reference.enable_truncation(**truncation)
        if padding is not None:
            reference.enable_padding(**padding)
    return adapter


def _probe(original: Any, adapter: Any) -> None:
    """Raise ValueError unless the two agree on all that the engine does: IDs, offsets and decoded text."""
    added = original.get_added_vocab()
    sample = [*list(added)[:: max(1, len(added) // _ADDED_TOKENS_PROBED)], *list(added)[-1:]]
    texts = [*PROBES, *(f"{token}a {token} b{token}\n" for token in sample)]
    engine = adapter.engine
    has_offsets = engine.offsets([], False) is not None
    options = {"verbose": False, "return_token_type_ids": True, "return_offsets_mapping": has_offsets}
    for inputs in ([texts[:2], texts[2:4]], [texts]):
        found, expected = adapter(*inputs, **options), original(*inputs, **options)
        for column, name in _COLUMNS.items():
            for text, row, wanted in zip(inputs[0], found.get(column, ()), expected.get(column, ()), strict=False):
                if row != wanted:
                    raise ValueError(f"its {name} differ on {text!r}")

    # Backwards, a text's IDs also have broken characters, and a first token that no text begins with.
    rows = expected["input_ids"]
    for ids in filter(None, (*rows, *(row[::-1] for row in rows), list(added.values()))):
        for skip_special in (False, True):
            text = engine.decode(ids, skip_special)
            if text is not None and text != (wanted := original.backend_tokenizer.decode(ids, skip_special)):
                raise ValueError(f"its decoded text differs: {text!r:.80} for {wanted!r:.80}")
