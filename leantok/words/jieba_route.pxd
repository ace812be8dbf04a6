# jieba's likeliest route through the words of each block, found from the right.
#
# Words of up to four characters are looked up a window at a time and weighed without a branch. Where a longer word or
# a user's may start, `weigh_all` walks the lexicon. Both add in jieba's order, so that they round as it does.

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from leantok._native.bits cimport leading_zeros
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport char_t
from leantok.words.automaton cimport Arc, Automaton, Walker, arrive, checked_rank, depart, label_of
from leantok.words.engine cimport Workspace, scratch
from leantok.words.hmm cimport is_han
from leantok.words.lexicon cimport Walk, Words, advance, at_word, log_frequency_at, start_walk
from leantok.words.trie cimport Node, child


cdef enum:
    WINDOW = 512    # characters
    SHORT = 4       # the longest word that a window records
    SINGLE = 1      # a step is its length << 1, plus this if it is one character of a block

cdef enum:  # what a place needs
    OUTSIDE_BLOCK, SHORT_WORDS, ALL_WORDS


cdef struct Window:
    uint32_t ranks[WINDOW][SHORT]   # of the word of each length that starts here
    uint32_t needs[WINDOW]


cdef struct Routes:
    const Words* words
    Py_ssize_t longest      # no word is longer
    double log_total
    double* scores          # of the best route from each offset. Only those a word can reach are kept, in a ring.
    size_t ring             # the mask of an offset into `scores`
    uint32_t* steps         # the first step of that route


cdef inline bint is_in_block(uint32_t character) noexcept nogil:
    """Whether it is Han, an ASCII letter or digit, or one of +#&._%-"""
    cdef uint64_t members = 0x07FFFFFE87FFFFFEULL if character & 64 else 0x03FF686800000000ULL
    return is_han(character) | ((character < 128) & <int>(members >> (character & 63)))


cdef inline int find_routes(
    const Words* words, Py_ssize_t longest, double log_total, const char_t* text, Py_ssize_t length, uint32_t* steps,
    Workspace* work, int spare_scratch,
) except -1 nogil:
    """Set `length + 1` steps for `text`, which ends where a block may. A tie goes to the longer word."""
    cdef size_t ring = (<size_t>1 << (64 - leading_zeros(min(longest, length) + SHORT))) - 1
    cdef double* scores = <double*>scratch(work, spare_scratch, (ring + 1) * sizeof(double))
    cdef Routes routes = Routes(words, longest, log_total, scores, ring, steps)
    cdef Window window
    cdef Py_ssize_t i, start, stop = length
    for i in range(SHORT):
        scores[(length + i) & ring] = 0
    steps[length] = 0
    while stop:
        start = max(stop - WINDOW, 0)
        find_short_words(&window, words, text + start, stop - start, min(length, stop + SHORT) - start)
        weigh_window(routes, &window, text, start, stop, length)
        if start >> 20 != stop >> 20:
            check_interrupt()
        stop = start
    return 0


cdef inline void find_short_words(
    Window* window, const Words* words, const char_t* text, Py_ssize_t size, Py_ssize_t length
) noexcept nogil:
    """Fill the first `size` places of `window`. `text` goes on to `length`, at most SHORT further."""
    cdef Automaton listed = words.listed
    cdef uint32_t[WINDOW + SHORT + 1] labels
    cdef Walker[WINDOW] walkers
    cdef Walker walker
    cdef Arc arc
    cdef uint32_t inside
    cdef Py_ssize_t i, count, depth, walking = 0
    memset(window.ranks, 0, size * sizeof(window.ranks[0]))
    for i in range(size):
        inside = window.needs[i] = is_in_block(text[i])
        labels[i] = label_of(&listed, text[i] & -inside) & -inside
    for i in range(size):  # a loop of its own, so that no label is waited for
        walking += depart(&listed, walkers + walking, i, listed.root, labels[i])
    for i in range(size, length):
        labels[i] = label_of(&listed, text[i]) if is_in_block(text[i]) else 0
    labels[length] = 0
    walking = walking if listed.arc_count else 0
    for depth in range(SHORT):
        count, walking = walking, 0
        for i in range(count):
            walker = walkers[i]
            arc = arrive(&listed, walker, labels[walker.start + depth])
            window.ranks[walker.start][depth] = checked_rank(&listed, arc)
            walking += depart(&listed, walkers + walking, walker.start, arc, labels[walker.start + depth + 1])
    for i in range(walking):
        if arrive(&listed, walkers[i], labels[walkers[i].start + SHORT]):
            window.needs[walkers[i].start] = ALL_WORDS
    if words.added:
        for i in range(size):
            if window.needs[i] and child(<const Node*>words.added.data, <const Node*>words.added.data, text[i]):
                window.needs[i] = ALL_WORDS


cdef inline void weigh_window(
    Routes routes, Window* window, const char_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t length
) noexcept nogil:
    cdef const double* logarithms = routes.words.listed.log_frequencies
    cdef uint32_t* ranks
    cdef double one, two, three, four, best
    cdef double[SHORT] after    # the scores from the next four offsets
    cdef uint32_t step, needs, unknown
    cdef Py_ssize_t i
    for i in range(SHORT):
        after[i] = routes.scores[(stop + i) & routes.ring]
    for i in range(stop - 1, start - 1, -1):
        ranks, needs = window.ranks[i - start], window.needs[i - start]
        if needs == ALL_WORDS:
            best = weigh_all(&routes, text, i, length)
        else:
            unknown = ranks[0] | ranks[1] | ranks[2] | ranks[3] == 0  # it counts as a word of frequency 1
            one = logarithms[ranks[0] + unknown] - routes.log_total + after[0]
            two = logarithms[ranks[1]] - routes.log_total + after[1]
            three = logarithms[ranks[2]] - routes.log_total + after[2]
            four = logarithms[ranks[3]] - routes.log_total + after[3]
            best = max(one, max(two, max(three, four)))
            step = 64 - leading_zeros(1 + 2 * (two >= best) + 4 * (three >= best) + 8 * (four >= best))
            routes.steps[i] = step << 1 | (step == 1) & needs
            best *= <int>needs  # each block starts again from 0
        routes.scores[i & routes.ring] = best
        after[0], after[1], after[2], after[3] = best, after[0], after[1], after[2]


cdef inline double weigh_all(
    const Routes* routes, const char_t* text, Py_ssize_t start, Py_ssize_t length
) noexcept nogil:
    """Set the step at `start`, and return the score of its route."""
    cdef Walk walk = start_walk(routes.words)
    cdef double score, best = -INFINITY
    cdef Py_ssize_t end = start, step = 1, stop = min(start + routes.longest, length)
    while end < stop and is_in_block(text[end]) and advance(routes.words, &walk, text[end]):
        end += 1
        if at_word(routes.words, &walk):
            score = log_frequency_at(routes.words, &walk) - routes.log_total + routes.scores[end & routes.ring]
            if score >= best:
                best, step = score, end - start
    routes.steps[start] = step << 1 | (step == 1)
    return best if best > -INFINITY else routes.scores[(start + 1) & routes.ring] - routes.log_total
