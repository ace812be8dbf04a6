/* The body of pairs.h. A number of 64 bits is held as two vectors: its low halves and its high ones. */

/* The high half of a product of 64 bits. */
INLINE Numbers OWN(times_high)(Numbers low, Numbers high, uint64_t factor) {
    return carry_of_product(low, in_each_lane((uint32_t)factor)) + low * (uint32_t)(factor >> 32) + high * (uint32_t)factor;
}

TARGET static void OWN(merge_pairs)(const uint32_t* buckets, const uint64_t* slots, uint64_t multiplier,
                                    uint32_t bucket_mask, uint32_t slot_mask, const uint32_t* lefts,
                                    const uint32_t* rights, size_t count, uint32_t* symbols) {
    uint32_t* places = symbols; /* the number of each pair's slot, until the second loop has read that */
    for (size_t i = 0; i < count; i += WIDTH) {
        Numbers left = load_numbers(lefts + i);
        Numbers pair_low = left << PAIR_SYMBOL_BITS | load_numbers(rights + i), pair_high = left >> (32 - PAIR_SYMBOL_BITS);
        Numbers hash_low = pair_low * (uint32_t)multiplier, hash_high = OWN(times_high)(pair_low, pair_high, multiplier);
        Numbers bucket = gather(buckets, hash_high >> (PAIR_PLACE_SHIFT - 32) & bucket_mask);
        Numbers pilot = bucket & ((1 << PAIR_PILOT_BITS) - 1), members = bucket >> PAIR_PILOT_BITS;
        Numbers is_member = members >> (hash_high >> (PAIR_MEMBER_SHIFT - 32)) & 1;
        Numbers place = OWN(times_high)(hash_low ^ pilot, hash_high, multiplier) >> (PAIR_PLACE_SHIFT - 32) & slot_mask;
        store_numbers(places + i, place & -is_member); /* or else slot 0, which is always at hand */
    }
    for (size_t i = 0; i < count; i += WIDTH) {
        Numbers left = load_numbers(lefts + i), right = load_numbers(rights + i), low, high;
        gather_halves(slots, load_numbers(places + i), &low, &high);
        /* The pair lies above the symbol. Unless it is ours, the xor leaves bits there, and the minimum is all ones. */
        low ^= right << PAIR_SYMBOL_BITS;
        high ^= left << (2 * PAIR_SYMBOL_BITS - 32) | right >> (32 - PAIR_SYMBOL_BITS);
        store_numbers(symbols + i, at_most(low | (Numbers)(high != 0), in_each_lane((1 << PAIR_SYMBOL_BITS) - 1)));
    }
}
