"""Make room for new tokens in a model's embeddings, and start each one from the tokens that spelled it."""

from __future__ import annotations

from typing import Any

import torch

from leantok_train.model.growth import ROWS_SUMMED_AT_ONCE, check_recipe, mean_row, rows_for, whole_recipe


@torch.no_grad()
def finalize_model_embeddings(model: Any, tokenizer: Any, info: dict[str, Any]) -> dict[str, Any]:
    """Fit our Llama or a transformers model to `tokenizer`, in place, and return `info` with `resized` set.

    `info` is what `leantok.chat.prepare_tokenizer` returns, or any dict with a `recipe`. The embeddings grow only if
    an ID has no row. Each ID of the recipe gets the mean of its sub-tokens' rows, in the input and output matrices;
    other added rows get the mean of all the old ones. No other row changes.
    """
    _check_editable(model)
    old_rows = len(model.get_input_embeddings().weight)
    rows = rows_for(tokenizer, old_rows)
    recipe = whole_recipe(tokenizer, info.get("recipe", {}), old_rows)
    check_recipe(recipe, old_rows, rows)

    if rows > old_rows:
        _grow(model, rows)
    for table in _tables(model):
        if rows > old_rows:
            table[old_rows:] = _mean_row(table[:old_rows])
        for new_id, parts in sorted(recipe.items()):
            if parts:
                table[new_id] = table[parts].float().mean(dim=0)

    generation = getattr(model, "generation_config", None)
    if generation is not None and "ids" in info:
        generation.eos_token_id = list(info["ids"]["eos_ids"])
        generation.pad_token_id = info["ids"]["pad"]
    info["resized"] = rows > old_rows
    return info


def _tables(model: Any) -> list[torch.Tensor]:
    """Each distinct tensor that has a row per token."""
    output = model.get_output_embeddings()
    tensors = [model.get_input_embeddings().weight, getattr(output, "weight", None), getattr(output, "bias", None)]
    return list({id(tensor): tensor for tensor in tensors if tensor is not None}.values())


def _check_editable(model: Any) -> None:
    for table in _tables(model):
        if table.is_meta:
            state = "offloaded, or not loaded yet"
        elif hasattr(table, "ds_id") or hasattr(table, "device_mesh") or hasattr(table, "_fsdp_flattened"):
            state = "sharded"
        elif not table.is_floating_point():
            state = f"quantized ({table.dtype})"
        else:
            continue
        raise RuntimeError(
            f"the model's embeddings are {state}, so they cannot be edited; load the whole model on one device, "
            "call finalize_model_embeddings, and offload, shard or quantize it afterwards"
        )


def _grow(model: Any, rows: int) -> None:
    if not hasattr(model, "save_pretrained"):
        model.resize_token_embeddings(rows)
        return
    # transformers draws the new rows at random. They are all overwritten, and the generators put back.
    device = model.get_input_embeddings().weight.device
    with torch.random.fork_rng(devices=[] if device.type == "cpu" else [device], device_type=device.type):
        model.resize_token_embeddings(rows, mean_resizing=False)


def _mean_row(table: torch.Tensor) -> torch.Tensor:
    """The mean of the rows, with the same bits on any number of threads, which torch's own sum does not promise."""
    blocks = (block.cpu().float().numpy() for block in table.detach().split(ROWS_SUMMED_AT_ONCE))
    return torch.as_tensor(mean_row(blocks, len(table)))
