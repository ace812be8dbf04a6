"""Frozen word lists, and the default ones that the build compiles into the package."""

from libc.math cimport log
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from leantok._native.buffer cimport allocate, free
from leantok._native.text cimport Text, char_at, view
from leantok.words.automaton cimport PAGE_BITS, RANK_BITS, Arc, arc_rank, follow, label_of, make_arc

import os

from leantok._native.mapped import Tables, is_tables, pack_tables
from leantok.words.entries import MAX_WORD_LENGTH, checked_entries

KIND, VERSION = "dictionary", 1


cdef class Dictionary:
    """A frozen word list with frequencies: one flat block, used in place. `build` or `load` makes one."""

    def __cinit__(self, tables):
        if not isinstance(tables, Tables):
            raise TypeError("make a Dictionary with Dictionary.build(words) or Dictionary.load(path)")
        self._tables = tables
        summary, pages, labels = tables.array("summary", "Q"), tables.array("pages", "H"), tables.array("labels", "I")
        frequencies, arcs = tables.array("frequencies", "Q"), tables.array("arcs", "Q")
        if len(summary) != 5 or not 2 <= len(frequencies) <= 1 << RANK_BITS or len(arcs) >> 32:
            raise tables.damaged("a section has the wrong size")
        root_base, count, prefix_count, longest, self.total = summary
        if max(root_base, longest) > len(arcs) or longest > MAX_WORD_LENGTH or not count <= prefix_count < 1 << 32:
            raise tables.damaged("its summary is out of range")
        if frequencies[0] != 0 or frequencies[1] != 1 or not all(frequencies[1:]):
            raise tables.damaged("a frequency is out of range")
        if not pages or max(pages) >= len(labels) >> PAGE_BITS:
            raise tables.damaged("its alphabet is out of range")
        self.count, self.prefix_count, self.longest = count, prefix_count, longest
        self.automaton.root = make_arc(0, 0, root_base)
        self.automaton.arcs, self.automaton.arc_count = <const Arc*>address(arcs), len(arcs)
        self.automaton.pages, self.automaton.page_count = <const uint16_t*>address(pages), len(pages)
        self.automaton.labels = <const uint32_t*>address(labels)
        self.automaton.frequencies, self.automaton.rank_count = <const uint64_t*>address(frequencies), len(frequencies)
        # Not stored, because another machine's `log` may round differently from the one that jieba would use here.
        self.automaton.log_frequencies = self.logarithms = <double*>allocate(len(frequencies), sizeof(double))
        cdef size_t rank
        for rank in range(self.automaton.rank_count):
            self.logarithms[rank] = log(<double>self.automaton.frequencies[rank])

    def __dealloc__(self):
        free(self.logarithms)
        free(self.thai_openings)

    @staticmethod
    def build(words):
        """A dictionary of `words`: words, or (word, frequency) pairs. A word of frequency 0 is left out."""
        from leantok.words.packing import pack_entries

        data = pack_tables(KIND, VERSION, pack_entries(checked_entries(words)))
        return Dictionary(Tables.from_bytes(data, KIND, VERSION))

    @staticmethod
    def load(path, *, format=None, encoding="utf-8-sig"):
        """Map a compiled dictionary, or read a list in the format "words" or "jieba". None tells them apart."""
        if format is not None and format not in ("compiled", "words", "jieba"):
            raise ValueError(f'format must be "compiled", "words" or "jieba", not {format!r}')
        if format == "compiled" or is_compiled(path):
            return Dictionary(Tables.open(path, KIND, VERSION))
        from leantok.words.wordlist import read_word_list

        entries = read_word_list(path, format, encoding)
        if not entries:
            raise ValueError(f"{os.fspath(path)}: the word list is empty")
        return Dictionary.build(entries)

    def save(self, path):
        """Write the compiled form, which `load` maps."""
        self._tables.save(path)

    def verify(self):
        """Read every byte, and raise ValueError if the checksum shows damage."""
        self._tables.verify()

    def items(self):
        """Iterate over the (word, frequency) pairs. The frequency is None where none was given."""
        from leantok.words.packing import unpack_entries

        return unpack_entries(self)

    def prefixes(self, text, Py_ssize_t start=0):
        """The words that `text` has at `start`, shortest first."""
        cdef Text characters = view(text)
        if start < 0:
            raise ValueError(f"start must not be negative, but is {start}")
        cdef list words = []
        cdef Arc arc = self.automaton.root
        cdef Py_ssize_t i
        for i in range(start, characters.length):
            arc = follow(&self.automaton, arc, label_of(&self.automaton, char_at(characters, i)))
            if not arc:
                break
            if arc_rank(arc):
                words.append((<str>text)[start:i + 1])
        return words

    def __contains__(self, word):
        if not isinstance(word, str):
            return False
        cdef Arc arc = self.automaton.root
        cdef Py_UCS4 character
        for character in <str>word:
            arc = follow(&self.automaton, arc, label_of(&self.automaton, character))
        return arc_rank(arc) != 0

    def __iter__(self):
        from operator import itemgetter

        return map(itemgetter(0), self.items())

    def __len__(self):
        return self.count

    def __repr__(self):
        return f"<Dictionary of {self.count:,} words>"

    def __reduce__(self):
        return Dictionary, (self._tables,)


def as_dictionary(source):
    """`source` as a Dictionary: it is one, or the path of one or of a word list, or words."""
    if isinstance(source, Dictionary):
        return source
    return Dictionary.load(source) if isinstance(source, (str, os.PathLike)) else Dictionary.build(source)


def is_compiled(path):
    """Whether `path` is a file of tables. A pipe is not, and is left unread."""
    return os.path.isfile(os.fspath(path)) and is_tables(path)


def built_path(name):
    """Where the build put the data file `name`."""
    return os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "built", name)


cdef dict defaults = {}  # mapped once each: a second mapping would count as memory again


def default_dictionary(lang):
    """PyThaiNLP's word list for "th", jieba's for "zh"."""
    if lang not in ("th", "zh"):
        raise ValueError(f'there are default word lists for "th" and "zh", not for {lang!r}')
    if lang not in defaults:
        defaults[lang] = Dictionary(Tables.open(built_path(f"{lang}.dictionary"), KIND, VERSION))
    return defaults[lang]
