"""Weights on disk: writing a checkpoint, going on from one, and loading a run's model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

import leantok
from leantok._native.files import atomic_write
from leantok.chat.format import END_OF_TEXT, IM_END
from leantok_train.chain import Chain, Link, StrPath, hashes
from leantok_train.config import LlamaConfig, TrainConfig, configs_from
from leantok_train.environment import describe
from leantok_train.model import Llama
from leantok_train.trainer import Record, Trainer


@dataclass(frozen=True)
class Run:
    """A run's latest model. `link` records its `weights`, and `plan` what it was trained on."""

    model: Llama
    tokenizer: leantok.Tokenizer
    config: TrainConfig
    weights: Path
    link: Link
    plan: Link

    @property
    def active_ids(self) -> list[int] | None:
        """The only tokens that it was trained to choose among, if not all."""
        return self.plan.facts.get("active_ids")

    @property
    def stop_ids(self) -> list[int]:
        """The tokens that end its text."""
        ends = [IM_END] if self.plan.kind == "sft" else []
        special = self.tokenizer.special_tokens
        return [special[end] for end in (*ends, END_OF_TEXT) if end in special]


def load_run(folder: StrPath) -> Run:
    """The final model, or an unfinished run's last checkpoint. Files that aren't the recorded ones are refused."""
    chain = Chain.open(folder)
    if chain.damage:
        raise ValueError(chain.damage)
    plan, link = chain.plan, chain.links[-1]
    if plan is None or "model" not in link.outputs:
        raise ValueError(f"{folder} has no checkpoint yet")
    try:
        tokenizer = leantok.Tokenizer.load(chain.checked(plan.inputs["tokenizer"]))
    except ValueError as error:
        raise ValueError(f"not the tokenizer that the model was trained with: {error}") from None
    shape, config = configs_from(plan.settings["model"] | plan.settings["train"])
    weights = chain.checked(link.outputs["model"])
    return Run(load_model(weights, shape), tokenizer, config, weights, link, plan)


def load_model(path: StrPath, config: LlamaConfig) -> Llama:
    """A model with the weights of a safetensors file."""
    model = Llama(config, seed=None)
    try:
        model.load_state_dict(read_tensors(path))
    except RuntimeError as error:
        raise ValueError(f"{path} holds the weights of another model: {error}") from None
    return model


def save_checkpoint(chain: Chain, plan: Link, trainer: Trainer, log: list[Record]) -> None:
    """Write the trainer's state and its link, which also keeps the log since the checkpoint before."""
    step, earlier = trainer.steps_done, chain.checkpoints
    folder = chain.folder / "checkpoints" / f"step-{step:06}"
    outputs = {"model": folder / "model.safetensors", "optimizer": folder / "optimizer.safetensors"}
    state = trainer.state()
    folder.mkdir(parents=True, exist_ok=True)
    for role, path in outputs.items():
        write_tensors(path, state[role])
    facts: dict[str, Any] = {
        "step": step,
        "input_sha256": hashes(plan.inputs),
        "previous_checkpoint": earlier[-1].sha256 if earlier else None,
        "environment": describe(trainer.workers.device),
        "log": log,
    }
    chain.append("checkpoint", {}, outputs, plan.settings, facts)


def read_checkpoint(chain: Chain, link: Link) -> dict[str, dict[str, Tensor]]:
    """The state that a checkpoint's link records."""
    return {role: read_tensors(chain.checked(link.outputs[role])) for role in ("model", "optimizer")}


def write_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    """Write a safetensors file, whole or not at all."""
    with atomic_write(path) as file:
        file.write(safetensors.torch.save({name: tensor.cpu() for name, tensor in tensors.items()}, {"format": "pt"}))


def read_tensors(path: StrPath) -> dict[str, Tensor]:
    """The tensors of a safetensors file."""
    try:
        return safetensors.torch.load_file(path)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is not a safetensors file: {error}") from None
