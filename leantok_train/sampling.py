"""`generate`: stream text from a run's model."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

import leantok
from leantok.chat import encode_messages
from leantok_train.chain import StrPath
from leantok_train.checkpoints import Run, load_run
from leantok_train.draws import integers
from leantok_train.environment import exact_arithmetic, open_device
from leantok_train.model import Cache, Llama

TEMPERATURE = 0.8


@dataclass(frozen=True)
class Sampler:
    """How the next token is chosen. Temperature 0 takes the likeliest."""

    temperature: float = TEMPERATURE
    top_k: int | None = None
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise ValueError(f"temperature must be zero or more, not {self.temperature}")
        if self.top_k is not None and self.top_k < 0:
            raise ValueError(f"top_k must be zero (no limit) or more, not {self.top_k}")
        if not 0 < self.top_p <= 1:
            raise ValueError(f"top_p must be above 0 and at most 1, not {self.top_p}")

    def pick(self, logits: Tensor, position: int) -> int:
        """The index that this seed draws at `position`."""
        if self.temperature == 0:
            return int(logits.argmax())
        logits, order = logits.cpu().double().sort(descending=True, stable=True)
        totals = ((logits[: self.top_k or None] - logits[0]) / self.temperature).softmax(0).cumsum(0)
        totals = totals[: int((totals < self.top_p).sum()) + 1]  # the fewest tokens that reach top_p
        draw = (int(integers(self.seed, "sampling", 1, start=position)[0]) >> 11) / 2**53
        return int(order[torch.searchsorted(totals, draw * totals[-1])])


def generate(
    run: StrPath,
    prompt: str = "",
    *,
    max_tokens: int = 200,
    temperature: float | None = None,
    top_k: int | None = None,
    top_p: float = 1.0,
    seed: int = 0,
    chat: bool = False,
    system: str = "",
    mode: str | None = None,
    device: str = "cpu",
) -> Iterator[str]:
    """Pieces of the text that follows `prompt`, as they are drawn, up to an end token or `max_tokens`.

    With `chat`, the prompt is a user's message to a model that `sft` made, and the pieces are its answer. The
    temperature is then 0 by default, and otherwise 0.8. The same seed gives the same text.
    """
    if max_tokens < 0:
        raise ValueError(f"max_tokens must be zero or more, not {max_tokens}")
    if not chat and (system or mode):
        raise ValueError("a system text and a mode are for chat only; pass --chat")
    sampler = Sampler((0 if chat else TEMPERATURE) if temperature is None else temperature, top_k, top_p, seed)
    loaded = load_run(run)
    ids = _chat_prompt(loaded, prompt, system, mode) if chat else _plain_prompt(loaded, prompt)
    tokens = sample(
        loaded.model.to(open_device(device)),
        ids,
        sampler,
        max_tokens=max_tokens,
        context=loaded.config.seq_len,
        active_ids=loaded.active_ids or range(loaded.tokenizer.vocab_size),
        stop_ids=loaded.stop_ids,
    )
    return _pieces(loaded.tokenizer, tokens)


def sample(
    model: Llama,
    prompt: Sequence[int],
    sampler: Sampler,
    *,
    max_tokens: int,
    context: int,
    active_ids: Sequence[int],
    stop_ids: Collection[int] = (),
) -> Iterator[int]:
    """The IDs that follow `prompt`, drawn from among `active_ids`, each in view of at most `context` tokens."""
    device = model.output_weight.device
    weight = model.output_weight.detach()[list(active_ids)]
    window, cached = list(prompt[-context:]), 0
    cache: Cache = {}
    for position in range(max_tokens):
        if len(window) > context:  # start again from the latest half: positions past `context` were never trained
            window, cached, cache = window[len(window) // 2 :], 0, {}
        with exact_arithmetic(device), torch.no_grad():  # left before each yield, when the caller's code runs
            hidden = model.hidden_states(torch.tensor([window[cached:]], device=device), cache)
            token = active_ids[sampler.pick(weight @ hidden[0, -1], position)]
        if token in stop_ids:
            return
        cached = len(window)
        window.append(token)
        yield token


def _plain_prompt(run: Run, prompt: str) -> list[int]:
    ids = run.tokenizer.encode(prompt) or run.stop_ids[-1:]  # an empty prompt begins a new document
    if not ids:
        raise ValueError("the prompt is empty, and the tokenizer has no <|endoftext|> to begin a document with")
    return ids


def _chat_prompt(run: Run, prompt: str, system: str, mode: str | None) -> list[int]:
    if run.plan.kind != "sft":
        raise ValueError("this model has not been taught to chat; fine-tune it with `leantok-train sft`")
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    return encode_messages(run.tokenizer, messages, mode or run.plan.settings["mode"])[0]


def _pieces(tokenizer: leantok.Tokenizer, tokens: Iterable[int]) -> Iterator[str]:
    stream = tokenizer.decode_stream()
    yield from filter(None, map(stream.step, tokens))
    if rest := stream.finish():
        yield rest
