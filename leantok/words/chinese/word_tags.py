"""`Word.pos` for Chinese. Only `analyze` and the jieba drop-in import this, and so map its tables."""

from __future__ import annotations

from functools import cache

from leantok.words.chinese.tagging import TagModel
from leantok.words.lexicon.word_values import WordValues
from leantok.words.tags import Tags, tags_of

tag_model = cache(TagModel)
_tags_by_name: dict[str, Tags] = {}  # never replaced: payloads point to them


@cache
def _listed_tags() -> WordValues:
    return WordValues("zh.tags")


def tags_of_word(word: str) -> Tags | tuple[()]:
    """The tag that jieba lists for `word`, or else the one that its model finds likeliest. Whitespace has none."""
    if word.isspace():
        return ()
    name = _listed_tags().get(word) or tag_model().likeliest_tag(word)
    return _tags_by_name[name] if name in _tags_by_name else _tags_by_name.setdefault(name, tags_of(name))
