# newmm's fast path. The words at every cluster boundary of a window are found at once, as one bit for each length.
# A stretch under 64 characters is then cut by shifting those bits.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport trailing_zeros
from leantok._native.text cimport char_t
from leantok.words.automaton cimport Arc, Automaton, arc_base, arc_rank, follow, follow_blindly, label_of, make_arc
from leantok.words.engine cimport Workspace, emit
from leantok.words.lexicon cimport Words, added_frequency
from leantok.words.trie cimport Node, child


cdef enum:
    WINDOW = 1024   # characters
    SHORT = 64      # a short word or stretch has fewer characters
    COMMON = 127    # labels under this are tabulated; they go by frequency, and the default word list has 81
    FULL_RULE = 1   # in `lengths`: a word may start here that is too long, or opens with too rare a character
    MAX_EDGES = 50  # in a stretch with more words, only the shortest at each place is followed


cdef struct Window:
    Py_ssize_t start
    Py_ssize_t stop
    uint64_t lengths[WINDOW]    # bit n: a word of n characters starts here, and ends on a cluster boundary


cdef struct Openings:  # the first two steps of every walk, which are half of all steps, by the two labels
    uint32_t pairs[COMMON + 1][COMMON + 1]  # three low bits as in `lengths`; above them, the base of the state reached


cdef inline void tabulate_openings(Openings* openings, const Automaton* listed) noexcept nogil:
    """Fill `openings`, which is all zeros."""
    cdef Arc one, two
    cdef int first, second
    for first in range(1, COMMON):
        one = follow(listed, listed.root, first)
        for second in range(COMMON if one else 0):
            two = follow(listed, one, second) if second else 0
            openings.pairs[first][second] = (arc_rank(one) != 0) << 1 | (arc_rank(two) != 0) << 2 | arc_base(two) << 3
        openings.pairs[first][COMMON] = FULL_RULE if one else 0
    for second in range(COMMON + 1):
        openings.pairs[COMMON][second] = FULL_RULE


cdef inline void find_short_words(
    Window* window, const Words* words, const Openings* openings, const char_t* text, const uint8_t* marks,
    Py_ssize_t start, Py_ssize_t length,
) noexcept nogil:
    """Move `window` to `start`, a cluster boundary. `marks` must be set up to SHORT past its new end."""
    cdef Py_ssize_t i, size = min(length - start, <Py_ssize_t>WINDOW)
    window.start, window.stop = start, start + size
    text, marks, length = text + start, marks + start, length - start
    if words.listed.arc_count:
        find_listed(window.lengths, size, words.listed, openings, text, marks, min(length, size + SHORT))
    else:
        memset(window.lengths, 0, size * sizeof(uint64_t))
    if words.added:
        for i in range(size):
            if marks[i] or not i:
                window.lengths[i] = with_added(window.lengths[i], words, text + i, marks + i, length - i)


cdef inline void find_listed(
    uint64_t* lengths, Py_ssize_t size, Automaton listed, const Openings* openings, const char_t* text,
    const uint8_t* text_marks, Py_ssize_t length,
) noexcept nogil:
    """All walks go on together, two characters a round. No step in a loop waits for the one before it."""
    cdef uint32_t[WINDOW + SHORT] labels
    cdef uint8_t[WINDOW + SHORT + 1] marks  # these two are zero past the text, so not even a damaged file leads there
    cdef uint32_t[WINDOW] starts
    cdef Arc[WINDOW] halfway, arcs
    cdef Arc arc
    cdef uint32_t opening
    cdef uint64_t found
    cdef Py_ssize_t i, start, count, depth, walking = 0
    for i in range(length):
        labels[i] = label_of(&listed, text[i])
    memset(labels + length, 0, (size + SHORT - length) * sizeof(uint32_t))
    memcpy(marks, text_marks, length + 1)
    memset(marks + length + 1, 0, size + SHORT - length)
    marks[0] = 1
    for i in range(size):
        opening = openings.pairs[min(labels[i], <uint32_t>COMMON)][min(labels[i + 1], <uint32_t>COMMON)]
        opening &= -<uint32_t>marks[i]
        lengths[i] = opening & (FULL_RULE + 2 * marks[i + 1] + 4 * marks[i + 2])
        starts[walking], arcs[walking] = i, make_arc(0, 0, opening >> 3)
        walking += opening >> 3 != 0
    for depth in range(2, SHORT - 2, 2):
        if not walking:
            return
        count, walking = walking, 0
        for i in range(count):
            halfway[i] = follow_blindly(&listed, arcs[i], labels[starts[i] + depth])
        for i in range(count):
            arcs[i] = follow_blindly(&listed, halfway[i], labels[starts[i] + depth + 1])
        for i in range(count):
            start, arc = starts[i], arcs[i]
            found = (arc_rank(halfway[i]) != 0) & marks[start + depth + 1]
            found += 2 * ((arc_rank(arc) != 0) & marks[start + depth + 2])
            lengths[start] |= found << (depth + 1)
            starts[walking], arcs[walking] = start, arc
            walking += arc_base(arc) != 0
    for i in range(walking):
        lengths[starts[i]] |= FULL_RULE


cdef inline uint64_t with_added(
    uint64_t lengths, const Words* words, const char_t* text, const uint8_t* marks, Py_ssize_t length
) noexcept nogil:
    """`lengths` with the overlay's words at the start of `text` switched on or off."""
    cdef const Node* nodes = <const Node*>words.added.data
    cdef const Node* node = nodes
    cdef Py_ssize_t end
    for end in range(1, length + 1):
        node = child(nodes, node, text[end - 1])
        if node == NULL:
            break
        if end == SHORT:
            return lengths | FULL_RULE
        if node.value and marks[end]:
            lengths = lengths & ~(<uint64_t>1 << end) | <uint64_t>(added_frequency(words, node) != 0) << end
    return lengths


cdef inline Py_ssize_t cut_short_stretch(const Window* window, Py_ssize_t origin, Workspace* work) except -1 nogil:
    """Emit the tokens up to the next certain boundary, and return it; or 0 if the stretch needs the full rule."""
    cdef const uint64_t* lengths = window.lengths + (origin - window.start)
    cdef uint64_t open_ends = lengths[0], seen = lengths[0]
    cdef int place, followed = 0
    if lengths[0] & FULL_RULE:
        return 0
    while open_ends & (open_ends - 1):
        place = trailing_zeros(open_ends)
        open_ends = open_ends & (open_ends - 1) | lengths[place] << place
        seen |= open_ends
        followed += 1
        if lengths[place] >> (SHORT - place) | lengths[place] & FULL_RULE:
            return 0
    # Nine open ends or fewer have at most 45 words between them.
    if followed > 8 and edge_count(lengths, seen ^ open_ends | 1) > MAX_EDGES:
        return 0
    if lengths[0] & open_ends:
        emit(work, origin + trailing_zeros(open_ends))
    else:
        emit_short_path(lengths, seen ^ open_ends, open_ends, origin, work)
    return origin + trailing_zeros(open_ends)


cdef inline int edge_count(const uint64_t* lengths, uint64_t places) noexcept nogil:
    cdef uint64_t words
    cdef int count = 0
    while places:
        words = lengths[trailing_zeros(places)]
        places &= places - 1
        while words:
            words &= words - 1
            count += 1
    return count


cdef inline int emit_short_path(
    const uint64_t* lengths, uint64_t places, uint64_t goal, Py_ssize_t origin, Workspace* work
) except -1 nogil:
    """Emit the fewest words that lead through `places` to `goal`, the shorter first where that ties."""
    cdef uint64_t[SHORT] within     # by n: the places from which n words reach the goal
    cdef uint64_t rest, found
    cdef int place, hops = 0
    within[0] = goal
    while not lengths[0] & within[hops]:
        rest, found = places, 0
        while rest:
            place = trailing_zeros(rest)
            rest &= rest - 1
            found |= <uint64_t>(lengths[place] << place & within[hops] != 0) << place
        hops += 1
        within[hops] = found
    place = 0
    while hops >= 0:
        place = trailing_zeros(lengths[place] << place & within[hops])
        emit(work, origin + place)
        hops -= 1
    return 0
