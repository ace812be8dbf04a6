"""Thai words by maximal matching over clusters, token for token as PyThaiNLP's newmm cuts them.

From the last certain boundary, dictionary words that end on a cluster boundary are followed, nearest open end first,
until one open end is left. The stretch up to it is cut into the fewest words, the shorter first where that ties.
Where no word starts, the text is skipped as one unknown token.

This file has the rule in full. `newmm_window` takes the stretches that fit in a machine word, which is nearly all.
"""

from libc.stdint cimport UINT32_MAX, uint8_t, uint16_t, uint32_t

from leantok._native.interrupt cimport check_interrupt
from leantok._native.simd.dispatch cimport SimdLevel, simd_level
from leantok._native.text cimport Text, char_t
from leantok.words.lexicon.dictionary cimport Dictionary
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit, keep_tokens, scratch, token_count, token_ends
from leantok.words.lexicon.lexicon cimport Lexicon, Walk, Words, advance, at_word, start_walk
from leantok.words.thai.newmm_window cimport (
    MAX_EDGES, SHORT, WINDOW, Openings, Window, cut_short_stretch, find_short_words, tabulate_openings,
)
from leantok.words.thai.non_thai cimport (
    is_digit, is_separator, may_be_in_number, may_have_formatted_number, non_thai_end, number_end, starts_non_thai,
)
from leantok.words.thai.tcc cimport LAG, ClusterScan, mark_clusters, start_clusters

cdef enum:
    MARK_AHEAD = 1024   # clusters are marked so many characters at a time
    INTERRUPT_EVERY = 1 << 20   # characters
    FIRST_CONSONANT = 0x0E01
    LAST_CONSONANT = 0x0E2E
    BOUNDARY = 1        # a mark: a cluster ends here
    OPEN = 2            # a mark: a word of this stretch ends here

cdef enum:  # scratch buffers
    MARKS, EDGES, HOPS


cdef struct Edge:   # a word, as offsets from the start of its stretch
    uint32_t start
    uint32_t end


cdef struct Search:
    const Words* words
    const Openings* openings
    SimdLevel level
    Py_ssize_t longest      # no word is longer
    Py_ssize_t length       # of the text
    Workspace* work
    ClusterScan clusters
    uint8_t* marks          # by offset
    Py_ssize_t marked       # how many of `marks` are set


cdef class NewmmEngine(Engine):
    """NewmmEngine(lexicon, join_numbers=True, live=False)

    `live` says that the lexicon may change between calls.
    """

    cdef Lexicon lexicon
    cdef const Openings* openings   # NULL if there is no dictionary
    cdef bint join_numbers
    cdef SimdLevel level

    def __cinit__(self, Lexicon lexicon not None, bint join_numbers=True, bint live=False):
        self.lexicon = lexicon
        if lexicon.dictionary is not None:
            self.openings = openings_of(lexicon.dictionary)
        self.join_numbers = join_numbers
        self.level = simd_level()
        self.needs_gil = live
        self.strips_spaces = True

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Search search = Search(
            &self.lexicon.words, self.openings, self.level, self.lexicon.longest(), text.length, work,
            start_clusters(False), NULL, 0,
        )
        if text.kind == 1:
            return cut_words(&search, <const uint8_t*>text.data, self.join_numbers)
        if text.kind == 2:
            return cut_words(&search, <const uint16_t*>text.data, self.join_numbers)
        return cut_words(&search, <const uint32_t*>text.data, self.join_numbers)


cdef const Openings* openings_of(Dictionary dictionary) except NULL:
    return <const Openings*>dictionary.derived_table("newmm", sizeof(Openings), tabulate_openings)


cdef Py_ssize_t cut_words(Search* search, const char_t* text, bint join_numbers) except -1 nogil:
    cdef Py_ssize_t end = 0, first = token_count(search.work)
    cdef Py_ssize_t origin
    cdef Window window
    window.level, window.stop = search.level, 0
    while end < search.length and (end < STRIDE or may_be_in_number(text, end)):
        origin = end
        if window.stop < min(origin + SHORT, search.length):
            mark_up_to(search, text, min(origin + WINDOW + SHORT, search.length))
            find_short_words(&window, search.words, search.openings, text, search.marks, origin, search.length)
        if not window.lengths[origin - window.start]:
            end = skip_unknown(search, text, origin)
            emit(search.work, end)
        else:
            end = cut_short_stretch(&window, origin, search.work) or cut_stretch(search, text, origin)
    if join_numbers and may_have_formatted_number(text, end):
        rejoin_numbers(search.work, first, text, end)
    return end


cdef inline Py_ssize_t reach(Search* search, const char_t* text, Py_ssize_t start) except -1 nogil:
    """The furthest that a word at `start` can end. Clusters are marked that far."""
    return mark_up_to(search, text, min(start + search.longest, search.length))


cdef inline Py_ssize_t mark_up_to(Search* search, const char_t* text, Py_ssize_t stop) except -1 nogil:
    cdef Py_ssize_t until
    if stop >= search.marked:
        if search.marked // INTERRUPT_EVERY != (stop + MARK_AHEAD) // INTERRUPT_EVERY:
            check_interrupt()
        until = min(stop + MARK_AHEAD + LAG, search.length)
        search.marks = <uint8_t*>scratch(search.work, MARKS, until + 2)
        search.marked = mark_clusters(&search.clusters, text, search.length, until, search.marks)
    return stop


cdef Py_ssize_t cut_stretch(Search* search, const char_t* text, Py_ssize_t origin) except -1 nogil:
    """Emit the tokens from `origin` to the next certain boundary, and return that."""
    cdef Py_ssize_t i, stop, first, count = 0, open_ends = 0, start = origin
    cdef Edge* edges
    cdef uint8_t* mark
    while True:
        stop = reach(search, text, start)
        if <size_t>(stop - origin) >= UINT32_MAX:
            with gil:
                raise ValueError(f"{UINT32_MAX:,} characters of Thai have no certain word boundary")
        edges = <Edge*>scratch(search.work, EDGES, (count + stop - start + 1) * sizeof(Edge))
        first = count
        count += find_words(search, text, origin, start, stop, edges + count)
        count = min(count, max(first, <Py_ssize_t>MAX_EDGES) + 1)  # past the limit, only each place's shortest word
        for i in range(first, count):
            mark = search.marks + origin + edges[i].end
            open_ends += mark[0] == BOUNDARY
            mark[0] = BOUNDARY | OPEN
        if not open_ends:
            start = skip_unknown(search, text, origin)
            emit(search.work, start)
            return start
        start += 1
        while not search.marks[start] & OPEN:
            start += 1
        open_ends -= 1
        if not open_ends:
            break
    emit_shortest_path(search.work, edges, count, origin, start - origin)
    return start


cdef inline Py_ssize_t find_words(
    const Search* search, const char_t* text, Py_ssize_t origin, Py_ssize_t start, Py_ssize_t stop, Edge* edges
) noexcept nogil:
    """Write the words at `start` that end on a cluster boundary to `edges`, and count them."""
    cdef const Words* words = search.words
    cdef const uint8_t* marks = search.marks
    cdef Walk walk = start_walk(words)
    cdef Py_ssize_t count = 0, end = start
    while end < stop and advance(words, &walk, text[end]):
        end += 1
        edges[count] = Edge(start - origin, end - origin)  # kept only if counted: no branch to mispredict
        count += at_word(words, &walk) & marks[end]
    return count


cdef int emit_shortest_path(
    Workspace* work, const Edge* edges, Py_ssize_t count, Py_ssize_t origin, uint32_t goal
) except -1 nogil:
    """Of the paths to `goal` with the fewest edges, emit the one that a breadth-first search would find first."""
    cdef uint32_t* hops = <uint32_t*>scratch(work, HOPS, (<size_t>goal + 1) * sizeof(uint32_t))  # left to the goal
    cdef Py_ssize_t i
    for i in range(count):
        hops[edges[i].end] = UINT32_MAX - 1
    hops[0], hops[goal] = UINT32_MAX - 1, 0
    for i in range(count - 1, -1, -1):
        hops[edges[i].start] = min(hops[edges[i].start], hops[edges[i].end] + 1)
    cdef uint32_t here = 0
    for i in range(count):
        if (edges[i].start == here) & (hops[edges[i].end] + 1 == hops[here]):
            here = edges[i].end
            emit(work, origin + here)
    return 0


cdef Py_ssize_t skip_unknown(Search* search, const char_t* text, Py_ssize_t start) except -1 nogil:
    """The end of the token at `start`, where no word begins."""
    if starts_non_thai(text, start, search.length):
        return non_thai_end(text, start, search.length)
    cdef Py_ssize_t stop, end
    for end in range(start + 1, search.length):
        stop = reach(search, text, end)
        if search.marks[end] and (starts_non_thai(text, end, search.length) or starts_word(search, text, end, stop)):
            return end
    return search.length


cdef bint starts_word(const Search* search, const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Whether a word at `start` is enough to end an unknown token: one or two bare consonants are not."""
    cdef Walk walk = start_walk(search.words)
    cdef Py_ssize_t size, end = start, consonants = 0  # those that it begins with, up to two
    while end < stop and advance(search.words, &walk, text[end]):
        if consonants == end - start and consonants < 2:
            consonants += FIRST_CONSONANT <= <uint32_t>text[end] <= LAST_CONSONANT
        end += 1
        size = end - start - (text[end - 1] == c'\n')  # PyThaiNLP's test overlooks a final newline
        if at_word(search.words, &walk) and search.marks[end] and consonants < size:
            return True
    return False


cdef inline void rejoin_numbers(
    Workspace* work, Py_ssize_t first, const char_t* text, Py_ssize_t length
) noexcept nogil:
    """Drop the boundaries inside numbers such as 1,234.5 and 12:30, from the first token that starts in one."""
    cdef Py_ssize_t* ends = token_ends(work)
    cdef Py_ssize_t i, end, kept = first, previous = 0, start = 0, stop = 0
    cdef bint formatted = False  # whether the digits in text[start:stop] have a separator
    for i in range(first, token_count(work)):
        end = ends[i]
        if stop <= end < length and may_be_in_number(text, end):
            start = number_start(text, end)
            stop = number_end(text, start, length, True) if start < end else end
            formatted = has_separator(text, start, stop)
        if not (formatted and start <= previous and end < stop):
            ends[kept] = previous = end
            kept += 1
    keep_tokens(work, kept)


cdef inline Py_ssize_t number_start(const char_t* text, Py_ssize_t boundary) noexcept nogil:
    """The start of the groups of digits before `boundary`, for which `may_be_in_number` holds."""
    cdef Py_ssize_t start = boundary
    while start > 0:
        if is_digit(text[start - 1]):
            start -= 1
        elif start > 1 and is_separator(text[start - 1], True) and is_digit(text[start - 2]):
            start -= 2
        else:
            break
    return start


cdef inline bint has_separator(const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(start, stop):
        if is_separator(text[i], True):
            return True
    return False
