# Scores by a stored model of format 1, in which each weight has a slot unrelated to any other's.

from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t

from leantok.words.learned_features cimport pair, repeats, slot
from leantok.words.learned_gaps cimport FREE, Gap, Gaps, extend_hash
from leantok.words.learned_search cimport SCORED, Step


cdef inline int32_t gap_score(const Gap* gap, const int8_t* weights, int shift) noexcept nogil:
    cdef uint64_t cut = gap.cut, characters = gap.characters, classes = (gap.classes & 0x0FF0) | cut
    cdef uint64_t before = gap.cluster, after = gap[1].cluster
    cdef uint64_t left_length = min(gap.left_length, 6) << 1, right_length = min(gap.right_length, 6) << 4
    cdef uint64_t lengths = cut | left_length | right_length
    cdef uint64_t far_left = (gap - gap.left_length).left, far_right = (gap + gap.right_length).right
    cdef uint64_t[28] keys = [
        classes, gap.classes, characters >> 16 & 0xFFFFFFFFULL, characters & 0xFFFFFFFFFFFFULL, characters >> 16,
        before, after, pair(before, after),
        cut | min(gap.ending_length, 6) << 1 | min(gap.starting_length, 6) << 4,
        cut | min(gap.span_before, 6) << 1 | min(gap.span_after, 6) << 4,
        gap.ending_word, gap.starting_word, <uint64_t>gap.spanning_word << 8 | gap.span_before,
        <uint64_t>gap.ending_word << 32 | gap.starting_word,
        lengths | gap.left_rank << 8 | gap.right_rank << 12, lengths | gap.token_rank << 8,
        gap.left + cut, gap.right + cut, pair(gap.left, gap.right) + cut,
        before + (cut | left_length), after + (cut | right_length),
        gap.left + (cut | (gap.right_rank != 0) << 1 | right_length),
        gap.right + (cut | (gap.left_rank != 0) << 4 | left_length),
        far_left + cut, far_right + cut, pair(far_left, gap.left) + cut, pair(gap.right, far_right) + cut,
        repeats(characters) << 12 | classes,
    ]
    cdef int32_t template, score = 0
    for template in range(28):
        score += weights[slot(template, keys[template], shift)]
    return score


cdef inline int32_t score_v1(Gaps gaps, const int8_t* weights, int shift, Step* steps) noexcept nogil:
    """As `learned_features.score`."""
    cdef Py_ssize_t i, length
    cdef const Gap* gap
    cdef uint64_t word, shape, inner_cuts
    for i in range(1, gaps.count + 1):
        gap, word, inner_cuts = gaps.at + i, 0, 0
        steps[i].cut = gap_score(gap, weights, shift) if gap.verdict == FREE else 0
        for length in range(1, min(i, <Py_ssize_t>SCORED) + 1):
            word, shape = extend_hash(word, gap[1 - length].cluster), length | gap.ranks[length - 1] << 3
            steps[i].words[length - 1] = (
                weights[slot(32, word, shift)]
                + weights[slot(33, shape | (gap - length).cut << 6 | gap.cut << 7 | inner_cuts << 8, shift)]
                + weights[slot(34, gap[1 - length].cluster + shape, shift)]
                + weights[slot(35, gap.cluster + shape, shift)]
            )
            inner_cuts += (gap - length).cut
    return weights[0]
