"""Finding the words at every cluster boundary of a window at once. `newmm_window.pxd` says what that is for."""

from libc.string cimport memcpy, memset

from leantok.words.lexicon.automaton cimport Arc, Walker, arc_base, arc_rank, arrive, depart, follow, label_of, make_arc
from leantok.words.lexicon.lexicon cimport added_frequency
from leantok.words.lexicon.trie cimport Node, child

cdef extern from "leantok/_native/simd/word_lengths.h" nogil:
    bint walk_in_vectors "leantok_word_lengths"(
        SimdLevel level, const Arc* arcs, size_t arc_count, const uint32_t* pairs, const uint32_t* labels,
        const uint8_t* marks, size_t size, uint64_t* lengths,
    )


cdef struct Labelled:   # a window's text. Both arrays are zero past it, so not even a damaged file leads a walk there
    uint32_t labels[WINDOW + SHORT]
    uint8_t marks[WINDOW + SHORT + 1]


cdef void tabulate_openings(void* table, const Automaton* listed) noexcept nogil:
    cdef Openings* openings = <Openings*>table
    cdef Arc one, two
    cdef int first, second, lengths
    for first in range(NEAR):
        openings.labels[first] = label_of(listed, first)
    for first in range(1, COMMON):
        one = follow(listed, listed.root, first)
        for second in range(COMMON if one else 0):
            two = follow(listed, one, second) if second else 0
            lengths = (arc_rank(one) != 0) << 1 | (arc_rank(two) != 0) << 2
            openings.pairs[first][second] = arc_base(two) << OPENING_BITS | lengths
        openings.pairs[first][COMMON] = FULL_RULE if one else 0
    for second in range(COMMON + 1):
        openings.pairs[COMMON][second] = FULL_RULE


cdef void find_short_words(
    Window* window, const Words* words, const Openings* openings, const char_t* text, const uint8_t* marks,
    Py_ssize_t start, Py_ssize_t length,
) noexcept nogil:
    """Move `window` to `start`, a cluster boundary. `marks` must be set up to SHORT past its new end."""
    cdef Labelled labelled
    cdef Py_ssize_t i, size = min(length - start, <Py_ssize_t>WINDOW)
    window.start, window.stop = start, start + size
    text, marks, length = text + start, marks + start, length - start
    if not words.listed.arc_count:
        memset(window.lengths, 0, size * sizeof(uint64_t))
    else:
        label_text(&labelled, size + SHORT, &words.listed, openings, text, marks, min(length, size + SHORT))
        find_listed(window, size, &words.listed, openings, &labelled)
    if words.added:
        for i in range(size):
            if marks[i] or not i:
                window.lengths[i] = with_added(window.lengths[i], words, text + i, marks + i, length - i)


cdef inline void label_text(
    Labelled* labelled, Py_ssize_t size, const Automaton* listed, const Openings* openings, const char_t* text,
    const uint8_t* marks, Py_ssize_t length,
) noexcept nogil:
    """Set `size` places, of which the text has `length`."""
    cdef Py_ssize_t i
    for i in range(length):
        labelled.labels[i] = openings.labels[text[i]] if <uint32_t>text[i] < NEAR else label_of(listed, text[i])
    memset(labelled.labels + length, 0, (size - length) * sizeof(uint32_t))
    memcpy(labelled.marks, marks, length + 1)
    memset(labelled.marks + length + 1, 0, size - length)
    labelled.marks[0] = 1


cdef inline void find_listed(
    Window* window, Py_ssize_t size, const Automaton* listed, const Openings* openings, const Labelled* text
) noexcept nogil:
    """Set `size` lengths by the dictionary's words: in vectors if the level has them, or else one walk at a time."""
    cdef const uint32_t* pairs = &openings.pairs[0][0]
    cdef uint64_t* lengths = window.lengths
    cdef Walker[WINDOW] walkers
    if not walk_in_vectors(window.level, listed.arcs, listed.arc_count, pairs, text.labels, text.marks, size, lengths):
        memset(lengths, 0, size * sizeof(uint64_t))
        finish_walks(walkers, open_walks(walkers, lengths, size, listed[0], openings, text), lengths, listed[0], text)


cdef inline Py_ssize_t open_walks(
    Walker* walkers, uint64_t* lengths, Py_ssize_t size, Automaton listed, const Openings* openings,
    const Labelled* text,
) noexcept nogil:
    """Take two steps from each boundary, and return how many `walkers` go on.

    A loop that waits for the table is kept apart from one that counts, whose stores would hold up its loads.
    """
    cdef uint32_t[WINDOW] starts, bases
    cdef uint32_t opening
    cdef Py_ssize_t i, start, count = 0, walking = 0
    for i in range(size):  # each place is written, and kept only if counted: no branch to mispredict
        starts[count] = i
        count += text.marks[i]
    for i in range(count):
        start = starts[i]
        opening = openings.pairs[at_most_common(text.labels[start])][at_most_common(text.labels[start + 1])]
        lengths[start] = opening & (FULL_RULE + 2 * text.marks[start + 1] + 4 * text.marks[start + 2])
        bases[i] = opening >> OPENING_BITS
    for i in range(count):
        start = starts[i]
        walking += depart(&listed, walkers + walking, start, make_arc(0, 0, bases[i]), text.labels[start + 2])
    return walking


cdef inline uint32_t at_most_common(uint32_t label) noexcept nogil:
    return min(label, <uint32_t>COMMON)


cdef inline void finish_walks(
    Walker* walkers, Py_ssize_t walking, uint64_t* lengths, Automaton listed, const Labelled* text
) noexcept nogil:
    """All walks go on together, two characters a round. No step in a loop waits for the one before it."""
    cdef Arc[WINDOW] halfway
    cdef Arc arc
    cdef uint64_t found
    cdef const uint32_t* labels
    cdef const uint8_t* marks
    cdef Py_ssize_t i, start, count, depth
    for depth in range(2, SHORT - 2, 2):
        if not walking:
            return
        labels = text.labels + depth
        marks = text.marks + depth
        count, walking = walking, 0
        for i in range(count):
            start = walkers[i].start
            halfway[i] = arc = arrive(&listed, walkers[i], labels[start])
            depart(&listed, walkers + i, start, arc, labels[start + 1])
        for i in range(count):
            start = walkers[i].start
            arc = arrive(&listed, walkers[i], labels[start + 1])
            found = (arc_rank(halfway[i]) != 0) & marks[start + 1]
            found += 2 * ((arc_rank(arc) != 0) & marks[start + 2])
            lengths[start] |= found << (depth + 1)
            walking += depart(&listed, walkers + walking, start, arc, labels[start + 2])
    for i in range(walking):
        lengths[walkers[i].start] |= FULL_RULE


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
            lengths &= ~(<uint64_t>1 << end)
            lengths |= <uint64_t>(added_frequency(words, node) != 0) << end
    return lengths
