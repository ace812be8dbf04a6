"""A small Llama trainer whose runs anyone can verify, bit for bit.

The names are imported on first use, so that checking a run's hashes never waits for torch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from leantok._native.extras import require

if TYPE_CHECKING:
    from leantok_train.config import LlamaConfig, TrainConfig
    from leantok_train.exporting import export
    from leantok_train.model import Llama
    from leantok_train.pipeline import run
    from leantok_train.pretraining import fit
    from leantok_train.sampling import generate
    from leantok_train.sft_run import sft
    from leantok_train.sliced import sliced_loss
    from leantok_train.surgery import finalize_model_embeddings
    from leantok_train.verification import verify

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
    "Llama": "model",
    "LlamaConfig": "config",
    "TrainConfig": "config",
    "export": "exporting",
    "finalize_model_embeddings": "surgery",
    "fit": "pretraining",
    "generate": "sampling",
    "run": "pipeline",
    "sft": "sft_run",
    "sliced_loss": "sliced",
    "verify": "verification",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(require(f"{__name__}.{_MODULES[name]}", "train"), name)


def __dir__() -> list[str]:
    return __all__
