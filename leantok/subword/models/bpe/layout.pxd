# The tables of a BPE model, as the kernels see them. The accessors are a few instructions each, and so are inline.
#
# Merging works on symbols, not IDs. Symbols 0 to 255 are the bytes; then come the characters, in a vocabulary that
# starts from characters; then one symbol for each merge, in order. So the smaller of two symbols is the earlier merge.
# The tables may come from a damaged file: whatever is read from one is bounded before it indexes another.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from leantok.subword.vocab.tokens cimport ID_BITS, NOTHING, Tokens

cdef enum:
    BYTE_SYMBOLS = 256
    SYMBOL_BITS = ID_BITS    # so NOTHING also stands for no symbol
    BLOCK_BITS = 6           # characters are tabled in blocks of 64
    BLOCKS = 0x110000 >> BLOCK_BITS
    HAZARD_SHIFT = 24        # where a half of a Character has its row of hazards
    HAZARDS_SIZE = 1 << 16   # of one side: 256 rows of 256 bytes
    FILTER_SIZE = 1 << 13
    FILTER_SHIFT = 48        # the bits of a hash above this choose a bit of the filter
    PLACE_SHIFT = 40         # those above this choose a bucket or a slot
    MEMBER_SHIFT = 60        # and those above this a bit of a bucket's `members`


cdef enum Missing:  # what becomes of a byte, or a character, that has no token
    REFUSED
    DROPPED
    UNKNOWN        # it is the unknown token
    FUSED_UNKNOWN  # a run of them is one unknown token


# The merges within one family of scripts have a second table of pairs, which is small enough to stay in the
# processor's cache. In the table of all, they lie far apart.
cdef enum Family:
    ANY_SCRIPT
    THAI_AND_INDIC
    CJK
    FAMILIES


cdef struct Numbers:  # the section of that name
    uint64_t multiplier
    uint64_t missing
    uint64_t unknown
    uint64_t in_order


cdef struct Parts:  # the two symbols that a merge joins; NOTHING twice for a symbol that no merge makes
    uint32_t left
    uint32_t right


cdef struct Bucket:
    uint16_t pilot    # the number that sends the bucket's pairs to slots of their own
    uint16_t members  # a bit for each of them: most pairs that don't merge are known here, with no slot read


cdef struct Pairs:  # a perfect hash table, so that a lookup is two loads and no branch
    const Bucket* buckets
    const uint64_t* slots  # each a slot_of, or all ones
    uint64_t multiplier
    uint64_t bucket_mask
    uint64_t slot_mask


cdef struct Character:  # what the bytes of one character merge into by themselves
    uint32_t first   # a symbol; in the top byte, the row of `hazards` for the byte before
    uint32_t second  # a symbol, or 0 if there is none; in the top byte, the row for the byte after


cdef struct Merges:
    Tokens tokens
    Pairs pairs
    const uint32_t* ids          # for each symbol; NOTHING for a byte that the vocabulary lacks
    uint32_t in_order            # from this symbol on, each has the next ID, so `ids` need not be read
    const uint32_t* sizes        # for each symbol, its length in bytes
    const Parts* parts           # for each symbol
    uint32_t symbol_count
    const uint16_t* blocks       # for each block of code points, its place in `characters`
    const Character* characters
    const uint8_t* hazards       # for each side, row and neighbouring byte: 1 if the character must start as bytes
    const uint8_t* whole_filter  # a bit for the hash of each WHOLE token that no merge reaches; NULL if there is none
    const uint8_t* joined        # a bit for each pair of bytes that some merge joins
    Missing missing
    uint32_t unknown
    bint by_character            # merging starts from characters, not from bytes


cdef inline size_t filter_bit(uint64_t hashed) noexcept nogil:
    return hashed >> FILTER_SHIFT


cdef inline uint64_t pair_of(uint64_t left, uint64_t right) noexcept nogil:
    return (left << SYMBOL_BITS) | right


cdef inline size_t bucket_of(const Pairs* pairs, uint64_t hashed) noexcept nogil:
    return (hashed >> PLACE_SHIFT) & pairs.bucket_mask


cdef inline uint32_t member_bit(uint64_t hashed) noexcept nogil:
    return hashed >> MEMBER_SHIFT


cdef inline size_t pair_slot(const Pairs* pairs, uint64_t hashed, uint64_t pilot) noexcept nogil:
    return (((hashed ^ pilot) * pairs.multiplier) >> PLACE_SHIFT) & pairs.slot_mask


cdef inline uint64_t slot_of(uint64_t pair, uint32_t symbol) noexcept nogil:
    return (pair << SYMBOL_BITS) | symbol


cdef inline uint32_t slot_symbol(uint64_t slot, uint64_t pair) noexcept nogil:
    """The symbol in a slot, or NOTHING if the slot is another pair's: the xor then leaves bits above a symbol's."""
    return min(slot ^ slot_of(pair, 0), <uint64_t>NOTHING)


cdef inline uint32_t merged(const Pairs* pairs, uint32_t left, uint32_t right) noexcept nogil:
    """The symbol that `left` and `right` merge into, or NOTHING."""
    cdef uint64_t pair = pair_of(left, right)
    cdef uint64_t hashed = pair * pairs.multiplier
    cdef uint16_t pilot = pairs.buckets[bucket_of(pairs, hashed)].pilot
    return slot_symbol(pairs.slots[pair_slot(pairs, hashed, pilot)], pair)


cdef inline uint32_t id_of(const Merges* merges, uint32_t symbol) noexcept nogil:
    cdef uint32_t listed = min(symbol, merges.in_order)
    return merges.ids[listed] + (symbol - listed)


cdef inline uint8_t families_of(uint8_t byte) noexcept nogil:
    """A bit for each Family whose texts may have this byte. All have punctuation and the later bytes of a character."""
    if c"a" <= byte <= c"z" or c"A" <= byte <= c"Z":
        return 1 << ANY_SCRIPT
    if byte < 0xC0 or byte == 0xE2:
        return (1 << FAMILIES) - 1
    return 1 << ANY_SCRIPT | (byte == 0xE0) << THAI_AND_INDIC | (0xE3 <= byte <= 0xEF) << CJK


cdef inline bint is_in_utf8(uint8_t byte) noexcept nogil:
    return byte < 0xF5 and byte != 0xC0 and byte != 0xC1
