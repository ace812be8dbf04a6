"""`fit`: train a Llama from its first weights on a token file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import leantok
from leantok.corpus.token_reader import TokenFile
from leantok_train.batches import TokenWindows
from leantok_train.chain import Chain, StrPath
from leantok_train.config import ConfigSource, TrainConfig, choose, configs_from
from leantok_train.model import Llama
from leantok_train.trainer import Job
from leantok_train.training import Result, train, working_in

_MOST_PASSES = 8  # over a small corpus, by default: further ones only learn it by heart
_FEWEST_STEPS = 20


def fit(
    tokens: StrPath,
    tokenizer: StrPath | leantok.Tokenizer,
    out: StrPath,
    *,
    config: ConfigSource = None,
    resume: bool = False,
    stop_at: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    portable: bool = False,
    **settings: Any,
) -> Result:
    """Train on the token file `tokens`, which `tokenizer` made, and keep the run in the folder `out`.

    `settings`, and `config` (a JSON file, a dict or a config object), name a `preset` or any fields of `LlamaConfig`
    and `TrainConfig`. `resume` goes on from the last checkpoint, if there is one, with the settings recorded there.
    `stop_at` ends early, with a checkpoint. `portable` pins the instructions, for equal bits on other processors.
    """
    chosen = choose(config, **settings)
    if resume and (plan := Chain(out).plan):
        chosen = plan.settings["model"] | plan.settings["train"] | chosen
        portable = portable or plan.settings["portable"]
    if not isinstance(tokenizer, leantok.Tokenizer) and Path(tokenizer).is_dir():
        tokenizer = Path(tokenizer, "tokenizer.json")
    sources = {"tokenizer": tokenizer, "tokens": tokens}
    planned = plan_settings(tokens, tokenizer, chosen) | {"portable": portable}
    with working_in(out, threads, device, portable) as workers:
        return train(out, "fit", sources, planned, workers, resume=resume, stop_at=stop_at)


def plan_settings(tokens: StrPath, tokenizer: StrPath | leantok.Tokenizer, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting of a run, from those that were chosen. Tokens that it could not train on are refused."""
    if not isinstance(tokenizer, leantok.Tokenizer):
        tokenizer = leantok.Tokenizer.load(tokenizer)
    size = tokenizer.vocab_size
    if chosen.get("vocab_size", size) != size:
        raise ValueError(f"vocab_size is {chosen['vocab_size']}, but the tokenizer has {size} tokens")
    chosen = {**chosen, "vocab_size": size}
    _, config = configs_from(chosen)
    file = TokenFile.open(tokens, vocab_size=size, verify=True)
    file.check_tokenizer(tokenizer)
    if len(file) <= config.seq_len:
        raise ValueError(f"{tokens} is too short: it has {len(file)} tokens, and seq_len + 1 is {config.seq_len + 1}")
    steps = max(_FEWEST_STEPS, _MOST_PASSES * len(file) // (config.batch_size * config.seq_len))
    shape, config = configs_from({"steps": min(steps, TrainConfig.steps)} | chosen)
    return {"model": asdict(shape), "train": asdict(config), "dtype": file.dtype}


def build_job(inputs: Mapping[str, Path], settings: Mapping[str, Any]) -> Job:
    """The job that a `fit` link describes."""
    shape, config = configs_from(settings["model"] | settings["train"])
    tokens = TokenFile(str(inputs["tokens"]), settings["dtype"], None)
    batches = TokenWindows(tokens, leantok.Tokenizer.load(inputs["tokenizer"]), config)
    return Job(Llama(shape, config.seed), config, batches)
