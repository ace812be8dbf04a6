"""`sft`: fine-tune a run's model on conversations, as a new run that can be verified and replayed."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

import leantok
from leantok.chat import build_active_vocab_ids, chat_template, prepare_tokenizer
from leantok.chat.scripts import DEFAULT_SCRIPTS, ScriptChoice, ScriptSet, scripts_in
from leantok.chat.views import view_of
from leantok_train.jobs.bases import Base, base_weights
from leantok_train.jobs.sft_data import ExampleBatches, Examples
from leantok_train.loop.trainer import Job
from leantok_train.loop.training import Plan, Result, train, working_in
from leantok_train.model.backend import BaseBackend, resume_backend
from leantok_train.model.config import ConfigSource, choose, configs_from
from leantok_train.model.growth import grown, rows_for, whole_recipe
from leantok_train.record.chain import Chain, StrPath
from leantok_train.record.checkpoints import load_run

ALL_SCRIPTS = "all"
_DEFAULTS = {"weight_decay": 0.0, "validation_fraction": 0.0}
_EPOCHS = 3
_FEWEST_STEPS = 300  # a small model needs these to learn the format, however few the examples
_DECODED_AT_ONCE = 2**16


def sft(
    run: StrPath,
    data: StrPath,
    out: StrPath,
    *,
    scripts: Iterable[ScriptChoice] | None = None,
    config: ConfigSource = None,
    resume: bool = False,
    stop_at: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    portable: bool = False,
    backend: str | None = None,
    **settings: Any,
) -> Result:
    """Teach the model of `run` the conversations of the JSON file `data`, and keep the result in the folder `out`.

    The loss covers the answers, over the active vocabulary of `scripts`: by default ASCII, Devanagari and every named
    script in the data; `"all"` is the whole vocabulary. The other arguments are `fit`'s, but the model keeps its shape.
    """
    if Path(out).resolve() == Path(run).resolve():
        raise ValueError(f"{out} is the base run; fine-tuning needs a folder of its own")
    chosen, recorded = choose(config, **settings), Chain.latest(out).recorded_settings("sft") if resume else None
    if recorded:
        chosen = recorded["train"] | chosen
        scripts = recorded["scripts"] if scripts is None else scripts
    with working_in(out, resume_backend(backend, device, portable, recorded), threads) as workers:
        plan = _plan(Base.of_run(load_run(run)), data, chosen, scripts)
        return train(out, plan, workers, resume=resume, stop_at=stop_at)


def _plan(base: Base, data: StrPath, chosen: Mapping[str, Any], scripts: Iterable[ScriptChoice] | None) -> Plan:
    """Data that it could not train on is refused."""
    tokenizer = base.tokenizer
    info = prepare_tokenizer(tokenizer)
    defaults = _DEFAULTS | {"seq_len": base.shape.max_position_embeddings}
    chosen = base.settings_with({**defaults, **chosen}, rows_for(tokenizer, base.shape.vocab_size))
    _, config = configs_from(chosen)

    examples = Examples(data, tokenizer, config.seq_len)
    _report_cuts(examples, data, config.seq_len)
    steps = max(_FEWEST_STEPS, _EPOCHS * len(examples) // config.batch_size)
    model, config = configs_from({"steps": steps} | chosen)
    ((mode, _),) = examples.modes.most_common(1)
    view_of(tokenizer).configure(chat_template=chat_template(mode))
    settings = {
        "model": asdict(model),
        "train": asdict(config),
        "base": base.record,
        "recipe": info["recipe"],
        "mode": mode,
        "scripts": _choose_scripts(scripts, examples, tokenizer),
    }
    return Plan("sft", {**base.files, "data": data, "tokenizer": tokenizer}, settings, build_job)


def _report_cuts(examples: Examples, data: StrPath, seq_len: int) -> None:
    total = len(examples) + examples.dropped
    if not total:
        raise ValueError(f"{data} holds no example")
    dropped = f"{data}: in {examples.dropped} of {total} examples, the answers are all cut off by seq_len ({seq_len})"
    if not examples:
        raise ValueError(f"{dropped}, so there is nothing to learn")
    if examples.dropped:
        warnings.warn(f"{dropped}; they are left out", stacklevel=4)
    if examples.shortened:
        message = f"{data}: in {examples.shortened} of {total} examples, an answer runs past seq_len ({seq_len})"
        warnings.warn(f"{message}; its end is not learned", stacklevel=4)


def _choose_scripts(
    scripts: Iterable[ScriptChoice] | None, examples: Examples, tokenizer: leantok.Tokenizer
) -> list[str]:
    if scripts is None:
        characters: set[str] = set()
        for start in range(0, len(examples.ids), _DECODED_AT_ONCE):
            characters.update(tokenizer.decode(examples.ids[start : start + _DECODED_AT_ONCE].tolist()))
        return list(dict.fromkeys([*DEFAULT_SCRIPTS, *scripts_in(characters)]))
    choices = [scripts] if isinstance(scripts, str | range) else list(scripts)
    return [ALL_SCRIPTS] if ALL_SCRIPTS in choices else ScriptSet(choices).written()


def build_job(inputs: Mapping[str, Path], settings: Mapping[str, Any], backend: BaseBackend) -> Job:
    """The job that an `sft` link describes."""
    shape, config = configs_from(settings["model"] | settings["train"])
    tokenizer = leantok.Tokenizer.load(inputs["tokenizer"])
    base = replace(shape, vocab_size=settings["base"]["vocab_size"])
    recipe = whole_recipe(tokenizer, prepare_tokenizer(tokenizer, settings["recipe"])["recipe"], base.vocab_size)
    first = base_weights(inputs, base, lambda _, table: grown(table, shape.vocab_size, recipe, backend.mean_of_rows))

    examples = Examples(inputs["data"], tokenizer, config.seq_len)
    active_ids = None
    if settings["scripts"] != [ALL_SCRIPTS]:
        in_data = np.unique(examples.ids)
        active_ids = build_active_vocab_ids(tokenizer, in_data, shape.vocab_size, scripts=settings["scripts"])
    return Job(shape, first, config, ExampleBatches(examples, config), active_ids)
