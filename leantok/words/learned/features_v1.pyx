"""Scores by a stored model of format 1, in which each weight has a slot unrelated to any other's."""

from libc.stdint cimport int32_t, uint64_t

from leantok.words.learned cimport templates as t
from leantok.words.learned.features cimport Weights
from leantok.words.learned.gaps cimport FREE, Gap, Gaps, extend_hash
from leantok.words.learned.search cimport SCORED, Step
from leantok.words.learned.templates cimport characters, cut_and_lengths, far_left, far_right, pair, slot

cdef enum:
    GAP_TEMPLATES = 28
    LONG_WORD_SLOT = 0

cdef enum:              # the bit at which a field starts in a key
    WORD_RANK_AT = 3
    START_CUT_AT = 6
    END_CUT_AT = 7
    SECOND_AT = 8       # of a key whose first field has a byte
    THIRD_AT = 12


cdef class WeightsV1(Weights):
    cdef int32_t score(self, Gaps gaps, Step* steps) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(1, gaps.count + 1):
            steps[i].cut = self.cut_score(gaps.at + i) if gaps.at[i].verdict == FREE else 0
            self.score_words(gaps.at + i, min(i, <Py_ssize_t>SCORED), steps + i)
        return self.table[LONG_WORD_SLOT]

    cdef inline int32_t cut_score(self, const Gap* gap) noexcept nogil:
        cdef uint64_t[GAP_TEMPLATES] keys
        cdef int32_t template, score = 0
        gap_keys(gap, keys)
        for template in range(GAP_TEMPLATES):
            score += self.weight(template, keys[template])
        return score

    cdef inline void score_words(self, const Gap* end, Py_ssize_t longest, Step* step) noexcept nogil:
        cdef uint64_t shape, cuts, spelling = 0, inner_cuts = 0
        cdef Py_ssize_t length
        cdef const Gap* start
        for length in range(1, longest + 1):
            start = end - length
            spelling = extend_hash(spelling, start[1].cluster)
            shape = length | end.ranks[length - 1] << WORD_RANK_AT
            cuts = start.cut << START_CUT_AT | end.cut << END_CUT_AT | inner_cuts << SECOND_AT
            step.words[length - 1] = (
                self.weight(t.WORD_SPELLING, spelling)
                + self.weight(t.WORD_SHAPE, shape | cuts)
                + self.weight(t.FIRST_CLUSTER, start[1].cluster + shape)
                + self.weight(t.LAST_CLUSTER, end.cluster + shape)
            )
            inner_cuts += start.cut

    cdef inline int32_t weight(self, uint64_t template, uint64_t key) noexcept nogil:
        return self.table[slot(template, key, self.shift)]


cdef inline void gap_keys(const Gap* gap, uint64_t* keys) noexcept nogil:
    """The key of each template at `gap`."""
    cdef uint64_t cut = gap.cut, before = gap.cluster, after = gap[1].cluster
    cdef uint64_t classes = (gap.classes & t.INNER_CLASS_MASK) | cut
    cdef uint64_t lengths = cut_and_lengths(gap, gap.left_length, gap.right_length)
    keys[t.INNER_CLASSES] = classes
    keys[t.ALL_CLASSES] = gap.classes
    keys[t.TWO_CHARACTERS] = characters(gap, 1, 2)
    keys[t.FIRST_THREE_CHARACTERS] = characters(gap, 0, 3)
    keys[t.LAST_THREE_CHARACTERS] = characters(gap, 1, 3)
    keys[t.CLUSTER_BEFORE] = before
    keys[t.CLUSTER_AFTER] = after
    keys[t.CLUSTER_PAIR] = pair(before, after)
    keys[t.WORD_LENGTHS] = cut_and_lengths(gap, gap.ending_length, gap.starting_length)
    keys[t.SPAN_LENGTHS] = cut_and_lengths(gap, gap.span_before, gap.span_after)
    keys[t.ENDING_WORD] = gap.ending_word
    keys[t.STARTING_WORD] = gap.starting_word
    keys[t.SPANNING_WORD] = gap.span_before | <uint64_t>gap.spanning_word << SECOND_AT
    keys[t.WORD_PAIR] = t.word_pair(gap)
    keys[t.SIDE_RANKS] = lengths | gap.left_rank << SECOND_AT | gap.right_rank << THIRD_AT
    keys[t.TOKEN_RANK] = lengths | gap.token_rank << SECOND_AT
    keys[t.LEFT_TOKEN] = gap.left + cut
    keys[t.RIGHT_TOKEN] = gap.right + cut
    keys[t.TOKEN_PAIR] = pair(gap.left, gap.right) + cut
    keys[t.CLUSTER_IN_LEFT] = before + cut_and_lengths(gap, gap.left_length, 0)
    keys[t.CLUSTER_IN_RIGHT] = after + cut_and_lengths(gap, 0, gap.right_length)
    keys[t.LEFT_WITH_NEIGHBOUR] = gap.left + cut_and_lengths(gap, gap.right_rank != 0, gap.right_length)
    keys[t.RIGHT_WITH_NEIGHBOUR] = gap.right + cut_and_lengths(gap, gap.left_length, gap.left_rank != 0)
    keys[t.FAR_LEFT_TOKEN] = far_left(gap) + cut
    keys[t.FAR_RIGHT_TOKEN] = far_right(gap) + cut
    keys[t.LEFT_PAIR] = pair(far_left(gap), gap.left) + cut
    keys[t.RIGHT_PAIR] = pair(gap.right, far_right(gap)) + cut
    keys[t.REPEATS] = classes | t.repeats(gap) << THIRD_AT
