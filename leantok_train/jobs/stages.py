"""The stages before training. Each makes its outputs from its inputs and settings alone, so a replay can redo it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import leantok
from leantok.corpus.readers.formats import released_format
from leantok.corpus.readers.texts import Texts, read_as
from leantok.corpus.token_files.description import downgrade_manifest

Paths = Mapping[str, Path]  # by role

# Settings that say how this version of leantok works, not what the user asked for. A link of version 0.1 has neither.
METHOD = ("cleaner", "formats")


@dataclass(frozen=True)
class Resources:
    """What a stage may use. None of it changes the outputs."""

    threads: int | None = None
    memory_limit: int | str | None = None
    executor: Executor | None = None


class Stage(NamedTuple):
    """A kind of link."""

    make: Callable[[Paths, Paths, Mapping[str, Any], Resources], None]
    packages: list[str]  # whose versions can change its outputs


def clean(inputs: Paths, outputs: Paths, settings: Mapping[str, Any], resources: Resources) -> None:
    """A MediaWiki dump to an article per record."""
    leantok.clean_wiki(
        inputs["dump"],
        outputs["text"],
        executor=resources.executor,
        workers=resources.threads,
        cleaner=settings.get("cleaner", 1),
    )


def train_tokenizer(inputs: Paths, outputs: Paths, settings: Mapping[str, Any], resources: Resources) -> None:
    """Text to a tokenizer."""
    tokenizer_from(_texts(inputs, settings), settings, resources).save(outputs["tokenizer"])


def tokenizer_from(texts: Texts | list[str], settings: Mapping[str, Any], resources: Resources) -> leantok.Tokenizer:
    """The tokenizer that a `tokenizer` link's settings give."""
    return leantok.train_bpe(
        texts,
        settings["vocab_size"],
        pattern=settings["pattern"],
        min_freq=settings["min_freq"],
        special_tokens=settings["special_tokens"],
        words=settings["words"],
        threads=resources.threads,
        memory_limit=resources.memory_limit,
        executor=resources.executor,
    )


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
    if "formats" not in settings:
        downgrade_manifest(outputs["tokens"])


STAGES = {
    "clean": Stage(clean, ["mwparserfromhell"]),
    "tokenizer": Stage(train_tokenizer, ["regex"]),
    "tokens": Stage(encode, ["regex"]),
}


def _texts(inputs: Paths, settings: Mapping[str, Any]) -> Texts:
    paths = [inputs[role] for role in sorted(inputs) if role != "tokenizer"]
    reading = dict(settings["reading"])
    asked = reading.pop("format")
    formats = settings.get("formats") or [asked or released_format(str(path)) for path in paths]
    return read_as(zip(paths, formats, strict=True), **reading)
