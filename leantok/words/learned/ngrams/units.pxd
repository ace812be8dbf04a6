from libc.stdint cimport int32_t, uint8_t, uint32_t

from leantok._native.text cimport Text
from leantok.words.engine cimport Workspace
from leantok.words.lexicon.automaton cimport Automaton


cdef enum:
    PADDING = 4     # zeroed units on each side of a text's
    RANKED = 4      # the longest dictionary word, in units, whose rank is kept
    UNITS = 0       # the workspace's scratch buffers; only UNITS outlives `read_units`
    WALKERS = 1

cdef enum Verdict:  # of a gap: what is settled before the model is asked
    FREE
    CUT
    JOINED


# A grapheme cluster, a Latin word, a number or a run of whitespace. Stored models depend on every value.
cdef struct Unit:
    uint32_t code           # its first character; words, numbers and whitespace are told apart only by their shape
    int32_t offset          # of its start, in characters
    uint8_t ranks[RANKED]   # by length - 1, of the dictionary's words that start with it; 0 for none
    uint8_t starting        # the length of the longest that starts with it
    uint8_t ending          # of the longest that ends with it
    uint8_t kind            # its role, or NUMERAL
    uint8_t verdict         # of the gap before it


cdef struct Units:
    Unit* at                # at[count] has the end's offset and verdict
    Py_ssize_t count


# `text` is short and not empty. `dictionary` may be NULL.
cdef int read_units(Text text, const Automaton* dictionary, Workspace* work, Units* units) except -1 nogil
