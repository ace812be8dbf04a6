"""`fit`: train a Llama on a token file, from its first weights or from another model's."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import leantok
from leantok.corpus.token_files.reading import TokenFile, dtype_for, file_names
from leantok_train.jobs.bases import Base, base_weights
from leantok_train.loop.batches import TokenWindows, count_ids
from leantok_train.loop.trainer import Job
from leantok_train.loop.training import Plan, Result, train, working_in
from leantok_train.model.backend import BaseBackend, resume_backend
from leantok_train.model.config import ConfigSource, LlamaConfig, TrainConfig, choose, configs_from
from leantok_train.model.weights import Tensor, first_weight
from leantok_train.record.chain import Chain, StrPath

NEW_ROWS = ("recipe", "random")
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
    backend: str | None = None,
    init: StrPath | None = None,
    new_rows: str | None = None,
    **settings: Any,
) -> Result:
    """Train on the token file `tokens`, which `tokenizer` made, and keep the run in the folder `out`.

    `settings`, and `config` (a JSON file, a dict or a config object), name a `preset` or any fields of `LlamaConfig`
    and `TrainConfig`. `resume` goes on from the last checkpoint, if there is one, with the settings recorded there.
    `stop_at` ends early, with a checkpoint. `backend` is "native" or "torch": by default the recorded one, else torch
    on a GPU and native on a CPU. `portable` pins torch's instructions, for equal bits on other processors.

    `init`, a run or a transformers Llama folder, gives the shape and the first weights. The rows of the tokens that
    `tokenizer` adds to that model's start from their "recipe", or are "random" if `new_rows` says so.
    """
    chosen, recorded = choose(config, **settings), Chain.latest(out).recorded_settings("fit") if resume else None
    if not isinstance(tokenizer, leantok.Tokenizer) and Path(tokenizer).is_dir():
        tokenizer = Path(tokenizer, "tokenizer.json")
    sources: dict[str, StrPath | leantok.Tokenizer] = {"tokenizer": tokenizer, "tokens": tokens}
    loaded = tokenizer if isinstance(tokenizer, leantok.Tokenizer) else leantok.Tokenizer.load(tokenizer)
    loaded.verify()
    start: dict[str, Any] = {}
    if recorded:
        chosen = recorded["model"] | recorded["train"] | chosen
        start = {name: recorded[name] for name in ("base", "recipe", "new_rows") if name in recorded}
    if init is not None:
        if Path(out).resolve() == Path(init).resolve():
            raise ValueError(f"{out} is the base model; further training needs a folder of its own")
        base = Base.open(init)
        chosen = base.settings_with(chosen, max(base.shape.vocab_size, loaded.vocab_size))
        start = {"new_rows": NEW_ROWS[0]} | start | {"base": base.record, "recipe": base.recipe_for(loaded)}
        sources |= base.files
    if new_rows is not None:
        if not start or new_rows not in NEW_ROWS:
            raise ValueError(f"new_rows goes with init, and is {' or '.join(map(repr, NEW_ROWS))}, not {new_rows!r}")
        start["new_rows"] = new_rows
    planned = plan_settings(tokens, loaded, chosen, start.get("base", {}).get("vocab_size", 0)) | start
    with working_in(out, resume_backend(backend, device, portable, recorded), threads) as workers:
        return train(out, Plan("fit", sources, planned, build_job), workers, resume=resume, stop_at=stop_at)


def plan_settings(
    tokens: StrPath, tokenizer: StrPath | leantok.Tokenizer, chosen: Mapping[str, Any], base_rows: int = 0
) -> dict[str, Any]:
    """Every setting of a run, from those that were chosen. Tokens that it could not train on are refused."""
    if not isinstance(tokenizer, leantok.Tokenizer):
        tokenizer = leantok.Tokenizer.load(tokenizer)
    size, rows = tokenizer.vocab_size, max(tokenizer.vocab_size, base_rows)
    if chosen.get("vocab_size", rows) != rows:
        raise ValueError(f"vocab_size is {chosen['vocab_size']}, but the tokenizer has {size} tokens")
    chosen = {**chosen, "vocab_size": rows}
    _, config = configs_from(chosen)
    path, manifest, _ = file_names(tokens)
    file = TokenFile.open(path, verify=True) if os.path.exists(manifest) else TokenFile(path, dtype_for(size), None)
    count_ids(file, size)
    file.check_tokenizer(tokenizer)
    if len(file) <= config.seq_len:
        raise ValueError(f"{tokens} is too short: it has {len(file)} tokens, and seq_len + 1 is {config.seq_len + 1}")
    steps = max(_FEWEST_STEPS, _MOST_PASSES * len(file) // (config.batch_size * config.seq_len))
    shape, config = configs_from({"steps": min(steps, TrainConfig.steps)} | chosen)
    return {"model": asdict(shape), "train": asdict(config), "dtype": file.dtype}


def build_job(inputs: Mapping[str, Path], settings: Mapping[str, Any], backend: BaseBackend) -> Job:
    """The job that a `fit` link describes."""
    shape, config = configs_from(settings["model"] | settings["train"])
    tokens = TokenFile(str(inputs["tokens"]), settings["dtype"], None)
    batches = TokenWindows(tokens, leantok.Tokenizer.load(inputs["tokenizer"]), config)
    first: Callable[[str], Tensor] = partial(first_weight, shape, config.seed)
    if "base" in settings:
        grow = partial(_grown, shape, settings, first, backend)
        first = base_weights(inputs, replace(shape, vocab_size=settings["base"]["vocab_size"]), grow)
    return Job(shape, first, config, batches)


def _grown(
    shape: LlamaConfig,
    settings: Mapping[str, Any],
    random: Callable[[str], Tensor],
    backend: BaseBackend,
    name: str,
    table: Tensor,
) -> Tensor:
    """A base's table, with rows for the new tokens."""
    import numpy as np

    from leantok.chat.control import read_recipe
    from leantok_train.model.growth import grown

    recipe = read_recipe(settings["recipe"])
    rows = grown(table, shape.vocab_size, recipe, backend.mean_of_rows)
    if settings["new_rows"] == "random":
        np.asarray(rows)[list(recipe)] = np.asarray(random(name))[list(recipe)]
    return rows
