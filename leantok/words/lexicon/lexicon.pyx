"""A shared Dictionary under a private overlay of user words."""

cimport cython
from libc.math cimport INFINITY

from leantok._native.buffer cimport append, release
from leantok._native.text cimport char_at, view
from leantok.words.lexicon.trie cimport FLAGGED

# The ranks that every dictionary has, and the values that every Trie has: no word, and a word with no frequency.
cdef uint64_t[2] FIRST_FREQUENCIES = [0, 1]
cdef double[2] FIRST_LOGARITHMS = [-INFINITY, 0]


cdef class Lexicon:
    """Lexicon(dictionary=None, entries=())

    The `entries` cost their own nodes: the dictionary is not copied.
    """

    def __cinit__(self, Dictionary dictionary=None, entries=()):
        append(&self.words.frequencies, FIRST_FREQUENCIES, sizeof(FIRST_FREQUENCIES))
        self.dictionary = dictionary
        if dictionary is None:  # an automaton without arcs, in which every walk has the rank 0
            self.words.listed.frequencies, self.words.listed.log_frequencies = FIRST_FREQUENCIES, FIRST_LOGARITHMS
            self.total = 0
        else:
            self.words.listed = dictionary.automaton
            self.total = dictionary.total
        self.log_total = log(self.total or 1)
        for entry in entries:
            self.add(entry.surface, 1 if entry.frequency is None else entry.frequency)

    def __dealloc__(self):
        release(&self.words.frequencies)

    @staticmethod
    def over(Trie trie not None):
        """The words of `trie`, whatever they are at each moment. An engine on it must keep the GIL."""
        cdef Lexicon lexicon = Lexicon()
        lexicon.overlay = trie
        lexicon.words.added = &trie.nodes
        return lexicon

    def add(self, word, uint64_t frequency):
        """Add `word`, or change its frequency; 0 switches it off. Not while an engine reads without the GIL."""
        cdef Node* node
        with cython.critical_section(Trie):
            if self.overlay is None:
                self.overlay = Trie()
                self.words.added = &self.overlay.nodes
            node = self.overlay.find(<str>word)
            if node == NULL or not node.value:
                append(&self.words.frequencies, &frequency, sizeof(uint64_t))
                node = self.overlay.put(<str>word, self.words.frequencies.size // sizeof(uint64_t) - 1)
            (<uint64_t*>self.words.frequencies.data)[node.value] = frequency
            if not frequency:
                node.key |= FLAGGED  # for good: jieba's model of unknown words never puts it together again
            self.total += frequency
            self.log_total = log(self.total or 1)

    def frequency(self, word):
        """The frequency of `word`; 0 if it only begins words or is switched off; else None."""
        cdef Walk walk
        with cython.critical_section(Trie):
            walk = self.walk_through(view(word))
            return frequency_at(&self.words, &walk) if len(word) and (walk.arc or walk.node) else None

    def word_ends(self, text, size_t start):
        """The ends of the words that `text` has at `start`, in rising order."""
        cdef Text characters = view(text)
        cdef list ends = []
        cdef Walk walk
        with cython.critical_section(Trie):
            walk = start_walk(&self.words)
            while start < <size_t>characters.length and advance(&self.words, &walk, char_at(characters, start)):
                start += 1
                if at_word(&self.words, &walk):
                    ends.append(start)
        return ends

    cdef Walk walk_through(self, Text word) noexcept nogil:
        cdef Walk walk = start_walk(&self.words)
        cdef Py_ssize_t i
        for i in range(word.length):
            if not advance(&self.words, &walk, char_at(word, i)):
                break
        return walk

    cdef Py_ssize_t longest(self) noexcept nogil:
        """No word is longer. A damaged file may say otherwise, so a walk that relies on it must stop there."""
        cdef Py_ssize_t listed = 0 if self.dictionary is None else self.dictionary.longest
        return max(listed, self.overlay.longest) if self.words.added else listed
