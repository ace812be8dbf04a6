"""One part of a ChunkTable. `shard.pxd` gives the layout."""

from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy

from leantok._native.bits cimport hash_bytes, load32, load64, prefetch
from leantok._native.buffer cimport allocate, allocate_zeroed, free
from leantok._native.pages cimport give_back, give_back_buffer, make_room
from leantok.subword.training.counting.records cimport (
    MAX_VARINT,
    VARINT_BITS,
    VARINT_MASK,
    VARINT_MORE,
    Record,
    add_count,
    compare_chunks,
    put_varint,
    write_record,
)

cdef enum:
    FEWEST_SLOTS = 16
    IN_USE = 0x80                       # the bit of a tag that is not from the hash
    LARGE = 1 << (8 * COUNT_SIZE - 1)   # in an entry, LARGE + i stands for the large count i
    COUNT_MASK = 2 * LARGE - 1


cdef inline uint8_t tag_of(uint32_t hash) noexcept nogil:
    """A tag has the hash's lowest bits, as the slot comes from its highest."""
    return IN_USE | <uint8_t>hash


cdef inline size_t home(const Shard* shard, uint32_t hash) noexcept nogil:
    return <uint64_t>hash * shard.slots >> 32  # the hash as a fraction of the slots, which needs no division


cdef inline size_t next_slot(const Shard* shard, size_t slot) noexcept nogil:
    return slot + 1 if slot + 1 < shard.slots else 0


cdef inline uint64_t* large_count(const Shard* shard, uint32_t stored) noexcept nogil:
    return <uint64_t*>shard.large_counts.data + (stored - LARGE)


cdef inline uint64_t count_at(const Shard* shard, size_t offset) noexcept nogil:
    cdef uint32_t stored = load32(shard.entries.data + offset) & COUNT_MASK
    return stored if stored < LARGE else large_count(shard, stored)[0]


cdef inline int add_at(Shard* shard, size_t offset, uint64_t count) except -1 nogil:
    cdef uint32_t stored = load32(shard.entries.data + offset) & COUNT_MASK
    if stored >= LARGE:
        return add_count(large_count(shard, stored), count)
    add_count(&count, stored)
    stored = count if count < LARGE else new_large_count(shard, count)
    memcpy(shard.entries.data + offset, &stored, COUNT_SIZE)
    return 0


cdef uint32_t new_large_count(Shard* shard, uint64_t count) except 0 nogil:
    """Keep `count`, and return what stands for it in an entry."""
    cdef size_t index = shard.large_counts.size // sizeof(uint64_t)
    if index == LARGE:
        raise MemoryError("too many chunks have counts in the millions; set a memory_limit, so that counts go to disk")
    make_room(&shard.large_counts, sizeof(uint64_t))
    large_count(shard, LARGE + index)[0] = count
    shard.large_counts.size += sizeof(uint64_t)
    return LARGE + index


cdef inline Record entry_at(const char* entry) noexcept nogil:
    """The entry's chunk, with a count of 0."""
    cdef const uint8_t* at = <const uint8_t*>entry + COUNT_SIZE
    cdef size_t size = at[0] & VARINT_MASK  # `read_varint`, without the checks that a file needs
    cdef int shift = VARINT_BITS
    while at[0] >= VARINT_MORE:
        at += 1
        size |= <size_t>(at[0] & VARINT_MASK) << shift
        shift += VARINT_BITS
    return Record(at + 1, size, 0)


cdef inline size_t entry_end(const Shard* shard, const Record* record) noexcept nogil:
    return <const char*>record.chunk + record.size - shard.entries.data


cdef inline bint same_bytes(const uint8_t* a, const uint8_t* b, size_t size) noexcept nogil:
    """Most chunks are too short to repay a call of memcmp. Loads from both ends, which may overlap, cover those."""
    if size < 4:
        return (a[0] == b[0]) & (a[size // 2] == b[size // 2]) & (a[size - 1] == b[size - 1])
    if size <= 8:
        return (load32(a) == load32(b)) & (load32(a + size - 4) == load32(b + size - 4))
    if size <= 16:
        return (load64(a) == load64(b)) & (load64(a + size - 8) == load64(b + size - 8))
    return memcmp(a, b, size) == 0


cdef inline size_t find_slot(const Shard* shard, const Waiting* wanted) noexcept nogil:
    """The slot that holds the chunk, or the free one where it belongs."""
    cdef size_t slot = home(shard, wanted.hash)
    cdef Record record
    while shard.tags[slot]:
        if shard.tags[slot] == tag_of(wanted.hash):
            record = entry_at(shard.entries.data + shard.offsets[slot])
            if record.size == wanted.size and same_bytes(record.chunk, wanted.chunk, record.size):
                break
        slot = next_slot(shard, slot)
    return slot


cdef int grow_slots(Shard* shard) except -1 nogil:
    cdef size_t slots = max(shard.slots * 3 // 2, <size_t>FEWEST_SLOTS), offset = 0, slot
    cdef uint32_t* offsets = <uint32_t*>allocate_zeroed(slots, SLOT_SIZE)
    cdef uint32_t hash
    cdef Record record
    drop_index(shard)
    shard.offsets = offsets
    shard.tags = <uint8_t*>(offsets + slots)
    shard.slots = slots
    while offset < shard.entries.size:
        record = entry_at(shard.entries.data + offset)
        hash = <uint32_t>hash_bytes(record.chunk, record.size)
        slot = home(shard, hash)
        while shard.tags[slot]:
            slot = next_slot(shard, slot)
        shard.tags[slot] = tag_of(hash)
        shard.offsets[slot] = offset
        offset = entry_end(shard, &record)
    return 0


cdef inline int insert(Shard* shard, size_t slot, const Waiting* new) except -1 nogil:
    cdef Buffer* entries = &shard.entries
    if entries.size > UINT32_MAX:
        raise MemoryError("more than 128 GiB of distinct text; set a memory_limit, so that counts go to disk")
    make_room(entries, COUNT_SIZE + MAX_VARINT + <size_t>new.size)
    cdef uint32_t stored = new.count if new.count < LARGE else new_large_count(shard, new.count)
    shard.tags[slot] = tag_of(new.hash)
    shard.offsets[slot] = entries.size
    memcpy(entries.data + entries.size, &stored, COUNT_SIZE)
    entries.size += COUNT_SIZE
    put_varint(entries, new.size)
    memcpy(entries.data + entries.size, new.chunk, new.size)
    entries.size += new.size
    shard.chunks += 1
    return 0


cdef int add_waiting(Shard* shard, const Waiting* waiting, int length) except -1 nogil:
    """Count `length` chunks."""
    cdef int i
    cdef size_t slot
    while shard.chunks + length > shard.slots * 4 // 5:
        grow_slots(shard)
    if shard.chunks:  # an empty shard has no entries to point into
        for i in range(length):
            slot = home(shard, waiting[i].hash)
            prefetch(shard.tags + slot)
            prefetch(shard.entries.data + shard.offsets[slot])
    for i in range(length):
        slot = find_slot(shard, &waiting[i])
        if shard.tags[slot]:
            add_at(shard, shard.offsets[slot], waiting[i].count)
        else:
            insert(shard, slot, &waiting[i])
    return 0


cdef uint64_t count_of(const Shard* shard, const Waiting* wanted) noexcept nogil:
    if shard.slots == 0:
        return 0
    cdef size_t slot = find_slot(shard, wanted)
    return count_at(shard, shard.offsets[slot]) if shard.tags[slot] else 0


cdef Py_ssize_t copy_entry(const Shard* shard, size_t offset, Buffer* block) except -1 nogil:
    """Append the entry at `offset` to a block of records, and return the offset of the next."""
    cdef Record record = entry_at(shard.entries.data + offset)
    write_record(block, record.chunk, record.size, count_at(shard, offset))
    return entry_end(shard, &record)


cdef int compare_entries(const void* a, const void* b) noexcept nogil:
    cdef Record first = entry_at((<const char**>a)[0]), second = entry_at((<const char**>b)[0])
    return compare_chunks(&first, &second)


cdef int sort_entries(const Shard* shard, Buffer* order) except -1 nogil:
    """Fill `order` with the 32-bit offsets of the shard's entries, by chunk."""
    cdef size_t i, offset = 0
    cdef Record record
    make_room(order, shard.chunks * sizeof(uint32_t))
    cdef const char** entries = <const char**>allocate(shard.chunks, sizeof(char*))
    for i in range(shard.chunks):
        entries[i] = shard.entries.data + offset
        record = entry_at(entries[i])
        offset = entry_end(shard, &record)
    qsort(entries, shard.chunks, sizeof(char*), compare_entries)
    for i in range(shard.chunks):
        (<uint32_t*>order.data)[i] = entries[i] - shard.entries.data
    order.size = shard.chunks * sizeof(uint32_t)
    free(entries)
    return 0


cdef void drop_index(Shard* shard) noexcept nogil:
    """Free the slots. The entries stay."""
    give_back(shard.offsets, shard.slots * SLOT_SIZE)
    shard.offsets = NULL
    shard.tags = NULL
    shard.slots = 0


cdef void drop_entries(Shard* shard) noexcept nogil:
    """Free the rest, once the slots are gone."""
    give_back_buffer(&shard.entries)
    give_back_buffer(&shard.large_counts)
    shard.chunks = 0
