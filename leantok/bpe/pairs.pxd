# Building the perfect hash table of `model.Pairs`: hash and displace, with a pilot for each bucket of a few pairs.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from leantok.bpe.model cimport NOTHING, SYMBOL_BITS, Bucket, Pairs, bucket_of, member_bit, pair_of, pair_slot


cdef inline uint32_t* words(bytearray section) noexcept:
    return <uint32_t*><char*>section


cdef inline int bits_for(size_t count) noexcept:
    cdef int bits = 3
    while <size_t>1 << bits < count:
        bits += 1
    return bits


cdef inline tuple hash_pairs(const uint32_t* parts, uint32_t count, Pairs* pairs):
    """Fill `pairs` for the symbols that have parts, and return the two sections that it points into."""
    cdef int attempt, bits
    cdef bytearray buckets, slots
    for attempt in range(8):
        bits = bits_for(count + count // 8) + attempt // 4
        buckets, slots = bytearray(sizeof(Bucket) << bits - 2), bytearray(b"\xff") * (8 << bits)
        pairs[0] = Pairs(
            <Bucket*><char*>buckets, <uint64_t*><char*>slots, 0x9E3779B97F4A7C15ULL * (2 * attempt + 1),
            (1 << bits - 2) - 1, (1 << bits) - 1,
        )
        if place_buckets(parts, count, pairs, 1 << bits - 2):
            return buckets, slots
    raise ValueError("the merges could not be hashed")


cdef inline uint64_t parts_of(const uint32_t* parts, uint32_t symbol) noexcept:
    return pair_of(parts[2 * symbol], parts[2 * symbol + 1])


cdef inline bint place_buckets(const uint32_t* parts, uint32_t count, Pairs* pairs, uint32_t buckets) except -1:
    """Give each bucket a pilot, the fullest first, while the table still has room for them."""
    cdef bytearray heads = bytearray(4 * buckets), sizes = bytearray(4 * buckets), links = bytearray(4 * count)
    cdef uint32_t symbol, bucket, size = 0
    cdef uint64_t hashed
    for symbol in range(256, count):
        if parts[2 * symbol] != NOTHING:
            hashed = parts_of(parts, symbol) * pairs.multiplier
            bucket = bucket_of(pairs, hashed)
            (<Bucket*>pairs.buckets)[bucket].members |= 1 << member_bit(hashed)
            words(links)[symbol], words(heads)[bucket] = words(heads)[bucket], symbol
            words(sizes)[bucket] += 1
            size = max(size, words(sizes)[bucket])
    if size > 64:
        return False
    while size:
        for bucket in range(buckets):
            if words(sizes)[bucket] == size and not place(parts, words(links), words(heads)[bucket], bucket, pairs):
                return False
        size -= 1
    return True


cdef inline bint place(const uint32_t* parts, const uint32_t* links, uint32_t head, uint32_t bucket,
                       Pairs* pairs) noexcept:
    cdef uint64_t* slots = <uint64_t*>pairs.slots
    cdef size_t taken[64]
    cdef uint32_t pilot, symbol, i, placed
    for pilot in range(1 << 16):
        symbol, placed = head, 0
        while symbol:
            taken[placed] = pair_slot(pairs, parts_of(parts, symbol) * pairs.multiplier, pilot)
            if ~slots[taken[placed]]:
                break
            slots[taken[placed]] = parts_of(parts, symbol) << SYMBOL_BITS | symbol
            symbol, placed = links[symbol], placed + 1
        if not symbol:
            (<Bucket*>pairs.buckets)[bucket].pilot = pilot
            return True
        for i in range(placed):
            memset(slots + taken[i], 0xFF, sizeof(uint64_t))
    return False
