"""Building the perfect hash table of merges: hash and displace, with a pilot for each bucket of a few pairs."""

from libc.stdint cimport uint64_t

from leantok._native.bits cimport GOLDEN_RATIO
from leantok.subword.models.bpe.layout cimport (
    BYTE_SYMBOLS, Bucket, bucket_of, member_bit, pair_of, pair_slot, slot_of,
)
from leantok.subword.vocab.sections cimport new_words, table_size, words
from leantok.subword.vocab.tokens cimport NOTHING

cdef enum:
    ATTEMPTS = 8          # each has another multiplier, and the later half twice the slots
    SLOTS_PER_BUCKET = 4
    MAX_MEMBERS = 64      # of a bucket
    PILOTS = 1 << 16

cdef uint64_t VACANT = ~<uint64_t>0


cdef tuple hash_pairs(const Parts* parts, uint32_t count, Pairs* pairs):
    cdef size_t symbol, attempt, slot_count, bucket_count, merge_count = 0
    for symbol in range(count):
        merge_count += parts[symbol].left != NOTHING
    cdef bytearray buckets, slots
    for attempt in range(<size_t>ATTEMPTS):
        slot_count = table_size(merge_count + merge_count // 8) * (1 if attempt < ATTEMPTS // 2 else 2)
        bucket_count = slot_count // SLOTS_PER_BUCKET
        buckets = bytearray(bucket_count * sizeof(Bucket))
        slots = bytearray(b"\xff") * (slot_count * sizeof(uint64_t))
        pairs[0] = Pairs(
            <Bucket*><char*>buckets, <uint64_t*><char*>slots, GOLDEN_RATIO * (2 * attempt + 1),
            bucket_count - 1, slot_count - 1,
        )
        if place_buckets(parts, count, pairs, bucket_count):
            return buckets, slots
    raise ValueError("the merges could not be hashed")


cdef bint place_buckets(const Parts* parts, uint32_t count, Pairs* pairs, uint32_t bucket_count) except -1:
    """Give each bucket a pilot, the fullest first, while the table still has room for them."""
    cdef bytearray heads = new_words(bucket_count), links = new_words(count)  # a list of symbols for each bucket
    cdef bytearray sizes = new_words(bucket_count)
    cdef uint32_t symbol, bucket, size, largest = 0
    cdef uint64_t hashed
    for symbol in range(<uint32_t>BYTE_SYMBOLS, count):
        if parts[symbol].left != NOTHING:
            hashed = pair_of(parts[symbol].left, parts[symbol].right) * pairs.multiplier
            bucket = bucket_of(pairs, hashed)
            (<Bucket*>pairs.buckets)[bucket].members |= 1 << member_bit(hashed)
            words(links)[symbol] = words(heads)[bucket]
            words(heads)[bucket] = symbol
            words(sizes)[bucket] += 1
            largest = max(largest, words(sizes)[bucket])
    if largest > MAX_MEMBERS:
        return False
    for size in range(largest, 0, -1):
        for bucket in range(bucket_count):
            if words(sizes)[bucket] == size and not place(parts, words(links), words(heads)[bucket], bucket, pairs):
                return False
    return True


cdef bint place(const Parts* parts, const uint32_t* links, uint32_t head, uint32_t bucket, Pairs* pairs) noexcept:
    """Find a pilot that sends every symbol of a bucket's list to a vacant slot."""
    cdef uint64_t* slots = <uint64_t*>pairs.slots
    cdef size_t taken[MAX_MEMBERS]
    cdef uint32_t pilot, symbol, i, placed
    cdef uint64_t pair
    for pilot in range(<uint32_t>PILOTS):
        symbol = head
        placed = 0
        while symbol:
            pair = pair_of(parts[symbol].left, parts[symbol].right)
            taken[placed] = pair_slot(pairs, pair * pairs.multiplier, pilot)
            if slots[taken[placed]] != VACANT:
                break
            slots[taken[placed]] = slot_of(pair, symbol)
            placed += 1
            symbol = links[symbol]
        if not symbol:
            (<Bucket*>pairs.buckets)[bucket].pilot = pilot
            return True
        for i in range(placed):
            slots[taken[i]] = VACANT
    return False
