"""Checking that a run's files are the recorded ones, and that each link builds on those before it."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from leantok_train.model.config import configs_from
from leantok_train.record.chain import LOG, PLANS, WEIGHTS, Chain, File, Link, StrPath, hashes, log_line

HOLDS, BROKEN, MISMATCH, ELSEWHERE = "holds", "broken", "does not match", "another environment"

# The kinds of link that each kind may come after.
_MAY_FOLLOW: dict[str, tuple[str | None, ...]] = {
    "clean": (None, "clean"),
    "tokenizer": (None, "clean"),
    "tokens": ("tokenizer",),
    "copy": (None,),
    "fit": ("tokens", "copy"),
    "sft": ("copy",),
    "checkpoint": (*PLANS, "checkpoint"),
    "model": ("checkpoint",),
}


@dataclass(frozen=True)
class Verdict:
    """What `verify` found. It is true only if `status` is "holds".

    The other statuses are "broken" (a file or link is not as recorded), "does not match" (a replay gave other bits)
    and "another environment" (it did, but on other hardware or software, which proves nothing either way).
    `unchecked` has the paths of the source texts that a run which holds records, but which were not found.
    """

    status: str
    message: str
    unchecked: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == HOLDS


def first_break(chain: Chain, files: Files) -> str | None:
    """What is wrong with the first link that does not hold, if there is one."""
    for index, link in enumerate(chain.links):
        try:
            files.check(link)
            _check_place(link, chain.links[:index])
        except ValueError as error:
            return f"{link.path.name}: {error}"
        except (KeyError, TypeError, AttributeError) as error:
            return f"{link.path.name}: a field is missing or malformed ({error!r})"
    if not chain.damage and not chain.finished and chain.has_weights:
        return f"no link records {chain.folder / WEIGHTS}"
    return chain.damage


class Files:
    """Checks each recorded file once, and remembers where it was."""

    def __init__(self, chain: Chain, sources: StrPath | None) -> None:
        self.chain, self.sources = chain, sources
        self.found: dict[File, Path] = {}
        self.absent: list[File] = []

    def check(self, link: Link) -> None:
        for file in (*link.inputs.values(), *link.outputs.values()):
            if file in self.found or file in self.absent:
                continue
            path = self.chain.locate(file)
            if file.outside and not os.path.exists(path):
                if link.kind == "copy":  # the run has the same bytes
                    continue
                if self.sources is None:
                    self.absent.append(file)
                    continue
                path = Path(self.sources, path.name)
            self.found[file] = self.chain.checked(file, path)


def _check_place(link: Link, earlier: list[Link]) -> None:
    """Refuse a link whose hashes are right, but which does not build on the links before it."""
    before = earlier[-1] if earlier else None
    if (before.kind if before else None) not in _MAY_FOLLOW.get(link.kind, ()):
        raise ValueError(f"a link of the kind {link.kind!r} cannot come here")
    if link.kind == "copy":
        for role, file in link.inputs.items():
            _require(file.digest == link.outputs[role].digest, f"its {role} is not a copy of {file.path}")
    if before is None:
        return
    if link.kind == "tokenizer":
        _require(all(past.outputs["text"] in link.inputs.values() for past in earlier), "it omits the clean text")
    elif link.kind == "tokens":
        _require(hashes(link.inputs) == hashes(before.inputs | before.outputs), "its text or tokenizer is another")
    elif link.kind in PLANS:
        _require(link.inputs == before.handed_on, "its inputs are not what the link before it made")
        configs_from(link.settings["model"] | link.settings["train"])
    elif link.kind == "checkpoint":
        _check_checkpoint(link, before, next(past for past in earlier if past.kind in PLANS))
    elif link.kind == "model":
        _require(before.facts["step"] == before.settings["train"]["steps"], "it comes before the last step")
        recorded = link.outputs["model"].path, link.outputs["log"].path
        _require(recorded == (WEIGHTS, LOG), f"it records other files in place of {WEIGHTS} and {LOG}")
        _require(link.outputs["model"].digest == before.outputs["model"].digest, "it is not the last checkpoint")
        log = b"".join(log_line(record) for past in earlier for record in past.facts.get("log", ()))
        _require(link.outputs["log"].digest.sha256 == hashlib.sha256(log).hexdigest(), "its log is another run's")


def _check_checkpoint(link: Link, before: Link, plan: Link) -> None:
    facts, start = link.facts, before.facts.get("step", 0)
    _require(link.settings == plan.settings, "its config is not the plan's")
    _require(facts["input_sha256"] == hashes(plan.inputs), "its data or tokenizer is not the plan's")
    _require(facts["previous_checkpoint"] == (None if before is plan else before.sha256), "it follows another one")
    _require(set(link.outputs) == {"model", "optimizer"} and isinstance(facts["environment"], dict), "it is incomplete")
    steps = [record["step"] for record in facts["log"]]
    in_order = steps == list(range(start + 1, start + 1 + len(steps))) and steps[-1:] == [facts["step"]]
    _require(in_order and facts["step"] <= plan.settings["train"]["steps"], "its steps are out of order")


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
