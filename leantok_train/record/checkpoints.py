"""Weights on disk: writing a checkpoint, going on from one, and loading a run's model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import leantok
from leantok.chat.format import END_OF_TEXT, IM_END
from leantok_train.model.backend import BaseBackend
from leantok_train.model.config import LlamaConfig, TrainConfig, configs_from
from leantok_train.model.weights import Shapes, Tensor, weight_shapes
from leantok_train.record.chain import Chain, Link, StrPath, hashes
from leantok_train.record.tensors import TensorFile, write_tensors


@dataclass(frozen=True)
class Run:
    """A run's latest model. `link` records its `weights`, and `plan` what it was trained on."""

    shape: LlamaConfig
    weights: TensorFile
    tokenizer: leantok.Tokenizer
    config: TrainConfig
    link: Link
    plan: Link

    @property
    def active_ids(self) -> list[int] | range:
        """The tokens that it was trained to choose among."""
        return self.plan.facts.get("active_ids") or range(self.tokenizer.vocab_size)

    @property
    def stop_ids(self) -> list[int]:
        """The tokens that end its text."""
        ends = [IM_END] if self.plan.kind == "sft" else []
        special = self.tokenizer.special_tokens
        ours = [special[end] for end in (*ends, END_OF_TEXT) if end in special]
        return list(dict.fromkeys([*ours, *self.plan.settings.get("base", {}).get("stop_ids", ())]))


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
    weights = TensorFile(chain.checked(link.outputs["model"]), mapped=True)
    check_shapes(weights.shapes, shape, weights.path)
    return Run(shape, weights, tokenizer, config, link, plan)


def check_shapes(found: Shapes, shape: LlamaConfig, path: StrPath) -> None:
    """Refuse tensors that are not exactly the weights of this model."""
    if len(found) < shape.num_hidden_layers:  # listing the weights of a forged config could take for ever
        raise ValueError(f"{path} holds the weights of another model: it has only {len(found)} tensors")
    wanted = weight_shapes(shape)
    for name in (*wanted, *found):
        if found.get(name) != wanted.get(name):
            difference = f"{name} is {found.get(name, 'missing')}, and should be {wanted.get(name, 'absent')}"
            raise ValueError(f"{path} holds the weights of another model: {difference}")


def save_checkpoint(
    chain: Chain, plan: Link, state: Mapping[str, Mapping[str, Tensor]], log: list[dict[str, Any]], backend: BaseBackend
) -> None:
    """Write a trainer's state and its link, which also keeps the log since the checkpoint before."""
    step, earlier = log[-1]["step"], chain.checkpoints
    folder = chain.folder / "checkpoints" / f"step-{step:06}"
    outputs = {"model": folder / "model.safetensors", "optimizer": folder / "optimizer.safetensors"}
    folder.mkdir(parents=True, exist_ok=True)
    for role, path in outputs.items():
        write_tensors(path, state[role])
    facts: dict[str, Any] = {
        "step": step,
        "input_sha256": hashes(plan.inputs),
        "previous_checkpoint": earlier[-1].sha256 if earlier else None,
        "environment": backend.environment(),
        "log": log,
    }
    chain.append("checkpoint", {}, outputs, plan.settings, facts, backend.packages())


def read_checkpoint(chain: Chain, link: Link) -> dict[str, TensorFile]:
    """The state that a checkpoint's link records."""
    return {role: TensorFile(chain.checked(link.outputs[role])) for role in ("model", "optimizer")}
