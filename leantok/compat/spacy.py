"""A `Segmenter` as the tokenizer of a spaCy pipeline, which keeps it through `to_disk` and `load`.

spaCy finds it by the entry point `leantok.Segmenter.v1`, so a program that loads the pipeline need not import this.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from leantok.words.segmenter import Segmenter


class Tokenizer(DummyTokenizer):
    """It has nothing to save: the pipeline's config holds the segmenter's options."""

    def __init__(self, vocab: Vocab, segmenter: Segmenter) -> None:
        self.vocab, self.segmenter = vocab, segmenter

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []  # spaCy keeps one space after a token as a flag of that token
        for token in self.segmenter.segment(text):
            if token == " " and spaces and not spaces[-1]:
                spaces[-1] = True
            else:
                words.append(token)
                spaces.append(False)
        return Doc(self.vocab, words=words, spaces=spaces)


@registry.tokenizers("leantok.Segmenter.v1")
def create_tokenizer(
    lang: str = "auto",
    engine: str | None = None,
    dictionary: Any = None,
    words: Any = None,
    model: str | None = None,
    repair: bool = False,
) -> Callable[[Language], Tokenizer]:
    """The arguments are `Segmenter`'s, as far as a config can hold them: lists of words, and paths."""
    segmenter = Segmenter(lang, engine=engine, dictionary=dictionary, words=words, model=model, repair=repair)
    return lambda nlp: Tokenizer(nlp.vocab, segmenter)
