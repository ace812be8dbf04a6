"""A small Llama trainer whose runs anyone can verify, bit for bit.

The names are imported on first use, and only the torch back end and the names that work on its modules import torch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from leantok._runtime.extras import require

if TYPE_CHECKING:
    from leantok_train.infer.exporting import export
    from leantok_train.infer.sampling import generate
    from leantok_train.jobs.pipeline import run
    from leantok_train.jobs.pretraining import fit
    from leantok_train.jobs.sft_run import sft
    from leantok_train.jobs.verifying import verify
    from leantok_train.model.config import LlamaConfig, TrainConfig
    from leantok_train.model.pytorch.llama import Llama
    from leantok_train.model.pytorch.sliced import sliced_loss
    from leantok_train.model.pytorch.surgery import finalize_model_embeddings

__all__ = [
    "Llama",
    "LlamaConfig",
    "TrainConfig",
    "export",
    "finalize_model_embeddings",
    "fit",
    "generate",
    "run",
    "sft",
    "sliced_loss",
    "verify",
]

_MODULES = {
    "Llama": "model.pytorch.llama",
    "LlamaConfig": "model.config",
    "TrainConfig": "model.config",
    "export": "infer.exporting",
    "finalize_model_embeddings": "model.pytorch.surgery",
    "fit": "jobs.pretraining",
    "generate": "infer.sampling",
    "run": "jobs.pipeline",
    "sft": "jobs.sft_run",
    "sliced_loss": "model.pytorch.sliced",
    "verify": "jobs.verifying",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extra = "train" if _MODULES[name].startswith("model.pytorch") else "llama"
    return getattr(require(f"{__name__}.{_MODULES[name]}", extra), name)


def __dir__() -> list[str]:
    return __all__
