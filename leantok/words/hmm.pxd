# jieba's hidden Markov model of unknown words: each Han character begins, is inside, ends, or is a whole word.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport char_t


cdef enum:
    FIRST_HAN = 0x4E00
    HAN_COUNT = 0x9FD6 - 0x4E00

cdef enum:  # in the order of jieba's letters for them, which breaks its ties; a word ends with an odd one
    BEGIN, END, MIDDLE, SINGLE


cdef struct Model:  # log probabilities, laid out as in the file
    double start[4]
    double transition[4][4]
    double emission[HAN_COUNT][4]


cdef inline bint is_han(uint32_t character) noexcept nogil:
    return character - FIRST_HAN < HAN_COUNT


cdef inline double better_way(
    const Model* model, const double* scores, const double* emission, int state, int one, int other, uint8_t* choices
) noexcept nogil:
    """The score of `state` by the better of its two predecessors. A tie goes to `other`, the later letter."""
    cdef double by_one = scores[one] + model.transition[one][state] + emission[state]
    cdef double by_other = scores[other] + model.transition[other][state] + emission[state]
    choices[0] |= (one + (other - one) * (by_other >= by_one)) << 2 * state
    return by_one if by_one > by_other else by_other


cdef inline void label_states(const Model* model, const char_t* han, Py_ssize_t length, uint8_t* states) noexcept nogil:
    """Viterbi: write the likeliest state of each character. The sums keep jieba's order, so they round as its do."""
    cdef const double* emission = model.emission[<uint32_t>han[0] - FIRST_HAN]
    cdef double[4] scores
    cdef uint8_t choices  # each state's predecessor, in two bits
    cdef Py_ssize_t i
    cdef int state
    for state in range(4):
        scores[state] = model.start[state] + emission[state]
    for i in range(1, length):
        emission = model.emission[<uint32_t>han[i] - FIRST_HAN]
        choices = 0
        scores[BEGIN], scores[END], scores[MIDDLE], scores[SINGLE] = (
            better_way(model, scores, emission, BEGIN, END, SINGLE, &choices),
            better_way(model, scores, emission, END, BEGIN, MIDDLE, &choices),
            better_way(model, scores, emission, MIDDLE, BEGIN, MIDDLE, &choices),
            better_way(model, scores, emission, SINGLE, END, SINGLE, &choices),
        )
        states[i] = choices
    state = SINGLE if scores[SINGLE] >= scores[END] else END
    for i in range(length - 1, 0, -1):
        choices = states[i]
        states[i] = state
        state = choices >> 2 * state & 3
    states[0] = state
