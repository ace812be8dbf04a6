"""The tags of a word that has no MeCab features to carry them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from leantok.words.lexicon.entries import Entry


class Tags(tuple[str, ...]):
    """An empty tuple of features, with the attributes that `Word.pos`, `.lemma` and `.reading` give."""

    pos: str | None = None
    lemma: str | None = None
    reading: str | None = None


def tags_of(pos: str | None, lemma: str | None = None, reading: str | None = None) -> Tags:
    tags = Tags()
    tags.pos, tags.lemma, tags.reading = pos, lemma, reading
    return tags


def tags_by_word(entries: Iterable[Entry]) -> dict[str, Tags]:
    """The tags of each entry that states any. Of two for one word, the later counts."""
    distinct: dict[tuple[str | None, ...], Tags] = {}
    by_word = {}
    for entry in entries:
        stated = entry.pos, entry.lemma, entry.reading
        if any(stated):
            if stated not in distinct:
                distinct[stated] = tags_of(*stated)
            by_word[entry.surface] = distinct[stated]
    return by_word


def in_any_spelling(tags: dict[str, Tags]) -> Callable[[str, Any], Any]:
    """Like `tags.get`, but a word that is not there as it is written is looked for by its usual spelling."""
    from leantok.words.mixed.spelling import OPTIONAL_RULES, usual_spelling

    respelled = {usual_spelling(word, OPTIONAL_RULES): stated for word, stated in tags.items()}

    def get(word: str, default: Any) -> Any:
        return tags[word] if word in tags else respelled.get(usual_spelling(word, OPTIONAL_RULES), default)

    return get
