"""The stages before training. Each makes its outputs from its inputs and settings alone, so a replay can redo it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import leantok
from leantok.corpus.readers import Texts
from leantok.corpus.wiki import clean_wiki

Paths = Mapping[str, Path]  # by role


@dataclass(frozen=True)
class Resources:
    """What a stage may use. None of it changes the outputs."""

    threads: int | None = None
    memory_limit: int | str | None = None
    executor: Executor | None = None


def clean(inputs: Paths, outputs: Paths, settings: Mapping[str, Any], resources: Resources) -> None:
    """A MediaWiki dump to an article per record."""
    clean_wiki(inputs["dump"], outputs["text"], executor=resources.executor, workers=resources.threads)


def train_tokenizer(inputs: Paths, outputs: Paths, settings: Mapping[str, Any], resources: Resources) -> None:
    """Text to a tokenizer."""
    tokenizer = leantok.train_bpe(
        _texts(inputs, settings),
        settings["vocab_size"],
        pattern=settings["pattern"],
        min_freq=settings["min_freq"],
        special_tokens=settings["special_tokens"],
        words=settings["words"],
        threads=resources.threads,
        memory_limit=resources.memory_limit,
        executor=resources.executor,
    )
    tokenizer.save(outputs["tokenizer"])


def encode(inputs: Paths, outputs: Paths, settings: Mapping[str, Any], resources: Resources) -> None:
    """Text and a tokenizer to a token file."""
    leantok.encode_files(
        leantok.Tokenizer.load(inputs["tokenizer"]),
        _texts(inputs, settings),
        outputs["tokens"],
        separator=settings["separator"],
        threads=resources.threads,
        executor=resources.executor,
    )


STAGES: dict[str, Callable[[Paths, Paths, Mapping[str, Any], Resources], None]] = {
    "clean": clean,
    "tokenizer": train_tokenizer,
    "tokens": encode,
}


def _texts(inputs: Paths, settings: Mapping[str, Any]) -> Texts:
    return leantok.read_texts([inputs[role] for role in sorted(inputs) if role != "tokenizer"], **settings["reading"])
