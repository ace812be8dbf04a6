/* newmm's walks from all the places of a window, a vector of them at a time. `words/thai/newmm_window.pyx` has the same
   walks one by one, for the levels that have no body here. */
#pragma once
#include "leantok/_native/simd/numbers.h"

enum { ARC_LABEL_BITS = 18, ARC_RANK_BITS = 20 }; /* as in words/lexicon/automaton.pxd */
enum {
    NEWMM_WINDOW = 1024,   /* characters */
    NEWMM_SHORT = 64,      /* a short word or stretch has fewer characters */
    NEWMM_COMMON = 127,    /* labels under this are tabulated; they go by frequency, and the default word list has 81 */
    NEWMM_FULL_RULE = 1,   /* in `lengths`: a word may start here that is too long, or opens with too rare a character */
    NEWMM_OPENING_BITS = 3 /* of `lengths`, that the first two steps settle */
};
enum { PLACE_BITS = 10, PLACE_MASK = NEWMM_WINDOW - 1, FOUND_ROOM = 2 * NEWMM_WINDOW };

typedef struct {
    size_t count;                                  /* of the walks that go on */
    uint32_t heads[NEWMM_WINDOW + MAX_WIDTH];      /* each one's place, and above it the label that it waits for */
    uint32_t slots[NEWMM_WINDOW + MAX_WIDTH];      /* of the arc that should have that label */
    size_t found_count;
    uint32_t found[FOUND_ROOM + MAX_WIDTH];        /* a word's place, and above it its length */
} Walks;

/* Move the words that were found to `lengths`. One loop for those of many rounds has only one end to mispredict. */
static inline void note_found(Walks* walks, const uint8_t* marks, uint64_t* lengths) {
    for (size_t i = 0, count = walks->found_count; i < count; i++) {
        size_t place = walks->found[i] & PLACE_MASK, length = walks->found[i] >> PLACE_BITS;
        lengths[place] |= (uint64_t)marks[place + length] << length;
    }
    walks->found_count = 0;
}

#define NUMBERS_KERNEL "leantok/_native/simd/word_lengths_body.h"
#include "leantok/_native/simd/numbers_kernel.h"

/* Set `size` lengths and return 1; or return 0 if `level` has no body. There is an arc or more. `labels` and `marks`
   are set for NEWMM_SHORT places past `size`, and each mark is 0 or 1. */
static inline int leantok_word_lengths(SimdLevel level, const uint64_t* arcs, size_t arc_count, const uint32_t* pairs,
                                       const uint32_t* labels, const uint8_t* marks, size_t size, uint64_t* lengths) {
    return CALL_ON_LEVEL(level, word_lengths, arcs, arc_count, pairs, labels, marks, size, lengths);
}
