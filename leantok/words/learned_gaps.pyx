"""What the learned engine sees of a text: its clusters, and what the dictionary says at each gap between two.

Stored models depend on every value that is computed here: a change needs a new version of the model format.
"""

cimport cython
from libc.string cimport memset

from leantok._native.bits cimport leading_zeros, mix
from leantok._native.text cimport char_at
from leantok._native.unicode cimport Ll, Lu, category, is_mark
from leantok.words.automaton cimport Arc, Automaton, Walker, arrive, depart, label_of
from leantok.words.engine cimport keep_tokens, scratch, token_count, token_ends
from leantok.words.graphemes cimport (
    DIGIT, EMOJI, HIRAGANA, KATAKANA, LETTER, SPACE, grapheme_end, role_at, role_of
)
from leantok.words.lexicon cimport (
    Walk, Words, advance, at_added_word, at_word, follow_added, frequency_at, start_walk
)
from leantok.words.repair_spans cimport latin_end, number_end, peek
from leantok.words.trie cimport Node


cdef enum:
    THAI_PAGE = 0x0E    # with Lao
    WORD_COST = 2       # in maximal matching
    UNKNOWN_COST = 5    # of a cluster that no word holds


cdef struct Place:      # one for each offset
    uint32_t label      # of the character there
    int32_t gap         # that lies there, or 0


cdef struct Seeker:     # of the words that start at one offset
    Walker walker
    const Node* node    # in the overlay


cdef struct Find:       # a word that ends at a gap
    Walk walk
    size_t start


cdef struct Path:       # the cheapest way to cut the text up to a gap
    uint32_t cost
    uint32_t length     # of its last word; 0 for a cluster that no word holds


cdef enum CharacterClass:
    BLANK
    SIGN
    PICTURE
    FIGURE
    CAPITAL
    SMALL
    OTHER_LETTER
    MARK
    TONE
    CONSONANT       # this and the next three: Thai and Lao
    VOWEL_BEFORE
    VOWEL_AFTER
    REPEATER
    HAN_NUMERAL
    ROUND_KANA
    SQUARE_KANA


@cython.final
cdef class GapReader:
    """Reads text with the words of `lexicon` and the cuts of `engine`, which has the same words."""

    def __cinit__(self, Lexicon lexicon not None, Engine engine, bint joins_spaces):
        self.lexicon = lexicon
        self.engine = engine
        self.joins_spaces = joins_spaces
        for character in range(THAI_PAGE << 8, THAI_PAGE + 1 << 8):
            self.thai_classes[character & 0xFF] = class_of_thai(character)
        self.powers[0] = 1
        for length in range(MAX_LENGTH):
            self.powers[length + 1] = extend_hash(self.powers[length], 0)

    cdef int read(self, Text text, Workspace* work, Gaps* gaps) except -1 nogil:
        """Describe the gaps of `text`, which is short and not empty, in the workspace's buffer `GAPS`."""
        cdef Py_ssize_t first = token_count(work)
        if self.engine is not None:
            self.engine.cut(text, 0, text.length, work)
        gaps.at = <Gap*>scratch(work, GAPS, (PADDING + text.length + 2) * sizeof(Gap)) + PADDING
        self.find_clusters(text, gaps)
        self.find_words(text, gaps, work)
        if self.engine is None:
            cut_fewest_words(gaps, <Path*>scratch(work, PATHS, (gaps.count + 1) * sizeof(Path)))
        else:
            copy_cuts(gaps, token_ends(work) + first)
            keep_tokens(work, first)
        describe_tokens(gaps)
        if self.lexicon.words.added:
            self.keep_user_words(text, gaps)
        return 0

    cdef void find_clusters(self, Text text, Gaps* gaps) noexcept nogil:
        cdef Gap* gap = gaps.at
        cdef Py_ssize_t i = 0, end
        cdef uint64_t cluster, window = 0  # four characters, from two before the gap to two after it
        cdef uint32_t character, kind, classes = 0
        cdef bint is_syllable
        for end in range(2):
            self.shift_in(peek(text, end), &window, &classes)
        memset(gap - PADDING, 0, (PADDING + 1) * sizeof(Gap))
        gap.cut = True
        while i < text.length:
            kind = classes >> 8 & 15
            is_syllable = CONSONANT <= kind <= VOWEL_AFTER
            end, cluster = i + 1 if is_syllable else cluster_end(text, i, kind), 0
            while i < end:
                cluster = (cluster + (window >> 32 & 0xFFFF)) * 0x9E3779B97F4A7C15ULL
                character = peek(text, i + 2)
                self.shift_in(character, &window, &classes)
                end += is_syllable & continues_syllable(classes >> 4 & 15, classes >> 8 & 15, character)
                i += 1
            gap += 1
            memset(gap, 0, sizeof(Gap))
            gap.offset = <int32_t>end
            gap.cluster = mix(cluster, 0xB7E151628AED2A6BULL)  # 0 for whitespace, as in the padding
            gap.prefix = extend_hash((gap - 1).prefix, gap.cluster)
            gap.kind = kind
            gap.characters = window
            gap.classes = <uint16_t>classes
            if kind == BLANK and not self.joins_spaces:
                (gap - 1).verdict = gap.verdict = CUT
            if is_foreign(kind, (gap - 1).kind) | is_foreign((gap - 1).kind, kind):
                (gap - 1).verdict = CUT
        gap.verdict = CUT
        memset(gap + 1, 0, sizeof(Gap))
        gaps.count = gap - gaps.at

    cdef int find_words(self, Text text, Gaps* gaps, Workspace* work) except -1 nogil:
        """Walk the dictionary from every gap at once, a character in each round, so that no walk's end is a branch."""
        cdef const Words* words = &self.lexicon.words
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
            listed.arcs = &no_arc
        for i in range(text.length):
            places[i] = Place(label_of(&listed, char_at(text, i)), 0)
        places[text.length].label = 0
        for i in range(gaps.count):
            depart(&listed, &seekers[i].walker, gaps.at[i].offset, walk.arc, places[gaps.at[i].offset].label)
            seekers[i].node, places[gaps.at[i + 1].offset].gap = walk.node, i + 1
        for depth in range(MAX_LENGTH):
            kept = found = 0
            for i in range(walking):
                start = seekers[i].walker.start
                place = places + start + depth
                walk = Walk(arrive(&listed, seekers[i].walker, place.label), seekers[i].node)
                goes_on = depart(&listed, &seekers[kept].walker, start, walk.arc, place[1].label)
                if walk.node:
                    goes_on |= follow_added(words, &walk, char_at(text, start + depth)) and place[1].gap < gaps.count
                seekers[kept].node, finds[found] = walk.node, Find(walk, start)
                kept += goes_on
                found += at_word(words, &walk) & (place[1].gap != 0)
            for i in range(found):
                place, rank = places + finds[i].start, rank_of(frequency_at(words, &finds[i].walk))
                note_word(gaps.at + place.gap, gaps.at + place[depth + 1].gap, rank, self.powers)
            walking = kept
            if not walking:
                break
        return 0

    cdef inline void shift_in(self, uint32_t character, uint64_t* window, uint32_t* classes) noexcept nogil:
        """Add sixteen bits to `window`: 0 for whitespace and past the text, and one value for all digits."""
        cdef uint32_t kind
        kind = self.thai_classes[character & 0xFF] if character >> 8 == THAI_PAGE else class_of_other(character)
        character = 0 if kind == BLANK else ord("0") if kind == FIGURE else character ^ character >> 16 << 11
        window[0], classes[0] = window[0] >> 16 | <uint64_t>character << 48, classes[0] >> 4 | kind << 12

    cdef void keep_user_words(self, Text text, Gaps* gaps) noexcept nogil:
        """Settle each user word, longest first from the left, that shares an edge with the dictionary engine's
        tokens and is not a part of one."""
        cdef const Words* words = &self.lexicon.words
        cdef Gap* start = gaps.at
        cdef Gap* end
        cdef Gap* found
        cdef Py_ssize_t i
        cdef bint spans_cut
        cdef Walk walk
        while start < gaps.at + gaps.count:
            end, found, i, spans_cut, walk = start + 1, start, start.offset, False, start_walk(words)
            while i < text.length and advance(words, &walk, char_at(text, i)) and walk.node:
                i += 1
                if i == end.offset:
                    if at_added_word(&walk) and at_word(words, &walk) and start.cut + end.cut + spans_cut >= 2:
                        found = end
                    spans_cut |= end.cut
                    end += 1
            if found != start:
                start.verdict = found.verdict = CUT
            start += 1
            while start < found:
                start.verdict = JOINED
                start += 1


cdef inline bint continues_syllable(uint32_t before, uint32_t kind, uint32_t next_character) noexcept nogil:
    """Whether a character of class `kind` joins a Thai or Lao cluster. The rule is looser than newmm's."""
    cdef uint32_t leads = (before == VOWEL_BEFORE) | (next_character == SILENCER)
    return (1 << MARK | 1 << TONE | 1 << VOWEL_AFTER | leads << CONSONANT) >> kind & 1


cdef Py_ssize_t cluster_end(Text text, Py_ssize_t start, uint32_t kind) noexcept nogil:
    """In other scripts, no word ends inside a grapheme cluster, a Latin word, a number or a run of whitespace."""
    cdef Py_ssize_t end = max(grapheme_end(text, start), latin_end(text, start), number_end(text, start))
    while kind == BLANK and end < text.length and role_at(text, end) == SPACE:
        end += 1
    return end


cdef uint32_t class_of_thai(uint32_t character) noexcept nogil:
    cdef uint32_t letter = character & 0x7F  # Lao is laid out as Thai is, 128 code points later
    if letter < 0x4F:
        if 0x40 <= letter <= 0x44:
            return VOWEL_BEFORE
        if letter == 0x30 or letter == 0x32 or letter == 0x33 or letter == 0x45:
            return VOWEL_AFTER
        if letter == 0x2F or letter == 0x46:
            return REPEATER
        return CONSONANT if letter < 0x2F else TONE if 0x48 <= letter <= 0x4B else SIGN if letter == 0x3F else MARK
    return class_of_other(character)


cdef uint32_t class_of_other(uint32_t character) noexcept nogil:
    cdef int role = role_of(character)
    if role == SPACE or not character:
        return BLANK
    if role < LETTER:
        return FIGURE if role == DIGIT else PICTURE if role == EMOJI else SIGN
    if role == HIRAGANA or role == KATAKANA:
        return ROUND_KANA if role == HIRAGANA else SQUARE_KANA
    if <Py_UCS4>character in "〇零一二两兩三四五六七八九十百千万萬亿億":
        return HAN_NUMERAL
    if is_mark(character):
        return MARK
    return CAPITAL if category(character) == Lu else SMALL if category(character) == Ll else OTHER_LETTER


cdef inline bint is_foreign(int kind, int neighbour) noexcept nogil:
    """Whether a number or a word with case stands beside a Thai or Lao cluster."""
    return (<unsigned>(kind - FIGURE) <= SMALL - FIGURE) & (<unsigned>(neighbour - CONSONANT) <= REPEATER - CONSONANT)


cdef inline uint8_t rank_of(uint64_t frequency) noexcept nogil:
    """From 1 to 7, a step for each factor of eight."""
    return <uint8_t>min(1 + (63 - leading_zeros(frequency | 1)) // 3, 7)


cdef inline void note_word(Gap* start, Gap* end, uint8_t rank, const uint64_t* powers) noexcept nogil:
    """Record a dictionary word. They come shortest first."""
    cdef uint8_t i, length = <uint8_t>(end - start)
    cdef uint32_t unspanned, word = (end.prefix - start.prefix * powers[length]) >> 32
    if length <= LISTED:
        end.ranks[length - 1] = rank
    end.ending_word, end.ending_length = word, length
    start.starting_word, start.starting_length = word, length
    for i in range(1, length):
        unspanned = -(start[i].span_before == 0)
        start[i].spanning_word |= word & unspanned
        start[i].span_before |= i & unspanned
        start[i].span_after |= (length - i) & unspanned


cdef inline uint64_t with_word(const Path* end, Py_ssize_t length) noexcept nogil:
    """The path whose last word has `length`, packed so that the least is the cheapest, and of equals the longest."""
    return <uint64_t>((end - length).cost + WORD_COST) << 32 | ~<uint32_t>length


cdef void cut_fewest_words(Gaps* gaps, Path* paths) noexcept nogil:
    """Maximal matching, newmm's rule. Running newmm itself would walk the dictionary a second time."""
    cdef Py_ssize_t i, length
    cdef const Gap* gap
    cdef uint64_t best
    paths[0].cost = 0
    for i in range(1, gaps.count + 1):
        gap = gaps.at + i
        best = <uint64_t>(paths[i - 1].cost + UNKNOWN_COST) << 32 | 0xFFFFFFFFU
        for length in range(1, min(i, LISTED) + 1):
            best = min(best, with_word(paths + i, length) | -<uint64_t>(gap.ranks[length - 1] == 0))
        if gap.ending_length > LISTED:
            best = min(best, with_word(paths + i, gap.ending_length))
        paths[i] = Path(<uint32_t>(best >> 32), ~<uint32_t>best)
    i = gaps.count
    while i:
        gaps.at[i].cut = True
        i -= max(paths[i].length, 1)


cdef void copy_cuts(Gaps* gaps, const Py_ssize_t* ends) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(1, gaps.count + 1):
        while ends[0] < gaps.at[i].offset:
            ends += 1
        gaps.at[i].cut = ends[0] == gaps.at[i].offset


cdef inline uint8_t rank_between(const Gap* start, const Gap* end) noexcept nogil:
    if end - start <= LISTED:
        return end.ranks[end - start - 1]
    return end.ending_length == end - start


cdef void describe_tokens(Gaps* gaps) noexcept nogil:
    """Tell each gap of the tokens on its two sides, or of the two parts of the token that spans it."""
    cdef Gap* start = gaps.at
    cdef Gap* end
    cdef Gap* gap
    cdef uint64_t word, weight
    while start < gaps.at + gaps.count:
        end, word = start, 0
        while end == start or not end.cut:
            end += 1
            word = extend_hash(word, end.cluster)
            end.left, end.left_rank = word, rank_between(start, end)
            end.left_length = <uint8_t>min(end - start, MAX_LENGTH)
        gap, word, weight = end, 0, 1
        while gap != start:  # `word` as if it were hashed from `gap` on
            word, weight = word + gap.cluster * weight, extend_hash(weight, 0)
            gap -= 1
            gap.right, gap.right_rank = word, rank_between(gap, end)
            gap.right_length = <uint8_t>min(end - gap, MAX_LENGTH)
            gap.token_rank = 0 if gap == start else end.left_rank
        start = end
