"""A Llama's weights as every back end takes and gives them: their names, their shapes and their first values."""

from __future__ import annotations

import math
from array import array
from typing import Any

from leantok_train.model.config import LlamaConfig
from leantok_train.model.draws import bell_curve

Tensor = memoryview  # of float32, contiguous, with a shape: NumPy and torch read one in place, and it needs neither
Shapes = dict[str, tuple[int, ...]]

EMBEDDINGS, OUTPUT = "embed_tokens.weight", "lm_head.weight"
TABLES = (EMBEDDINGS, OUTPUT)  # the weights with a row for each token
MOMENTS = ("exp_avg", "exp_avg_sq")  # AdamW's, named "MOMENT.WEIGHT"
FLOAT_BYTES = 4
INITIAL_STD = 0.02


def weight_shapes(config: LlamaConfig) -> Shapes:
    """Every weight, in the order of the forward pass, by transformers' name less its `model.`."""
    width, inner, shared = config.hidden_size, config.intermediate_size, config.num_key_value_heads * config.head_dim
    layer: Shapes = {
        "input_layernorm": (width,),
        "self_attn.q_proj": (width, width),
        "self_attn.k_proj": (shared, width),
        "self_attn.v_proj": (shared, width),
        "self_attn.o_proj": (width, width),
        "post_attention_layernorm": (width,),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    shapes: Shapes = {EMBEDDINGS: (config.vocab_size, width)}
    for number in range(config.num_hidden_layers):
        shapes |= {f"layers.{number}.{name}.weight": shape for name, shape in layer.items()}
    shapes["norm.weight"] = (width,)
    return shapes if config.tie_word_embeddings else shapes | {OUTPUT: shapes[EMBEDDINGS]}


def first_weight(config: LlamaConfig, seed: int, name: str) -> Tensor:
    """A weight before training. Each matrix comes from its own stream of `seed`."""
    shape = weight_shapes(config)[name]
    if len(shape) == 1:
        return memoryview(array("f", [1]) * shape[0])
    std = INITIAL_STD
    if name.endswith(("o_proj.weight", "down_proj.weight")):  # these add up along the residual stream
        std /= math.sqrt(2 * config.num_hidden_layers)
    return shaped(bell_curve(seed, name, math.prod(shape), std), shape)


def shaped(buffer: Any, shape: tuple[int, ...]) -> Tensor:
    """The floats in `buffer`, in place."""
    return memoryview(buffer).cast("B").cast("f", shape)  # type: ignore[return-value]
