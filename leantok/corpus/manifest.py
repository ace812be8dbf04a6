"""Manifests: versioned JSON documents with one spelling. The digests that they record are public under this name."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from leantok._runtime.files import atomic_write
from leantok.corpus.digests import DamagedFileError as DamagedFileError
from leantok.corpus.digests import FileDigest as FileDigest
from leantok.corpus.digests import digest_file as digest_file
from leantok.corpus.digests import file_sha256 as file_sha256
from leantok.corpus.digests import verify_chunk as verify_chunk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.corpus.readers.sources import Path

MAX_MANIFEST_BYTES = 256 << 20


def manifest_bytes(kind: str, version: int, fields: Mapping[str, Any]) -> bytes:
    """A manifest's one spelling, so that equal manifests have equal hashes."""
    document = {**fields, "format": kind, "version": version}
    return json.dumps(document, indent=2, sort_keys=True, allow_nan=False).encode() + b"\n"


def write_manifest(path: Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    """Save `fields` as JSON, with `kind` under "format" and `version` under "version"."""
    with atomic_write(path) as file:
        file.write(manifest_bytes(kind, version, fields))


def read_manifest(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The fields of a manifest of this `kind`, written in `version` or an earlier one."""
    name = os.fspath(path)
    if os.path.getsize(path) > MAX_MANIFEST_BYTES:
        raise ValueError(f"{name} is larger than a manifest's limit of {MAX_MANIFEST_BYTES >> 20} MiB")
    with open(path, "rb") as file:
        try:
            document = json.load(file)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{name} is not valid JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise ValueError(f'{name} is not a manifest of the format "{kind}"')
    if type(found := document.get("version")) is not int or found < 1:
        raise ValueError(f"{name} has no valid version")
    if found > version:
        raise ValueError(f"{name} has version {found}, and this leantok reads up to {version}; upgrade leantok")
    return document
