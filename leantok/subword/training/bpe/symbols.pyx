"""The distinct chunks, as tokens that merge in place. `symbols.pxd` gives the layout."""

cimport cython
from libc.stdint cimport UINT64_MAX
from libc.string cimport memchr, memset

from leantok._native.buffer cimport allocate, append, free, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.pages cimport DISCARD_STEP, discard, give_back_buffer, make_room
from leantok._native.simd.dispatch cimport simd_level
from leantok.subword.training.counting.records cimport Reader, Record, read_record, read_varint, reader, take_block

cdef extern from "leantok/_native/simd/tape.h" nogil:
    size_t decode_tape "leantok_decode_tape"(SimdLevel level, const uint8_t* text, const uint8_t* starts, size_t start,
                                             size_t stop, size_t wanted, uint32_t* positions, uint32_t* symbols)

cdef enum:
    PADDING = 16                  # bytes that may be read past the end of the text and of the bits
    COMMON = 256                  # chunks with the same count, if it is below this, go side by side to share a Weight
    PATIENCE = 32 * DISCARD_STEP  # bytes that are packed between two looks for Ctrl-C

MAX_SIZE = 1 << 31  # positions are 32-bit


cdef struct Header:  # of `to_bytes`; the text, the bits and the weights follow
    size_t narrowest
    size_t size
    size_t tokens
    size_t weights_size


# Writing the tape

cdef inline size_t put(Tape tape, size_t position, uint32_t symbol, int narrowest) noexcept nogil:
    """Write a token in as few bytes as it needs, and return its end."""
    cdef int bits = 64 - leading_zeros(symbol | 1)
    memcpy(tape.text + position, &symbol, SYMBOL_BYTES)
    tape.starts[position // 8] |= 1 << position % 8
    return position + max(narrowest, (bits + 7) >> 3)


cdef inline void set_bits(uint8_t* bits, size_t start, size_t stop) noexcept nogil:
    """Set a range, after which all bits are clear."""
    bits[start // 8] |= 0xFF << start % 8
    memset(bits + start // 8 + 1, 0xFF, stop // 8 - start // 8)
    bits[stop // 8] &= (1 << stop % 8) - 1


cdef int extend(Symbols symbols, size_t extra) except -1 nogil:
    """Make room for `extra` bytes of tokens, with their bits clear."""
    cdef Buffer* starts = &symbols.starts
    cdef size_t needed = (symbols.size + extra) // 8 + 2 * PADDING
    symbols.text.size = min(symbols.size, symbols.text.capacity)
    make_room(&symbols.text, extra + PADDING)
    if needed > starts.size:
        make_room(starts, needed - starts.size)
        memset(starts.data + starts.size, 0, needed - starts.size)
        starts.size = needed
    return 0


cdef inline void close_chunk(Symbols symbols) noexcept nogil:
    """Write a separator, and the bit after it, where the next token would start."""
    symbols.size = put(tape_of(symbols), symbols.size, SEPARATOR, 1)
    put(tape_of(symbols), symbols.size, SEPARATOR, 1)
    symbols.tokens += 1


cdef inline int weigh(Symbols symbols, uint64_t count) except -1 nogil:
    """Give `count` to the chunks that are written from here on."""
    cdef Weight* last = <Weight*>(symbols.weights.data + symbols.weights.size) - 1
    cdef Weight sentinel = last[0]
    if (last - 1).count != count:
        last[0] = Weight(symbols.size, count)
        append(&symbols.weights, &sentinel, sizeof(Weight))
    return 0


cdef int add_chunk(Symbols symbols, const uint8_t* chunk, size_t size, bint tokenized) except -1 nogil:
    extend(symbols, 2 * size + 1)
    cdef Tape tape = tape_of(symbols)
    cdef Reader ids = Reader(chunk, chunk + size)
    cdef size_t i, end = symbols.size
    if tokenized:
        while ids.at < ids.end:
            end = put(tape, end, symbol_of(read_varint(&ids)), symbols.narrowest)
            symbols.tokens += 1
    elif symbols.narrowest == 1 and memchr(chunk, 0xFF, size) == NULL:  # every symbol fits in a byte
        for i in range(size):
            tape.text[end + i] = symbol_of(chunk[i])
        set_bits(tape.starts, end, end + size)
        end += size
        symbols.tokens += size
    else:
        for i in range(size):
            end = put(tape, end, symbol_of(chunk[i]), symbols.narrowest)
        symbols.tokens += size
    symbols.size = end
    close_chunk(symbols)
    return 0


cdef int copy_window(Symbols symbols, const Window* window, const Weight** weight) except -1 nogil:
    """Append the tokens of another tape's window but the first, which ended the window before."""
    extend(symbols, SYMBOL_BYTES * window.pairs)
    cdef Tape tape = tape_of(symbols)
    cdef size_t end
    cdef int first, i = 1
    while i <= window.pairs:  # a chunk, or the part of one that is in the window
        if window.symbols[i - 1] == SEPARATOR:
            if i < window.pairs and window.symbols[i + 1] == SEPARATOR:  # one token has nothing to merge
                i += 2
                continue
            weight[0] = weight_at(weight[0], window.positions[i])
            weigh(symbols, weight[0].count)
        first = i
        end = symbols.size
        while i <= window.pairs and window.symbols[i] != SEPARATOR:
            end = put(tape, end, window.symbols[i], symbols.narrowest)
            i += 1
        symbols.size = end
        symbols.tokens += i - first
        if i <= window.pairs:
            close_chunk(symbols)
            i += 1
    return 0


cdef void clear(Symbols symbols) noexcept nogil:
    give_back_buffer(&symbols.text)
    give_back_buffer(&symbols.starts)
    give_back_buffer(&symbols.weights)


cdef Record* order_by_count(Reader block, size_t* total) except NULL nogil:
    """The `total` records of a block, by a counting sort in which all counts from COMMON up are one."""
    cdef Reader source = block
    cdef Record record
    cdef size_t[COMMON + 1] places
    cdef size_t group, members
    memset(places, 0, sizeof(places))
    while read_record(&source, &record):
        places[min(record.count, <uint64_t>COMMON)] += 1
    total[0] = 0
    for group in range(<size_t>COMMON + 1):
        members = places[group]
        places[group] = total[0]
        total[0] += members
    cdef Record* ordered = <Record*>allocate(total[0], sizeof(Record))
    while read_record(&block, &record):
        group = min(record.count, <uint64_t>COMMON)
        ordered[places[group]] = record
        places[group] += 1
    return ordered


@cython.final
cdef class Symbols:
    """`Symbols(narrowest, capacity=0)`: no chunks yet, with address space for `capacity` bytes of them."""

    def __cinit__(self, int narrowest, size_t capacity=0):
        cdef Weight[2] weights = [Weight(0, 0), Weight(UINT64_MAX, 0)]
        self.narrowest = narrowest
        self.level = simd_level()
        self.size = ORIGIN
        capacity += 8 * WINDOW  # `copy_window` asks for more than it uses
        make_room(&self.text, capacity)
        make_room(&self.starts, capacity // 8)
        append(&self.weights, weights, sizeof(weights))
        extend(self, 0)
        close_chunk(self)

    def __dealloc__(self):
        clear(self)

    @property
    def footprint(self):
        """The memory in use: the text, its bits, the index of weights that merging adds, and the weights."""
        return self.size + self.size // 8 + self.size // 64 + self.weights.size

    def add_block(self, bytes block not None, bint tokenized):
        """Add a block of records. A chunk is bytes of text, or if `tokenized`, token IDs as varints."""
        cdef size_t i, total
        cdef Record* records = order_by_count(reader(block), &total)
        try:
            with nogil:
                for i in range(total):
                    if records[i].size > 1:
                        weigh(self, records[i].count)
                        add_chunk(self, records[i].chunk, records[i].size, tokenized)
        finally:
            free(records)

    cdef bint read(self, Window* window) noexcept nogil:
        """Decode the next stretch, or return False at the end. Merges may be made between two calls."""
        return self.read_until(window, self.size)

    cdef bint read_until(self, Window* window, size_t stop) noexcept nogil:
        cdef Tape tape = tape_of(self)
        cdef size_t count = decode_tape(
            self.level, tape.text, tape.starts, window.resume, stop, WINDOW, window.positions, window.symbols
        )
        if count < 2:
            return False
        window.pairs = count - 1
        window.resume = window.positions[count - 1]
        return True

    def parts(self, size_t size):
        """The tape as ranges of whole chunks, of about `size` bytes each unless a chunk is very long."""
        cdef Window window
        cdef size_t near = ORIGIN + size
        cdef int i
        cdef list starts = [ORIGIN]
        while near < self.size:
            window.resume = near
            for i in range(window.pairs if self.read(&window) else 0):
                if window.symbols[i] == SEPARATOR:
                    near = window.positions[i]
                    starts.append(near)
                    break
            near += size
        return list(zip(starts, [*starts[1:], self.size]))

    def absorb(self, Symbols other not None):
        """Move the chunks of `other` here, in the fewest bytes. It cannot be used afterwards."""
        cdef const Weight* weight = <const Weight*>other.weights.data
        cdef Window window
        cdef size_t discarded = 0  # the memory of `other` goes back as it is read
        window.resume = ORIGIN
        with nogil:
            while other.read(&window):
                copy_window(self, &window, &weight)
                if window.resume - discarded > DISCARD_STEP:
                    discard(other.text.data + discarded, window.resume - discarded)
                    discard(other.starts.data + discarded // 8, (window.resume - discarded) // 8)
                    discarded += DISCARD_STEP // 2  # the ranges overlap, as only whole pages go
                    if discarded % PATIENCE == 0:
                        check_interrupt()
            clear(other)

    def to_bytes(self):
        """The contents, for `from_bytes` in this process."""
        cdef Header header = Header(self.narrowest, self.size, self.tokens, self.weights.size)
        cdef Buffer out = Buffer(NULL, 0, 0)
        try:
            append(&out, &header, sizeof(Header))
            append(&out, self.text.data + ORIGIN, self.size - ORIGIN)
            append(&out, self.starts.data, self.size // 8 + 1)
            append(&out, self.weights.data, self.weights.size)
            return take_block(&out)
        finally:
            release(&out)

    @staticmethod
    def from_bytes(bytes data not None):
        cdef Header header
        memcpy(&header, <const char*>data, sizeof(Header))
        cdef const char* text = <const char*>data + sizeof(Header)
        cdef const char* starts = text + header.size - ORIGIN
        cdef const char* weights = starts + header.size // 8 + 1
        cdef Symbols symbols = Symbols(header.narrowest, header.size)
        extend(symbols, header.size - symbols.size)
        symbols.size = header.size
        symbols.tokens = header.tokens
        memcpy(symbols.text.data + ORIGIN, text, starts - text)
        memcpy(symbols.starts.data, starts, weights - starts)
        symbols.weights.size = 0
        append(&symbols.weights, weights, header.weights_size)
        return symbols
