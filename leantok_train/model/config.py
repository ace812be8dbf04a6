"""The settings that decide a run's weights. Threads, processes and the device are not among them."""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

_SHAPE = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads", "num_key_value_heads")

# Named for their size with a vocabulary of 4,096 tokens.
PRESETS = {
    "1m": dict(zip(_SHAPE, (128, 352, 3, 4, 2), strict=True)),
    "2m": dict(zip(_SHAPE, (192, 512, 4, 6, 2), strict=True)),
    "10m": dict(zip(_SHAPE, (384, 1024, 6, 6, 2), strict=True)),
    "30m": dict(zip(_SHAPE, (512, 1408, 10, 8, 2), strict=True)),
    "100m": dict(zip(_SHAPE, (768, 2048, 15, 12, 4), strict=True)),
}


@dataclass(frozen=True)
class LlamaConfig:
    """The shape of a model, under the names that transformers uses. The defaults are the preset `2m`."""

    vocab_size: int
    hidden_size: int = 192
    intermediate_size: int = 512
    num_hidden_layers: int = 4
    num_attention_heads: int = 6
    num_key_value_heads: int = 2
    max_position_embeddings: int = 1024
    rms_norm_eps: float = 1e-5
    rope_theta: float = 10000.0
    tie_word_embeddings: bool = True

    def __post_init__(self) -> None:
        _check_fields(self)
        heads = self.num_attention_heads
        if self.hidden_size % heads:
            raise ValueError(f"num_attention_heads ({heads}) must divide hidden_size ({self.hidden_size})")
        if heads % self.num_key_value_heads:
            raise ValueError(
                f"num_key_value_heads ({self.num_key_value_heads}) must divide num_attention_heads ({heads})"
            )
        if self.head_dim % 2:
            raise ValueError(f"the head size, hidden_size / num_attention_heads, must be even, not {self.head_dim}")

    @property
    def head_dim(self) -> int:
        """The width of one attention head."""
        return self.hidden_size // self.num_attention_heads


@dataclass(frozen=True)
class TrainConfig:
    """The schedule, batches and optimizer of a run."""

    steps: int = 500
    seed: int = 0
    seq_len: int = 256
    batch_size: int = 8
    micro_batch_size: int = 2  # sequences that one thread takes at a time; it fixes the order of the sums
    learning_rate: float = 2e-3
    warmup_fraction: float = 0.1  # of the steps
    final_lr_fraction: float = 0.1  # of learning_rate, reached at the last step
    weight_decay: float = 0.1  # on matrices, not on norms
    beta1: float = 0.9
    beta2: float = 0.95
    max_grad_norm: float = 1.0
    validation_fraction: float = 0.05  # of the tokens, taken from the end
    validation_batches: int = 8
    checkpoint_every: int = 100  # the held-out loss is measured at the same steps

    def __post_init__(self) -> None:
        below_one = ("warmup_fraction", "beta1", "beta2", "validation_fraction")
        _check_fields(self, may_be_zero=("seed", "weight_decay", "final_lr_fraction", *below_one))
        for name in below_one:
            if getattr(self, name) >= 1:
                raise ValueError(f"{name} must be less than 1, not {getattr(self, name)}")
        if self.seed >= 2**64:
            raise ValueError(f"seed must be less than 2**64, not {self.seed}")

    def learning_rate_at(self, step: int) -> float:
        """The rate of step 1 to `steps`: a linear warm-up, then a cosine decay."""
        return scheduled_rate(self, step, math.cos)


def scheduled_rate(config: TrainConfig, step: int, cos: Callable[[float], float]) -> float:
    """`learning_rate_at` with a given cosine: maths libraries differ in its last bit."""
    warmup = int(config.steps * config.warmup_fraction)
    if step <= warmup:
        return config.learning_rate * step / warmup
    progress = (step - warmup - 1) / max(1, config.steps - warmup - 1)
    cosine = (1 + cos(math.pi * progress)) / 2
    return config.learning_rate * (config.final_lr_fraction + (1 - config.final_lr_fraction) * cosine)


MODEL_SETTINGS = tuple(field.name for field in fields(LlamaConfig))
TRAIN_SETTINGS = tuple(field.name for field in fields(TrainConfig))

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | LlamaConfig | TrainConfig | None


def choose(config: ConfigSource = None, **overrides: Any) -> dict[str, Any]:
    """The settings that the user chose, by name: a preset's, then `config`'s, then the overrides that aren't None."""
    chosen = _read(config) | {name: value for name, value in overrides.items() if value is not None}
    if "preset" in chosen:
        preset = str(chosen.pop("preset")).lower()
        if preset not in PRESETS:
            raise ValueError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
        chosen = PRESETS[preset] | chosen
    known = MODEL_SETTINGS + TRAIN_SETTINGS
    for name in chosen:
        if name not in known:
            raise ValueError(f"unknown setting {name!r}; choose from preset, {', '.join(known)}")
    return chosen


def configs_from(chosen: Mapping[str, Any]) -> tuple[LlamaConfig, TrainConfig]:
    """Both configs, from settings by name."""
    train = TrainConfig(**{name: chosen[name] for name in TRAIN_SETTINGS if name in chosen})
    shape = {name: chosen[name] for name in MODEL_SETTINGS if name in chosen}
    shape.setdefault("max_position_embeddings", max(train.seq_len, LlamaConfig.max_position_embeddings))
    model = LlamaConfig(**shape)
    if train.seq_len > model.max_position_embeddings:
        raise ValueError(f"seq_len ({train.seq_len}) is past max_position_embeddings ({model.max_position_embeddings})")
    return model, train


def _read(config: ConfigSource) -> dict[str, Any]:
    if isinstance(config, LlamaConfig | TrainConfig):
        return asdict(config)
    if config is None or isinstance(config, Mapping):
        return dict(config or {})
    try:
        settings = json.loads(Path(config).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{config}: not a JSON file of settings: {error}") from None
    if not isinstance(settings, dict):
        raise ValueError(f'{config}: expected a JSON object such as {{"steps": 1000}}')
    return settings


def _check_fields(config: LlamaConfig | TrainConfig, may_be_zero: tuple[str, ...] = ()) -> None:
    """Refuse a value of the wrong type or sign."""
    for field in fields(config):
        name, value = field.name, getattr(config, field.name)
        if field.type == "bool":
            if not isinstance(value, bool):
                raise ValueError(f"{name} must be true or false, not {value!r}")
            continue
        kind, types = ("whole number", int) if field.type == "int" else ("number", int | float)
        if isinstance(value, bool) or not isinstance(value, types) or not abs(value) <= sys.float_info.max:
            raise ValueError(f"{name} must be a {kind}, not {value!r}")
        if value < 0 or (value == 0 and name not in may_be_zero):
            raise ValueError(f"{name} must be {'zero or more' if name in may_be_zero else 'positive'}, not {value}")
