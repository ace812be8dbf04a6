# jieba's hidden Markov model of unknown words: each Han character begins, is inside, ends, or is a whole word.
# It is inline because most runs have two or three characters.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.text cimport char_t


cdef enum:
    FIRST_HAN = 0x4E00
    HAN_COUNT = 0x9FD6 - 0x4E00
    STATE_BITS = 2      # a character's `choices` has each state's predecessor in so many
    STATE_MASK = 3

cdef enum:  # in the order of jieba's letters for them, which breaks its ties
    BEGIN, END, MIDDLE, SINGLE


cdef struct Model:  # log probabilities, laid out as in the file
    double start[4]
    double transition[4][4]
    double emission[HAN_COUNT][4]


cdef inline bint is_han(uint32_t character) noexcept nogil:
    return character - FIRST_HAN < HAN_COUNT


cdef inline bint ends_word(int state) noexcept nogil:
    """`state == END or state == SINGLE`."""
    return state & 1


cdef inline double better_way(
    const Model* model, const double* scores, const double* emission, int state, int one, int other, uint8_t* choices
) noexcept nogil:
    """The score of `state` by the better of its two predecessors. A tie goes to `other`, the later letter."""
    cdef double by_one = scores[one] + model.transition[one][state] + emission[state]
    cdef double by_other = scores[other] + model.transition[other][state] + emission[state]
    cdef int before = one + (other - one) * (by_other >= by_one)  # `other` or `one`, with no branch to mispredict
    choices[0] |= before << (STATE_BITS * state)
    return by_one if by_one > by_other else by_other


cdef inline void label_states(const Model* model, const char_t* han, Py_ssize_t length, uint8_t* states) noexcept nogil:
    """Viterbi: write the likeliest state of each character. The sums keep jieba's order, so they round as its do."""
    cdef const double* emission = model.emission[<uint32_t>han[0] - FIRST_HAN]
    cdef double[4] scores
    cdef uint8_t choices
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
        state = (choices >> (STATE_BITS * state)) & STATE_MASK
    states[0] = state
