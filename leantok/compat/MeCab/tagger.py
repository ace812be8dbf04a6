"""What the taggers of all bindings share: arguments in, an engine and an output format out."""

from __future__ import annotations

import os
import shlex
from importlib import import_module
from importlib.util import find_spec
from typing import NoReturn

from leantok.compat.MeCab.arguments import read_arguments
from leantok.compat.MeCab.formats import writer
from leantok.words.mecab import user_files, word_file
from leantok.words.mecab.loading import open_engine


class DictionaryInfo:
    """What a dictionary's file says of itself. `next` leads from the system dictionary through the user's."""

    def __init__(self, filename: str, header: word_file.Header, following: DictionaryInfo | None) -> None:
        self.filename, self.next = filename, following
        self.charset, self.size, self.type, self.version = header.charset, header.size, header.type, header.version
        self.lsize, self.rsize = header.shape


class BaseTagger:
    """It never changes, so threads can share one."""

    def __init__(self, arguments: str) -> None:
        try:
            folder, self._settings = read_arguments(shlex.split(arguments))
            self._engine = open_engine(folder, (), self._settings)
            self._write = writer(self._engine, self._settings)
            self._info = _info([os.path.join(folder, "sys.dic"), *self._settings.user_files])
        except (OSError, ValueError) as error:  # the originals raise RuntimeError, and programs catch it
            raise RuntimeError(f"cannot make a tagger from the arguments {arguments!r}: {error}") from error


def refuse_nbest(tagger: BaseTagger, *arguments: object, **options: object) -> NoReturn:
    """Stands in for each method that would give several paths."""
    raise NotImplementedError("leantok gives only the one best path: it has no N-best list")


def package_arguments(*packages: str) -> str:
    """The arguments for the first of these dictionary packages that is installed, if any is."""
    for package in filter(find_spec, packages):
        folder = import_module(package).DICDIR
        return shlex.join(["-r", os.path.join(folder, "mecabrc"), "-d", folder]) + " "
    return ""


def _info(paths: list[str]) -> DictionaryInfo:
    path, *others = paths
    return DictionaryInfo(path, user_files.header_of(path), _info(others) if others else None)
