"""`export`: a run's model as a folder that transformers loads, or as a GGUF file."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from leantok._runtime.files import atomic_write_set
from leantok.chat import prepare_tokenizer
from leantok_train.infer.inactive import exported_weights, inactive_ids
from leantok_train.model.weights import OUTPUT
from leantok_train.record.chain import StrPath
from leantok_train.record.checkpoints import Run, load_run
from leantok_train.record.tensors import serialized


def export(run: StrPath, out: StrPath) -> Path:
    """Write the folder `out`, for `AutoModelForCausalLM` and `AutoTokenizer`. It needs no transformers itself.

    A name that ends in `.gguf` is one file for llama.cpp. A tokenizer whose steps llama.cpp lacks is refused.
    """
    loaded, folder = load_run(run), Path(out)
    if folder.suffix.lower() == ".gguf":
        from leantok_train.infer.gguf_file import write_gguf

        write_gguf(folder, *exported_weights(loaded), loaded.tokenizer, _tokenizer_config(loaded), loaded.stop_ids)
        return folder
    if (folder / "chain").is_dir():
        raise FileExistsError(f"{folder} holds a run, whose weights an export would replace; choose another folder")
    contents = _transformers_files(loaded)
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write_set([str(folder / name) for name in contents]) as files:
        for file, parts in zip(files, contents.values(), strict=True):
            file.writelines(parts)
    return folder


def _transformers_files(run: Run) -> dict[str, Iterable[bytes | memoryview]]:
    """Each file's parts. The config is last: without it, nothing takes the folder for a model."""
    shape, weights = exported_weights(run)
    inactive, tokenizer_config = inactive_ids(run), _tokenizer_config(run)
    pad = run.tokenizer.special_tokens.get(tokenizer_config.get("pad_token", ""))
    ids: dict[str, Any] = {"bos_token_id": None, "eos_token_id": run.stop_ids or None, "pad_token_id": pad}
    config = asdict(shape) | {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "hidden_act": "silu",
        "head_dim": shape.head_dim,
        "dtype": "float32",
    }
    with TemporaryDirectory() as scratch:
        run.tokenizer.save(Path(scratch, "tokenizer.json"))
        tokenizer = Path(scratch, "tokenizer.json").read_bytes()
    renamed = {name if name == OUTPUT else f"model.{name}": weight for name, weight in weights.items()}
    return {
        "tokenizer.json": [tokenizer],
        "model.safetensors": serialized(renamed),
        "tokenizer_config.json": _json(tokenizer_config),
        "generation_config.json": _json(ids | ({"suppress_tokens": inactive} if inactive else {})),
        "config.json": _json(config | ids),
    }


def _tokenizer_config(run: Run) -> dict[str, Any]:
    config: dict[str, Any] = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": run.shape.max_position_embeddings,
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
    }
    if run.plan.kind == "sft":
        prepare_tokenizer(run.tokenizer)
        return config | run.tokenizer.settings | {"tokenizer_class": config["tokenizer_class"]}
    spellings = {token_id: token for token, token_id in run.tokenizer.special_tokens.items()}
    if ends := [spellings[token_id] for token_id in run.stop_ids if token_id in spellings]:
        config |= {"eos_token": ends[0], "pad_token": ends[0]}
    return config


def _json(document: dict[str, Any]) -> list[bytes]:
    return [json.dumps(document, indent=2, sort_keys=True).encode(), b"\n"]
