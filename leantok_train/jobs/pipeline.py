"""`run`: from text or a wiki dump to a trained model, skipping the links that already hold."""

from __future__ import annotations

import logging
import os
import time
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import leantok
from leantok.chat.format import END_OF_TEXT
from leantok.corpus.readers.reader import DEFAULT_FIELD
from leantok.corpus.token_files.reading import TokenFile, file_names
from leantok.corpus.wiki.articles import CLEANER_VERSION, is_dump
from leantok_train.jobs.pretraining import build_job, plan_settings
from leantok_train.jobs.stages import METHOD, STAGES, Resources, tokenizer_from
from leantok_train.loop.training import Plan, Result, check_stop, result_of, train, working_in
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import UNRECORDED, open_backend
from leantok_train.model.config import ConfigSource, TrainConfig, choose, configs_from
from leantok_train.record.chain import DRAFT, PLANS, WEIGHTS, Chain, File, StrPath, differences, hashes
from leantok_train.record.replacement import accept, discard, draft_of

log = logging.getLogger("leantok_train")

VOCAB_SIZE = 4096
_TOKENIZER, _TOKENS = "tokenizer.leantok", "tokens.bin"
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
    missing: str = "error",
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
    backend: str | None = None,
    **settings: Any,
) -> Result:
    """Clean `files` if they are wiki dumps, train a tokenizer, encode them, and train a model, all in `out`.

    The options are those of `read_texts`, `train_bpe` and `fit`; `vocab_size` is among the `settings`. Called again,
    it goes on where it stopped. If an input or a setting has changed, it redoes that stage and all that follow.
    A finished model stays until its replacement is finished too; till then, the result's `folder` is the latter's.
    """
    chosen = choose(config, **settings)
    configs_from({"vocab_size": VOCAB_SIZE} | chosen)
    check_stop(stop_at)
    vocab_size = chosen.pop("vocab_size", None)
    reading: dict[str, Any] = {"field": field, "encoding": encoding, "format": format}
    if missing != "error":
        reading["missing"] = missing
    special = [special_tokens] if isinstance(special_tokens, str) else special_tokens
    bpe = {
        "pattern": pattern,
        "min_freq": min_freq,
        "words": words,
        "special_tokens": list(dict.fromkeys([END_OF_TEXT, *special])),
        "reading": reading | {"documents": documents or "line"},
    }
    encoding_settings = {"separator": END_OF_TEXT, "reading": reading | {"documents": documents or "file"}}
    resources = Resources(threads, memory_limit, executor)
    sources = _sources(files, out, reading | {"documents": documents or "line"})
    _check_tokenizer(bpe | {"vocab_size": VOCAB_SIZE if vocab_size is None else vocab_size}, resources)
    computing = open_backend(backend, device, portable, Chain.latest(out).recorded_settings("fit"))

    with working_in(out, computing, threads) as workers:
        try:
            if workers.leads:
                maker = _Maker(Chain(out), resources)
                inputs = maker.tokens(sources, bpe, vocab_size, encoding_settings)
                maker.make_way(inputs, _plan_settings(maker.chain.folder, chosen) | computing.settings)
            return _train(Path(out), workers, chosen, stop_at)
        except Exception:
            if workers.leads and not Chain(Path(out, DRAFT)).checkpoints:  # nothing in it is worth a second attempt
                discard(Path(out, DRAFT))
            raise


def _train(out: Path, workers: Workers, chosen: Mapping[str, Any], stop_at: int | None) -> Result:
    """Train on the tokens of the run, or of its replacement; and put that in its place as soon as nothing is lost."""
    folder = workers.after_leader(lambda: out / DRAFT if (out / DRAFT).is_dir() else out)
    tokens, tokenizer = folder / _TOKENS, folder / _TOKENIZER
    plan = Plan("fit", {"tokenizer": tokenizer, "tokens": tokens}, _plan_settings(folder, chosen), build_job)
    result = train(folder, plan, workers, resume=True, stop_at=stop_at)
    if folder == out:
        return result
    if workers.leads and (result.step == result.steps or not (out / WEIGHTS).exists()):
        accept(Chain(folder))
    elif workers.leads:
        log.warning("%s keeps its finished model until the new one, in %s, is finished too", out, folder)
    return workers.after_leader(lambda: result_of(Chain(folder if folder.is_dir() else out)))


class _Maker:
    """Walks along a chain, keeping each link that is the one asked for and still holds, and making the others.

    At the first change to a run that has weights, it turns to a replacement and leaves the run as it is.
    """

    def __init__(self, chain: Chain, resources: Resources) -> None:
        ours = chain.links[0].kind in STAGES if chain.links else bool(chain.damage)
        if not ours and (chain.checkpoints or chain.has_weights):
            raise FileExistsError(f"{chain.folder} holds a model that `run` did not make; choose another folder")
        self.chain, self.resources, self.position = chain, resources, 0

    def tokens(
        self, sources: list[tuple[Path, str]], bpe: dict[str, Any], vocab_size: int | None, encoding: dict[str, Any]
    ) -> dict[str, File]:
        """The tokens and the tokenizer, from the text files and their formats. A dump's clean text stands for it."""
        texts, formats = {}, []
        for number, (path, format) in enumerate(sources):
            file = self.chain.record(path)
            if is_dump(path):
                clean = {"text": f"clean-{number}.jsonl" if number else "clean.jsonl"}
                file = self._ensure("clean", {"dump": file}, clean, {"cleaner": CLEANER_VERSION})["text"]
                format = "jsonl"
            texts[f"text-{number:06}"] = file
            formats.append(format)
        size = _default_vocab_size(texts.values()) if vocab_size is None else vocab_size
        made = self._ensure(
            "tokenizer", texts, {"tokenizer": _TOKENIZER}, bpe | {"vocab_size": size, "formats": formats}
        )
        names = dict(zip(("tokens", "manifest", "index"), file_names(_TOKENS), strict=True))
        return made | {"tokens": self._ensure("tokens", texts | made, names, encoding | {"formats": formats})["tokens"]}

    def make_way(self, inputs: dict[str, File], settings: dict[str, Any]) -> None:
        """Leave a chain whose plan, if it has one, is this one. There is a replacement only if that is where it is."""
        if self._changes_here("fit", inputs, settings):
            self._drop_rest()
        elif self.chain.folder == self.chain.home and (self.chain.home / DRAFT).is_dir():
            log.warning("dropping the unfinished replacement in %s, which had other settings", self.chain.home / DRAFT)
        if self.chain.folder == self.chain.home:
            discard(self.chain.home / DRAFT)

    def _ensure(self, kind: str, inputs: dict[str, File], names: dict[str, str], settings: Any) -> dict[str, File]:
        """The outputs of the next link, made now unless they are there."""
        changes = self._changes_here(kind, inputs, settings)
        if not changes and self.chain.holds(link := self.chain.links[self.position]):
            log.info("%s: already holds", kind)
        elif not changes:
            self._make(kind, inputs, names, link.settings)  # as it was made then, which restores a lost output
            if not self.chain.holds(link):
                changes = ["its outputs differ"]
                self._turn_away(changes)
        if changes:
            outputs = self._make(kind, inputs, names, settings)
            self._drop_rest()
            self.chain.append(kind, inputs, outputs, settings, packages=STAGES[kind].packages)
        self.position += 1
        return self.chain.links[self.position - 1].outputs

    def _changes_here(self, kind: str, inputs: Mapping[str, File], settings: Mapping[str, Any]) -> list[str]:
        """Each way in which the next link is not this one, in the chain where it may be made."""
        if (changes := self._changes(kind, inputs, settings)) and self._turn_away(changes):
            return self._changes(kind, inputs, settings)
        return changes

    def _changes(self, kind: str, inputs: Mapping[str, File], settings: Mapping[str, Any]) -> list[str]:
        if self.position == len(self.chain.links):
            return ["it is missing"]
        link = self.chain.links[self.position]
        if link.kind != kind or hashes(link.inputs) != hashes(inputs):
            return ["its inputs have changed"]
        recorded = UNRECORDED | link.settings if kind in PLANS else link.settings
        return differences({**recorded, **dict.fromkeys(METHOD)}, {**settings, **dict.fromkeys(METHOD)})

    def _turn_away(self, changes: list[str]) -> bool:
        """Say why the next link is redone. If that would cost the run its weights, go on in a replacement."""
        if self.position < len(self.chain.links):
            name = self.chain.links[self.position].path.name
            log.warning("redoing %s and all that follows: %s", name, "; ".join(changes))
        if self.chain.folder != self.chain.home or not (self.chain.checkpoints or self.chain.has_weights):
            return False
        self.chain = draft_of(self.chain, self.position)
        return True

    def _drop_rest(self) -> None:
        self.chain.truncate(self.position)
        (self.chain.folder / WEIGHTS).unlink(missing_ok=True)  # only a replacement can have any here

    def _make(self, kind: str, inputs: dict[str, File], names: dict[str, str], settings: Any) -> dict[str, Path]:
        start, paths = time.perf_counter(), {role: self.chain.locate(file) for role, file in inputs.items()}
        outputs = {role: self.chain.folder / name for role, name in names.items()}
        STAGES[kind].make(paths, outputs, settings, self.resources)
        log.info("%s: wrote %s in %.1f s", kind, next(iter(outputs.values())), time.perf_counter() - start)
        return outputs


def _sources(files: StrPath | Iterable[StrPath], out: StrPath, reading: dict[str, Any]) -> list[tuple[Path, str]]:
    """Each input file, with the format in which it is read."""
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    for path in map(Path, given):
        if path.is_dir() and Path(out).resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{out} is inside the input folder {path}, so it would be read as text next time")
    asked_field = None if reading["field"] == DEFAULT_FIELD else reading["field"]
    options: dict[str, Any] = {**reading, "field": asked_field}
    texts = leantok.read_texts(given, **options)
    for name in texts.files:
        if not os.path.isfile(name):
            raise ValueError(f"{name} is not a regular file; a run reads its text more than once")
    return list(zip(map(Path, texts.files), texts.formats, strict=True))


def _check_tokenizer(settings: Mapping[str, Any], resources: Resources) -> None:
    """Refuse a mistake in the tokenizer's settings now, and not after a dump is cleaned: try them on a word."""

    def unsaid(_: logging.LogRecord) -> bool:
        return False

    logging.getLogger("leantok").addFilter(unsaid)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that the vocabulary is not filled
            tokenizer_from(["word"], settings, Resources(1, resources.memory_limit))
    finally:
        logging.getLogger("leantok").removeFilter(unsaid)


def _default_vocab_size(texts: Iterable[File]) -> int:
    size = sum(file.digest.size for file in texts)
    return min(VOCAB_SIZE, max(_SMALLEST_VOCAB, 256 + size // _BYTES_PER_MERGE))


def _plan_settings(folder: Path, chosen: Mapping[str, Any]) -> dict[str, Any]:
    count = len(TokenFile.open(folder / _TOKENS))
    length = min(TrainConfig.seq_len, max(_SHORTEST_SEQUENCE, count // _FEWEST_WINDOWS))
    return plan_settings(folder / _TOKENS, folder / _TOKENIZER, {"seq_len": length, **chosen})
