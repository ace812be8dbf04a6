"""Which files of a folder are its data."""

from __future__ import annotations

import errno
import os

from leantok._runtime.wildcards import expand_wildcards
from leantok.corpus.readers.formats import PLAIN, format_by_suffix
from leantok.corpus.readers.sources import STANDARD_INPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.corpus.readers.sources import Path

_NOTES = ("readme", "license", "licence", "copying", "notice", "citation", "changelog", "sha256sums", "md5sums")
_NOTE_SUFFIXES = ("", ".txt", ".md", ".rst", ".cff", ".bib")
# What `datasets`, Kaggle, Spark and desktops leave beside the data.
_METADATA = (
    *("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "dataset-metadata.json", "croissant.json"),
    *("thumbs.db", "desktop.ini"),
)
_TOOL_FOLDERS = ("__MACOSX", "__pycache__", "_delta_log")
_NEVER_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".md5", ".sha1", ".sha256", ".crc", ".lock")
_BESIDE_RECORDS = (".md", ".rst", ".html", ".svg", ".py", ".ipynb", ".sh", ".yaml", ".yml", ".toml", ".cfg", ".log")


def find_files(paths: Path | Iterable[Path]) -> Iterator[str]:
    """The files that `paths` name, in the order given; a folder stands for the data below it, sorted by name."""
    names = map(os.fsdecode, [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths)
    for path in expand_wildcards(names):
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield path
        else:
            yield from _data_below(path)


def _data_below(folder: str) -> list[str]:
    files = list(_files_below(folder, ()))
    data = [path for path in files if not _is_about_data(path)]
    if any(format_by_suffix(path) != PLAIN for path in data):  # or else pages and scripts may be the corpus
        data = [path for path in data if not path.lower().endswith(_BESIDE_RECORDS)]
    others = [os.path.relpath(path, folder) for path in sorted(set(files).difference(data))]
    named = ", ".join(others[:5]) + (", ..." if len(others) > 5 else "")
    if not data:
        cause = f"The folder holds no data, only {named}" if others else "The folder holds no files"
        raise FileNotFoundError(errno.ENOENT, cause, folder)
    if others:
        import logging

        message = "%s: left out %d of %d files as not data (%s); name a file to have it read"
        logging.getLogger("leantok").warning(message, folder, len(others), len(files), named)
    return data


def _is_about_data(path: str) -> bool:
    folder, name = os.path.split(path)
    stem, suffix = os.path.splitext(name.lower())
    first_word = name.replace("-", ".").replace("_", ".").partition(".")[0]
    if name == "state.json" or (name.startswith("cache-") and suffix == ".arrow"):
        return os.path.exists(os.path.join(folder, "dataset_info.json"))
    # README_zh.md and LICENSE-MIT are notes, and license_plates.txt is not.
    is_note = stem in _NOTES or (first_word.isupper() and first_word.lower() in _NOTES)
    is_marker = name.startswith("_") and not suffix  # _SUCCESS, _common_metadata
    return (is_note and suffix in _NOTE_SUFFIXES) or is_marker or name.lower() in _METADATA or suffix in _NEVER_TEXT


def _files_below(folder: str, parents: tuple[str, ...]) -> Iterator[str]:
    """Every file that is not hidden. Links are followed, except back to a folder above."""
    real = os.path.realpath(folder)
    if real in parents:
        return
    for name in sorted(os.listdir(folder)):
        if not name.startswith(".") and name not in _TOOL_FOLDERS:
            path = os.path.join(folder, name)
            yield from _files_below(path, (*parents, real)) if os.path.isdir(path) else [path]
