"""`export`: a run's model as a folder that transformers loads."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from leantok._native.files import atomic_write
from leantok.chat import prepare_tokenizer
from leantok.chat.format import END_OF_TEXT
from leantok_train.chain import StrPath
from leantok_train.checkpoints import Run, load_run, write_tensors


def export(run: StrPath, out: StrPath) -> Path:
    """Write the folder `out`, for `AutoModelForCausalLM` and `AutoTokenizer`. It needs no transformers itself."""
    loaded, folder = load_run(run), Path(out)
    if (folder / "chain").is_dir():
        raise FileExistsError(f"{folder} holds a run, whose weights an export would replace; choose another folder")
    tokenizer_config = _tokenizer_config(loaded)
    pad = loaded.tokenizer.special_tokens.get(tokenizer_config.get("pad_token", ""))
    ids: dict[str, Any] = {"bos_token_id": None, "eos_token_id": loaded.stop_ids or None, "pad_token_id": pad}
    config = asdict(loaded.model.config) | {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "hidden_act": "silu",
        "head_dim": loaded.model.config.head_dim,
        "dtype": "float32",
    }
    # Tokens that training left out of the softmax have logits that mean nothing.
    unused = set(range(loaded.model.config.vocab_size)) - set(loaded.active_ids or range(loaded.tokenizer.vocab_size))
    weights = loaded.model.state_dict()

    folder.mkdir(parents=True, exist_ok=True)
    loaded.tokenizer.save(folder / "tokenizer.json")
    write_tensors(
        folder / "model.safetensors",
        {name if name.startswith("lm_head") else f"model.{name}": weight for name, weight in weights.items()},
    )
    _write_json(folder / "tokenizer_config.json", tokenizer_config)
    _write_json(folder / "generation_config.json", ids | ({"suppress_tokens": sorted(unused)} if unused else {}))
    _write_json(folder / "config.json", config | ids)  # last: without it, nothing takes the folder for a model
    return folder


def _tokenizer_config(run: Run) -> dict[str, Any]:
    config: dict[str, Any] = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": run.model.config.max_position_embeddings,
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
    }
    if run.plan.kind == "sft":
        prepare_tokenizer(run.tokenizer)
        return config | run.tokenizer._settings
    if run.stop_ids:
        config |= {"eos_token": END_OF_TEXT, "pad_token": END_OF_TEXT}
    return config


def _write_json(path: Path, document: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(document, indent=2, sort_keys=True).encode() + b"\n")
