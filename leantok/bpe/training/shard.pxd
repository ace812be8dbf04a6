# One part of a ChunkTable: a hash table of chunks and counts over one growing arena.

from cpython.pythread cimport PyThread_release_lock, PyThread_type_lock
from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy

from leantok._native.bits cimport hash_bytes, load32, load64, prefetch
from leantok._native.buffer cimport Buffer, allocate, allocate_zeroed, free
from leantok.bpe.training.pages cimport give_back, make_room
from leantok.bpe.training.records cimport MAX_VARINT, Record, add_count, compare_chunks, put_varint

cdef enum:
    SLOT_SIZE = 5  # a tag and an offset


cdef struct Shard:
    PyThread_type_lock lock  # only ever awaited without the GIL, which its holder needs to raise an error
    Buffer entries           # each a 64-bit count, a varint size and the chunk; only the counts ever change
    uint32_t* offsets        # open addressing: where each slot's entry is
    uint8_t* tags            # 0 for a free slot, else seven bits of the hash; in the allocation of `offsets`
    size_t slots             # a power of two
    size_t chunks


cdef struct Waiting:
    const uint8_t* chunk
    uint64_t count
    uint32_t size
    uint32_t hash


cdef inline uint8_t tag_of(uint32_t hash) noexcept nogil:
    return hash >> 25 | 0x80


cdef inline Record entry_at(const char* entry) noexcept nogil:
    cdef const uint8_t* at = <const uint8_t*>entry + 8
    cdef size_t size = at[0] & 0x7F
    cdef int shift = 7
    while at[0] >= 0x80:
        at += 1
        size |= <size_t>(at[0] & 0x7F) << shift
        shift += 7
    return Record(at + 1, size, load64(entry))


cdef inline size_t entry_end(const Shard* shard, const Record* record) noexcept nogil:
    return <const char*>record.chunk + record.size - shard.entries.data


cdef inline bint same_bytes(const uint8_t* a, const uint8_t* b, size_t size) noexcept nogil:
    """Most chunks are too short to repay a call of memcmp."""
    if size < 4:
        return (a[0] == b[0]) & (a[size >> 1] == b[size >> 1]) & (a[size - 1] == b[size - 1])
    if size <= 8:
        return (load32(a) == load32(b)) & (load32(a + size - 4) == load32(b + size - 4))
    if size <= 16:
        return (load64(a) == load64(b)) & (load64(a + size - 8) == load64(b + size - 8))
    return memcmp(a, b, size) == 0


cdef inline size_t find_slot(const Shard* shard, const Waiting* wanted) noexcept nogil:
    """The slot that holds the chunk, or the free one where it belongs."""
    cdef size_t slot = wanted.hash & (shard.slots - 1)
    cdef Record record
    while shard.tags[slot]:
        if shard.tags[slot] == tag_of(wanted.hash):
            record = entry_at(shard.entries.data + shard.offsets[slot])
            if record.size == wanted.size and same_bytes(record.chunk, wanted.chunk, record.size):
                break
        slot = (slot + 1) & (shard.slots - 1)
    return slot


cdef inline int double_slots(Shard* shard) except -1 nogil:
    cdef size_t slots = max(2 * shard.slots, <size_t>16), offset = 0, slot
    cdef uint32_t* offsets = <uint32_t*>allocate_zeroed(slots, SLOT_SIZE)
    cdef uint32_t hash
    cdef Record record
    give_back(shard.offsets, shard.slots * SLOT_SIZE)
    shard.offsets, shard.tags, shard.slots = offsets, <uint8_t*>(offsets + slots), slots
    while offset < shard.entries.size:
        record = entry_at(shard.entries.data + offset)
        hash = <uint32_t>hash_bytes(record.chunk, record.size)
        slot = hash & (slots - 1)
        while shard.tags[slot]:
            slot = (slot + 1) & (slots - 1)
        shard.tags[slot], shard.offsets[slot] = tag_of(hash), offset
        offset = entry_end(shard, &record)
    return 0


cdef inline int insert(Shard* shard, size_t slot, const Waiting* new) except -1 nogil:
    cdef Buffer* entries = &shard.entries
    if entries.size > UINT32_MAX:
        raise MemoryError("more than 128 GiB of distinct text; set a memory_limit, so that counts go to disk")
    make_room(entries, 8 + MAX_VARINT + <size_t>new.size)
    shard.tags[slot], shard.offsets[slot] = tag_of(new.hash), entries.size
    memcpy(entries.data + entries.size, &new.count, 8)
    entries.size += 8
    put_varint(entries, new.size)
    memcpy(entries.data + entries.size, new.chunk, new.size)
    entries.size += new.size
    shard.chunks += 1
    return 0


cdef inline int add_waiting(Shard* shard, const Waiting* waiting, int length) except -1 nogil:
    """Count chunks in a shard whose lock the caller has taken, and release it."""
    cdef int i
    cdef size_t slot
    cdef uint64_t count
    cdef char* entry
    try:
        while 5 * (shard.chunks + length) > 4 * shard.slots:
            double_slots(shard)
        for i in range(length if shard.chunks else 0):  # an empty shard has no entries to point into
            slot = waiting[i].hash & (shard.slots - 1)
            prefetch(shard.tags + slot)
            prefetch(shard.entries.data + shard.offsets[slot])
        for i in range(length):
            slot = find_slot(shard, &waiting[i])
            if shard.tags[slot]:
                entry = shard.entries.data + shard.offsets[slot]
                count = load64(entry)
                add_count(&count, waiting[i].count)
                memcpy(entry, &count, 8)
            else:
                insert(shard, slot, &waiting[i])
    finally:
        PyThread_release_lock(shard.lock)
    return 0


cdef inline int compare_entries(const void* a, const void* b) noexcept nogil:
    cdef Record first = entry_at((<const char**>a)[0]), second = entry_at((<const char**>b)[0])
    return compare_chunks(&first, &second)


cdef inline int sort_entries(const Shard* shard, Buffer* order) except -1 nogil:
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


cdef inline void drop_index(Shard* shard) noexcept nogil:
    give_back(shard.offsets, shard.slots * SLOT_SIZE)
    shard.offsets, shard.tags, shard.slots = NULL, NULL, 0
