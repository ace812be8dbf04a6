"""The active vocabulary: the output rows that a model for a few scripts can need."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable
from typing import Any

from leantok.chat.format import CONTROL_TOKENS
from leantok.chat.scripts import ASCII, DEFAULT_SCRIPTS, ScriptChoice, ScriptSet
from leantok.chat.views import view_of

BYTE, SPECIAL, FOREIGN = "byte", "special", "foreign"


def build_active_vocab_ids(
    tokenizer: Any,
    dataset_token_ids: Iterable[Any],
    vocab_rows: int | None = None,
    *,
    scripts: Iterable[ScriptChoice] = DEFAULT_SCRIPTS,
) -> list[int]:
    """The sorted IDs of the special tokens, the byte tokens, the tokens of `scripts`, and every ID in the data.

    `dataset_token_ids` holds IDs, or sequences or arrays of them; negative ones (`-100` labels) are ignored.
    `vocab_rows` is the height of the model's output matrix; the default is the tokenizer's highest ID + 1.
    A script is `ascii`, `devanagari`, `thai`, `han`, `kana`, `hangul`, or a range of code points.
    """
    chosen = ScriptSet(scripts)
    families = _families(tokenizer, chosen)
    dropped = {FOREIGN} if chosen.keeps_ascii else {FOREIGN, ASCII}
    active = {token_id for token_id, family in families.items() if family not in dropped}
    active |= _distinct_ids(dataset_token_ids)
    if not active:
        raise RuntimeError("the active vocabulary is empty: no token is special, a byte, in the scripts or in the data")
    _check_rows(active, max(families, default=-1) + 1 if vocab_rows is None else vocab_rows)
    return sorted(active)


def summarize_active_vocab(
    tokenizer: Any,
    dataset_token_ids: Iterable[Any],
    active_token_ids: Iterable[int],
    vocab_rows: int,
    *,
    scripts: Iterable[ScriptChoice] = DEFAULT_SCRIPTS,
) -> dict[str, int]:
    """Count the active tokens by the first family that fits each: byte, special, ASCII, a script, or foreign."""
    chosen = ScriptSet(scripts)
    families = _families(tokenizer, chosen)
    active, in_data = _distinct_ids(active_token_ids), _distinct_ids(dataset_token_ids)
    _check_rows(active | in_data, vocab_rows)

    foreign = {token_id for token_id, family in families.items() if family == FOREIGN and token_id < vocab_rows}
    kept = Counter(families.get(token_id) for token_id in active)
    return {
        "full_vocab_size": vocab_rows,
        "active_vocab_size": len(active),
        "inactive_vocab_size": vocab_rows - len(active),
        "special_control_kept": kept[SPECIAL],
        "byte_fallback_kept": kept[BYTE],
        "english_ascii_code_math_kept": kept[ASCII],
        "devanagari_kept": 0,
        **{f"{script.name}_kept": kept[script.name] for script in chosen.scripts},
        "dataset_only_foreign_kept": len(foreign & active & in_data),
        "foreign_vocab_total": len(foreign),
        "foreign_vocab_pruned": len(foreign - active),
    }


def _families(tokenizer: Any, scripts: ScriptSet) -> dict[int, str]:
    view = view_of(tokenizer)
    special = {*view.special_tokens().values(), *map(view.token_id, CONTROL_TOKENS.values())}
    families = {}
    for token_id, data, is_byte in view.tokens():
        if is_byte:
            families[token_id] = BYTE
        elif token_id in special:
            families[token_id] = SPECIAL
        elif data.isascii():
            families[token_id] = ASCII
        else:
            families[token_id] = scripts.script_of(data) or FOREIGN
    return families


def _distinct_ids(values: Any) -> set[int]:
    """The IDs that are not negative, at any depth of lists, arrays and tensors."""
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, str | bytes | dict):
        raise TypeError(f"expected token IDs, or sequences of them, not {type(values).__name__}")
    ids = set()
    for value in values if isinstance(values, Iterable) else [operator.index(values)]:
        if not isinstance(value, int):
            ids |= _distinct_ids(value)
        elif value >= 0:
            ids.add(value)
    return ids


def _check_rows(ids: set[int], vocab_rows: int) -> None:
    if ids and max(ids) >= vocab_rows:
        raise ValueError(f"token ID {max(ids)} is past the {vocab_rows} rows of the vocabulary")
