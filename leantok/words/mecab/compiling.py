"""Compiling a MeCab dictionary into a compact one, which `compact.pyx` reads. docs/formats.md has the layout."""

from __future__ import annotations

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from math import prod
from operator import itemgetter
from typing import NamedTuple

from leantok._runtime.mapped import write_tables
from leantok.words.lexicon.entries import Entry
from leantok.words.lexicon.packing import pack_entries
from leantok.words.mecab import compact_file, word_file
from leantok.words.mecab.compact import catch_ups
from leantok.words.mecab.compact_features import pack_features
from leantok.words.mecab.folder import FolderDictionary, list_words
from leantok.words.mecab.loading import open_dictionary, open_engine
from leantok.words.mecab.user_lexemes import MODEL_NOUNS

Lexeme = tuple[int, int, int, int]  # left ID, right ID, part-of-speech ID, cost
LEFT_ID, RIGHT_ID, COST = 0, 1, 3
COUNT_BITS = 8  # of a span, below the number of its first lexeme
MAX_LEXEMES = 1 << 24
CLASSES = 256
TRAITS_SIZE = 4 * 0xFFFF  # the bytes at the end of char.bin
SHAPE_SIZE = 4  # and those at the start of matrix.bin
FIRST_RANK = 2  # of a word in the automaton
WORD_BIAS = 0.7  # the power of the chance of its letters that is taken for a word's: words are no random strings
LENGTH_BIAS = 0.1  # the factor for each of its letters, as a dictionary lists far more long words than a text has
CATCH_UP_IDS = 512  # the most used right IDs, whose paths the search can drop early
GUESS_USE = 0.001  # taken for the lexemes of unknown words


class Word(NamedTuple):
    use: float  # a guess at how often a text has it
    surface: str
    lexemes: tuple[Lexeme, ...]
    numbers: Sequence[int]  # of those in the original


def compile_dictionary(folder: str | os.PathLike[str], path: str | os.PathLike[str], *, features: bool = True) -> int:
    """Write the compact form of the MeCab dictionary in `folder`, and return how many words it has."""
    source = open_dictionary(folder)
    if not isinstance(source, FolderDictionary):
        raise ValueError(f"{os.fspath(folder)}: the dictionary is compact already; name a MeCab dictionary's folder")
    open_engine(folder)  # a bad dicrc is refused now, where it can be mended
    words = _read_words(source)
    unknown = range(source.known_count, len(source))
    guesses = list(map(source.lexeme, unknown))
    left, right, matrix = _pack_matrix(source, [*((word.use, word.lexemes) for word in words), (GUESS_USE, guesses)])
    right_ids, left_ids = max(right) + 1, max(left) + 1
    side = min(right_ids, CATCH_UP_IDS)

    distinct = list(dict.fromkeys(word.lexemes for word in words))  # the most used first, so that they lie together
    firsts = dict(zip(distinct, accumulate(map(len, distinct), initial=0), strict=False))
    lexemes = [*chain.from_iterable(distinct), *guesses]
    if len(lexemes) >= MAX_LEXEMES:
        raise ValueError(f"{source.source}: a compact dictionary has fewer than {MAX_LEXEMES:,} different lexemes")
    automaton = pack_entries(Entry(word.surface, firsts[word.lexemes] + 1) for word in words)
    root_base = memoryview(automaton["summary"]).cast("Q")[0]
    classes = (source.guesses_of(number) for number in range(CLASSES))
    models = set(chain.from_iterable(MODEL_NOUNS.values()))  # user words borrow their features
    described = words if features else [word for word in words if word.surface in models]
    kinds = (compact_file.pack_kind(left[kind[0]], right[kind[1]], *kind[2:]) for kind in source.kinds())

    sections: dict[str, bytes | memoryview | array[int]] = {
        "summary": compact_file.SUMMARY.pack(root_base, right_ids, left_ids, side, len(guesses), features),
        "left ids": left,
        "right ids": right,
        "guesses": array("I", (_span(each.start - unknown.start, len(each)) for each in classes if each)),
        "unknown lines": b"\0".join(source.line(number).encode() for number in unknown),
        "dicrc": source.definition("dicrc") or b"",
        "traits": source.mappings["char.bin"][-TRAITS_SIZE:],
        "pages": automaton["pages"],
        "labels": automaton["labels"],
        "arcs": automaton["arcs"],
        "spans": array("I", [0] * FIRST_RANK + [_span(firsts[each], len(each)) for each in distinct]),
        "lexemes": b"".join(compact_file.LEXEME.pack(left[a], right[b], *rest) for a, b, *rest in lexemes),
        "matrix": matrix,
        "catch-ups": catch_ups(matrix, right_ids, side),
        "kinds": b"".join(kinds),
        **{name: text for name in compact_file.DEFINITIONS if (text := source.definition(name)) is not None},
        **pack_features(list(_lines(source, described, firsts))),
    }
    write_tables(path, compact_file.KIND, compact_file.VERSION, sections)
    return len(words)


def _span(first: int, count: int) -> int:
    return first << COUNT_BITS | count


def _read_words(source: FolderDictionary) -> list[Word]:
    """The words that a text can have, the likeliest first."""
    listed = []
    for spelling, numbers in list_words(source.mappings["sys.dic"], source.path("sys.dic")):
        try:
            listed.append((spelling.decode("utf-8", "surrogatepass"), numbers))
        except UnicodeDecodeError:
            continue
    letters = Counter("".join(surface for surface, _ in listed))
    total = letters.total()
    chances = {letter: LENGTH_BIAS * (count / total) ** WORD_BIAS for letter, count in letters.items()}
    shared: dict[tuple[Lexeme, ...], tuple[Lexeme, ...]] = {}  # one object for equal values, which saves much memory
    words = []
    for surface, numbers in listed:
        kept = numbers if len(numbers) == 1 else _possible(source, numbers)
        lexemes = tuple(map(source.lexeme, kept))
        words.append(Word(prod(map(chances.__getitem__, surface)), surface, shared.setdefault(lexemes, lexemes), kept))
    return sorted(words, key=itemgetter(0), reverse=True)


def _possible(source: FolderDictionary, numbers: range) -> list[int]:
    """Of a word's lexemes with the same IDs, only the first of the cheapest can ever win."""
    best: dict[tuple[int, ...], int] = {}
    for number in sorted(numbers, key=lambda number: source.lexeme(number)[COST]):
        best.setdefault(source.lexeme(number)[:COST], number)
    return sorted(best.values())


def _pack_matrix(
    source: FolderDictionary, uses: Iterable[tuple[float, Sequence[Lexeme]]]
) -> tuple[array[int], array[int], bytes]:
    """The new ID of each left ID and of each right ID, and the matrix under those.

    IDs with equal costs become one, and the most used come first: the costs that a text needs then share cache lines.
    """
    left_use: dict[int, float] = defaultdict(float)
    right_use: dict[int, float] = defaultdict(float)
    for use, lexemes in uses:
        for lexeme in lexemes:
            left_use[lexeme[LEFT_ID]] += use
            right_use[lexeme[RIGHT_ID]] += use
    right_ids, left_ids = source.shape
    costs = source.mappings["matrix.bin"][SHAPE_SIZE:].cast("h")
    right, columns = _merged((costs[i::right_ids].tobytes() for i in range(right_ids)), right_use)
    costs = memoryview(b"".join(columns)).cast("h")
    left, rows = _merged((costs[i::left_ids].tobytes() for i in range(left_ids)), left_use)
    return left, right, b"".join(rows)


def _merged(lines: Iterable[bytes], use: dict[int, float]) -> tuple[array[int], list[bytes]]:
    """The place of each line among the distinct ones, and those by falling use. Line 0, of a text's ends, stays."""
    twins: dict[bytes, list[int]] = {}
    for number, line in enumerate(lines):
        twins.setdefault(line, []).append(number)
    first, *others = twins
    ordered = [first, *sorted(others, key=lambda line: -sum(use[number] for number in twins[line]))]
    places = {number: place for place, line in enumerate(ordered) for number in twins[line]}
    return array("H", (places[number] for number in range(len(places)))), ordered


def _lines(
    source: FolderDictionary, words: list[Word], firsts: dict[tuple[Lexeme, ...], int]
) -> Iterator[tuple[bytes, int, bytes]]:
    """The word, the new number and the features of each lexeme."""
    for word in words:
        spelling = word.surface.encode("utf-8", "surrogatepass")
        for new_number, number in enumerate(word.numbers, firsts[word.lexemes]):
            line = source.line(number).encode()
            if len(line) > word_file.MAX_LINE_BYTES:
                raise word_file.damaged(source.path("sys.dic"), f"the features of {word.surface!r:.40} have no end")
            yield spelling, new_number, line
