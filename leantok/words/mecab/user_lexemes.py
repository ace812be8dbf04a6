"""Turning the user's entries into lexemes: their contexts, their features, and above all their costs."""

from __future__ import annotations

from functools import cached_property

from leantok.words.lexicon.entries import Entry
from leantok.words.mecab.features import Features, KoreanFeatures, is_japanese, likely_layout
from leantok.words.mecab.user_words import UserWords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from leantok.words.mecab.search import MecabEngine
    from leantok.words.mecab.tagging import Tagging
    from leantok.words.mecab.user_files import Row

    Ids = tuple[int, int, int, int]  # left ID, right ID, part-of-speech ID, cost
    UserLexeme = tuple[Ids, str, int, bool, Sequence[tuple[str, str]]]  # as `UserWords.add` takes them

# Nouns that lend their contexts to words with no tag. A Korean particle depends on whether a consonant ends the word.
MODEL_NOUNS = {False: ("言葉", "나무"), True: ("言葉", "사람")}
MARGIN = 3000  # for each character but the first: by how much a word is made cheaper than the way it is cut without it
LONG = 5  # characters; such a word gets the margin if the dictionary has it, but prefers its parts
SHORT = 2  # characters; such a word is often a chance part of a longer one
FORCE = 50_000  # the bonus for each character of a word that always wins; more than any path's costs can differ by
MAX_WEIGHED = 1024  # characters that count toward a bonus, so that it cannot overflow
SKIPPED = " \t\n\v"
FIRST_SYLLABLE, LAST_SYLLABLE, FINALS = 0xAC00, 0xD7A3, 28


def user_words(engine: MecabEngine, entries: Iterable[Entry]) -> UserWords:
    """The words of `entries`, priced for the dictionary of `engine`, which has no user words."""
    by_surface: dict[str, dict[Entry, None]] = {}
    for entry in map(_unspaced, entries):
        if entry.frequency == 0 or not entry.surface:
            by_surface.pop(entry.surface, None)
        else:
            by_surface.setdefault(entry.surface, {})[entry] = None
    words, pricing = UserWords(engine.dictionary), Pricing(engine)
    for surface, distinct in by_surface.items():
        words.add(surface, [lexeme for entry in distinct for lexeme in pricing.lexemes(entry)])
    return words


def _unspaced(entry: Entry) -> Entry:
    """The search skips whitespace before it looks for a word, so no word can begin with any."""
    surface = entry.surface.lstrip(SKIPPED)
    return entry if surface == entry.surface else Entry(surface, *entry.fields()[1:])


class Pricing:
    """Makes the lexemes of entries, for one dictionary."""

    def __init__(self, engine: MecabEngine) -> None:
        self._engine = engine
        self._dictionary = engine.dictionary
        self._nouns = {closed: self._model_noun(nouns) for closed, nouns in MODEL_NOUNS.items()}
        self._is_korean = isinstance(self._nouns[True][1], KoreanFeatures)

    @cached_property
    def _tagging(self) -> Tagging:
        from leantok.words.mecab.tagging import tagging_of

        return tagging_of(self._dictionary)

    def lexemes(self, entry: Entry) -> Iterator[UserLexeme]:
        """A stated cost is followed. Otherwise the word costs what it needs to win where it is meant."""
        surface, row = entry.surface, self._row(entry)
        if row is not None and self._is_foreign(row):
            entry, row = Entry(surface), None  # under `auto`, every language is given every word
        features = self._features(entry, row, surface, entry.reading)
        ids = self._ids(entry, row, features)
        if entry.cost is not None:
            yield ids, features.line(), 0, True, ()
        elif row is not None and row.always_wins:
            parts = row.parts if sum(len(part) for part, _ in row.parts) == len(surface) else ()
            lines = [(part, self._features(entry, row, part, reading).line()) for part, reading in parts]
            bonus = FORCE * min(len(surface), MAX_WEIGHED) - FORCE // 2  # so that one long word beats two short ones
            yield ids, features.line(), bonus, False, lines
        else:
            yield from self._priced(entry, ids, features)

    def _priced(self, entry: Entry, ids: Ids, features: Features) -> Iterator[UserLexeme]:
        """The word costs as its kind does, or less where that is needed to beat the dictionary's cut of it alone.

        A word that the dictionary finds already gets no margin, as any would take letters from its neighbours.
        """
        surface, dictionary = entry.surface, self._dictionary
        known = {number: dictionary.lexeme(number) for number in dictionary.look_up(surface)}
        rival, tokens = self._engine.weigh(surface[:MAX_WEIGHED])
        is_tagged = entry.pos is not None or entry.lemma is not None or entry.reading is not None
        is_found = tokens == 1 or (bool(known) and len(surface) < LONG)
        if tokens == 1 and not is_tagged and (known or surface.isdecimal()):
            return
        target = rival - 1 if is_found else rival - MARGIN * (min(len(surface), MAX_WEIGHED) - 1)
        bonus = max(min((self._cost_alone(each) - target for each in known.values()), default=0), 1)
        needs_own = not known or entry.pos is not None
        for number, known_ids in known.items():  # it keeps the contexts that the dictionary has for it
            if entry.pos is None:
                theirs = dictionary.split(dictionary.line(number, surface))
                yield known_ids, theirs.with_tags(entry.lemma, entry.reading).line(), bonus, False, ()
            elif self._stands_for(features, known_ids):
                needs_own = False
                yield known_ids, features.line(), bonus, False, ()
        if needs_own:
            bonus = self._cost_alone(ids) - target
            yield ids, features.line(), bonus if tokens == 1 and len(surface) <= SHORT else max(bonus, 0), False, ()

    def _cost_alone(self, ids: Ids) -> int:
        """The cost of a text that is this one lexeme."""
        left_id, right_id, _, cost = ids
        return self._dictionary.connection(0, left_id) + cost + self._dictionary.connection(right_id, 0)

    def _stands_for(self, features: Features, known: Ids) -> bool:
        """Whether the user's word takes the place of one that the dictionary has: a noun does that of any noun."""
        return self._tagging.pos_of(known)[:1] == features.pos[:1] or self._tagging.likest(features) is None

    @staticmethod
    def _row(entry: Entry) -> Row | None:
        if entry.row is None:
            return None
        from leantok.words.mecab.user_files import Row

        return Row._make(entry.row)  # type: ignore[arg-type]

    def _is_foreign(self, row: Row) -> bool:
        """Whether the tags of a row are Korean and the dictionary is Japanese, or the other way round."""
        if not row.features or row.shape == self._dictionary.shape or type(self._nouns[True][1]) is Features:
            return False
        return is_japanese(row.features) if self._is_korean else likely_layout(row.features) is KoreanFeatures

    def _features(self, entry: Entry, row: Row | None, surface: str, reading: str | None) -> Features:
        """A row's own, or else those of a common noun with the entry's tags in their places."""
        _, noun, spelled = self._nouns[_is_closed(surface)]
        if row is not None and row.features:
            return type(noun)(row.features)
        features = noun.with_fields(dict.fromkeys(spelled, surface))
        if entry.pos is not None:
            features = features.with_pos(entry.pos, _is_closed(surface))
        return features.with_tags(entry.lemma, reading) if entry.lemma or reading else features

    def _ids(self, entry: Entry, row: Row | None, features: Features) -> Ids:
        """The stated IDs; else those of the tag; else, for a tag that the dictionary lacks, those of a common noun."""
        left_id, right_id, pos_id, cost = self._nouns[_is_closed(entry.surface)][0]
        if row is not None and row.contexts is not None:
            left_id, right_id = self._stated_contexts(entry, row.contexts, row.shape)
            pos_id = self._tagging.pos_id(features) if row.pos_id is None else row.pos_id
        elif entry.pos is not None and (contexts := self._tagging.contexts(features)):
            left_id, right_id = contexts
            pos_id = self._tagging.pos_id(features)
            if entry.cost is None and (kind := self._tagging.likest(features)):
                cost = kind.cost
        return left_id, right_id, pos_id, cost if entry.cost is None else entry.cost

    def _stated_contexts(self, entry: Entry, ids: tuple[int, int], shape: tuple[int, int] | None) -> tuple[int, int]:
        right_ids, left_ids = self._dictionary.shape
        if shape not in (None, self._dictionary.shape):
            cause = "was compiled for another dictionary than"
        elif not (0 <= ids[0] < left_ids and 0 <= ids[1] < right_ids):
            cause = f"has the context IDs {ids[0]} and {ids[1]}, which are past the {left_ids} and {right_ids} of"
        else:
            return self._dictionary.contexts(*ids)
        raise ValueError(f"the user word {entry.surface!r:.60} {cause} {self._dictionary.source}")

    def _model_noun(self, nouns: tuple[str, ...]) -> tuple[Ids, Features, list[int | None]]:
        """A noun's IDs and cost, its features without what is its own, and the fields that spelled it."""
        dictionary = self._dictionary
        noun = next(filter(dictionary.look_up, reversed(nouns)), "")
        numbers = dictionary.look_up(noun) or dictionary.guesses_of(0)
        number = min(numbers, key=lambda number: dictionary.lexeme(number)[-1])
        features = dictionary.split(dictionary.line(number, noun))
        spelled: list[int | None] = [i for i, field in enumerate(features) if field in nouns]
        return dictionary.lexeme(number), features.only_pos(), spelled


def _is_closed(word: str) -> bool:
    """Whether a Hangul syllable with a final consonant ends `word`."""
    return FIRST_SYLLABLE <= ord(word[-1]) <= LAST_SYLLABLE and (ord(word[-1]) - FIRST_SYLLABLE) % FINALS != 0
