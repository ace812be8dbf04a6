"""A stored segmenter model, and the engine that runs it.

A model has `weights` for the features of gaps, or a table of `rows` for runs of characters, or both: then the weights
have learned where to depart from the cut that the rows give.
"""

from __future__ import annotations

import os
import struct

from leantok._runtime.bundled import bundled_path
from leantok._runtime.mapped import Tables, pack_tables
from leantok.words.languages import LANGUAGES
from leantok.words.lexicon import dictionary as dictionaries
from leantok.words.lexicon.dictionary import Dictionary
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.mixed.repair import RepairEngine
from leantok.words.mixed.spelling import SpellingEngine, with_usual_spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from leantok.words.engine import Engine
    from leantok.words.learned.reader import GapReader
    from leantok.words.lexicon.entries import Entry

    Path = str | os.PathLike[str]

KIND, VERSION = "segmenter", 3
SETTINGS = struct.Struct("<I")
FLAGS = {"joins spaces": 1, "narrow": 2, "simplified": 4, "rows read a dictionary": 8}  # before format 3, the first
SPELLING_RULES = frozenset({"narrow", "simplified"})
MIN_BITS, MAX_BITS = 12, 24  # of the index of a weight
WEIGHT_COUNTS = frozenset(1 << bits for bits in range(MIN_BITS, MAX_BITS + 1))
BUCKET_SIZE, MAX_BUCKETS = 32, 1 << 17  # of a table of rows

_bundled: dict[str, SegmenterModel] = {}  # mapped once: a second mapping would count as memory again


class SegmenterModel:
    """What `train_segmenter` learned, for `Segmenter(lang, model=...)`. It holds hashed weights and no gold text."""

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, Tables):
            raise TypeError("make a SegmenterModel with train_segmenter(gold, lang) or SegmenterModel.load(path)")
        self.tables = tables
        self.has_rows = tables.version >= 3 and "rows" in tables
        self.has_weights = not self.has_rows or "weights" in tables
        if not self._has_right_sizes():
            raise tables.damaged("a section has the wrong size")
        (flags,) = SETTINGS.unpack(tables["settings"])
        if flags > (sum(FLAGS.values()) if tables.version >= 3 else FLAGS["joins spaces"]):
            raise tables.damaged(f"its settings, {flags:#x}, have a flag that the format lacks")
        self.settings = {name for name, bit in FLAGS.items() if flags & bit}
        self.respells = tables.version >= 3  # older models give the words that they always gave
        self.dictionary = None
        if "dictionary" in tables:
            self.dictionary = Dictionary(
                Tables.from_bytes(bytes(tables["dictionary"]), dictionaries.KIND, dictionaries.VERSION, tables.source)
            )

    def _has_right_sizes(self) -> bool:
        if self.has_rows:
            buckets, rest = divmod(len(self.tables["rows"]), BUCKET_SIZE)
            if rest or not 1 <= buckets <= MAX_BUCKETS:
                return False
        if self.has_weights and len(self.tables["weights"]) not in WEIGHT_COUNTS:
            return False
        return len(self.tables["settings"]) == SETTINGS.size

    @classmethod
    def load(cls, path: Path) -> SegmenterModel:
        """Map the model that `save` wrote."""
        return cls(Tables.open(path, KIND, VERSION))

    @property
    def lang(self) -> str:
        """The language that it was trained for."""
        return str(self.tables["language"], "utf-8", "replace")

    def save(self, path: Path) -> None:
        """Write the model, with its dictionary unless that is the language's default."""
        self.tables.save(path)

    def verify(self) -> None:
        """Read every byte, and raise ValueError if the checksum shows damage."""
        self.tables.verify()

    def __repr__(self) -> str:
        if not self.has_weights:
            return f"<SegmenterModel {self.lang}, {len(self.tables['rows']) // 8:,} rows>"
        return f"<SegmenterModel {self.lang}, {len(self.tables['weights']):,} weights>"

    def __reduce__(self) -> tuple[type[SegmenterModel], tuple[Tables]]:
        return SegmenterModel, (self.tables,)


def pack_model(
    lang: str,
    settings: Collection[str],
    learned: dict[str, bytes],
    dictionary: Dictionary | None,
    version: int = VERSION,
) -> SegmenterModel:
    """`learned` has the section "weights", or "rows", or both."""
    flags = SETTINGS.pack(sum(FLAGS[name] for name in settings))
    sections: dict[str, bytes | memoryview] = {"language": lang.encode(), "settings": flags, **learned}
    if dictionary is not None:
        sections["dictionary"] = dictionary.tables.data
    return SegmenterModel(Tables.from_bytes(pack_tables(KIND, version, sections), KIND, version))


def as_model(model: SegmenterModel | Path | None, lang: str) -> SegmenterModel:
    """The model for `lang` that a caller means. None is the bundled one."""
    if model is None:
        return _bundled_model(lang)
    if isinstance(model, (str, os.PathLike)):
        model = SegmenterModel.load(model)
    elif not isinstance(model, SegmenterModel):
        raise TypeError(f"model must be what train_segmenter returns, or its path, not {type(model).__name__}")
    if model.lang != lang:
        raise ValueError(f"the model was trained for {model.lang!r}, not for {lang!r}")
    return model


def _bundled_model(lang: str) -> SegmenterModel:
    files = {code: row.model for code, row in LANGUAGES.items() if row.model}
    if lang not in files:
        raise ValueError(
            f"leantok has a learned model for {', '.join(map(repr, files))} only. Train one for {lang!r} with "
            f"`leantok train-segmenter GOLD --lang {lang} -o MODEL` or leantok.train_segmenter, and give it as model="
        )
    if lang not in _bundled:
        model = SegmenterModel.load(bundled_path(files[lang]))
        if not model.respells:  # Thai's file stays in format 2, as pickles know it by its checksum
            model.respells = True
            model.settings.update(LANGUAGES[lang].spelling)
        _bundled[lang] = model
    return _bundled[lang]


def learned_engine(
    lang: str,
    model: SegmenterModel | Path | None = None,
    dictionary: Dictionary | None = None,
    words: Sequence[Entry] = (),
) -> Engine:
    """The engine that runs `model`, or the bundled one, under the rules of `repair=True`."""
    model = as_model(model, lang)
    make = _gap_engine if model.has_weights else _row_engine
    dictionary = model.dictionary if dictionary is None else dictionary
    if not model.respells:
        return RepairEngine(make(model, dictionary, words), words)
    rules = model.settings & SPELLING_RULES
    engine = SpellingEngine(make(model, dictionary, with_usual_spellings(words, rules)), rules)
    return RepairEngine(engine, words, [LANGUAGES[lang].scripts] if lang in LANGUAGES else ())


def _row_engine(model: SegmenterModel, dictionary: Dictionary | None, words: Sequence[Entry]) -> Engine:
    from leantok.words.learned.ngrams.engine import RowEngine

    return RowEngine(model.tables["rows"], _row_lexicon(model, dictionary), Lexicon(None, words) if words else None)


def _row_lexicon(model: SegmenterModel, dictionary: Dictionary | None) -> Lexicon | None:
    """What a model of rows reads: `dictionary`, or the language's default, or nothing."""
    if "rows read a dictionary" not in model.settings:
        if dictionary:
            raise ValueError(f"this model for {model.lang!r} reads no dictionary: give your words as words=")
        return None
    if dictionary is None and model.lang in LANGUAGES:
        dictionary = LANGUAGES[model.lang].default_dictionary()
    return Lexicon(dictionary, ())


def _gap_engine(model: SegmenterModel, dictionary: Dictionary | None, words: Sequence[Entry]) -> Engine:
    from leantok.words.learned.engine import LearnedEngine
    from leantok.words.learned.features import Weights

    reader = reader_on(model, dictionary, words)
    if model.tables.version == 1:
        from leantok.words.learned.features_v1 import WeightsV1

        return LearnedEngine(reader, WeightsV1(model.tables["weights"]))
    return LearnedEngine(reader, Weights(model.tables["weights"]))


def reader_on(model: SegmenterModel, dictionary: Dictionary | None, words: Sequence[Entry]) -> GapReader:
    """The reader for the weights that `model` has, or is to get. Its rows, if it has any, are the guide."""
    from leantok.words.learned.reader import GapReader

    joins_spaces = "joins spaces" in model.settings
    if not model.has_rows:
        return gap_reader(model.lang, dictionary, words, joins_spaces)
    if dictionary is None and model.lang in LANGUAGES:
        dictionary = LANGUAGES[model.lang].default_dictionary()
    return GapReader(Lexicon(dictionary, words), _row_engine(model, None, words), joins_spaces)


def gap_reader(lang: str, dictionary: Dictionary | None, words: Sequence[Entry], joins_spaces: bool) -> GapReader:
    """The reader for `dictionary`, or for the language's default, with the established engine where that can guide."""
    from leantok.words.learned.reader import GapReader

    language = LANGUAGES.get(lang)
    engine: Engine | None = None
    if language is not None:
        if dictionary is None:
            dictionary = language.default_dictionary()
        # An engine whose words come from a package takes no word list; another has nothing to tell without words.
        if language.guides and (dictionary is None if language.package else dictionary):
            engine = language.make_engine(dictionary, words)
    return GapReader(Lexicon(dictionary, words), engine, joins_spaces)
