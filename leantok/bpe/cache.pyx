"""Chunks to IDs, through a cache of fixed size. One thread uses a cache at a time.

Chunks come by the hundred, and each pass goes over them all: the first asks memory for their entries, the second
copies the hits, and then the misses are merged together.
"""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport hash_bytes, load64, mix, prefetch
from leantok._native.buffer cimport allocate_zeroed, free, release, reserve
from leantok.bpe.heap cimport release_heap
from leantok.bpe.lanes cimport merge_pieces, open_merger
from leantok.bpe.model cimport (
    DROPPED, FUSED_UNKNOWN, NOTHING, REFUSED, WHOLE, Tokens, filter_bit, find_hashed, has_bit, id_of, index_tag,
)
from leantok.bpe.vocabulary cimport id_t

cdef extern from "huge_pages.h" nogil:
    void prefer_huge_pages "leantok_prefer_huge_pages"(void* start, size_t size)

cdef enum:
    SMALL = 1 << 12  # entries, until a cache has missed that often
    LARGE = 1 << 17
    HUGE_PAGE = 1 << 21
    CACHE_LINE = 64
    STRIDE = 32  # chunks
    MAX_KEY = 15
    COUNT_SHIFT = 60


cdef struct Shape:  # makes the key of a chunk of some length from the 16 bytes at its start
    Key mask
    uint64_t tag
    uint64_t unused  # so that an index is a shift


cdef uint64_t SALT = 0x00E8FEB86659FD93ULL  # makes the high half of a key a good multiplier
cdef Shape SHAPES[MAX_KEY + 2]


cdef void make_shapes() noexcept:
    cdef int size
    for size in range(MAX_KEY + 1):
        memset(&SHAPES[size].mask, 0xFF, size)
        SHAPES[size].tag = <uint64_t>size << 56 | SALT
    SHAPES[MAX_KEY + 1].tag = SALT  # every longer chunk has this key, and no entry does


make_shapes()


cdef class ChunkCache:
    def __dealloc__(self):
        free(self.block)
        self.shrink(0)

    cdef int open(self, const Model* model, int itemsize) except -1:
        self.model, self.itemsize = model, itemsize
        open_merger(&self.merger)
        return start_table(self, SMALL, CACHE_LINE)

    cdef void shrink(self, size_t limit) noexcept nogil:
        """Give back the scratch space, if a long chunk has made it grow past `limit` bytes."""
        if self.symbols.capacity + self.filtered.capacity + self.merger.heap.nodes.capacity >= limit:
            release(&self.symbols)
            release(&self.filtered)
            release_heap(&self.merger.heap)

    cdef int encode(self, const uint8_t* text, Py_ssize_t size, Py_ssize_t start,
                    const Py_ssize_t* ends, Py_ssize_t count, Buffer* out) except -1 nogil:
        """Append the IDs of the `count` chunks of `text[:size]` that follow `start`. None is empty."""
        if self.missed > self.capacity == SMALL:
            start_table(self, LARGE, HUGE_PAGE)
        cdef Py_ssize_t offset, first = 0, inner = make_last_keys(self, text, size, start, ends, count)
        cdef Miss* miss = self.misses
        miss.found_before = 0
        while first < count + STRIDE:  # entries are asked for a stride ahead of their use
            if first < inner:
                offset = start_of(ends, first, start)
                make_keys(self, text + offset, offset, ends, first, min(first + STRIDE, inner))
            if first:
                miss = copy_hits(self, first - STRIDE, min(first, count), miss)
            first += STRIDE
        cdef Py_ssize_t misses = miss - self.misses
        reserve(out, (ends[count - 1] - start) * self.itemsize + ID_BYTES)
        if misses:
            self.missed += misses
            merge_misses(self, text, size, start, ends, misses)
        if self.itemsize == 2:
            return interleave(self, misses, out, <uint16_t*>(out.data + out.size))
        return interleave(self, misses, out, <uint32_t*>(out.data + out.size))


cdef int start_table(ChunkCache cache, size_t capacity, size_t alignment) except -1 nogil:
    cdef void* block = allocate_zeroed(capacity * sizeof(Entry) + alignment, 1)
    free(cache.block)
    cache.block, cache.capacity = block, capacity
    cache.entries = <Entry*>((<size_t>block + alignment) & ~(alignment - 1))
    if alignment == HUGE_PAGE:
        prefer_huge_pages(cache.entries, capacity * sizeof(Entry))
    return 0


cdef inline void make_keys(ChunkCache cache, const uint8_t* chunk, Py_ssize_t start, const Py_ssize_t* ends,
                           size_t first, size_t stop) noexcept nogil:
    """Chunk `first` begins at the offset `start`, and lies at `chunk`. Each has 16 bytes that may be read."""
    cdef char* entries = <char*>cache.entries
    cdef size_t i, size, offsets = (cache.capacity - 1) * sizeof(Entry)
    cdef const Shape* shape
    cdef Entry* place
    cdef Key key
    for i in range(first, stop):
        size, start = ends[i] - start, ends[i]
        shape = SHAPES + min(size, <size_t>MAX_KEY + 1)
        key = Key(load64(chunk) & shape.mask.low, load64(chunk + 8) & shape.mask.high ^ shape.tag)
        place = <Entry*>(entries + (mix(key.low, key.high) & offsets))
        prefetch(place)
        cache.keys[i], cache.places[i] = key, place
        chunk += size


cdef inline Py_ssize_t make_last_keys(ChunkCache cache, const uint8_t* text, Py_ssize_t size, Py_ssize_t start,
                                      const Py_ssize_t* ends, Py_ssize_t count) noexcept nogil:
    """Make the keys of the chunks that start in the last 16 bytes, from a padded copy, and count the other chunks."""
    cdef uint8_t tail[32]
    cdef Py_ssize_t inner = count
    while inner and start_of(ends, inner - 1, start) + 16 > size:
        inner -= 1
    if inner < count:
        start = start_of(ends, inner, start)
        memset(tail, 0, sizeof(tail))
        memcpy(tail, text + start, size - start)
        make_keys(cache, tail, start, ends, inner, count)
    return inner


cdef inline Py_ssize_t start_of(const Py_ssize_t* ends, Py_ssize_t chunk, Py_ssize_t first) noexcept nogil:
    return ends[chunk - 1] if chunk else first


cdef inline Miss* copy_hits(ChunkCache cache, size_t first, size_t stop, Miss* miss) noexcept nogil:
    """Go on filling `found` and `misses`. `miss` is the item that marks their ends; the new one is returned.

    The branch is quicker than arithmetic in its place, which makes each store's address wait for the last entry.
    """
    cdef size_t i, found = miss.found_before
    cdef const Entry* entry
    cdef uint64_t high
    for i in range(first, stop):
        entry = cache.places[i]
        high = entry.key.high ^ cache.keys[i].high
        if entry.key.low ^ cache.keys[i].low | high << 64 - COUNT_SHIFT:
            miss[0] = Miss(i, found)
            miss += 1
        else:
            memcpy(cache.found + found, entry.ids, ID_BYTES)
            found += 2 * (high >> COUNT_SHIFT)
    miss.found_before = found
    return miss


cdef inline bint may_be_whole(const Model* model, const Piece* piece) noexcept nogil:
    """Whether to look a chunk up before merging: it pays for a short word in an alphabet, which takes many merges."""
    if (piece.size <= MAX_KEY) & (piece.text[0] < 0xE0):
        return True
    return model.whole_filter != NULL and has_bit(model.whole_filter, filter_bit(hash_bytes(piece.text, piece.size)))


cdef inline Py_ssize_t find_whole_tokens(ChunkCache cache, Py_ssize_t misses) noexcept nogil:
    """Fill `tokens`, keep the pieces that are not one token, and return how many they are.

    A lookup reads three tables, each where the last one says, so each has a pass that asks memory ahead.
    """
    cdef const Tokens* tokens = &cache.model.tokens
    cdef Lookup* lookups = cache.lookups
    cdef Py_ssize_t i, count = 0, left = 0
    cdef const Piece* piece
    cdef uint32_t item
    for i in range(misses):
        cache.tokens[i], lookups[count].miss = NOTHING, i
        count += may_be_whole(cache.model, cache.pieces + i)
    for i in range(count):
        piece = cache.pieces + lookups[i].miss
        lookups[i].hashed = hash_bytes(piece.text, piece.size)
        prefetch(tokens.index + (lookups[i].hashed & tokens.index_mask))
    for i in range(count):
        item = tokens.index[lookups[i].hashed & tokens.index_mask]
        lookups[i].guess = min((item ^ index_tag(lookups[i].hashed)) - 1, tokens.count)
        prefetch(tokens.starts + lookups[i].guess)
        prefetch(tokens.kinds + lookups[i].guess)
    for i in range(count):
        prefetch(tokens.data + min(<size_t>tokens.starts[lookups[i].guess], tokens.size))
    for i in range(count):
        piece = cache.pieces + lookups[i].miss
        cache.tokens[lookups[i].miss] = find_hashed(tokens, piece.text, piece.size, lookups[i].hashed, WHOLE)
    for i in range(misses):
        cache.pieces[left] = cache.pieces[i]
        left += cache.tokens[i] == NOTHING
    return left


cdef inline int merge_misses(ChunkCache cache, const uint8_t* text, Py_ssize_t size, Py_ssize_t first,
                             const Py_ssize_t* ends, Py_ssize_t misses) except -1 nogil:
    reserve(&cache.symbols, (ends[cache.misses[misses - 1].chunk] - first + misses) * sizeof(uint32_t))
    cdef uint32_t* symbols = <uint32_t*>cache.symbols.data
    cdef Py_ssize_t i, chunk, start
    for i in range(misses):
        chunk = cache.misses[i].chunk
        start = start_of(ends, chunk, first)
        cache.pieces[i] = Piece(text + start, ends[chunk] - start, text + size, symbols, 0, 0)
        symbols += ends[chunk] - start + 1
    return merge_pieces(cache.model, &cache.merger, cache.pieces, find_whole_tokens(cache, misses))


cdef inline int interleave(ChunkCache cache, Py_ssize_t misses, Buffer* buffer, id_t* out) except -1 nogil:
    """Write the IDs of the hits and the misses in order, and remember the misses."""
    cdef size_t found = 0, run
    cdef Py_ssize_t i, count
    cdef Piece* piece = cache.pieces
    cdef Miss miss
    cdef Entry* entry
    for i in range(misses + 1):
        miss = cache.misses[i]
        run = miss.found_before - found
        if run <= ID_BYTES:  # a copy of fixed size is one instruction
            memcpy(out, cache.found + found, ID_BYTES)
        else:
            memcpy(out, cache.found + found, run)
        out += run // sizeof(id_t)
        found = miss.found_before
        if i == misses:
            break
        out[0], count = cache.tokens[i], 1
        if cache.tokens[i] == NOTHING:
            count = write_ids(cache, piece, out)
            piece += 1
        if (cache.keys[miss.chunk].high >> 56 != 0) & (count * sizeof(id_t) <= ID_BYTES):
            entry = cache.places[miss.chunk]
            entry.key.low = cache.keys[miss.chunk].low
            entry.key.high = cache.keys[miss.chunk].high | <uint64_t>(count * sizeof(id_t) // 2) << COUNT_SHIFT
            memcpy(entry.ids, out, ID_BYTES)
        out += count
    buffer.size = <char*>out - buffer.data
    return 0


cdef inline Py_ssize_t write_ids(ChunkCache cache, Piece* piece, id_t* out) except -1 nogil:
    cdef const Model* model = cache.model
    cdef uint32_t token, highest = 0
    cdef Py_ssize_t i
    for i in range(piece.count):
        token = id_of(model, piece.symbols[i])
        highest = max(highest, token)
        out[i] = token
    if highest >= model.tokens.count:
        leave_out_missing(cache, piece)
        for i in range(piece.count):
            token = id_of(model, piece.symbols[i])
            out[i] = token if token < model.tokens.count else model.unknown
    return piece.count


cdef int leave_out_missing(ChunkCache cache, Piece* piece) except -1 nogil:
    """Merge `piece` again, without the bytes that tokenizers would leave out. Their neighbours may then merge."""
    cdef const Model* model = cache.model
    cdef Py_ssize_t i, size = 0
    cdef bint missing, after_missing = False
    for i in range(piece.count):
        if id_of(model, piece.symbols[i]) >= model.tokens.count:
            if piece.symbols[i] > 0xFF or id_of(model, piece.symbols[i]) != NOTHING:
                with gil:
                    raise ValueError("the tokenizer's file is damaged: a merge gives an ID that it does not have")
            if model.missing == REFUSED:
                with gil:
                    raise ValueError(f"the vocabulary has no token for the byte 0x{piece.symbols[i]:02X}")
    reserve(&cache.filtered, piece.size)
    for i in range(piece.size):
        missing = model.ids[piece.text[i]] == NOTHING
        if not (missing and (model.missing == DROPPED or (model.missing == FUSED_UNKNOWN and after_missing))):
            cache.filtered.data[size] = piece.text[i]
            size += 1
        after_missing = missing
    cdef const uint8_t* text = <const uint8_t*>cache.filtered.data
    piece[0] = Piece(text, size, text + size, piece.symbols, 0, 0)
    return merge_pieces(model, &cache.merger, piece, size > 0)
