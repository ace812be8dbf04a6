"""`generate`: stream text from a run's model."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import leantok
import leantok.chat
from leantok_train.infer.picking import drawn, likeliest
from leantok_train.model.backend import Predictor, open_backend
from leantok_train.model.draws import integers
from leantok_train.model.weights import Tensor
from leantok_train.record.chain import StrPath
from leantok_train.record.checkpoints import Run, load_run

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
            return likeliest(logits)
        draw = (integers(self.seed, "sampling", 1, start=position)[0] >> 11) / 2**53
        return drawn(logits, self.temperature, min(self.top_k or 0, len(logits)), self.top_p, draw)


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
    backend: str | None = None,
) -> Iterator[str]:
    """Pieces of the text that follows `prompt`, as they are drawn, up to an end token or `max_tokens`.

    With `chat`, the prompt is a user's message to a model that `sft` made, and the pieces are its answer. The
    temperature is then 0 by default, and otherwise 0.8. The same seed gives the same text. Either `backend` takes any
    run; the default is torch on a GPU, and on a CPU the run's own, or native if torch is not installed.
    """
    if max_tokens < 0:
        raise ValueError(f"max_tokens must be zero or more, not {max_tokens}")
    if not chat and (system or mode):
        raise ValueError("a system text and a mode are for chat only; pass --chat")
    sampler = Sampler((0 if chat else TEMPERATURE) if temperature is None else temperature, top_k, top_p, seed)
    loaded = load_run(run)
    ids = _chat_prompt(loaded, prompt, system, mode) if chat else _plain_prompt(loaded, prompt)
    recorded = loaded.plan.settings if device == "cpu" and find_spec("torch") else None
    context, active_ids = loaded.config.seq_len, loaded.active_ids
    predictor = open_backend(backend, device, False, recorded).predictor(
        loaded.shape, loaded.weights, min(context, len(ids) + max_tokens), active_ids
    )
    tokens = sample(
        predictor, ids, sampler, max_tokens=max_tokens, context=context, active_ids=active_ids, stop_ids=loaded.stop_ids
    )
    return _pieces(loaded.tokenizer, ids if prompt and not chat else [], tokens)


def sample(
    predictor: Predictor,
    prompt: Sequence[int],
    sampler: Sampler,
    *,
    max_tokens: int,
    context: int,
    active_ids: Sequence[int],
    stop_ids: Collection[int] = (),
) -> Iterator[int]:
    """The IDs that follow `prompt`, drawn from among `active_ids`, each in view of at most `context` tokens."""
    window, cached = list(prompt[-context:]), 0
    for position in range(max_tokens):
        if len(window) > context:  # start again from the latest half: positions past `context` were never trained
            window, cached = window[len(window) // 2 :], 0
            predictor.forget()
        token = active_ids[sampler.pick(predictor.logits_after(window[cached:]), position)]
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
    return leantok.chat.encode_messages(run.tokenizer, messages, mode or run.plan.settings["mode"])[0]


def _pieces(tokenizer: leantok.Tokenizer, before: list[int], tokens: Iterable[int]) -> Iterator[str]:
    stream = tokenizer.decode_stream()
    stream.step(before)  # at the start of a text, SentencePiece's decoders drop a space
    yield from filter(None, map(stream.step, tokens))
    if rest := stream.finish():
        yield rest
