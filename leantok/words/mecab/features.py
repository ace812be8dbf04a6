"""A word's features, and where each family of dictionaries keeps the part of speech, the lemma and the reading."""

from __future__ import annotations

from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

BLANK = "*"
POS_FIELDS = 2  # what a token keeps of the word that it starts in, if its cuts were moved


class Features(tuple[str, ...]):
    """The features of a dictionary of no known family, which begin with the part of speech as all do."""

    __slots__ = ()
    LEMMA: int | None = None
    READING: int | None = None
    POS_DEPTH = POS_FIELDS  # the first fields, which say what kind of word it is
    SIZE = POS_FIELDS  # how many fields a known word has

    pos = property(itemgetter(0))

    @classmethod
    def parse(cls, line: str) -> Features:
        """The fields of a line. Those with a comma or a quote stand in quotes, as in CSV."""
        if '"' not in line:
            return cls(line.split(","))
        import csv

        try:
            return cls(next(csv.reader([line])))
        except csv.Error as error:
            raise ValueError(f"the features {line!r:.60} are unreadable: {error}") from None

    @property
    def lemma(self) -> str | None:
        return self.stated(self.LEMMA)

    @property
    def reading(self) -> str | None:
        return self.stated(self.READING)

    def stated(self, index: int | None) -> str | None:
        """The field `index`, unless it is missing or blank."""
        return self[index] if index is not None and index < len(self) and self[index] not in ("", BLANK) else None

    def only_pos(self) -> Features:
        return type(self)((*self[:POS_FIELDS], *[BLANK] * (len(self) - POS_FIELDS)))

    def with_pos(self, pos: str, is_closed: bool) -> Features:
        """A copy for the tag `pos`, as `名詞` or `名詞,固有名詞,人名`. A consonant ends the word if it `is_closed`."""
        return self.with_fields({**dict.fromkeys(range(POS_FIELDS), BLANK), **dict(enumerate(pos.split(",")))})

    def with_tags(self, lemma: str | None, reading: str | None) -> Features:
        """A copy in which those that are not None stand in their places."""
        return self.with_fields({self.LEMMA: lemma, self.READING: reading})

    def with_fields(self, values: dict[int | None, str | None]) -> Features:
        fields = list(self)
        for index, value in values.items():
            if index is not None and value is not None:
                fields += [BLANK] * (max(index + 1, self.SIZE) - len(fields))
                fields[index] = value
        return type(self)(fields)

    def line(self) -> str:
        """The features as a dictionary writes them."""
        line = ",".join(self)
        if '"' not in line and line.count(",") < len(self):
            return line
        return ",".join('"' + field.replace('"', '""') + '"' if {*field} & {*',"'} else field for field in self)


class IpadicFeatures(Features):
    __slots__ = ()
    LEMMA, READING, POS_DEPTH, SIZE = 6, 7, 6, 9


class JumanFeatures(Features):
    __slots__ = ()
    LEMMA, READING, POS_DEPTH, SIZE = 4, 5, 4, 7


class UnidicFeatures(Features):
    __slots__ = ()
    LEMMA, POS_DEPTH, SIZE = 7, 6, 17

    @property
    def READING(self) -> int:  # type: ignore[override]
        """The releases differ: `kana` where there is one, else `pron`."""
        return {26: 17, 29: 20}.get(len(self), 9)


class KoreanFeatures(Features):
    """mecab-ko-dic has no field for the lemma. An inflected form lists its morphemes, as `가/VV/*+ㄴ다/EF/*`."""

    __slots__ = ()
    READING, POS_DEPTH, SIZE = 3, 3, 8
    CLOSED, TYPE, MORPHEMES = 2, 4, 7

    @property
    def lemma(self) -> str | None:
        morphemes = self.stated(self.MORPHEMES)
        if morphemes and self[self.TYPE] not in ("Compound", "Preanalysis"):
            return morphemes.partition("/")[0]
        return self.reading

    def with_pos(self, pos: str, is_closed: bool) -> Features:
        return Features.with_pos(self.with_fields({self.CLOSED: "T" if is_closed else "F"}), pos, is_closed)

    def with_tags(self, lemma: str | None, reading: str | None) -> Features:
        tagged = self.with_fields({self.READING: reading})
        if lemma is None or lemma == tagged.lemma:
            return tagged
        return tagged.with_fields({self.TYPE: BLANK, self.MORPHEMES: f"{lemma}/{self.pos}/{BLANK}"})


# By the part of speech that a dictionary gives to a character of no class.
LAYOUTS = {"記号": IpadicFeatures, "補助記号": UnidicFeatures, "特殊": JumanFeatures, "SY": KoreanFeatures}


def layout_of(default_line: str) -> type[Features]:
    """The class for a dictionary whose default unknown word has the features `default_line`."""
    return LAYOUTS.get(default_line.partition(",")[0], Features)


def likely_layout(features: Sequence[str]) -> type[Features]:
    """The class for a row of a user dictionary, where no system dictionary tells."""
    if len(features) <= KoreanFeatures.SIZE + 1 and features[0].isascii() and features[0].isupper():
        return KoreanFeatures
    return UnidicFeatures if len(features) >= UnidicFeatures.SIZE else IpadicFeatures


def is_japanese(features: Sequence[str]) -> bool:
    """Whether the part of speech is a Japanese word, as nearly all end: 名詞, 記号, 接尾辞."""
    return features[0].endswith(("詞", "号", "辞"))
