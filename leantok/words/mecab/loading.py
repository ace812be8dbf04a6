"""Making the MeCab engine: finding a dictionary, reading its settings, and laying the user's words over it."""

from __future__ import annotations

import os
from functools import lru_cache

from leantok._runtime.mapped import Tables, is_tables
from leantok.words.mecab.search import MecabEngine
from leantok.words.mecab.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from leantok.words.lexicon.entries import Entry
    from leantok.words.mecab.dictionary import MecabDictionary

FILES = ("sys.dic", "unk.dic", "matrix.bin", "char.bin", "dicrc")


def open_engine(
    path: str | os.PathLike[str], entries: Sequence[Entry] = (), settings: Settings | None = None
) -> MecabEngine:
    """The engine for the dictionary at `path`, with the user words `entries`. `settings` overrule its dicrc."""
    dictionary = open_dictionary(path)
    settings = settings or Settings()
    settings.read(dictionary.definition("dicrc") or b"", os.path.join(dictionary.source, "dicrc"))
    engine = MecabEngine(dictionary, settings)
    if not entries and not settings.user_files:
        return engine
    from leantok.words.mecab.user_lexemes import user_words

    if settings.user_files:
        from leantok.words.mecab.user_files import read_compiled

        entries = [*(entry for file in settings.user_files for entry in read_compiled(file)), *entries]
    return MecabEngine(dictionary, settings, user_words(engine, entries))


def open_dictionary(path: str | os.PathLike[str]) -> MecabDictionary:
    """The dictionary in a folder, or in a compact file. All the engines on it share one mapping."""
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(
            f"the mecab engine needs a MeCab dictionary's folder or compact file, not {type(path).__name__}; "
            "to add words, use words="
        )
    folder = os.path.abspath(path)
    if os.path.isfile(folder) and not is_compact(folder):
        raise FileNotFoundError(
            f"{folder}: neither a MeCab dictionary's folder nor a compact one from `leantok dict --mecab`; "
            "a word list or a user dictionary goes in words="
        )
    paths = [folder] if is_compact(folder) else [os.path.join(folder, name) for name in FILES]
    if missing := [os.path.basename(path) for path in paths if not os.path.isfile(path)]:
        raise FileNotFoundError(f"{folder}: not the folder of a compiled MeCab dictionary: no {', '.join(missing)}")
    return _open(folder, tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)))


@lru_cache(maxsize=8)
def _open(path: str, versions: object) -> MecabDictionary:
    """`versions` changes when a file is replaced."""
    if os.path.isdir(path):
        from leantok.words.mecab.folder import FolderDictionary

        return FolderDictionary(path)
    from leantok.words.mecab.compact_file import CompactDictionary

    return CompactDictionary(path)


def is_compact(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a file of leantok's, and so no folder of MeCab's."""
    return os.path.isfile(path) and is_tables(path)


def verify_dictionary(path: str | os.PathLike[str]) -> None:
    """Raise ValueError if `path` is a compact dictionary whose checksum shows damage. MeCab's files have none."""
    if is_compact(path):
        from leantok.words.mecab.compact_file import KIND, VERSION

        Tables.open(path, KIND, VERSION).verify()  # a mapping of its own, so that the pages do not stay
