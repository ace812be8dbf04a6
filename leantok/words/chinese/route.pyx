"""jieba's likeliest route through the words of each block, found from the right.

Words of up to four characters are looked up a window at a time and weighed without a branch. Where a longer word or
a user's may start, `weigh_all` walks the lexicon. Both add in jieba's order, so that they round as it does.
"""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint16_t

from leantok._native.bits cimport leading_zeros
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport char_t
from leantok.words.chinese.hmm cimport FIRST_HAN, HAN_COUNT
from leantok.words.engine cimport scratch
from leantok.words.lexicon.automaton cimport (
    Arc, Automaton, Walker, arc_base, arrive, checked_rank, depart, follow, label_of, make_arc,
)
from leantok.words.lexicon.lexicon cimport Walk, Words, advance, at_word, log_frequency_at, start_walk
from leantok.words.lexicon.trie cimport Node, child


cdef enum:
    WINDOW = 512    # characters
    SHORT = 4       # the longest word that a window records
    ASCII = 128
    OPENING_COUNT = ASCII + HAN_COUNT
    INTERRUPT_EVERY = 1 << 20   # characters

# No route scores above 0. So this weight wins outside a block, and is cut down to where each block starts again.
cdef double OUTSIDE = 1e300
cdef double BLOCK_START = 0

# By which of the words of two, three and four characters are among the best, a bit for each: the longest wins.
cdef uint32_t[8] BEST_STEPS = [
    1 << FLAG_BITS | SINGLE, 2 << FLAG_BITS, 3 << FLAG_BITS, 3 << FLAG_BITS,
    4 << FLAG_BITS, 4 << FLAG_BITS, 4 << FLAG_BITS, 4 << FLAG_BITS,
]


cdef struct Window:
    # The log probability of the word of each length that starts here, or minus infinity. Where all four are that,
    # the window does not know the answer.
    double weights[WINDOW][SHORT]


cdef struct Routes:
    const Words* words
    const Opening* openings
    Py_ssize_t longest      # no word is longer
    double log_total
    double* scores          # of the best route from each offset. Only those a word can reach are kept, in a ring.
    size_t ring             # the mask of an offset into `scores`
    uint32_t* steps         # the first step of that route


cdef const Opening* openings_of(Lexicon lexicon) except NULL:
    if lexicon.dictionary is None:
        raise ValueError("jieba's route needs a dictionary")
    return <const Opening*>lexicon.dictionary.derived_table("jieba", OPENING_COUNT * sizeof(Opening), tabulate_openings)


cdef void tabulate_openings(void* table, const Automaton* listed) noexcept nogil:
    cdef Opening* openings = <Opening*>table
    cdef uint32_t i, character, label
    cdef Arc arc
    for i in range(OPENING_COUNT):
        character = i if i < ASCII else i - ASCII + FIRST_HAN
        if is_in_block(character):
            label = label_of(listed, character)
            arc = follow(listed, listed.root, label)
            # A character that begins no word counts as a word of frequency 1.
            openings[i] = Opening(listed.log_frequencies[checked_rank(listed, arc)] if arc else 0, arc_base(arc), label)
        else:
            openings[i] = Opening(OUTSIDE, 0, 0)


cdef inline const Opening* opening_of(const Opening* openings, uint32_t character) noexcept nogil:
    """What is neither Han nor ASCII shares the opening of DEL. Masks choose, since a branch would be a guess."""
    cdef uint32_t other = min(character, <uint32_t>ASCII - 1)
    return openings + other + ((character - FIRST_HAN + 1) & -<uint32_t>is_han(character))


cdef const uint32_t* route_through(
    Lexicon lexicon, const Opening* openings, Text text, Workspace* work
) except NULL nogil:
    cdef Routes routes = Routes(&lexicon.words, openings, lexicon.longest(), lexicon.log_total, NULL, 0, NULL)
    cdef size_t reach = min(routes.longest, text.length) + SHORT
    routes.ring = (<size_t>1 << (64 - leading_zeros(reach))) - 1  # the next power of two, less one
    routes.scores = <double*>scratch(work, SCORES, (routes.ring + 1) * sizeof(double))
    routes.steps = <uint32_t*>scratch(work, STEPS, (text.length + 1) * sizeof(uint32_t))
    if text.kind == 1:
        find_routes(&routes, <const uint8_t*>text.data, text.length)
    elif text.kind == 2:
        find_routes(&routes, <const uint16_t*>text.data, text.length)
    else:
        find_routes(&routes, <const uint32_t*>text.data, text.length)
    return routes.steps


cdef int find_routes(const Routes* routes, const char_t* text, Py_ssize_t length) except -1 nogil:
    """Set `length + 1` steps for `text`, which ends where a block may. A tie goes to the longer word."""
    cdef Window window
    cdef Py_ssize_t i, start, stop = length
    for i in range(SHORT):
        routes.scores[(length + i) & routes.ring] = 0
    routes.steps[length] = 0
    while stop:
        start = max(stop - WINDOW, 0)
        find_short_words(&window, routes, text + start, routes.steps + start, stop - start, length - start)
        if routes.words.added:
            leave_added_words(&window, routes.words, text + start, stop - start)
        weigh_window(routes, &window, text, start, stop, length)
        if start // INTERRUPT_EVERY != stop // INTERRUPT_EVERY:
            check_interrupt()
        stop = start
    return 0


cdef inline void find_short_words(
    Window* window, const Routes* routes, const char_t* text, uint32_t* steps, Py_ssize_t size, Py_ssize_t length
) noexcept nogil:
    """Fill the first `size` places of `window`, and set the flag MAY_GO_ON in their steps. `text` has `length`."""
    cdef Automaton listed = routes.words.listed
    cdef double log_total = routes.log_total
    cdef const Opening* opening
    cdef uint32_t[WINDOW + SHORT] labels
    cdef Walker[WINDOW] walkers
    cdef Walker walker
    cdef Arc arc
    cdef Py_ssize_t i, count, depth, walking = 0
    for i in range(size, size + SHORT):
        labels[i] = opening_of(routes.openings, text[i]).label if i < length else 0
    cdef uint32_t following = labels[size]
    for i in range(size - 1, -1, -1):
        opening = opening_of(routes.openings, text[i])
        window.weights[i][0] = opening.log_frequency - log_total
        window.weights[i][1] = window.weights[i][2] = window.weights[i][3] = -INFINITY
        steps[i] = 0
        walking += depart(&listed, walkers + walking, i, make_arc(0, 0, opening.base), following)
        labels[i] = following = opening.label
    for depth in range(1, SHORT):
        count, walking = walking, 0
        for i in range(count):
            walker = walkers[i]
            arc = arrive(&listed, walker, labels[walker.start + depth])
            window.weights[walker.start][depth] = listed.log_frequencies[checked_rank(&listed, arc)] - log_total
            if depth == 1:
                steps[walker.start] = MAY_GO_ON * (arc != 0)
            walking += depart(&listed, walkers + walking, walker.start, arc, labels[walker.start + depth + 1])
    for i in range(walking):
        if arrive(&listed, walkers[i], labels[walkers[i].start + SHORT]):
            leave_open(window, walkers[i].start)


cdef inline void leave_added_words(
    Window* window, const Words* words, const char_t* text, Py_ssize_t size
) noexcept nogil:
    cdef const Node* root = <const Node*>words.added.data
    cdef Py_ssize_t i
    for i in range(size):
        if child(root, root, text[i]) and is_in_block(text[i]):
            leave_open(window, i)


cdef inline void leave_open(Window* window, Py_ssize_t place) noexcept nogil:
    """Leave `place` to `weigh_all`."""
    cdef int i
    for i in range(SHORT):
        window.weights[place][i] = -INFINITY


cdef inline void weigh_window(
    const Routes* routes, const Window* window, const char_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t length
) noexcept nogil:
    cdef double* scores = routes.scores
    cdef uint32_t* steps = routes.steps
    cdef const double* weights
    cdef double one, two, three, four, best
    cdef double[SHORT] after    # the scores from the next four offsets
    cdef size_t ring = routes.ring
    cdef Py_ssize_t i
    for i in range(SHORT):
        after[i] = scores[(stop + i) & ring]
    for i in range(stop - 1, start - 1, -1):
        weights = window.weights[i - start]
        one, two = weights[0] + after[0], weights[1] + after[1]
        three, four = weights[2] + after[2], weights[3] + after[3]
        best = larger(one, larger(two, larger(three, four)))
        if best > -INFINITY:
            steps[i] += BEST_STEPS[(two >= best) + 2 * (three >= best) + 4 * (four >= best)] - SINGLE * (best > 0)
            best = smaller(best, BLOCK_START)
        else:
            best = weigh_all(routes, text, i, length)
        scores[i & ring] = best
        after[0], after[1], after[2], after[3] = best, after[0], after[1], after[2]


cdef inline double larger(double one, double other) noexcept nogil:
    return one if one > other else other


cdef inline double smaller(double one, double other) noexcept nogil:
    return one if one < other else other


cdef double weigh_all(const Routes* routes, const char_t* text, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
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
    routes.steps[start] = step << FLAG_BITS | MAY_GO_ON | SINGLE * (step == 1)
    return best if best > -INFINITY else routes.scores[(start + 1) & routes.ring] - routes.log_total
