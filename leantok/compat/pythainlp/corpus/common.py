"""The word lists of `pythainlp.corpus.common` that are in the public domain. Each is read when first asked for."""

from __future__ import annotations

from functools import cache

from leantok._runtime.mapped import Tables
from leantok.words.lexicon.dictionary import built_path, bundled_dictionary

PROVINCE_FIELDS = ("name_th", "abbr_th", "name_en", "abbr_en")


@cache
def thai_words() -> frozenset[str]:
    """The default word list. The set takes several times the dictionary's memory."""
    return frozenset(bundled_dictionary("th.dictionary"))


@cache
def thai_stopwords() -> frozenset[str]:
    return frozenset(_lines("stopwords"))


@cache
def thai_syllables() -> frozenset[str]:
    return frozenset(_lines("syllables"))


@cache
def thai_negations() -> frozenset[str]:
    return frozenset(_lines("negations"))


@cache
def countries() -> frozenset[str]:
    return frozenset(_lines("countries"))


def provinces(details: bool = False) -> frozenset[str] | list[dict[str, str]]:
    """The Thai names of the provinces; with `details`, their names and abbreviations in Thai and English."""
    rows = [dict(zip(PROVINCE_FIELDS, line.split(","), strict=True)) for line in _lines("provinces")]
    return rows if details else frozenset(row["name_th"] for row in rows)


def _lines(name: str) -> list[str]:
    return str(Tables.open(built_path("th.lists"), "word lists", 1)[name], "utf-8").split("\n")
