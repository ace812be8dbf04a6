"""What leantok has of `pythainlp.corpus`."""

from leantok.compat.pythainlp.corpus.common import (
    countries,
    provinces,
    thai_negations,
    thai_stopwords,
    thai_syllables,
    thai_words,
)

__all__ = ["countries", "provinces", "thai_negations", "thai_stopwords", "thai_syllables", "thai_words"]
