"""`run`: from text or a wiki dump to a trained model, skipping the links that already hold."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import leantok
from leantok.chat.format import END_OF_TEXT
from leantok.corpus.token_reader import TokenFile, file_names
from leantok.corpus.wiki import is_dump
from leantok_train.chain import Chain, File, StrPath, differences, hashes
from leantok_train.config import ConfigSource, TrainConfig, choose, configs_from
from leantok_train.pretraining import plan_settings
from leantok_train.stages import STAGES, Resources
from leantok_train.training import Result, train, working_in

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
    reading: dict[str, Any] = {"field": field, "encoding": encoding, "format": format}
    special = [special_tokens] if isinstance(special_tokens, str) else special_tokens
    bpe = {
        "pattern": pattern,
        "min_freq": min_freq,
        "words": words,
        "special_tokens": list(dict.fromkeys([END_OF_TEXT, *special])),
        "reading": reading | {"documents": documents or "line"},
    }
    encoding_settings = {"separator": END_OF_TEXT, "reading": reading | {"documents": documents or "file"}}
    paths = _source_paths(files, out, reading)
    tokenizer, tokens = Path(out, "tokenizer.leantok"), Path(out, "tokens.bin")
    token_files = dict(zip(("tokens", "manifest", "index"), map(Path, file_names(tokens)), strict=True))

    with working_in(out, threads, device, portable) as workers:
        if workers.leads:
            maker = _Maker(Chain(out), Resources(threads, memory_limit, executor))
            texts = maker.texts(paths)
            bpe["vocab_size"] = _default_vocab_size(texts.values()) if vocab_size is None else vocab_size
            made = maker.ensure("tokenizer", texts, {"tokenizer": tokenizer}, bpe)
            inputs = made | {"tokens": maker.ensure("tokens", texts | made, token_files, encoding_settings)["tokens"]}
        plan = workers.after_leader(lambda: plan_settings(tokens, tokenizer, _default_length(tokens) | chosen))
        plan["portable"] = portable
        if workers.leads:
            maker.drop_rest(maker.changes("fit", inputs, plan))
        sources = {"tokenizer": tokenizer, "tokens": tokens}
        return train(out, "fit", sources, plan, workers, resume=True, stop_at=stop_at)


class _Maker:
    """Walks along a chain, keeping each link that is the one asked for and still holds, and making the others."""

    def __init__(self, chain: Chain, resources: Resources) -> None:
        ours = chain.links[0].kind in STAGES if chain.links else bool(chain.damage)
        if not ours and (chain.checkpoints or chain.has_weights):
            raise FileExistsError(f"{chain.folder} holds a model that `run` did not make; choose another folder")
        self.chain, self.resources, self.position = chain, resources, 0

    def texts(self, paths: list[Path]) -> dict[str, File]:
        """The text files by role, in order. A dump's clean text stands in its place."""
        texts = {}
        for number, path in enumerate(paths):
            file = self.chain.record(path)
            if is_dump(path):
                clean = self.chain.folder / (f"clean-{number}.jsonl" if number else "clean.jsonl")
                file = self.ensure("clean", {"dump": file}, {"text": clean}, {})["text"]
            texts[f"text-{number:06}"] = file
        return texts

    def ensure(self, kind: str, inputs: dict[str, File], outputs: dict[str, Path], settings: Any) -> dict[str, File]:
        """The outputs of the next link, made now unless they are there. A stage that fails loses nothing."""
        changes = self.changes(kind, inputs, settings)
        if not changes and self.chain.holds(self.chain.links[self.position]):
            log.info("%s: already holds", kind)
        else:
            self._make(kind, inputs, outputs, settings)
            if changes or not self.chain.holds(self.chain.links[self.position]):  # else a lost output is now restored
                self.drop_rest(changes or ["its outputs differ"])
                self.chain.append(kind, inputs, outputs, settings)
        self.position += 1
        return self.chain.links[self.position - 1].outputs

    def changes(self, kind: str, inputs: Mapping[str, File], settings: Mapping[str, Any]) -> list[str]:
        """Each way in which the next link is not this one."""
        if self.position == len(self.chain.links):
            return ["it is missing"]
        link = self.chain.links[self.position]
        if link.kind != kind or hashes(link.inputs) != hashes(inputs):
            return ["its inputs have changed"]
        return differences(link.settings, settings)

    def drop_rest(self, changes: list[str]) -> None:
        """If the next link has changes, drop it with all that follow."""
        if changes and self.position < len(self.chain.links):
            name = self.chain.links[self.position].path.name
            log.warning("redoing %s and all that follows: %s", name, "; ".join(changes))
        if changes:
            self.chain.truncate(self.position)

    def _make(self, kind: str, inputs: dict[str, File], outputs: dict[str, Path], settings: Any) -> None:
        start, paths = time.perf_counter(), {role: self.chain.locate(file) for role, file in inputs.items()}
        STAGES[kind](paths, outputs, settings, self.resources)
        log.info("%s: wrote %s in %.1f s", kind, next(iter(outputs.values())), time.perf_counter() - start)


def _source_paths(files: StrPath | Iterable[StrPath], out: StrPath, reading: dict[str, Any]) -> list[Path]:
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    for path in map(Path, given):
        if path.is_dir() and Path(out).resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{out} is inside the input folder {path}, so it would be read as text next time")
    paths = [Path(path) for path in leantok.read_texts(given, **reading).files]
    for path in paths:
        if not path.is_file():
            raise ValueError(f"{path} is not a regular file; a run reads its text more than once")
    return paths


def _default_vocab_size(texts: Iterable[File]) -> int:
    size = sum(file.digest.size for file in texts)
    return min(VOCAB_SIZE, max(_SMALLEST_VOCAB, 256 + size // _BYTES_PER_MERGE))


def _default_length(tokens: Path) -> dict[str, int]:
    count = len(TokenFile.open(tokens))
    return {"seq_len": min(TrainConfig.seq_len, max(_SHORTEST_SEQUENCE, count // _FEWEST_WINDOWS))}
