# newmm's fast path. The words at every cluster boundary of a window are found at once, as one bit for each length.
# A stretch under 64 characters is then cut by shifting those bits.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport trailing_zeros
from leantok._native.text cimport char_t
from leantok.words.automaton cimport Arc, Automaton, Walker, arc_rank, arrive, depart, label_of
from leantok.words.engine cimport Workspace, emit
from leantok.words.lexicon cimport Words, added_frequency
from leantok.words.trie cimport Node, child


cdef enum:
    WINDOW = 1024   # characters
    SHORT = 64      # a short word or stretch has fewer characters
    TOO_LONG = 1    # in `lengths`: a word that is not short may start here
    MAX_EDGES = 50  # in a stretch with more words, only the shortest at each place is followed


cdef struct Window:
    Py_ssize_t start
    Py_ssize_t stop
    uint64_t lengths[WINDOW]    # bit n: a word of n characters starts here, and ends on a cluster boundary


cdef inline void find_short_words(
    Window* window, const Words* words, const char_t* text, const uint8_t* marks, Py_ssize_t start, Py_ssize_t length
) noexcept nogil:
    """Move `window` to `start`, a cluster boundary. `marks` must be set up to SHORT past its new end."""
    cdef Py_ssize_t i, size = min(length - start, <Py_ssize_t>WINDOW)
    window.start, window.stop = start, start + size
    text, marks, length = text + start, marks + start, length - start
    for i in range(size):
        window.lengths[i] = 0
    if words.listed.arc_count:
        find_listed(window.lengths, size, words.listed, text, marks, min(length, size + SHORT))
    if words.added:
        for i in range(size):
            if marks[i] or not i:
                window.lengths[i] = with_added(window.lengths[i], words, text + i, marks + i, length - i)


cdef inline void find_listed(
    uint64_t* lengths, Py_ssize_t size, Automaton listed, const char_t* text, const uint8_t* marks, Py_ssize_t length
) noexcept nogil:
    cdef uint32_t[WINDOW + SHORT + 1] labels
    cdef Walker[WINDOW] walkers
    cdef Walker walker
    cdef Arc arc
    cdef Py_ssize_t i, end, count, depth, walking
    for i in range(length):
        labels[i] = label_of(&listed, text[i])
    labels[length] = 0
    walking = depart(&listed, walkers, 0, listed.root, labels[0])
    for i in range(1, size):
        walking += depart(&listed, walkers + walking, i, listed.root, labels[i]) & marks[i]
    for depth in range(1, SHORT):
        if not walking:
            return
        count, walking = walking, 0
        for i in range(count):
            walker = walkers[i]
            end = walker.start + depth
            arc = arrive(&listed, walker, labels[end - 1])
            lengths[walker.start] |= <uint64_t>((arc_rank(arc) != 0) & marks[end]) << depth
            walking += depart(&listed, walkers + walking, walker.start, arc, labels[end])
    for i in range(walking):
        lengths[walkers[i].start] |= TOO_LONG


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
            return lengths | TOO_LONG
        if node.value and marks[end]:
            lengths = lengths & ~(<uint64_t>1 << end) | <uint64_t>(added_frequency(words, node) != 0) << end
    return lengths


cdef inline Py_ssize_t cut_short_stretch(const Window* window, Py_ssize_t origin, Workspace* work) except -1 nogil:
    """Emit the tokens up to the next certain boundary, and return it; or 0 if the stretch needs the full rule."""
    cdef const uint64_t* lengths = window.lengths + (origin - window.start)
    cdef uint64_t open_ends = lengths[0], seen = lengths[0]
    cdef int place, followed = 0
    if lengths[0] & TOO_LONG:
        return 0
    while open_ends & (open_ends - 1):
        place = trailing_zeros(open_ends)
        open_ends = open_ends & (open_ends - 1) | lengths[place] << place
        seen |= open_ends
        followed += 1
        if lengths[place] >> (SHORT - place) | lengths[place] & TOO_LONG:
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
