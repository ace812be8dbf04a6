# A compiled vocabulary, as the kernels see it.
#
# Merging works on symbols, not IDs. Symbols 0 to 255 are the bytes; then come the characters that a SentencePiece-style
# vocabulary starts from; then one symbol for each merge, in order. So the smaller of two symbols is the earlier merge.
# The tables may come from a damaged file: whatever is read from one is bounded before it indexes another.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp

from leantok._native.bits cimport hash_bytes

cdef enum:
    SYMBOL_BITS = 21
    NOTHING = (1 << SYMBOL_BITS) - 1  # no symbol, or no ID; above every real one
    BLOCK_BITS = 6                    # characters are tabled in blocks of 64
    BLOCKS = 0x110000 >> BLOCK_BITS
    HAZARD_SHIFT = 24
    HAZARDS_SIZE = 1 << 16            # of one side: 256 rows of 256 bytes
    FILTER_SIZE = 1 << 13
    MAX_PROBES = 512                  # the index is at most half full, so only damage makes a run this long


cdef enum Kind:  # of an ID
    ABSENT   # a gap in the numbering
    TEXT     # a token that nothing produces; before compiling, one that merges may
    WHOLE    # a chunk that equals it has its ID: by merging, or because the vocabulary says so
    LITERAL  # spelt outside the vocabulary's alphabet, as added tokens often are
    BYTE     # a SentencePiece fallback byte, such as <0x0A>


cdef enum Missing:  # what becomes of a byte that has no token
    REFUSED
    DROPPED
    UNKNOWN        # it is the unknown token
    FUSED_UNKNOWN  # a run of them is one unknown token


cdef struct Tokens:
    const uint8_t* data     # every token's bytes, back to back
    size_t size
    const uint32_t* starts  # count + 1 offsets into `data`
    const uint8_t* kinds
    uint32_t count
    const uint32_t* index   # open addressing by hash_bytes: index_tag | ID + 1, or 0
    uint32_t index_mask


cdef struct Bucket:
    uint16_t pilot    # the number that sends the bucket's pairs to slots of their own
    uint16_t members  # a bit for each of them: most pairs that don't merge are known here, with no slot read


cdef struct Pairs:  # a perfect hash table, so that a lookup is two loads and no branch
    const Bucket* buckets
    const uint64_t* slots  # left << 42 | right << 21 | merged
    uint64_t multiplier
    uint64_t bucket_mask
    uint64_t slot_mask


cdef struct Character:  # what the bytes of one character merge into by themselves
    uint32_t first   # a symbol; in the top byte, the row of `hazards` for the byte before
    uint32_t second  # a symbol, or 0 if there is none; in the top byte, the row for the byte after


cdef struct Model:
    Tokens tokens
    Pairs pairs
    const uint32_t* ids            # for each symbol; NOTHING for a byte that the vocabulary lacks
    uint32_t in_order              # from this symbol on, each has the next ID, so `ids` need not be read
    const uint32_t* sizes          # for each symbol, its length in bytes
    uint32_t symbol_count
    const uint16_t* blocks         # for each block of code points, its place in `characters`
    const Character* characters
    const uint8_t* hazards         # for each side, row and neighbouring byte: 1 if the character must start as bytes
    const uint8_t* whole_filter    # a bit for the hash of each WHOLE token that no merge reaches; NULL if there is none
    const uint8_t* joined          # a bit for each pair of bytes that some merge joins
    Missing missing
    uint32_t unknown


cdef inline bint has_bit(const uint8_t* bits, size_t i) noexcept nogil:
    return bits[i >> 3] >> (i & 7) & 1


cdef inline void set_bit(uint8_t* bits, size_t i) noexcept nogil:
    bits[i >> 3] |= 1 << (i & 7)


cdef inline size_t filter_bit(uint64_t hashed) noexcept nogil:
    return hashed >> 48


cdef inline uint64_t pair_of(uint64_t left, uint64_t right) noexcept nogil:
    return left << SYMBOL_BITS | right


cdef inline size_t bucket_of(const Pairs* pairs, uint64_t hashed) noexcept nogil:
    return hashed >> 40 & pairs.bucket_mask


cdef inline uint32_t member_bit(uint64_t hashed) noexcept nogil:
    return hashed >> 60


cdef inline size_t pair_slot(const Pairs* pairs, uint64_t hashed, uint64_t pilot) noexcept nogil:
    return (hashed ^ pilot) * pairs.multiplier >> 40 & pairs.slot_mask


cdef inline uint32_t slot_symbol(uint64_t slot, uint64_t pair) noexcept nogil:
    """The symbol in a slot, or NOTHING if the slot is another pair's."""
    return min(slot ^ pair << SYMBOL_BITS, <uint64_t>NOTHING)


cdef inline uint32_t merged(const Pairs* pairs, uint32_t left, uint32_t right) noexcept nogil:
    """The symbol that `left` and `right` merge into, or NOTHING."""
    cdef uint64_t pair = pair_of(left, right), hashed = pair * pairs.multiplier
    return slot_symbol(pairs.slots[pair_slot(pairs, hashed, pairs.buckets[bucket_of(pairs, hashed)].pilot)], pair)


cdef inline size_t token_size(const Tokens* tokens, uint32_t token) noexcept nogil:
    """The length of a token whose ID is under `count`; 0 if its offsets are damaged."""
    cdef uint32_t start = tokens.starts[token], stop = tokens.starts[token + 1]
    return stop - start if start <= stop <= tokens.size else 0


cdef inline uint32_t index_tag(uint64_t hashed) noexcept nogil:
    """The top bits of an item of the index, which rule out most tokens unread."""
    return <uint32_t>(hashed >> 32) & ~<uint32_t>NOTHING


cdef inline uint32_t find_hashed(const Tokens* tokens, const uint8_t* text, size_t size, uint64_t hashed,
                                 Kind kind) noexcept nogil:
    cdef uint32_t probe, item, token
    for probe in range(<uint32_t>MAX_PROBES):
        item = tokens.index[(hashed + probe) & tokens.index_mask]
        if not item:
            break
        token = (item ^ index_tag(hashed)) - 1
        if token < tokens.count and 0 < size == token_size(tokens, token):
            if tokens.kinds[token] == kind or (kind == TEXT and tokens.kinds[token] == WHOLE):
                if memcmp(tokens.data + tokens.starts[token], text, size) == 0:
                    return token
    return NOTHING


cdef inline uint32_t find_token(const Tokens* tokens, const uint8_t* text, size_t size, Kind kind) noexcept nogil:
    """The ID of the token of this kind that has these bytes, or NOTHING. TEXT finds a WHOLE token too."""
    return find_hashed(tokens, text, size, hash_bytes(text, size), kind)


cdef inline uint32_t id_of(const Model* model, uint32_t symbol) noexcept nogil:
    cdef uint32_t listed = min(symbol, model.in_order)
    return model.ids[listed] + (symbol - listed)
