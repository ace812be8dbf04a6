"""`run`: from text or a wiki dump to a trained model, skipping the links that already hold."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import leantok
from leantok.corpus.token_files import TokenFile
from leantok.corpus.wiki import is_dump
from leantok_train.chain import Chain, File, Link, StrPath, differences
from leantok_train.config import ConfigSource, TrainConfig, choose, configs_from
from leantok_train.environment import pin_instructions
from leantok_train.pretraining import plan_settings
from leantok_train.stages import END_OF_TEXT, STAGES, Resources
from leantok_train.training import Result, train
from leantok_train.workers import Workers

log = logging.getLogger("leantok_train")

VOCAB_SIZE = 4096
_SMALLEST_VOCAB = 512
_BYTES_PER_MERGE = 64  # by default, a small corpus gets a vocabulary whose tokens it has enough examples of
_FEWEST_WINDOWS = 64  # and sequences short enough that it holds this many
_SHORTEST_SEQUENCE = 8


def run(
    files: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    documents: str | None = None,
    field: str = "text",
    encoding: str = "utf-8-sig",
    format: str | None = None,
    pattern: str = "gpt4",
    min_freq: int = 1,
    words: str | None = None,
    special_tokens: Iterable[str] = (),
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
    config: ConfigSource = None,
    stop_at: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    portable: bool = False,
    **settings: Any,
) -> Result:
    """Clean `files` if they are wiki dumps, train a tokenizer, encode them, and train a model, all in `out`.

    The options are those of `read_texts`, `train_bpe` and `fit`; `vocab_size` is among the `settings`. Called again,
    it goes on where it stopped. If an input or a setting has changed, it redoes that stage and all that follow.
    """
    chosen = choose(config, **settings)
    configs_from({"vocab_size": VOCAB_SIZE} | chosen)  # refuse a mistake before the long stages
    vocab_size = chosen.pop("vocab_size", None)
    if portable:
        pin_instructions()
    reading = {"field": field, "encoding": encoding, "format": format}
    paths = [Path(path) for path in leantok.read_texts(files, **reading).files]  # type: ignore[arg-type]
    tokenizer, tokens = Path(out, "tokenizer.leantok"), Path(out, "tokens.bin")
    special = [special_tokens] if isinstance(special_tokens, str) else special_tokens
    bpe = {"pattern": pattern, "min_freq": min_freq, "words": words}

    with Workers(threads, device) as workers:
        if workers.leads:
            maker = _Maker(Chain(out), Resources(threads, memory_limit, executor))
            texts = maker.texts(paths)
            maker.ensure(
                "tokenizer",
                texts,
                {"tokenizer": tokenizer},
                bpe
                | {
                    "vocab_size": vocab_size or _default_vocab_size([maker.chain.locate(f) for f in texts.values()]),
                    "special_tokens": list(dict.fromkeys([END_OF_TEXT, *special])),
                    "reading": reading | {"documents": documents or "line"},
                },
            )
            maker.ensure(
                "tokens",
                texts | {"tokenizer": maker.chain.record(tokenizer)},
                {"tokens": tokens, "manifest": Path(f"{tokens}.json"), "index": Path(f"{tokens}.idx")},
                {"separator": END_OF_TEXT, "reading": reading | {"documents": documents or "file"}},
            )
        plan = workers.after_leader(lambda: plan_settings(tokens, tokenizer, _default_length(tokens) | chosen))
        if workers.leads:
            maker.keep_if("fit", plan | {"portable": portable})
        sources = {"tokenizer": tokenizer, "tokens": tokens}
        options: dict[str, Any] = {"stop_at": stop_at, "threads": threads, "device": device, "portable": portable}
        return train(out, "fit", sources, plan, resume=True, **options)


class _Maker:
    """Walks along a chain, keeping each link that is the one asked for and still holds, and making the others."""

    def __init__(self, chain: Chain, resources: Resources) -> None:
        if chain.links[0].kind not in STAGES if chain.links else (chain.folder / "model.safetensors").exists():
            raise FileExistsError(f"{chain.folder} holds a model that `run` did not make; choose another folder")
        self.chain, self.resources, self.position = chain, resources, 0

    def texts(self, paths: list[Path]) -> dict[str, File]:
        """The text files by role, in order. A dump's clean text stands in its place."""
        for path in paths:
            if not path.is_file():
                raise ValueError(f"{path} is not a regular file; a run reads its text more than once")
        texts = {}
        for number, path in enumerate(paths):
            file = self.chain.record(path)
            if is_dump(path):
                clean = self.chain.folder / (f"clean-{number}.jsonl" if number else "clean.jsonl")
                file = self.ensure("clean", {"dump": file}, {"text": clean}, {}).outputs["text"]
            texts[f"text-{number:06}"] = file
        return texts

    def ensure(self, kind: str, inputs: Mapping[str, File], outputs: Mapping[str, Path], settings: Any) -> Link:
        """The next link, made now unless it is already there."""
        if self.keep_if(kind, settings, inputs):
            log.info("%s: already holds", kind)
        else:
            start = time.perf_counter()
            self.chain.folder.mkdir(parents=True, exist_ok=True)
            paths = {role: self.chain.locate(file) for role, file in inputs.items()}
            STAGES[kind](paths, outputs, settings, self.resources)
            self.chain.append(kind, inputs, outputs, settings)
            log.info("%s: wrote %s in %.1f s", kind, next(iter(outputs.values())), time.perf_counter() - start)
        self.position += 1
        return self.chain.links[self.position - 1]

    def keep_if(self, kind: str, settings: Mapping[str, Any], inputs: Mapping[str, File] | None = None) -> bool:
        """Whether the next link is this one and holds. If not, it goes, with all that follow it."""
        if self.position < len(self.chain.links):
            link = self.chain.links[self.position]
            if link.kind != kind or (inputs is not None and _digests(link.inputs) != _digests(inputs)):
                reason = "its inputs have changed"
            else:
                reason = "; ".join(differences(link.settings, settings))
            if not reason and self.chain.holds(link):
                return True
            log.warning("redoing %s and all that follows: %s", link.path.name, reason or "an output has changed")
        self.chain.truncate(self.position)
        return False


def _digests(files: Mapping[str, File]) -> dict[str, str]:
    return {role: file.digest.sha256 for role, file in files.items()}


def _default_vocab_size(paths: list[Path]) -> int:
    size = sum(path.stat().st_size for path in paths)
    return min(VOCAB_SIZE, max(_SMALLEST_VOCAB, 256 + size // _BYTES_PER_MERGE))


def _default_length(tokens: Path) -> dict[str, int]:
    count = len(TokenFile.open(tokens))
    return {"seq_len": min(TrainConfig.seq_len, max(_SHORTEST_SEQUENCE, count // _FEWEST_WINDOWS))}
