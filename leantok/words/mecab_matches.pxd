# The dictionary words that start at each character of a window of text.
#
# The double array is far larger than the caches, and one walk through it is a chain of misses. So all the walks of a
# window advance together, a byte in each round, and prefetch for the next: the misses overlap.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from leantok._native.bits cimport prefetch
from leantok._native.text cimport Text, char_at, write_utf8
from leantok.words.engine cimport Workspace, scratch
from leantok.words.mecab_dictionary cimport Entries, Unit, WordTable, unpack_entries


cdef enum:
    MATCHES = 3         # the scratch buffer that the lattice leaves free
    WINDOW = 256        # characters; no longer word is found
    NO_BYTE = 0xFF      # it ends the window's UTF-8


cdef struct Match:
    uint32_t entries    # packed, as in the double array
    uint16_t start      # in the window; once linked, the index of the next shorter match there, or 0
    uint16_t end


cdef struct Walker:
    uint32_t state
    uint16_t start      # the character of the window at which it set out
    uint16_t byte       # the next to take


cdef struct Window:
    Py_ssize_t start
    Py_ssize_t stop             # the characters before it have all their matches
    Match* matches              # from index 1
    uint16_t longest[WINDOW]    # by character, the index of its longest match, or 0


cdef inline int find_matches(
    Window* window, const WordTable* table, Text text, Py_ssize_t start, Workspace* work
) except -1 nogil:
    """Move the window to `start`."""
    cdef uint8_t[4 * WINDOW + 1] encoded
    cdef uint16_t[4 * WINDOW + 1] ends  # by byte: how many characters end just before it, or 0 inside one
    cdef Walker[WINDOW] walkers
    cdef size_t i, size = 0, length = min(text.length - start, WINDOW), complete = length
    memset(ends, 0, (4 * length + 1) * sizeof(uint16_t))
    for i in range(length):
        walkers[i] = Walker(<uint32_t>table.units[0].base, <uint16_t>i, <uint16_t>size)
        size += write_utf8(encoded + size, char_at(text, start + i))
        ends[size] = <uint16_t>(i + 1)
    encoded[size] = NO_BYTE
    cdef size_t walking = take_byte(table, walkers, length, encoded, ends), found = 1
    while walking:
        window.matches = <Match*>scratch(work, MATCHES, (found + walking) * sizeof(Match))
        found += note_matches(table, walkers, walking, ends, window.matches + found)
        while walking and walkers[walking - 1].byte == size:  # it may have gone on past the window
            walking -= 1
            complete = min(complete, walkers[walking].start)
        walking = take_byte(table, walkers, walking, encoded, ends)
    link_matches(window, table, length, found)
    window.start = start
    window.stop = text.length if start + <Py_ssize_t>length == text.length else start + max(<Py_ssize_t>complete, 1)
    return 0


cdef inline size_t take_byte(
    const WordTable* table, Walker* walkers, size_t count, const uint8_t* encoded, const uint16_t* ends
) noexcept nogil:
    """Advance each walker, keep in order those that still begin a word, and return how many."""
    cdef const Unit* units = table.units
    cdef size_t i, kept = 0, last = table.unit_count - 1
    cdef Walker walker
    cdef Unit unit
    for i in range(count):
        walker = walkers[i]
        unit = units[min(<size_t>walker.state + encoded[walker.byte] + 1, last)]
        walker.state = <uint32_t>unit.base & -<uint32_t>(unit.check == walker.state)  # a mask: a branch would stall
        walker.byte += 1
        walkers[i] = walker
    for i in range(count):  # apart, since a store whose address waits for a miss holds up the loads after it
        walker = walkers[i]
        walkers[kept] = walker
        kept += walker.state != 0
    for i in range(kept):
        prefetch(units + min(<size_t>walkers[i].state + encoded[walkers[i].byte] + 1, last))
        if ends[walkers[i].byte]:
            prefetch(units + min(<size_t>walkers[i].state, last))
    return kept


cdef inline size_t note_matches(
    const WordTable* table, const Walker* walkers, size_t count, const uint16_t* ends, Match* matches
) noexcept nogil:
    """Write a match for each walker that is at the end of a word, and return how many."""
    cdef size_t i, found = 0, last = table.unit_count - 1
    cdef Unit unit
    for i in range(count):
        if ends[walkers[i].byte]:
            unit = table.units[min(<size_t>walkers[i].state, last)]
            matches[found] = Match(~<uint32_t>unit.base, walkers[i].start, ends[walkers[i].byte])
            found += (unit.check == walkers[i].state) & (unit.base < 0)
    return found


cdef inline void link_matches(Window* window, const WordTable* table, size_t length, size_t found) noexcept nogil:
    cdef Match* match
    cdef Entries entries
    cdef size_t i
    memset(window.longest, 0, length * sizeof(uint16_t))
    for i in range(1, found):
        match = window.matches + i
        entries = unpack_entries(table, match.entries)
        if entries.count:
            prefetch(entries.first)
            prefetch(entries.first + entries.count // 2)
            prefetch(entries.first + entries.count - 1)
            window.longest[match.start], match.start = <uint16_t>i, window.longest[match.start]
