"""A large, mapped table from words to a few values: a dictionary whose frequencies number the values."""

from libc.stdint cimport uint64_t

from leantok._native.text cimport view
from leantok.words.lexicon.lexicon cimport Lexicon, Walk, frequency_at

import json
from collections.abc import MutableMapping

from leantok._runtime.mapped import Tables, write_tables
from leantok.words.lexicon.dictionary import Dictionary, built_path
from leantok.words.lexicon.entries import checked_entries

KIND, VERSION = "word values", 1
cdef object ABSENT = object()


cdef class ValueTable:
    """The part of `WordValues` that runs for every word of a text."""

    cdef readonly str name
    cdef readonly dict changes
    cdef readonly dict summary
    cdef Lexicon listed
    cdef list numbered  # the values
    cdef set deleted

    def __init__(self, str name not None, dict changes=None, deleted=()):
        tables = Tables.open(built_path(name), KIND, VERSION)
        self.listed = Lexicon(Dictionary(tables))
        self.numbered, self.summary = json.loads(bytes(tables["values"]))
        self.name, self.changes, self.deleted = name, {} if changes is None else changes, set(deleted)

    def __reduce__(self):
        return type(self), (self.name, self.changes, self.deleted)

    def get(self, word, default=None):
        if self.changes and word in self.changes:
            return self.changes[word]
        if not isinstance(word, str) or (self.deleted and word in self.deleted):
            return default
        cdef Walk walk = self.listed.walk_through(view(word))
        cdef uint64_t number = frequency_at(&self.listed.words, &walk)
        return self.numbered[number - 1] if 0 < number <= <uint64_t>len(self.numbered) else default

    def __getitem__(self, word):
        value = self.get(word, ABSENT)
        if value is ABSENT:
            raise KeyError(word)
        return value

    def __setitem__(self, word, value):
        self.changes[word] = value

    def __delitem__(self, word):
        if self.get(word, ABSENT) is ABSENT:
            raise KeyError(word)
        self.changes.pop(word, None)
        self.deleted.add(word)

    def __iter__(self):
        hidden = {*self.changes, *self.deleted}
        return iter([word for word in self.listed.dictionary if word not in hidden] + list(self.changes))

    def __len__(self):
        hidden = [word for word in {*self.changes, *self.deleted} if word in self.listed.dictionary]
        return len(self.listed.dictionary) - len(hidden) + len(self.changes)


class WordValues(ValueTable, MutableMapping):
    """The bundled table `name`, under `changes`, which also takes what is assigned."""


def write_word_values(path, table, **summary):
    """Write `table`, with the figures in `summary`, which would take a listing of all its words to find again."""
    from leantok.words.lexicon.packing import pack_entries

    numbers = {value: number for number, value in enumerate(sorted(set(table.values())), 1)}
    sections = pack_entries(checked_entries([(word, numbers[value]) for word, value in table.items()]))
    sections["values"] = json.dumps([list(numbers), summary]).encode()
    write_tables(path, KIND, VERSION, sections)
