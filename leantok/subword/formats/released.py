"""The parts of a tokenizer as version 0.1 described them, in format 1 of `.leantok` and in pickles."""

from __future__ import annotations

from collections import namedtuple

from leantok.subword.description import Description
from leantok.subword.models.table import open_model
from leantok.subword.steps import description as today
from leantok.subword.steps.splitters.scanners.table import scanner_row
from leantok.subword.vocab.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

Steps = namedtuple("Steps", "normalizers splitters sentencepiece strips_prefix trim before after json")
Overlay = namedtuple("Overlay", "steps model_size tokens")

_PREFIXES = ("prepend", "prefix", "prefix_first")  # which always put a space


def describe(tables: Any, steps: Steps, added: Sequence[Any], settings: str, extension: Sequence[int]) -> Description:
    model = open_model("bpe", Vocabulary(tables, today.MARKS if steps.sentencepiece else today.BYTES))
    return Description(_upgrade(steps, model.vocabulary.alphabet), model, added, settings, extension)


def from_pickle(state: dict[str, Any]) -> Description:
    overlay = state["_overlay"]
    tables = state["_model"].tables
    return describe(tables, overlay.steps, overlay.tokens, state["_stored_settings"], state["_extension"])


def _upgrade(steps: Steps, alphabet: str) -> today.Steps:
    """The JSON form is read again if an expression has no scanner, since 0.1 mistranslated some of those."""
    normalizers, splitters = (
        tuple(step._replace(expression=" ") if step.action in _PREFIXES else step for step in listed)
        for listed in steps[:2]
    )
    stored = today.Steps(normalizers, splitters, steps.trim, steps.before, steps.after, steps.json)
    if '"decoder": null' in steps.json:  # 0.1 joined the tokens' bytes
        stored = stored._replace(decoder='{"type": "Join"}')
    if not steps.json or all(scanner_row(step.expression) for step in splitters if step.action == "split"):
        return stored
    import json

    from leantok.subword.steps.chain import read_steps

    try:
        read, read_alphabet = read_steps(json.loads(steps.json))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # what opened then still does
        return stored
    return read._replace(decoder=stored.decoder) if read_alphabet == alphabet else stored
