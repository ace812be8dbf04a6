"""A table of rows that learns from gold, and from far more text that a teacher has cut."""

from collections.abc import Sequence

from leantok.words.languages import LANGUAGES
from leantok.words.learned.model import SegmenterModel, pack_model
from leantok.words.learned.ngrams.learning import learn_table
from leantok.words.learned.training import respelled
from leantok.words.lexicon.lexicon import Lexicon

TABLE_SIZE = 2_999_000  # bytes, for a file under 3 MB

Sentences = Sequence[Sequence[str]]


def student(lang: str, gold: Sentences, gold_repeats: int, labelled: Sentences) -> SegmenterModel:
    language = LANGUAGES[lang]
    dictionary = language.default_dictionary()
    settings = [*language.spelling, *(["rows read a dictionary"] if dictionary else [])]
    sentences = respelled([*gold, *labelled], settings)
    repeats = [gold_repeats] * len(gold) + [1] * len(labelled)
    rows = learn_table(sentences, repeats, Lexicon(dictionary, ()) if dictionary else None, TABLE_SIZE)
    return pack_model(lang, settings, {"rows": rows}, None)
