"""A run's record: a list of manifests, each of which binds its inputs, its outputs and the manifest before it.

    [clean →] tokenizer → tokens ┐
                            copy ┴→ fit or sft (the plan) → checkpoint → … → checkpoint → model

A link is written after its outputs, and by a rename, so a run that is killed at any moment leaves a chain that holds.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple, NoReturn

import leantok
from leantok.corpus.manifest import FileDigest, digest_file, manifest_bytes, read_manifest, write_manifest
from leantok_train.model.backend import UNRECORDED

FORMAT, VERSION = "leantok-link", 1
PLANS = ("fit", "sft")
WEIGHTS, LOG = "model.safetensors", "log.jsonl"  # in the run's folder
DRAFT, ACCEPTED = ".replacement", ".replacement-accepted"  # folders in it; see replacement.py

StrPath = str | os.PathLike[str]


class File(NamedTuple):
    """A file as a link records it. The path is relative to the run's folder."""

    path: str
    digest: FileDigest

    @property
    def outside(self) -> bool:
        """Whether the path leaves the run's folder, on any system."""
        return ".." in PureWindowsPath(self.path).parts or bool(PureWindowsPath(self.path).anchor)


class _Fields(dict[str, Any]):
    """One part of a link. A field that it lacks is damage to the file, and is reported as that."""

    def __init__(self, fields: Mapping[str, Any], path: Path, part: str) -> None:
        super().__init__(fields)
        self._path, self._part = path, part

    def __missing__(self, key: str) -> NoReturn:
        raise ValueError(f"{self._path} is damaged: its {self._part} lack {key!r}")


@dataclass(frozen=True)
class Link:
    """One manifest. `inputs` and `outputs` are by role; `facts` are what the stage found, as opposed to was told."""

    path: Path
    sha256: str
    previous: str | None
    kind: str
    inputs: dict[str, File]
    outputs: dict[str, File]
    settings: dict[str, Any]
    facts: dict[str, Any]
    versions: dict[str, str]

    @property
    def handed_on(self) -> dict[str, File]:
        """The inputs of a plan that follows this link."""
        if self.kind == "tokens":
            return {"tokens": self.outputs["tokens"], "tokenizer": self.inputs["tokenizer"]}
        return self.outputs

    @classmethod
    def read(cls, path: Path) -> Link:
        """The link at `path`, unless a single byte of it has changed."""
        document = read_manifest(path, FORMAT, VERSION)
        try:
            spelled = manifest_bytes(FORMAT, document["version"], document)
            sha256 = document.pop("sha256")
            if spelled != path.read_bytes() or sha256 != _hash(document, document["version"]):
                raise ValueError("its content does not have its hash")
            inputs, outputs = (
                {role: File(file["path"], FileDigest.from_json(file)) for role, file in document[side].items()}
                for side in ("inputs", "outputs")
            )
            if any(file.outside for file in outputs.values()):
                raise ValueError("it has an output outside the run")
            document |= {"inputs": inputs, "outputs": outputs}
            parts = ("inputs", "outputs", "settings", "facts", "versions")
            fields = {part: _Fields(document[part], path, part) for part in parts}
            return cls(path, sha256, document["previous"], str(document["kind"]), **fields)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None


class Chain:
    """The links of a run, as far as they follow from one another. `damage` says why there are no more, if some are.

    A replacement's `folder` holds its outputs. Its other paths are taken from `home`, the run that it is to replace.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.home = self.folder.parent if self.folder.name in (DRAFT, ACCEPTED) else self.folder
        self.links: list[Link] = []
        self.damage: str | None = None
        for path in self._manifests():
            try:
                link = Link.read(path)
                if link.previous != self.head or path != self._next_path(link.kind):
                    raise ValueError(f"{path} does not follow from the link before it, which is missing or replaced")
            except ValueError as error:
                self.damage = str(error)
                break
            self.links.append(link)

    @classmethod
    def latest(cls, folder: StrPath) -> Chain:
        """The chain of a run, or of the replacement that is taking its place."""
        return cls(accepted if (accepted := Path(folder, ACCEPTED)).is_dir() else folder)

    @classmethod
    def open(cls, folder: StrPath) -> Chain:
        """The latest chain of a run that must exist."""
        chain = cls.latest(folder)
        if not chain.links and not chain.damage:
            raise FileNotFoundError(f"{folder} is not a run: it has no manifests in chain/")
        return chain

    @property
    def head(self) -> str | None:
        """The last link's hash, which stands for the whole run."""
        return self.links[-1].sha256 if self.links else None

    @property
    def plan(self) -> Link | None:
        """The link that fixes what is trained, and on what."""
        return next((link for link in self.links if link.kind in PLANS), None)

    @property
    def checkpoints(self) -> list[Link]:
        """The checkpoints' links, first to last."""
        return [link for link in self.links if link.kind == "checkpoint"]

    @property
    def step(self) -> int:
        """The step of the last checkpoint, or 0."""
        return self.checkpoints[-1].facts["step"] if self.checkpoints else 0

    @property
    def log(self) -> list[dict[str, Any]]:
        """The record of every step up to the last checkpoint."""
        return [record for link in self.checkpoints for record in link.facts["log"]]

    @property
    def finished(self) -> bool:
        """Whether the final weights are recorded."""
        return bool(self.links) and self.links[-1].kind == "model"

    @property
    def has_weights(self) -> bool:
        """Whether the folder holds final weights, recorded or not."""
        return (self.folder / WEIGHTS).exists()

    @property
    def made(self) -> set[str]:
        """The paths of every link's outputs."""
        return {file.path for link in self.links for file in link.outputs.values()}

    def recorded_settings(self, kind: str) -> dict[str, Any] | None:
        """The settings of the plan, if it is of this kind, with those that older versions left unsaid."""
        plan = self.plan
        return _Fields(UNRECORDED | plan.settings, plan.path, "settings") if plan and plan.kind == kind else None

    def record(self, path: StrPath) -> File:
        """Hash a file for a link."""
        place, folder = Path(path).parent.resolve() / Path(path).name, self.folder.resolve()
        start = folder if place.is_relative_to(folder) else self.home.resolve()
        relative = os.path.relpath(place, start) if place.drive.lower() == start.drive.lower() else place
        return File(Path(relative).as_posix(), digest_file(path))

    def locate(self, file: File) -> Path:
        """Where a recorded file should be."""
        if file.outside:  # ".." is taken from where the run really is
            return Path(os.path.normpath(self.home.resolve() / file.path))
        is_source = self.home != self.folder and file.path not in self.made
        return (self.home if is_source else self.folder) / PurePosixPath(file.path)

    def checked(self, file: File, path: Path | None = None) -> Path:
        """The path of a recorded file, once its bytes have been found to be the recorded ones."""
        path = path or self.locate(file)
        if not os.path.isfile(path):  # Path.is_file raises for a name that is too long
            raise ValueError(f"{path} is missing")
        file.digest.check(path)
        return path

    def holds(self, link: Link) -> bool:
        """Whether a link's outputs are as it recorded them."""
        try:
            for file in link.outputs.values():
                self.checked(file)
        except ValueError:
            return False
        return True

    def append(
        self,
        kind: str,
        inputs: Mapping[str, File],
        outputs: Mapping[str, Path],
        settings: Mapping[str, Any],
        facts: Mapping[str, Any] | None = None,
        packages: Iterable[str] = (),
    ) -> Link:
        """Record a stage whose outputs have been written, with the versions of the `packages` that it used."""
        fields = {
            "kind": kind,
            "previous": self.head,
            "inputs": _files_json(inputs),
            "outputs": _files_json({role: self.record(path) for role, path in outputs.items()}),
            "settings": settings,
            "facts": facts or {},
            "versions": versions(packages),
        }
        path = self._next_path(kind)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_manifest(path, FORMAT, VERSION, fields | {"sha256": _hash(fields, VERSION)})
        self.links.append(Link.read(path))
        return self.links[-1]

    def truncate(self, count: int, *, keep_files: bool = False) -> None:
        """Keep the first `count` links. The others' checkpoints go with them; final weights are only ever replaced."""
        for path in reversed(self._manifests()[count:]):
            path.unlink()
        if not keep_files:
            dropped = [link for link in self.links[count:] if link.kind == "checkpoint"]
            self.remove(file.path for link in dropped for file in link.outputs.values())
        del self.links[count:]
        self.damage = None

    def remove(self, paths: Iterable[str]) -> None:
        """Delete outputs, and a checkpoint's folder once it is empty."""
        for path in sorted(self.folder / PurePosixPath(path) for path in paths):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()

    def _manifests(self) -> list[Path]:
        return sorted(self.folder.glob("chain/[0-9]*.json"))

    def _next_path(self, kind: str) -> Path:
        return self.folder / "chain" / f"{len(self.links):06}-{kind}.json"


def hashes(files: Mapping[str, File]) -> dict[str, str]:
    """Each file's SHA-256, by role."""
    return {role: file.digest.sha256 for role, file in files.items()}


def differences(recorded: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    """Each name whose value differs, with both values where they are short."""
    found = []
    for name in sorted({*recorded, *given}):
        old, new = recorded.get(name), given.get(name)
        if isinstance(old, dict) and isinstance(new, dict) and name in ("model", "train"):
            found += differences(old, new)
        elif old != new:
            found.append(f"{name} differs" if isinstance(old, dict | list) else f"{name} was {old} and is {new}")
    return found


def log_line(record: Mapping[str, Any]) -> bytes:
    """A step's line in `log.jsonl`."""
    return json.dumps({"step": record["step"]} | dict(sorted(record.items()))).encode() + b"\n"


def versions(packages: Iterable[str]) -> dict[str, str]:
    """The versions of leantok, Python and `packages`."""
    found = {"leantok": leantok.__version__, "python": sys.version.split()[0]}
    for name in packages:
        from importlib import metadata  # megabytes, which a native fit never needs

        found[name] = metadata.version(name)
    return found


def _files_json(files: Mapping[str, File]) -> dict[str, Any]:
    return {role: {"path": file.path, **file.digest.to_json()} for role, file in files.items()}


def _hash(fields: Mapping[str, Any], version: int) -> str:
    return hashlib.sha256(manifest_bytes(FORMAT, version, fields)).hexdigest()
