"""Give a tokenizer the chat format's control tokens, and record how each one was spelled before."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any

from leantok.chat.format import CONTROL_TOKENS, DEFAULT_MODE, END_OF_TEXT, IM_END, chat_template, default_mode_of
from leantok.chat.views import TokenizerView, view_of

_USUAL_END_TOKENS = ("</s>", "<|end_of_text|>", "<eos>")  # a bare vocabulary does not name its own
UNLIMITED_LENGTH = int(1e30)  # transformers' own value for "no limit"


def prepare_tokenizer(tokenizer: Any, recipe_override: Mapping[Any, Iterable[int]] | None = None) -> dict[str, Any]:
    """Make the four control tokens single tokens of a leantok or transformers tokenizer, in place.

    The end token becomes `<|im_end|>`, padding goes on the right, and the chat template is this format's.

    Returns `added` (the spellings that got a new ID), `recipe` (each new ID's former sub-token IDs), `resized`
    (false until `finalize_model_embeddings` grows a model) and `ids`. `recipe_override` is a saved recipe, which
    stands in for the tokens that the tokenizer has already.
    """
    view = view_of(tokenizer)
    recipe = {} if recipe_override is None else read_recipe(recipe_override)
    missing = [token for token in CONTROL_TOKENS.values() if view.token_id(token) is None]
    spelled = {token: view.encode(token, allow_special=False) for token in missing}
    pad_token = _choose_padding(view)

    view.add_control_tokens(list(CONTROL_TOKENS.values()))
    view.configure(eos_token=IM_END, pad_token=pad_token, padding_side="right", model_max_length=UNLIMITED_LENGTH)
    view.configure(chat_template=chat_template(default_mode_of(view.setting("chat_template")) or DEFAULT_MODE))

    control = control_ids(view)
    recipe.update({control[token]: sub_tokens for token, sub_tokens in spelled.items()})
    ids: dict[str, Any] = {name: control[token] for name, token in CONTROL_TOKENS.items()}
    ids["pad"] = view.token_id(pad_token)
    ids["eos_ids"] = [found for found in (control[IM_END], view.token_id(END_OF_TEXT)) if found is not None]
    return {"added": missing, "recipe": recipe, "resized": False, "ids": ids}


def control_ids(view: TokenizerView) -> dict[str, int]:
    """The ID of each control token, by spelling."""
    ids = {}
    for token in CONTROL_TOKENS.values():
        token_id = view.token_id(token)
        if token_id is None:
            raise ValueError(f"the tokenizer has no {token} token; call leantok.chat.prepare_tokenizer on it first")
        ids[token] = token_id
    return ids


def read_recipe(recipe: Mapping[Any, Iterable[int]]) -> dict[int, list[int]]:
    """A recipe with whole-number keys, from one that may have been through JSON."""
    try:
        return {int(new_id): [operator.index(part) for part in parts] for new_id, parts in recipe.items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"a recipe maps each new ID to a list of IDs: {error}") from None


def _choose_padding(view: TokenizerView) -> str:
    candidates = (view.setting("pad_token"), END_OF_TEXT, view.setting("eos_token"), *_USUAL_END_TOKENS)
    return next((token for token in candidates if token and view.token_id(token) is not None), IM_END)
