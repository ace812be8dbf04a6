"""A model that training goes on from: a run, or a transformers Llama folder."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import leantok
from leantok_train.model.config import MODEL_SETTINGS, LlamaConfig
from leantok_train.model.weights import OUTPUT, TABLES, Tensor
from leantok_train.record.chain import StrPath
from leantok_train.record.checkpoints import Run, check_shapes, load_run
from leantok_train.record.tensors import TensorFile

_ROLE = "base"  # of the weights among a plan's inputs; shards are "base-1", "base-2" and so on
_PRETRAINED_RATE = 3e-4  # the default for a new model would undo much of what a pretrained one knows
# What transformers' Llama can vary and ours cannot, with the value that ours has, which is also its default.
_FIXED = {"hidden_act": "silu", "attention_bias": False, "mlp_bias": False, "quantization_config": None}
_THEIR_DEFAULTS: dict[str, Any] = {"max_position_embeddings": 2048, "rms_norm_eps": 1e-6, "tie_word_embeddings": False}
_REQUIRED = ("vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")


@dataclass(frozen=True)
class Base:
    """`files` are the new run's inputs, by role, and `record` is what its plan says of the base."""

    shape: LlamaConfig
    tokenizer: leantok.Tokenizer
    learning_rate: float
    files: dict[str, Path]
    record: dict[str, Any]

    @classmethod
    def open(cls, folder: StrPath) -> Base:
        """Either kind."""
        if Path(folder, "config.json").is_file() and not Path(folder, "chain").is_dir():
            return _transformers_base(Path(folder))
        if not Path(folder, "chain").is_dir():
            raise FileNotFoundError(f"{folder} is neither a run nor a folder with a transformers config.json")
        return cls.of_run(load_run(folder))

    @classmethod
    def of_run(cls, run: Run) -> Base:
        """A run's latest model."""
        record: dict[str, Any] = {"link": run.link.sha256, "vocab_size": run.shape.vocab_size}
        if inherited := run.plan.settings.get("base", {}).get("stop_ids"):
            record["stop_ids"] = inherited
        return cls(run.shape, run.tokenizer, run.config.learning_rate, {_ROLE: Path(run.weights.path)}, record)

    def settings_with(self, chosen: Mapping[str, Any], rows: int) -> dict[str, Any]:
        """The settings `chosen`, for this model with `rows` rows. One that would change its shape is refused."""
        shape = asdict(self.shape)
        for name in MODEL_SETTINGS:
            if chosen.get(name, shape[name]) not in (shape[name], rows if name == "vocab_size" else shape[name]):
                raise ValueError(f"{name} is {shape[name]} in the base model, and further training cannot change it")
        return {"learning_rate": self.learning_rate, **chosen, **shape, "vocab_size": rows}

    def recipe_for(self, tokenizer: leantok.Tokenizer) -> dict[int, list[int]]:
        """The parts of each token that `tokenizer` adds to the base's. It must keep all of those, under their IDs."""
        known = min(self.tokenizer.vocab_size, self.shape.vocab_size)
        for token in range(known):
            if (old := _bytes_of(self.tokenizer, token)) is not None and old != _bytes_of(tokenizer, token):
                advice = "extend the base's own with `leantok train-bpe --base`"
                raise ValueError(f"the tokenizer is not the base model's: they differ at ID {token}; {advice}")
        recipe = tokenizer.recipe
        added = range(known, tokenizer.vocab_size)
        return {token: recipe.get(token) or self._parts(_bytes_of(tokenizer, token), known) for token in added}

    def _parts(self, token: bytes | None, known: int) -> list[int]:
        """For a token that came without a recipe. A part of a character has none."""
        with suppress(UnicodeDecodeError):
            ids = self.tokenizer.encode((token or b"").decode(), allowed_special=())
            return [part for part in ids if part < known]
        return []


def base_weights(
    inputs: Mapping[str, Path], shape: LlamaConfig, grow: Callable[[str, Tensor], Tensor]
) -> Callable[[str], Tensor]:
    """The first weights, by name, of a plan with a base of this `shape`. `grow` fits its tables to the new model."""
    places = _find_weights([path for role, path in sorted(inputs.items()) if role.startswith(_ROLE)], shape)

    def first_weight(name: str) -> Tensor:
        file, their_name = places[name]
        return grow(name, file[their_name]) if name in TABLES else file[their_name]

    return first_weight


def _find_weights(paths: list[Path], shape: LlamaConfig) -> dict[str, tuple[TensorFile, str]]:
    """For each weight, its file and its name there."""
    places = {name.removeprefix("model."): (file, name) for file in map(TensorFile, paths) for name in file}
    # Older exports hold RoPE's frequencies, and some a second copy of tied embeddings.
    spare = ("rotary_emb.inv_freq", OUTPUT) if shape.tie_word_embeddings else ("rotary_emb.inv_freq",)
    places = {name: place for name, place in places.items() if not name.endswith(spare)}
    check_shapes({name: file.shapes[theirs] for name, (file, theirs) in places.items()}, shape, paths[0])
    return places


def _bytes_of(tokenizer: leantok.Tokenizer, token: int) -> bytes | None:
    with suppress(ValueError):  # a vocabulary may have gaps
        return tokenizer.token_bytes(token)
    return None


def _transformers_base(folder: Path) -> Base:
    config = _read_object(folder / "config.json")
    try:
        shape = shape_from(config)
    except ValueError as error:
        raise ValueError(f"{folder / 'config.json'}: {error}") from None
    paths = _weight_files(folder)
    _find_weights(paths, shape)
    ends = config.get("eos_token_id")
    stop_ids = [token for token in (ends if isinstance(ends, list) else [ends]) if type(token) is int]
    files = {f"{_ROLE}-{number}" if number else _ROLE: path for number, path in enumerate(paths)}
    record = {"link": None, "vocab_size": shape.vocab_size, "stop_ids": stop_ids}
    return Base(shape, leantok.Tokenizer.load(folder), _PRETRAINED_RATE, files, record)


def shape_from(config: Mapping[str, Any]) -> LlamaConfig:
    """The model of a transformers config, unless it computes anything that ours does not."""
    if config.get("model_type") != "llama":
        raise ValueError(f"the model_type is {config.get('model_type')!r}, and only 'llama' can be trained")
    for name, value in _FIXED.items():
        if config.get(name, value) != value:
            raise ValueError(f"{name} is {config[name]!r}, and this Llama has only {value!r}")
    if missing := [name for name in _REQUIRED if config.get(name) is None]:
        raise ValueError(f"it has no {missing[0]}")
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    kind = rope.get("rope_type", rope.get("type", "default")) if isinstance(rope, dict) else rope
    if kind != "default":
        raise ValueError(f"its rope_scaling is {kind!r}, and this Llama has only plain RoPE")
    given = {name: value for name, value in {**config, **rope}.items() if name in MODEL_SETTINGS and value is not None}
    shape = LlamaConfig(**_THEIR_DEFAULTS | {"num_key_value_heads": config["num_attention_heads"]} | given)
    if config.get("head_dim") not in (None, shape.head_dim):
        raise ValueError(f"head_dim is {config['head_dim']!r}, and must be hidden_size / num_attention_heads")
    return shape


def _weight_files(folder: Path) -> list[Path]:
    index = folder / "model.safetensors.index.json"
    if (folder / "model.safetensors").is_file():
        return [folder / "model.safetensors"]
    if not index.is_file():
        raise FileNotFoundError(f"{folder} has no model.safetensors; weights in a pickle are never loaded")
    shards = _read_object(index).get("weight_map")
    names = list(shards.values()) if isinstance(shards, dict) else []
    if not names or not all(isinstance(name, str) and Path(name).name == name for name in names):
        raise ValueError(f'{index}: its "weight_map" must name a file of the folder for each weight')
    return [folder / name for name in sorted(set(names))]


def _read_object(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise ValueError(f"{path} is not a JSON object")
    return document
