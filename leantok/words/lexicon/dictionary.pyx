"""Frozen word lists, and the default ones that the build compiles into the package."""

from libc.math cimport log
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from leantok._native.buffer cimport address, allocate, free
from leantok._native.text cimport Text, char_at, view
from leantok.words.lexicon.automaton cimport (
    CODE_POINTS, NO_WORD, PAGE_BITS, RANK_BITS, UNSTATED, Arc, arc_base, arc_label, arc_rank, checked_rank, follow,
    label_of, make_arc,
)

import os

from leantok._runtime.bundled import bundled_path
from leantok._runtime.mapped import Tables, is_tables, pack_tables
from leantok.words.lexicon.entries import LIST_FORMATS, MAX_WORD_LENGTH, Entry, checked_entries

KIND = "dictionary"
VERSION = 2  # adds the section "details"; a dictionary without it is written as version 1


cdef class Dictionary:
    """A frozen word list with frequencies: one flat block, used in place. `build` or `load` makes one."""

    def __cinit__(self, tables):
        if not isinstance(tables, Tables):
            raise TypeError("make a Dictionary with Dictionary.build(words) or Dictionary.load(path)")
        self.tables, self.derived = tables, {}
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

    cdef const void* derived_table(self, str name, size_t size, Tabulate fill) except NULL:
        """A table that an engine works out from the words: `size` zeros, which `fill` sets at the first call."""
        if name not in self.derived:
            table = bytearray(size)
            fill(<char*>table, &self.automaton)
            self.derived.setdefault(name, table)  # unless another thread was first
        return <const char*>self.derived[name]

    @staticmethod
    def build(words):
        """A dictionary of `words`: words, (word, frequency) pairs or entries. A word of frequency 0 is left out."""
        from leantok.words.lexicon.packing import pack_entries

        sections = pack_entries(checked_entries(words))
        version = VERSION if "details" in sections else 1
        return Dictionary(Tables.from_bytes(pack_tables(KIND, version, sections), KIND, version))

    @staticmethod
    def load(path, *, format=None, encoding="utf-8-sig", errors="strict"):
        """Map a compiled dictionary, or read a word list as `read_words` does. None tells the formats apart."""
        if format is not None and format not in ("compiled", *LIST_FORMATS):
            raise ValueError(f"a dictionary has no format {format!r}; choose from compiled, {', '.join(LIST_FORMATS)}")
        if format == "compiled" or is_compiled(path):
            return Dictionary(Tables.open(path, KIND, VERSION))
        from leantok.words.lexicon.wordlist import read_word_list

        entries = read_word_list(path, format, encoding, errors)
        if not entries:
            raise ValueError(f"{os.fspath(path)}: the word list is empty")
        return Dictionary.build(entries)

    def save(self, path):
        """Write the compiled form, which `load` maps."""
        self.tables.save(path)

    def verify(self):
        """Read every byte, and raise ValueError if the checksum shows damage."""
        self.tables.verify()

    def items(self):
        """Iterate over the (word, frequency) pairs. The frequency is None where none was given."""
        return list_words(self)

    def entries(self):
        """Iterate over the words as entries, with all that was stated about them."""
        details = {entry.surface: entry.fields()[2:] for entry in self.details()}
        for word, frequency in list_words(self):
            yield Entry(word, frequency, *details.get(word, ()))

    def details(self):
        """Iterate over the entries that state more than a frequency, without the frequency."""
        if "details" not in self.tables:
            return iter(())
        from leantok.words.lexicon.details import unpack_details

        return unpack_details(self.tables)

    @property
    def _tables(self):
        return self.tables

    def alphabet(self):
        """The characters that its words have, as one str."""
        return "".join(characters_by_label(&self.automaton).values())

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
        return Dictionary, (self.tables,)


def list_words(Dictionary dictionary not None):
    """Yield each (word, frequency or None), depth first."""
    dictionary.verify()
    cdef const Automaton* automaton = &dictionary.automaton
    cdef dict characters = characters_by_label(automaton)
    links = bytearray(2 * automaton.arc_count * sizeof(uint32_t))
    cdef uint32_t* first_arc = <uint32_t*><char*>links          # by a state's base
    cdef uint32_t* next_arc = first_arc + automaton.arc_count   # by slot: another arc of the same state, or 0
    chain_arcs(automaton, first_arc, next_arc)
    cdef list spelling = []     # the characters on the way to `arc`
    cdef list waiting = []      # the slot and the depth of each arc that is still to be followed
    cdef Arc arc = automaton.root
    cdef size_t slot
    cdef Py_ssize_t depth, steps = 0
    while True:
        slot = first_arc[arc_base(arc)] if arc_base(arc) < automaton.arc_count else 0
        while slot:
            waiting.append((slot, len(spelling)))
            slot = next_arc[slot]
        if not waiting:
            return
        slot, depth = waiting.pop()
        arc = automaton.arcs[slot]
        steps += 1
        if depth >= dictionary.longest or steps > dictionary.prefix_count or arc_label(arc) not in characters:
            raise dictionary.tables.damaged("its arcs do not match its summary")
        spelling[depth:] = [characters[arc_label(arc)]]
        if arc_rank(arc) == UNSTATED:
            yield "".join(spelling), None
        elif arc_rank(arc) != NO_WORD:
            yield "".join(spelling), automaton.frequencies[checked_rank(automaton, arc)]


cdef dict characters_by_label(const Automaton* automaton):
    cdef dict characters = {}
    cdef uint32_t character
    for character in range(min(automaton.page_count << PAGE_BITS, <size_t>CODE_POINTS)):
        if label_of(automaton, character):
            characters[label_of(automaton, character)] = chr(character)
    return characters


cdef void chain_arcs(const Automaton* automaton, uint32_t* first_arc, uint32_t* next_arc) noexcept nogil:
    """Link the arcs of each state, so that finding them takes no scan of the alphabet."""
    cdef size_t slot, label
    for slot in range(automaton.arc_count):
        label = arc_label(automaton.arcs[slot])
        if 0 < label < slot:
            next_arc[slot] = first_arc[slot - label]
            first_arc[slot - label] = slot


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
    return bundled_path("built", name)


cdef dict bundled = {}  # mapped once each: a second mapping would count as memory again


def bundled_dictionary(name):
    """The dictionary that the build compiled under the file name `name`."""
    if name not in bundled:
        bundled.setdefault(name, Dictionary(Tables.open(built_path(name), KIND, VERSION)))
    return bundled[name]


def default_dictionary(lang):
    return bundled_dictionary(f"{lang}.dictionary")
