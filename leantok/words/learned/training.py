"""Learning a segmenter from gold data, from nothing or from another model."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from leantok.words.languages import LANGUAGES
from leantok.words.learned.gold import checked_sentences
from leantok.words.learned.model import (
    MAX_BITS,
    MIN_BITS,
    SPELLING_RULES,
    SegmenterModel,
    as_model,
    gap_reader,
    pack_model,
    reader_on,
)
from leantok.words.learned.reader import GapReader
from leantok.words.learned.trainer import Trainer
from leantok.words.lexicon.dictionary import Dictionary, as_dictionary
from leantok.words.mixed.spelling import has_traditional, usual_spelling

if TYPE_CHECKING:
    from leantok.words.lexicon.entries import WordSource

Path = str | os.PathLike[str]

MAX_SENTENCE = 1_000_000  # characters


def train_segmenter(
    gold: Iterable[Sequence[str]],
    lang: str,
    *,
    dictionary: Dictionary | Path | WordSource | None = None,
    base: SegmenterModel | Path | None = None,
) -> SegmenterModel:
    """Learn to cut text as `gold` is cut. The same arguments give the same model, to the byte.

    Args:
        gold: Sentences, each a list of tokens that join to its text; whitespace is a token too.
        lang: Any language code. Where leantok has an established engine, the model also learns from that.
        dictionary: Words that help the model, in place of the language's default: a `Dictionary`, a path or words.
            The model keeps them. `[]` is no dictionary at all.
        base: A model to go on from, its path, or "bundled". The result keeps what `gold` does not contradict.
    """
    if not isinstance(lang, str) or not lang or lang == "auto":
        raise ValueError(f"lang must be the code of one language, such as 'th' or 'km', not {lang!r}")
    sentences = list(checked_sentences(gold))
    if not sentences:
        raise ValueError("the gold data has no sentences")
    for tokens in sentences:
        if sum(map(len, tokens)) > MAX_SENTENCE:
            raise ValueError(f"the gold sentence {''.join(tokens)[:20]!r}... has more than {MAX_SENTENCE:,} characters")
    own = None if dictionary is None else as_dictionary(dictionary)
    if own is not None:
        own.verify()  # or its damage would be saved under the model's checksum
    if base is None:
        return _from_nothing(sentences, lang, own)
    return _adapted(as_model(None if base == "bundled" else base, lang), sentences, own)


def _from_nothing(sentences: list[list[str]], lang: str, dictionary: Dictionary | None) -> SegmenterModel:
    settings = set(LANGUAGES[lang].spelling if lang in LANGUAGES else ["narrow"])
    if dictionary is not None and has_traditional(dictionary.alphabet()):
        settings.discard("simplified")  # or the dictionary's words would never match
    if _has_words_with_spaces(sentences):
        settings.add("joins spaces")
    reader = gap_reader(lang, dictionary, (), "joins spaces" in settings)
    return pack_model(lang, settings, {"weights": learn_weights(respelled(sentences, settings), reader)}, dictionary)


def _adapted(base: SegmenterModel, sentences: list[list[str]], dictionary: Dictionary | None) -> SegmenterModel:
    if base.tables.version == 1:
        raise ValueError(f"{base.tables.source}: a model of format 1 can't be adapted; train it again from its gold")
    base.verify()
    dictionary = base.dictionary if dictionary is None else dictionary
    start = bytes(base.tables["weights"]) if base.has_weights else None
    learned = {"weights": learn_weights(respelled(sentences, base.settings), reader_on(base, dictionary, ()), start)}
    if base.has_rows:  # they stay as they are: weights that correct them learn more from little gold than they do
        learned["rows"] = bytes(base.tables["rows"])
    return pack_model(base.lang, base.settings, learned, dictionary)


def respelled(sentences: Iterable[Sequence[str]], settings: Collection[str]) -> list[list[str]]:
    """The sentences as a model with these settings will see its text."""
    rules = SPELLING_RULES.intersection(settings)
    return [[usual_spelling(token, rules) for token in tokens] for tokens in sentences]


def learn_weights(sentences: Iterable[Sequence[str]], reader: GapReader, base: bytes | None = None) -> bytes:
    """A table of weights for what `reader` sees. It is as large as `base`, or else as the sentences need."""
    trainer = Trainer(reader)
    for tokens in sentences:
        trainer.add("".join(tokens), set(accumulate(map(len, tokens))))
    if base is not None:
        return trainer.fit(len(base).bit_length() - 1, base)
    return trainer.fit(min(max(len(trainer).bit_length() + 2, MIN_BITS), MAX_BITS))


def _has_words_with_spaces(sentences: list[list[str]]) -> bool:
    """Whether whitespace inside a word is the standard, as in Vietnamese, and not a slip here and there."""
    between = sum(token.isspace() for tokens in sentences for token in tokens)
    inside = sum(len(token.split()) > 1 for tokens in sentences for token in tokens)
    return inside * 20 > between
