# The words that an engine sees: a shared Dictionary under a private overlay. To find those that start at `i`:
#
#     walk = start_walk(words)
#     while i < stop and advance(words, &walk, text[i]):
#         i += 1
#         if at_word(words, &walk): ...
#
# The functions are inline because engines call them for every character.

from libc.math cimport log
from libc.stdint cimport uint32_t, uint64_t

from leantok._native.buffer cimport Buffer
from leantok._native.text cimport Text
from leantok.words.lexicon.automaton cimport Arc, Automaton, arc_rank, checked_rank, follow, label_of
from leantok.words.lexicon.dictionary cimport Dictionary
from leantok.words.lexicon.trie cimport Node, Trie, child


cdef struct Words:
    Automaton listed
    const Buffer* added     # the nodes of the overlay; NULL while there is none
    Buffer frequencies      # uint64_t, by the value of an overlay node; 0 switches a listed word off


cdef struct Walk:
    Arc arc             # 0 once no listed word goes on
    const Node* node    # NULL once no added word goes on


cdef class Lexicon:
    cdef Words words
    cdef readonly Dictionary dictionary
    cdef Trie overlay
    cdef readonly object total      # the sum of all frequencies that were listed or added
    cdef double log_total

    cdef Walk walk_through(self, Text word) noexcept nogil
    cdef Py_ssize_t longest(self) noexcept nogil


cdef inline Walk start_walk(const Words* words) noexcept nogil:
    cdef Walk walk
    walk.arc = words.listed.root
    walk.node = <const Node*>words.added.data if words.added else NULL
    return walk


cdef inline bint advance(const Words* words, Walk* walk, uint32_t character) noexcept nogil:
    """Take one more character, and say whether any word begins with those taken."""
    walk.arc = follow(&words.listed, walk.arc, label_of(&words.listed, character))
    return (walk.node != NULL and follow_added(words, walk, character)) or walk.arc != 0


cdef inline bint follow_added(const Words* words, Walk* walk, uint32_t character) noexcept nogil:
    """The overlay's part of `advance`, for a walk that still has a node."""
    walk.node = child(<const Node*>words.added.data, walk.node, character)
    return walk.node != NULL


cdef inline bint at_added_word(const Walk* walk) noexcept nogil:
    """Whether the overlay has an entry for the characters taken."""
    return walk.node != NULL and walk.node.value != 0


cdef inline uint64_t added_frequency(const Words* words, const Node* node) noexcept nogil:
    return (<const uint64_t*>words.frequencies.data)[node.value]


cdef inline uint64_t frequency_at(const Words* words, const Walk* walk) noexcept nogil:
    """The frequency of the word that the characters taken spell, or 0 if they spell none."""
    if at_added_word(walk):
        return added_frequency(words, walk.node)
    return words.listed.frequencies[checked_rank(&words.listed, walk.arc)]


cdef inline bint at_word(const Words* words, const Walk* walk) noexcept nogil:
    if at_added_word(walk):
        return frequency_at(words, walk) != 0
    return arc_rank(walk.arc) != 0


cdef inline double log_frequency_at(const Words* words, const Walk* walk) noexcept nogil:
    if at_added_word(walk):
        return log(<double>frequency_at(words, walk))
    return words.listed.log_frequencies[checked_rank(&words.listed, walk.arc)]
