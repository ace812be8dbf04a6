"""Dividing a line into units, which no word boundary falls inside, and noting the dictionary's words among them."""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from leantok._native.bits cimport leading_zeros
from leantok._native.text cimport char_at
from leantok._native.unicode cimport Lu, category
from leantok.words.engine cimport scratch
from leantok.words.graphemes cimport (
    DIGIT, HANGUL, LATIN, PLAIN, SPACE, break_class, grapheme_end, role_at, role_of
)
from leantok.words.lexicon.automaton cimport Arc, Walker, arc_rank, arrive, checked_rank, depart, label_of
from leantok.words.mixed.repair_spans cimport latin_end, number_end, peek

cdef enum:
    NUMERAL = HANGUL + 1    # a kind of unit beside the roles: Han that writes a number
    FIRST_HAN = 0x4E00
    HAN_COUNT = 0x5200
    LONGEST_NUMBER = 5      # longer ones have one shape
    LONGEST_WORD = 6        # in units; longer dictionary words are not sought
    RANK_BITS = 3           # a rank is a step for each factor of 2 ** RANK_BITS in the frequency
    MAX_RANK = 7
    RUN_ROLES = 1 << SPACE | 1 << DIGIT | 1 << LATIN

cdef uint64_t[HAN_COUNT >> 6] NUMERALS  # a bit for each character from FIRST_HAN
for numeral in "零一二两三四五六七八九十百千万亿億兆":
    NUMERALS[(ord(numeral) - FIRST_HAN) // 64] |= <uint64_t>1 << <int>((ord(numeral) - FIRST_HAN) % 64)


cdef int read_units(Text text, const Automaton* dictionary, Workspace* work, Units* units) except -1 nogil:
    units.at = <Unit*>scratch(work, UNITS, (text.length + 2 * PADDING) * sizeof(Unit)) + PADDING
    find_units(text, units)
    if dictionary != NULL and dictionary.arc_count:
        find_words(dictionary[0], units[0], work)
    return 0


cdef void find_units(Text text, Units* units) noexcept nogil:
    cdef Unit* unit = units.at
    cdef Py_ssize_t start = 0
    cdef uint32_t character
    cdef int role
    memset(unit - PADDING, 0, (text.length + 2 * PADDING) * sizeof(Unit))
    while start < text.length:
        character = char_at(text, start)
        role = role_of(character)
        unit.offset = <int32_t>start
        unit.code = character
        unit.kind = NUMERAL if is_numeral(character) else role
        if RUN_ROLES >> role & 1:
            start = read_run(text, role, unit)
        elif break_class(character) | break_class(peek(text, start + 1)) == PLAIN:
            start += 1
        else:
            start = grapheme_end(text, start)
        unit += 1
    unit.offset = <int32_t>text.length
    unit.verdict = CUT
    units.at[0].verdict = CUT
    units.count = unit - units.at


cdef inline bint is_numeral(uint32_t character) noexcept nogil:
    cdef uint32_t index = min(character - FIRST_HAN, <uint32_t>HAN_COUNT - 1)
    return NUMERALS[index // 64] >> index % 64 & 1


cdef Py_ssize_t read_run(Text text, int role, Unit* unit) noexcept nogil:
    """Give the number, Latin word or whitespace at `unit` the code of its shape, and return its end."""
    cdef Py_ssize_t end
    if role == DIGIT:
        end = number_end(text, unit.offset)
        unit.code = <uint32_t>(ord("0") + min(end - unit.offset, <Py_ssize_t>LONGEST_NUMBER))
    elif role == LATIN:
        end = latin_end(text, unit.offset)
        unit.code = (ord("A") if category(unit.code) == Lu else ord("a")) + (end - unit.offset > 1)
    else:
        end = grapheme_end(text, unit.offset)
        while end < text.length and role_at(text, end) == SPACE:
            end += 1
        unit.code = ord(" ")
        unit[0].verdict = CUT
        unit[1].verdict = CUT
    return end


cdef int find_words(Automaton dictionary, Units units, Workspace* work) except -1 nogil:
    """The walks from all units advance together, a unit in each round, so that their waits for memory overlap.

    A round writes every walker and counts only those that go on, so that no walk's end is a branch.
    """
    cdef size_t size = units.count * sizeof(Walker) + (units.count + 1) * sizeof(uint32_t)
    cdef Walker* walkers = <Walker*>scratch(work, WALKERS, size)
    cdef uint32_t* labels = <uint32_t*>(walkers + units.count)
    cdef Py_ssize_t i, kept, walking = 0
    cdef uint32_t start, length
    cdef Arc arc
    for i in range(units.count):
        labels[i] = 0 if RUN_ROLES >> units.at[i].kind & 1 else label_of(&dictionary, units.at[i].code)
        walking += depart(&dictionary, walkers + walking, <uint32_t>i, dictionary.root, labels[i])
    labels[units.count] = 0
    for length in range(1, LONGEST_WORD + 1):
        kept = 0
        for i in range(walking):
            start = walkers[i].start
            arc = arrive(&dictionary, walkers[i], labels[start + length - 1])
            note_word(units.at + start, length, rank_of(&dictionary, arc))
            kept += depart(&dictionary, walkers + kept, start, arc, labels[start + length])
        walking = kept
    return 0


cdef inline uint8_t rank_of(const Automaton* dictionary, Arc arc) noexcept nogil:
    """0 if `arc` ends no word; else it rises with the word's frequency."""
    cdef int logarithm = 63 - leading_zeros(dictionary.frequencies[checked_rank(dictionary, arc)] | 1)
    return <uint8_t>(min(1 + logarithm // RANK_BITS, MAX_RANK) * (arc_rank(arc) != 0))


cdef inline void note_word(Unit* first, uint32_t length, uint8_t rank) noexcept nogil:
    """Record a word, unless its rank is 0."""
    cdef uint8_t found = <uint8_t>(length * (rank != 0))
    if length <= RANKED:
        first.ranks[length - 1] = rank
    first.starting = max(first.starting, found)
    first[length - 1].ending = max(first[length - 1].ending, found)
