"""Thai words by maximal matching over clusters, token for token as PyThaiNLP's newmm cuts them.

From the last certain boundary, dictionary words that end on a cluster boundary are followed, nearest open end first,
until one open end is left. The stretch up to it is cut into the fewest words, the shorter first where that ties.
Where no word starts, the text is skipped as one unknown token.
"""

from libc.stdint cimport UINT32_MAX, uint8_t, uint16_t, uint32_t

from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, char_at, char_t
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit, keep_tokens, scratch, token_count, token_ends
from leantok.words.lexicon cimport Lexicon, Walk, Words, advance, at_word, start_walk
from leantok.words.tcc cimport LAG, THAI_BLOCK, ClusterScan, mark_clusters, start_clusters

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISDECIMAL(Py_UCS4 character)

cdef enum:
    MAX_EDGES = 50      # in a stretch with more, only the shortest word at each place is followed
    MARK_AHEAD = 1024   # clusters are marked so many characters at a time
    BOUNDARY = 1        # a mark: a cluster ends here
    OPEN = 2            # a mark: a word of this stretch ends here

cdef enum:  # scratch buffers
    MARKS, EDGES, HOPS


cdef struct Edge:   # a word, as offsets from the start of its stretch
    uint32_t start
    uint32_t end


cdef struct Search:
    const Words* words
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
    cdef bint join_numbers

    def __cinit__(self, Lexicon lexicon not None, bint join_numbers=True, bint live=False):
        self.lexicon = lexicon
        self.join_numbers = join_numbers
        self.needs_gil = live

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Search search = Search(
            &self.lexicon.words, self.lexicon.longest(), text.length, work, start_clusters(False), NULL, 0
        )
        if text.kind == 1:
            return cut_words(&search, <const uint8_t*>text.data, self.join_numbers)
        if text.kind == 2:
            return cut_words(&search, <const uint16_t*>text.data, self.join_numbers)
        return cut_words(&search, <const uint32_t*>text.data, self.join_numbers)

    cdef bint trim(self, Text text, Py_ssize_t* start, Py_ssize_t* end) noexcept nogil:
        """PyThaiNLP strips plain spaces only: tabs and line ends stay."""
        while start[0] < end[0] and char_at(text, start[0]) == c' ':
            start[0] += 1
        while start[0] < end[0] and char_at(text, end[0] - 1) == c' ':
            end[0] -= 1
        return start[0] < end[0]


cdef Py_ssize_t cut_words(Search* search, const char_t* text, bint join_numbers) except -1 nogil:
    cdef Py_ssize_t end = 0, first = token_count(search.work)
    while end < search.length and (end < STRIDE or may_be_in_number(text, end)):
        end = cut_stretch(search, text, end)
    if join_numbers:
        rejoin_numbers(search.work, first, text, end)
    return end


cdef inline Py_ssize_t reach(Search* search, const char_t* text, Py_ssize_t start) except -1 nogil:
    """The furthest that a word at `start` can end. Clusters are marked that far."""
    cdef Py_ssize_t until, stop = min(start + search.longest, search.length)
    if stop >= search.marked:
        if search.marked >> 20 != (stop + MARK_AHEAD) >> 20:
            check_interrupt()
        until = min(stop + MARK_AHEAD + LAG, search.length)
        search.marks = <uint8_t*>scratch(search.work, MARKS, until + 2)
        search.marked = mark_clusters(&search.clusters, text, search.length, until, search.marks)
    return stop


cdef inline Py_ssize_t cut_stretch(Search* search, const char_t* text, Py_ssize_t origin) except -1 nogil:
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
        count = min(count, max(first, <Py_ssize_t>MAX_EDGES) + 1)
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
    if count == 1:
        emit(search.work, start)
    else:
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
    cdef Py_ssize_t end = start, consonants = 0
    while end < stop and advance(search.words, &walk, text[end]):
        consonants += consonants == end - start and consonants < 2 and 0x0E01 <= <uint32_t>text[end] <= 0x0E2E
        end += 1
        if at_word(search.words, &walk) and search.marks[end] and consonants < end - start - (text[end - 1] == c'\n'):
            return True
    return False


cdef inline bint is_thai(uint32_t character) noexcept nogil:
    return character - THAI_BLOCK < 128


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    """As `\\d` in the running Python, which is what PyThaiNLP asks."""
    if character < 128:
        return c'0' <= character <= c'9'
    return 0x0E50 <= character <= 0x0E59 if is_thai(character) else Py_UNICODE_ISDECIMAL(character)


cdef inline bint is_latin(uint32_t character) noexcept nogil:
    return c'a' <= (character | 32) <= c'z' or character == c'-'


cdef inline bint is_blank(uint32_t character) noexcept nogil:
    return character == c' ' or character == c'\t'


cdef inline bint starts_non_thai(const char_t* text, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    if text[start] == c'\r':
        return start + 1 < length and text[start + 1] == c'\n'
    return not is_thai(text[start]) or is_digit(text[start])


cdef Py_ssize_t non_thai_end(const char_t* text, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    """The first character decides: blanks, Latin letters, a number, a line end, or all up to a blank or Thai."""
    cdef Py_ssize_t end = start + 1
    if is_blank(text[start]):
        while end < length and is_blank(text[end]):
            end += 1
    elif is_latin(text[start]):
        while end < length and is_latin(text[end]):
            end += 1
    elif is_digit(text[start]):
        end = number_end(text, start, length, False)
    elif text[start] == c'\r':
        end += 1
    elif text[start] != c'\n':
        while end < length and not (is_thai(text[end]) or is_blank(text[end]) or text[end] in (c'\r', c'\n')):
            end += 1
    return end


cdef inline bint is_separator(uint32_t character, bint colon) noexcept nogil:
    return character == c'.' or character == c',' or (colon and character == c':')


cdef Py_ssize_t number_end(const char_t* text, Py_ssize_t start, Py_ssize_t length, bint colon) noexcept nogil:
    """The end of the digits at `start`, and of any more groups of digits that follow one separator each."""
    cdef Py_ssize_t end = start
    while end < length:
        if is_digit(text[end]):
            end += 1
        elif is_separator(text[end], colon) and end + 1 < length and is_digit(text[end + 1]):
            end += 2
        else:
            break
    return end


cdef inline bint may_be_in_number(const char_t* text, Py_ssize_t boundary) noexcept nogil:
    cdef uint32_t before = text[boundary - 1], after = text[boundary]
    if is_digit(before):
        return is_digit(after) or is_separator(after, True)
    return is_separator(before, True) and is_digit(after)


cdef void rejoin_numbers(Workspace* work, Py_ssize_t first, const char_t* text, Py_ssize_t length) noexcept nogil:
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


cdef Py_ssize_t number_start(const char_t* text, Py_ssize_t boundary) noexcept nogil:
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


cdef bint has_separator(const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(start, stop):
        if is_separator(text[i], True):
            return True
    return False
