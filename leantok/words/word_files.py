"""Reading user words from a file, whichever tool it was written for."""

from __future__ import annotations

import os

from leantok.words.lexicon.dictionary import Dictionary, is_compiled
from leantok.words.lexicon.entries import LIST_FORMATS, Entry

FORMATS = (*LIST_FORMATS, "mecab")


def read_words(
    path: str | os.PathLike[str], *, format: str | None = None, encoding: str = "utf-8-sig", errors: str = "strict"
) -> list[Entry]:
    """The entries of a word list or of a compiled dictionary, in their order.

    Args:
        path: The file.
        format: "words" (one a line), "jieba" (`word [frequency] [tag]`), "counts" (`count word`), "csv" (TSV too)
            or "mecab" (the user dictionaries of MeCab, compiled too, of Janome and of Kuromoji).
            With None, the file must show which it is.
        encoding: Its text encoding.
        errors: With "skip", bad lines are left out, and one warning counts them.
    """
    from leantok.words.lexicon import wordlist  # not at the top: commands import this module for FORMATS alone
    from leantok.words.mecab import user_files

    if format is not None and format not in FORMATS:
        raise ValueError(f"a word list has no format {format!r}; choose from {', '.join(FORMATS)}")
    if is_compiled(path):
        return list(Dictionary.load(path).entries())
    if user_files.is_compiled(path):
        return user_files.read_compiled(path)
    name, lines = os.fspath(path), wordlist.read_lines(path, encoding)
    if format == "mecab" or (format is None and user_files.looks_like_rows(lines)):
        return user_files.read_rows(lines, name, errors)
    return wordlist.parse_word_list(lines, name, format, errors)
