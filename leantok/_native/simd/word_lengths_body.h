/* The body of word_lengths.h. After each step the walks that go on are packed together, so that no lane is idle. */

INLINE Lanes OWN(first_lanes)(size_t count) { return ((Lanes)1 << (count < WIDTH ? count : WIDTH)) - 1; }

/* Write, from number `count` on, the `chosen` walks that can go on from `base` by `label`. Return the new count. */
INLINE size_t OWN(send_on)(Walks* walks, size_t count, Lanes chosen, Numbers place, Numbers base, Numbers label) {
    chosen &= ~(where_zero(base) | where_zero(label));
    store_lanes(walks->heads + count, place | label << PLACE_BITS, chosen);
    store_lanes(walks->slots + count, base + label, chosen);
    return count + (size_t)__builtin_popcount(chosen);
}

/* The next round gathers for the lanes past the last walk too, so they must name a place that exists. */
INLINE void OWN(end_round)(Walks* walks, size_t count) {
    store_numbers(walks->heads + count, in_each_lane(0));
    store_numbers(walks->slots + count, in_each_lane(0));
    walks->count = count;
}

/* Take two steps from each marked place, by the table of pairs, and set all the lengths. */
INLINE void OWN(open_walks)(Walks* walks, const uint32_t* pairs, const uint32_t* labels, const uint8_t* marks,
                            size_t size, uint64_t* lengths) {
    uint32_t short_lengths[NEWMM_WINDOW];
    size_t going = 0;
    for (uint32_t i = 0; i < size; i += WIDTH) {
        Numbers first = at_most(load_numbers(labels + i), in_each_lane(NEWMM_COMMON));
        Numbers second = at_most(load_numbers(labels + i + 1), in_each_lane(NEWMM_COMMON));
        Numbers opening = gather(pairs, first * (NEWMM_COMMON + 1) + second) & -load_small(marks + i);
        Numbers at_boundaries = load_small(marks + i + 1) << 1 | load_small(marks + i + 2) << 2;
        store_numbers(short_lengths + i, opening & (at_boundaries | NEWMM_FULL_RULE));
        going = OWN(send_on)(walks, going, OWN(first_lanes)(size - i), counting_from(i), opening >> NEWMM_OPENING_BITS,
                             load_numbers(labels + i + 2));
    }
    OWN(end_round)(walks, going);
    for (size_t i = 0; i < size; i++) lengths[i] = short_lengths[i];
}

/* Let each walk take character number `length`, counted from 1. `found` has room for a word from each. */
INLINE void OWN(take_round)(Walks* walks, const uint64_t* arcs, Numbers arc_count, const uint32_t* labels,
                            uint32_t length) {
    size_t count = walks->count, found = walks->found_count, going = 0;
    for (size_t i = 0; i < count; i += WIDTH) {
        Numbers head = load_numbers(walks->heads + i), place = head & PLACE_MASK, low, high;
        gather_halves(arcs, if_below(load_numbers(walks->slots + i), arc_count), &low, &high); /* slot 0 is empty */
        Numbers next_label = gather(labels + length, place);
        Numbers label = low & ((1 << ARC_LABEL_BITS) - 1);
        Numbers rank = (low >> ARC_LABEL_BITS | high << (32 - ARC_LABEL_BITS)) & ((1 << ARC_RANK_BITS) - 1);
        Numbers base = high >> (ARC_LABEL_BITS + ARC_RANK_BITS - 32);

        Lanes arrived = OWN(first_lanes)(count - i) & where_equal(label, head >> PLACE_BITS);
        Lanes at_word = arrived & ~where_zero(rank);
        store_lanes(walks->found + found, place | length << PLACE_BITS, at_word);
        found += (size_t)__builtin_popcount(at_word);
        going = OWN(send_on)(walks, going, arrived, place, base, next_label);
    }
    walks->found_count = found;
    OWN(end_round)(walks, going);
}

TARGET static void OWN(word_lengths)(const uint64_t* arcs, size_t arc_count, const uint32_t* pairs,
                                     const uint32_t* labels, const uint8_t* marks, size_t size, uint64_t* lengths) {
    Numbers limit = in_each_lane(arc_count < INT32_MAX ? (uint32_t)arc_count : INT32_MAX);
    Walks walks;
    walks.found_count = 0;
    OWN(open_walks)(&walks, pairs, labels, marks, size, lengths);
    for (uint32_t length = 3; walks.count && length < NEWMM_SHORT; length++) {
        if (walks.found_count + walks.count > FOUND_ROOM) note_found(&walks, marks, lengths);
        OWN(take_round)(&walks, arcs, limit, labels, length);
    }
    note_found(&walks, marks, lengths);
    for (size_t i = 0; i < walks.count; i++) lengths[walks.heads[i] & PLACE_MASK] |= NEWMM_FULL_RULE;
}
