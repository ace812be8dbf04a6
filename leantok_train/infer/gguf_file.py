"""A Llama and its tokenizer as one GGUF file, for llama.cpp."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from leantok import Tokenizer
from leantok._runtime.extras import require
from leantok._runtime.files import atomic_write
from leantok.chat.format import default_mode_of
from leantok_train.infer.gguf_vocabulary import add_vocabulary
from leantok_train.model.config import LlamaConfig
from leantok_train.model.weights import TABLES, Tensor


def write_gguf(
    path: Path,
    shape: LlamaConfig,
    weights: Mapping[str, Tensor],
    tokenizer: Tokenizer,
    settings: Mapping[str, Any],
    stop_ids: Sequence[int],
) -> None:
    """Write the weights as float32. `settings` are those of a `tokenizer_config.json`."""
    gguf = require("gguf", "gguf")
    writer = gguf.GGUFWriter(None, "llama")
    # Told of no end token, llama.cpp stops at an ordinary one. So such a model gets one that it never chooses.
    spare_rows = 0 if stop_ids else 1
    size = shape.vocab_size + spare_rows
    try:
        add_vocabulary(writer, tokenizer, size)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    _add_roles(writer, tokenizer, settings, stop_ids or [size - 1])
    _add_shape(writer, shape, size)
    writer.add_name(path.stem)
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape.num_hidden_layers)
    for name in sorted(weights):
        module, tensor = name.removesuffix(".weight"), np.asarray(weights[name])
        if module.endswith(("q_proj", "k_proj")):
            tensor = _with_pairs_adjacent(tensor, shape.head_dim)
        elif name in TABLES and spare_rows:
            tensor = np.vstack([tensor, tensor.mean(axis=0, dtype=np.float64).astype(np.float32)])
        writer.add_tensor(f"{names.get_name(module) or names.get_name(f'model.{module}')}.weight", tensor)

    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file, closing(writer):
        writer.write_header_to_file(Path(file.name))
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _with_pairs_adjacent(projection: np.ndarray, head_dim: int) -> np.ndarray:
    """We rotate each row of a head's first half with one of its second. llama.cpp rotates neighbours."""
    halves = projection.reshape(-1, 2, head_dim // 2, projection.shape[1])
    return halves.swapaxes(1, 2).reshape(projection.shape)


def _add_shape(writer: Any, shape: LlamaConfig, vocab_size: int) -> None:
    writer.add_vocab_size(vocab_size)
    writer.add_context_length(shape.max_position_embeddings)
    writer.add_embedding_length(shape.hidden_size)
    writer.add_feed_forward_length(shape.intermediate_size)
    writer.add_block_count(shape.num_hidden_layers)
    writer.add_head_count(shape.num_attention_heads)
    writer.add_head_count_kv(shape.num_key_value_heads)
    writer.add_rope_dimension_count(shape.head_dim)
    writer.add_rope_freq_base(shape.rope_theta)
    writer.add_layer_norm_rms_eps(shape.rms_norm_eps)


def _add_roles(writer: Any, tokenizer: Tokenizer, settings: Mapping[str, Any], stop_ids: Sequence[int]) -> None:
    """Nothing is put round a prompt, as nothing was round the texts of training."""
    writer.add_add_bos_token(False)
    writer.add_add_eos_token(False)
    writer.add_bos_token_id(next(iter(tokenizer.steps.before), stop_ids[-1]))
    writer.add_eos_token_id(stop_ids[0])
    writer.add_eot_token_id(stop_ids[-1])
    writer.add_pad_token_id(tokenizer.special_tokens.get(str(settings.get("pad_token")), stop_ids[-1]))
    if template := settings.get("chat_template"):
        # llama.cpp turns `enable_thinking` on unless it is told not to, and this model may never have learnt to think.
        ignored = "{%- set enable_thinking = none -%}\n" if default_mode_of(template) == "non_thinking" else ""
        writer.add_chat_template(ignored + template)
