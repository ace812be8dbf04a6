"""What the dictionary says at each gap of a text: the words that end, start and span there, and its own cut."""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport leading_zeros
from leantok._native.text cimport char_at
from leantok.words.engine cimport keep_tokens, scratch, token_count, token_ends
from leantok.words.learned.clusters cimport find_clusters
from leantok.words.learned.gaps cimport CUT, JOINED, LISTED, MAX_LENGTH, PADDING, Gap, extend_hash
from leantok.words.lexicon.automaton cimport Arc, Automaton, Walker, arrive, depart, label_of
from leantok.words.lexicon.lexicon cimport (
    Walk, Words, advance, at_added_word, at_word, follow_added, frequency_at, start_walk
)
from leantok.words.lexicon.trie cimport Node


cdef enum:
    WORD_COST = 2       # in maximal matching
    UNKNOWN_COST = 5    # of a cluster that no word holds
    RANK_BITS = 3       # a rank is a step for each factor of 2 ** RANK_BITS in the frequency
    MAX_RANK = 7


cdef struct Place:      # one for each offset
    uint32_t label      # of the character there
    int32_t gap         # the index of the gap that lies there, or 0


cdef struct Seeker:     # of the words that start at one offset
    Walker walker       # in the dictionary
    const Node* node    # among the user's words


cdef struct Find:       # a word that ends at a gap
    Walk walk
    size_t start        # its offset


cdef struct Path:       # the cheapest way to cut the text up to a gap
    uint32_t cost
    uint32_t length     # of its last word; 0 for a cluster that no word holds


cdef uint64_t[MAX_LENGTH + 1] POWERS  # what so many more clusters multiply a hash by
POWERS[0] = 1
for exponent in range(MAX_LENGTH):
    POWERS[exponent + 1] = extend_hash(POWERS[exponent], 0)


@cython.final
cdef class GapReader:
    """Reads text with the words of `lexicon` and the cuts of `engine`, which has the same words."""

    def __cinit__(self, Lexicon lexicon not None, Engine engine, bint joins_spaces):
        self.lexicon = lexicon
        self.engine = engine
        self.joins_spaces = joins_spaces

    cdef int read(self, Text text, Workspace* work, Gaps* gaps) except -1 nogil:
        """Describe the gaps of `text`, which is short and not empty, in the workspace's buffer `GAPS`."""
        cdef const Words* words = &self.lexicon.words
        cdef Py_ssize_t first = token_count(work)
        if self.engine is not None:
            self.engine.cut(text, 0, text.length, work)  # first, since it may overwrite the scratch buffers
        gaps.at = <Gap*>scratch(work, GAPS, (PADDING + text.length + 2) * sizeof(Gap)) + PADDING
        find_clusters(text, self.joins_spaces, gaps)
        find_words(words, text, gaps, work)
        if self.engine is None:
            cut_fewest_words(gaps, <Path*>scratch(work, PATHS, (gaps.count + 1) * sizeof(Path)))
        else:
            copy_cuts(gaps, token_ends(work) + first)
            keep_tokens(work, first)
        describe_tokens(gaps)
        if words.added:
            keep_user_words(words, text, gaps)
        return 0


cdef int find_words(const Words* words, Text text, Gaps* gaps, Workspace* work) except -1 nogil:
    """Note each dictionary word that starts and ends at a gap.

    The walks from all gaps advance together, a character in each round. A round writes every seeker and every find,
    and counts only those that are real, so that no walk's end is a branch.
    """
    cdef Automaton listed = words.listed
    cdef Seeker* seekers = <Seeker*>scratch(work, SEEKERS, gaps.count * (sizeof(Seeker) + sizeof(Find)))
    cdef Find* finds = <Find*>(seekers + gaps.count)
    cdef Place* places = <Place*>scratch(work, PLACES, (text.length + 1) * sizeof(Place))
    cdef Py_ssize_t i, kept, found, depth, walking = gaps.count
    cdef Arc no_arc = 0
    cdef Walk walk = start_walk(words)
    cdef const Place* place
    cdef uint32_t start
    cdef bint goes_on
    if not listed.arc_count:
        listed.arcs = &no_arc  # a walker always reads one
    map_places(&listed, text, gaps, places)
    for i in range(gaps.count):
        start = gaps.at[i].offset
        depart(&listed, &seekers[i].walker, start, walk.arc, places[start].label)
        seekers[i].node = walk.node
    for depth in range(MAX_LENGTH):
        kept = 0
        found = 0
        for i in range(walking):
            start = seekers[i].walker.start
            place = places + start + depth
            walk = Walk(arrive(&listed, seekers[i].walker, place.label), seekers[i].node)
            goes_on = depart(&listed, &seekers[kept].walker, start, walk.arc, place[1].label)
            if walk.node:
                goes_on |= follow_added(words, &walk, char_at(text, start + depth)) and place[1].gap < gaps.count
            seekers[kept].node = walk.node
            finds[found] = Find(walk, start)
            kept += goes_on
            found += at_word(words, &walk) & (place[1].gap != 0)
        for i in range(found):
            place = places + finds[i].start
            note_word(gaps.at + place.gap, gaps.at + place[depth + 1].gap, rank_of(frequency_at(words, &finds[i].walk)))
        walking = kept
        if not walking:
            break
    return 0


cdef inline void map_places(const Automaton* listed, Text text, const Gaps* gaps, Place* places) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(text.length):
        places[i] = Place(label_of(listed, char_at(text, i)), 0)
    places[text.length].label = 0
    for i in range(1, gaps.count + 1):
        places[gaps.at[i].offset].gap = <int32_t>i


cdef inline uint8_t rank_of(uint64_t frequency) noexcept nogil:
    cdef int logarithm = 63 - leading_zeros(frequency | 1)
    return <uint8_t>min(1 + logarithm // RANK_BITS, MAX_RANK)


cdef inline void note_word(Gap* start, Gap* end, uint8_t rank) noexcept nogil:
    """Record a dictionary word. They come shortest first, so the last to end or start at a gap is the longest."""
    cdef uint8_t i, length = <uint8_t>(end - start)
    cdef uint32_t is_first, word = (end.prefix - start.prefix * POWERS[length]) >> 32
    if length <= LISTED:
        end.ranks[length - 1] = rank
    end.ending_word = word
    end.ending_length = length
    start.starting_word = word
    start.starting_length = length
    for i in range(1, length):
        # Only the first word that spans a gap is kept. A mask of all ones or none stands for an `if`, which would
        # be mispredicted.
        is_first = -(start[i].span_before == 0)
        start[i].spanning_word |= word & is_first
        start[i].span_before |= i & is_first
        start[i].span_after |= (length - i) & is_first


cdef inline uint64_t path_key(uint32_t cost, uint32_t length) noexcept nogil:
    """A path as one number, so that `min` picks the cheapest, and of equals the longest last word, with no branch."""
    return <uint64_t>cost << 32 | <uint32_t>(UINT32_MAX - length)


cdef inline Path path_of(uint64_t key) noexcept nogil:
    return Path(<uint32_t>(key >> 32), UINT32_MAX - <uint32_t>key)


cdef void cut_fewest_words(Gaps* gaps, Path* paths) noexcept nogil:
    """Maximal matching, newmm's rule. Running newmm itself would walk the dictionary a second time."""
    cdef Py_ssize_t i, length
    cdef const Gap* gap
    cdef uint64_t best, no_word
    paths[0].cost = 0
    for i in range(1, gaps.count + 1):
        gap = gaps.at + i
        best = path_key(paths[i - 1].cost + UNKNOWN_COST, 0)
        for length in range(1, min(i, LISTED) + 1):
            no_word = -<uint64_t>(gap.ranks[length - 1] == 0)  # all ones, which makes a key lose
            best = min(best, path_key(paths[i - length].cost + WORD_COST, length) | no_word)
        if gap.ending_length > LISTED:
            best = min(best, path_key(paths[i - gap.ending_length].cost + WORD_COST, gap.ending_length))
        paths[i] = path_of(best)
    i = gaps.count
    while i:
        gaps.at[i].cut = True
        i -= max(paths[i].length, 1)


cdef void copy_cuts(Gaps* gaps, const Py_ssize_t* ends) noexcept nogil:
    """Take another engine's token ends for the dictionary's cut, but for those inside a cluster."""
    cdef Py_ssize_t i
    for i in range(1, gaps.count + 1):
        while ends[0] < gaps.at[i].offset:
            ends += 1
        gaps.at[i].cut = ends[0] == gaps.at[i].offset


cdef void describe_tokens(Gaps* gaps) noexcept nogil:
    """Tell each gap of the tokens on its two sides, or of the two parts of the token that spans it."""
    cdef Gap* start = gaps.at
    cdef Gap* end
    while start < gaps.at + gaps.count:
        end = describe_heads(start)
        describe_tails(start, end)
        start = end


cdef inline Gap* describe_heads(Gap* start) noexcept nogil:
    """Give each gap in the token at `start` what lies to its left, and return the token's end."""
    cdef Gap* gap = start
    cdef uint64_t head = 0
    while gap == start or not gap.cut:
        gap += 1
        head = extend_hash(head, gap.cluster)
        gap.left = head
        gap.left_rank = rank_between(start, gap)
        gap.left_length = <uint8_t>min(gap - start, MAX_LENGTH)
    return gap


cdef inline void describe_tails(Gap* start, Gap* end) noexcept nogil:
    """Give each gap in a token what lies to its right, summing the hash from the token's end."""
    cdef Gap* gap = end
    cdef uint64_t tail = 0, power = 1
    while gap != start:
        tail += gap.cluster * power
        power = extend_hash(power, 0)
        gap -= 1
        gap.right = tail
        gap.right_rank = rank_between(gap, end)
        gap.right_length = <uint8_t>min(end - gap, MAX_LENGTH)
        gap.token_rank = 0 if gap == start else end.left_rank


cdef inline uint8_t rank_between(const Gap* start, const Gap* end) noexcept nogil:
    """Past LISTED clusters, only the longest word that ends at a gap is known, and its rank counts as 1."""
    if end - start <= LISTED:
        return end.ranks[end - start - 1]
    return end.ending_length == end - start


cdef void keep_user_words(const Words* words, Text text, Gaps* gaps) noexcept nogil:
    """Settle the user's words, longest first from the left: a cut at each end, and none inside."""
    cdef Gap* start = gaps.at
    cdef Gap* end
    while start < gaps.at + gaps.count:
        end = user_word_end(words, text, start)
        if end != start:
            start.verdict = CUT
            end.verdict = CUT
        start += 1
        while start < end:
            start.verdict = JOINED
            start += 1


cdef Gap* user_word_end(const Words* words, Text text, Gap* start) noexcept nogil:
    """The end of the longest user word at `start` that shares an edge with the tokens and is not a part of one."""
    cdef Walk walk = start_walk(words)
    cdef Gap* found = start
    cdef Gap* end = start + 1
    cdef Py_ssize_t i = start.offset
    cdef bint spans_cut = False, fits
    while i < text.length and advance(words, &walk, char_at(text, i)) and walk.node:
        i += 1
        if i == end.offset:
            fits = (start.cut and end.cut) or (spans_cut and (start.cut or end.cut))
            if fits and at_added_word(&walk) and at_word(words, &walk):
                found = end
            spans_cut |= end.cut
            end += 1
    return found
