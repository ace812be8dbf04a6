"""Chunks to IDs, through a cache of fixed size. One thread uses a cache at a time.

Chunks come by the hundred, and each pass goes over them all: the first asks memory for their entries, the second
copies the hits, and then the model encodes the misses together.
"""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport load64, mix, prefetch
from leantok._native.buffer cimport allocate_zeroed, free, release, reserve
from leantok.subword.models.model cimport SMALL_CACHE
from leantok.subword.vocab.vocabulary cimport id_t

cdef extern from "huge_pages.h" nogil:
    void prefer_huge_pages "leantok_prefer_huge_pages"(void* start, size_t size)

cdef enum:
    HUGE_PAGE = 1 << 21
    CACHE_LINE = 64
    STRIDE = 32  # chunks
    MAX_KEY = 15
    KEY_BYTES = 16  # that are read to make a key
    LENGTH_SHIFT = 56
    COUNT_SHIFT = 60
    COUNT_BITS = 64 - COUNT_SHIFT
    COUNT_UNIT = 2  # bytes of IDs


cdef struct Shape:  # makes the key of a chunk of some length from the bytes at its start
    Key mask
    uint64_t tag
    uint64_t unused  # so that an index is a shift


cdef uint64_t SALT = 0x00E8FEB86659FD93ULL  # makes the high half of a key a good multiplier
cdef Shape SHAPES[MAX_KEY + 2]


cdef void make_shapes() noexcept:
    cdef int size
    for size in range(MAX_KEY + 1):
        memset(&SHAPES[size].mask, 0xFF, size)
        SHAPES[size].tag = (<uint64_t>size << LENGTH_SHIFT) | SALT
    SHAPES[MAX_KEY + 1].tag = SALT  # every longer chunk has this key, of length 0, and no entry does


make_shapes()


cdef class ChunkCache:
    def __cinit__(self, Model model not None, int itemsize):
        self.model, self.scratch, self.itemsize = model, model.new_scratch(), itemsize
        start_table(self, SMALL_CACHE, CACHE_LINE)

    def __dealloc__(self):
        free(self.block)
        release(&self.ids)

    cdef void shrink(self, size_t limit) noexcept nogil:
        """Give back the scratch space, if a long chunk has made it grow past `limit` bytes."""
        if self.ids.capacity >= limit:
            release(&self.ids)
        self.scratch.shrink(limit)

    cdef int encode(self, const Window* window, Buffer* out) except -1 nogil:
        """Append the IDs of a window that has a chunk or more."""
        if self.missed > self.capacity and self.capacity < self.model.cache_entries:
            start_table(self, self.model.cache_entries, HUGE_PAGE)
        cdef Py_ssize_t misses = look_up(self, window)
        reserve(out, (window.ends[window.count - 1] - window.starts[0]) * self.itemsize + ID_BYTES)
        if misses:
            self.missed += misses
            encode_misses(self, window, misses)
        cdef char* end = out.data + out.size
        if self.itemsize == 2:
            end = <char*>interleave(self, misses, <uint16_t*>end)
        else:
            end = <char*>interleave(self, misses, <uint32_t*>end)
        out.size = end - out.data
        return 0


cdef int start_table(ChunkCache cache, size_t capacity, size_t alignment) except -1 nogil:
    cdef void* block = allocate_zeroed(capacity * sizeof(Entry) + alignment, 1)
    free(cache.block)
    cache.block = block
    cache.capacity = capacity
    cache.entries = <Entry*>((<size_t>block + alignment) & ~(alignment - 1))
    if alignment == HUGE_PAGE:
        prefer_huge_pages(cache.entries, capacity * sizeof(Entry))
    return 0


cdef inline Py_ssize_t look_up(ChunkCache cache, const Window* window) noexcept nogil:
    """Fill `found` and `misses`, and count the misses. Entries are asked for a stride ahead of their use."""
    cdef Py_ssize_t first = 0, inner = make_last_keys(cache, window)
    cdef Miss* miss = cache.misses
    miss.found_before = 0
    while first < window.count + STRIDE:
        if first < inner:
            make_keys(cache, window, window.text, 0, first, min(first + STRIDE, inner))
        if first:
            miss = copy_hits(cache, first - STRIDE, min(first, window.count), miss)
        first += STRIDE
    return miss - cache.misses


cdef inline void make_keys(ChunkCache cache, const Window* window, const uint8_t* text, Py_ssize_t offset,
                           size_t first, size_t stop) noexcept nogil:
    """`text` is the window's from `offset` on. KEY_BYTES may be read there at the start of each of these chunks."""
    cdef const Py_ssize_t* starts = window.starts
    cdef const Py_ssize_t* ends = window.ends
    cdef char* entries = <char*>cache.entries
    cdef size_t i, entry_offsets = (cache.capacity - 1) * sizeof(Entry)
    cdef const uint8_t* chunk
    cdef const Shape* shape
    cdef Entry* place
    cdef Key key
    for i in range(first, stop):
        chunk = text + (starts[i] - offset)
        shape = SHAPES + min(<size_t>(ends[i] - starts[i]), <size_t>MAX_KEY + 1)
        key.low = load64(chunk) & shape.mask.low
        key.high = (load64(chunk + sizeof(key.low)) & shape.mask.high) ^ shape.tag
        place = <Entry*>(entries + (mix(key.low, key.high) & entry_offsets))
        prefetch(place)
        cache.keys[i] = key
        cache.places[i] = place


cdef inline Py_ssize_t make_last_keys(ChunkCache cache, const Window* window) noexcept nogil:
    """Make the keys of the chunks that start too near the text's end, from a padded copy, and count the others."""
    cdef uint8_t tail[2 * KEY_BYTES]
    cdef Py_ssize_t start, inner = window.count
    while inner and window.starts[inner - 1] + KEY_BYTES > window.size:
        inner -= 1
    if inner < window.count:
        start = window.starts[inner]
        memset(tail, 0, sizeof(tail))
        memcpy(tail, window.text + start, window.size - start)
        make_keys(cache, window, tail, start, inner, window.count)
    return inner


cdef inline bint holds(const Entry* entry, const Key* key) noexcept nogil:
    """In a hit, the entry's key differs only by its count, which the shift drops."""
    return not (entry.key.low ^ key.low) | ((entry.key.high ^ key.high) << COUNT_BITS)


cdef inline Entry* neighbour(const Entry* entry) noexcept nogil:
    """The other entry of its cache line, which is fetched with it."""
    return <Entry*>(<size_t>entry ^ sizeof(Entry))


cdef inline Miss* copy_hits(ChunkCache cache, size_t first, size_t stop, Miss* miss) noexcept nogil:
    """Go on filling `found` and `misses`. `miss` is the item that marks their ends; the new one is returned.

    The branch is quicker than arithmetic in its place, which makes each store's address wait for the last entry.
    """
    cdef size_t i, found = miss.found_before
    cdef Entry* entry
    for i in range(first, stop):
        entry = cache.places[i]
        if not holds(entry, cache.keys + i):
            if not holds(neighbour(entry), cache.keys + i):
                miss[0] = Miss(i, found)
                miss += 1
                continue
            entry[0], neighbour(entry)[0] = neighbour(entry)[0], entry[0]
        memcpy(cache.found + found, entry.ids, ID_BYTES)
        found += COUNT_UNIT * (entry.key.high >> COUNT_SHIFT)
    miss.found_before = found
    return miss


cdef inline int encode_misses(ChunkCache cache, const Window* window, Py_ssize_t misses) except -1 nogil:
    cdef Py_ssize_t most = window.ends[cache.misses[misses - 1].chunk] - window.starts[0] + misses
    reserve(&cache.ids, most * sizeof(uint32_t) + 2 * ID_BYTES)  # write_ids reads past the last
    cdef uint32_t* ids = <uint32_t*>cache.ids.data
    cdef Py_ssize_t i, start, size
    for i in range(misses):
        start = window.starts[cache.misses[i].chunk]
        size = window.ends[cache.misses[i].chunk] - start
        cache.chunks[i] = Chunk(window.text + start, size, window.text + window.size, ids, 0, 0)
        ids += size + 1
    return cache.model.encode(cache.scratch, cache.chunks, misses)


cdef inline id_t* interleave(ChunkCache cache, Py_ssize_t misses, id_t* out) noexcept nogil:
    """Write the IDs of the hits and the misses in order, remember the misses, and return the end."""
    cdef size_t found = 0, run
    cdef Py_ssize_t i
    cdef Miss miss
    for i in range(misses + 1):
        miss = cache.misses[i]
        run = miss.found_before - found
        if run <= ID_BYTES:  # a copy of fixed size is one instruction
            memcpy(out, cache.found + found, ID_BYTES)
        else:
            memcpy(out, cache.found + found, run)
        out += run // sizeof(id_t)
        found = miss.found_before
        if i < misses:
            write_ids(cache.chunks + i, out)
            remember(cache.places[miss.chunk], cache.keys[miss.chunk], out, cache.chunks[i].count * sizeof(id_t))
            out += cache.chunks[i].count
    return out


cdef inline void write_ids(const Chunk* chunk, id_t* out) noexcept nogil:
    """Copy ID_BYTES at a time, so that the usual chunk takes one turn of the loop, whatever its count."""
    cdef id_t block[ID_BYTES]
    cdef const uint32_t* ids = chunk.ids
    cdef const uint32_t* stop = ids + chunk.count
    cdef size_t i, count = ID_BYTES // sizeof(id_t)
    while ids < stop:
        for i in range(count):
            block[i] = <id_t>ids[i]
        memcpy(out, block, ID_BYTES)
        ids += count
        out += count


cdef inline void remember(Entry* entry, Key key, const void* ids, size_t size) noexcept nogil:
    """Keep `size` bytes of IDs, if both they and their chunk fit."""
    if (key.high >> LENGTH_SHIFT != 0) & (size <= ID_BYTES):
        neighbour(entry)[0] = (entry if entry.key.high else neighbour(entry))[0]  # a vacant one displaces nothing
        entry.key.low = key.low
        entry.key.high = key.high | (<uint64_t>(size // COUNT_UNIT) << COUNT_SHIFT)
        memcpy(entry.ids, ids, ID_BYTES)
