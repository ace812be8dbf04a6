"""What a back end does: the gradients of a micro-batch, the optimizer's step, and the logits of the next token.

Batches, the order of sums, checkpoints and sampling are not its business. To add one, implement the three classes and
give it a row in `BACKENDS`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from leantok._runtime.extras import require
from leantok_train.model.config import LlamaConfig, TrainConfig
from leantok_train.model.weights import Tensor

IGNORED = -100  # the label of a position that the loss leaves out
ADAM_EPSILON = 1e-8

MicroBatch = tuple[Any, Any]  # IDs and the labels that follow them: contiguous buffers of int64, both [rows, length]
Term = Sequence[Any]  # a summed loss, with or without its gradients: float32 buffers, or torch's tensors


class Row(NamedTuple):
    """Where a back end is."""

    module: str  # which has a class `Backend`
    extra: str  # that installs what it needs
    arithmetic: range  # the versions that it can compute; a new run gets the last


BACKENDS = {
    "native": Row("leantok_train.model.native.backend", "llama", range(1, 2)),
    "torch": Row("leantok_train.model.pytorch.backend", "train", range(1, 3)),
}
# What a plan that does not say means.
UNRECORDED: dict[str, Any] = {"backend": "torch", "arithmetic": 1, "portable": False}


class Load(NamedTuple):
    """The most that a learner is asked for at once."""

    length: int  # of a sequence
    threads: int  # that compute micro-batches
    terms: int  # with gradients, that have not been released


class Update(NamedTuple):
    """What changes from one step of AdamW to the next."""

    step: int  # counted from 1
    rate: float
    divisor: float  # of the summed gradients: the mean and the clipping, in one division


class Learner(ABC):
    """Weights and AdamW's moments, which start at zero. `loss` and `gradients` run on several threads at once."""

    memory: int | None = None  # the bytes that it takes, if that is known beforehand

    @abstractmethod
    def read(self, name: str) -> Tensor:
        """A weight or a moment, valid until the next update."""

    @abstractmethod
    def write(self, name: str, tensor: Tensor) -> None:
        """Set a weight or a moment."""

    @abstractmethod
    def loss(self, micro_batch: MicroBatch) -> Term:
        """The loss, summed over the labels."""

    @abstractmethod
    def gradients(self, micro_batch: MicroBatch) -> Term:
        """The same, with its gradients."""

    @abstractmethod
    def blank(self, with_gradients: bool) -> Term:
        """Room for another process's term."""

    @abstractmethod
    def add(self, total: Term, term: Term) -> None:
        """Add `term` to `total`."""

    @abstractmethod
    def release(self, term: Term) -> None:
        """Take back a term that is no longer needed."""

    @abstractmethod
    def loss_in(self, term: Term) -> float:
        """A term's loss."""

    @abstractmethod
    def squared_norm(self, term: Term, name: str) -> float:
        """The sum of the squares of one weight's gradient."""

    @abstractmethod
    def update(self, term: Term, update: Update, name: str) -> None:
        """A step of AdamW on one weight. Norms do not decay."""


class Predictor(ABC):
    """A model with a cache of the keys and values of the tokens that it has been given."""

    @abstractmethod
    def logits_after(self, ids: Sequence[int]) -> Tensor:
        """The active tokens' logits after `ids`, which follow those given before."""

    @abstractmethod
    def forget(self) -> None:
        """Empty the cache."""


class BaseBackend(ABC):
    """One way to compute, on one device. It refuses a device that it lacks with a ValueError."""

    most_threads: int | None = None

    def __init__(self, name: str, arithmetic: int, device: str, portable: bool) -> None:
        self.settings = {"backend": name, "arithmetic": arithmetic, "portable": portable}  # as a plan records them

    def computing(self) -> AbstractContextManager[Any]:
        """The context in which a learner is made and used."""
        return nullcontext()

    def start_thread(self) -> None:  # noqa: B027
        """Prepare a new thread of the pool."""

    def learning_rate(self, config: TrainConfig, step: int) -> float:
        """The schedule, in this back end's arithmetic."""
        return config.learning_rate_at(step)

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """What two runs must share, beside their settings, to be sure of equal bits."""

    @abstractmethod
    def packages(self) -> list[str]:
        """Those whose versions can change its bits."""

    @abstractmethod
    def mean_of_rows(self, rows: Any) -> Any:
        """The first row of a new token, from those of its parts. Both are NumPy arrays."""

    @abstractmethod
    def learner(self, shape: LlamaConfig, config: TrainConfig, load: Load) -> Learner:
        """A learner whose weights are still to be written."""

    @abstractmethod
    def predictor(
        self, shape: LlamaConfig, weights: Mapping[str, Tensor], context: int, active_ids: Sequence[int]
    ) -> Predictor:
        """A predictor among `active_ids`, which are sorted, that is given at most `context` tokens."""


def open_backend(
    name: str | None, device: str = "cpu", portable: bool = False, recorded: Mapping[str, Any] | None = None
) -> BaseBackend:
    """The back end of that name. For None: the one that the settings `recorded` name, else native on a CPU."""
    before = None if recorded is None else UNRECORDED | dict(recorded)
    if name is None:
        name = before["backend"] if before else "native" if str(device).partition(":")[0] == "cpu" else "torch"
    if not isinstance(name, str) or name not in BACKENDS:
        raise ValueError(f"unknown backend {name!r}; choose from {', '.join(BACKENDS)}")
    row = BACKENDS[name]
    arithmetic = before["arithmetic"] if before and before["backend"] == name else row.arithmetic[-1]
    if arithmetic not in row.arithmetic:
        raise ValueError(f"the run has version {arithmetic!r} of the {name} back end's arithmetic; upgrade leantok")
    return require(row.module, row.extra).Backend(name, arithmetic, str(device), portable)


def resume_backend(name: str | None, device: str, portable: bool, recorded: Mapping[str, Any] | None) -> BaseBackend:
    """`open_backend`, in portable mode too if the run that it goes on with was."""
    if recorded is not None and name in (None, recorded["backend"]):
        portable = portable or recorded["portable"]
    return open_backend(name, device, portable, recorded)
