"""Learned segmenters: the stored model, its training, and the engine that runs it."""

from __future__ import annotations

import os
import struct

from leantok._native.mapped import Tables, pack_tables
from leantok.words import dictionary as dictionaries
from leantok.words.dictionary import Dictionary, default_dictionary
from leantok.words.learned_engine import LearnedEngine
from leantok.words.learned_gaps import GapReader
from leantok.words.lexicon import Lexicon
from leantok.words.repair import RepairEngine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from leantok.words.engine import Engine
    from leantok.words.entries import Entry, WordSource

    Path = str | os.PathLike[str]

KIND, VERSION = "segmenter", 2
SETTINGS = struct.Struct("<I")  # flags
JOINS_SPACES = 1
THAI_MODEL = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "th.segmenter")
MIN_BITS, MAX_BITS = 12, 24  # of the index of a weight
MAX_SENTENCE = 1_000_000  # characters

_bundled: dict[str, SegmenterModel] = {}  # mapped once: a second mapping would count as memory again


class SegmenterModel:
    """What `train_segmenter` learned, for `Segmenter(lang, model=...)`. It holds hashed weights and no gold text."""

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, Tables):
            raise TypeError("make a SegmenterModel with train_segmenter(gold, lang) or SegmenterModel.load(path)")
        size = len(tables["weights"])
        if size & (size - 1) or not 1 << MIN_BITS <= size <= 1 << MAX_BITS or len(tables["settings"]) != SETTINGS.size:
            raise tables.damaged("a section has the wrong size")
        self._tables = tables
        self._dictionary = None
        if "dictionary" in tables:
            self._dictionary = Dictionary(
                Tables.from_bytes(bytes(tables["dictionary"]), dictionaries.KIND, dictionaries.VERSION, tables.source)
            )

    @classmethod
    def load(cls, path: Path) -> SegmenterModel:
        """Map the model that `save` wrote."""
        return cls(Tables.open(path, KIND, VERSION))

    @property
    def lang(self) -> str:
        """The language that it was trained for."""
        return str(self._tables["language"], "utf-8", "replace")

    def save(self, path: Path) -> None:
        """Write the model, with its dictionary unless that is the language's default."""
        self._tables.save(path)

    def verify(self) -> None:
        """Read every byte, and raise ValueError if the checksum shows damage."""
        self._tables.verify()

    def __repr__(self) -> str:
        return f"<SegmenterModel {self.lang}, {len(self._tables['weights']):,} weights>"

    def __reduce__(self) -> tuple[type[SegmenterModel], tuple[Tables]]:
        return SegmenterModel, (self._tables,)


def train_segmenter(
    gold: Iterable[Sequence[str]], lang: str, *, dictionary: Dictionary | Path | WordSource | None = None
) -> SegmenterModel:
    """Learn to cut text as `gold` is cut. The same arguments give the same model, to the byte.

    Args:
        gold: Sentences, each a list of tokens that join to its text; whitespace is a token too.
        lang: Any language code. For "th", "zh", "ja" and "ko" the model also learns from the established engine.
        dictionary: Words that help the model, in place of the language's default: a `Dictionary`, a path or words.
            The model keeps them. `[]` is no dictionary at all.
    """
    from itertools import accumulate

    from leantok.words.gold import checked_sentences
    from leantok.words.learned_trainer import Trainer

    if not isinstance(lang, str) or not lang or lang == "auto":
        raise ValueError(f"lang must be the code of one language, such as 'th' or 'km', not {lang!r}")
    sentences = list(checked_sentences(gold))
    if not sentences:
        raise ValueError("the gold data has no sentences")
    own = None if dictionary is None else dictionaries.as_dictionary(dictionary)
    joins_spaces = _has_words_with_spaces(sentences)
    trainer = Trainer(_gap_reader(lang, own, (), joins_spaces))
    for tokens in sentences:
        text = "".join(tokens)
        if len(text) > MAX_SENTENCE:
            raise ValueError(f"the gold sentence {text[:20]!r}... has more than {MAX_SENTENCE:,} characters")
        trainer.add(text, set(accumulate(map(len, tokens))))
    sections: dict[str, bytes | memoryview] = {
        "language": lang.encode(),
        "settings": SETTINGS.pack(JOINS_SPACES if joins_spaces else 0),
        "weights": trainer.fit(min(max(len(trainer).bit_length() + 2, MIN_BITS), MAX_BITS)),
    }
    if own is not None:
        sections["dictionary"] = own._tables.data
    return SegmenterModel(Tables.from_bytes(pack_tables(KIND, VERSION, sections), KIND, VERSION))


def learned_engine(
    lang: str,
    model: SegmenterModel | Path | None = None,
    dictionary: Dictionary | None = None,
    words: Sequence[Entry] = (),
) -> Engine:
    """The engine that runs `model`, or the bundled one, under the rules of `repair=True`."""
    if model is None:
        model = _bundled_model(lang)
    elif isinstance(model, (str, os.PathLike)):
        model = SegmenterModel.load(model)
    elif not isinstance(model, SegmenterModel):
        raise TypeError(f"model must be what train_segmenter returns, or its path, not {type(model).__name__}")
    if model.lang != lang:
        raise ValueError(f"the model was trained for {model.lang!r}, not for {lang!r}")
    (flags,) = SETTINGS.unpack(model._tables["settings"])
    reader = _gap_reader(
        lang, model._dictionary if dictionary is None else dictionary, words, bool(flags & JOINS_SPACES)
    )
    return RepairEngine(LearnedEngine(reader, model._tables.array("weights", "b"), model._tables.version), words)


def _bundled_model(lang: str) -> SegmenterModel:
    if lang != "th":
        raise ValueError(
            f"leantok has a learned model for 'th' only. Train one for {lang!r} with "
            f"`leantok train-segmenter GOLD --lang {lang} -o MODEL` or leantok.train_segmenter, and give it as model="
        )
    if lang not in _bundled:
        _bundled[lang] = SegmenterModel.load(THAI_MODEL)
    return _bundled[lang]


def _gap_reader(lang: str, dictionary: Dictionary | None, words: Sequence[Entry], joins_spaces: bool) -> GapReader:
    """The reader for `dictionary`, or for the language's default. It has jieba or MeCab where they apply."""
    engine: Engine | None = None
    if dictionary is None and lang in ("th", "zh"):
        dictionary = default_dictionary(lang)
    lexicon = Lexicon(dictionary, words)
    if dictionary and lang == "zh":
        from leantok.words.jieba import jieba_engine

        engine = jieba_engine(dictionary, words)
    elif dictionary is None and lang in ("ja", "ko"):
        from leantok.words.mecab import mecab_engine

        engine = mecab_engine(lang, None, words)
    return GapReader(lexicon, engine, joins_spaces)


def _has_words_with_spaces(sentences: list[list[str]]) -> bool:
    """Whether whitespace inside a word is the standard, as in Vietnamese, and not a slip here and there."""
    between = sum(token.isspace() for tokens in sentences for token in tokens)
    inside = sum(len(token.split()) > 1 for tokens in sentences for token in tokens)
    return inside * 20 > between
