"""The distinct chunks, as tokens that merge in place. `symbols.pxd` gives the layout."""

cimport cython
from libc.stdint cimport UINT64_MAX
from libc.string cimport memchr, memset

from leantok._native.buffer cimport allocate, append, free, release
from leantok._native.interrupt cimport check_interrupt
from leantok.bpe.training.pages cimport DISCARD_STEP, discard, give_back_buffer, make_room
from leantok.bpe.training.records cimport Reader, Record, read_record, read_varint, reader, take_block

cdef extern from "decode.h" nogil:
    bint can_decode_wide()
    size_t decode_wide(const uint8_t* text, const uint8_t* starts, size_t base, uint32_t* positions, uint32_t* symbols)

cdef enum:
    PADDING = 16      # bytes that may be read past the end of the text and of the bits
    COMMON = 256      # chunks with the same count, if it is below this, are put side by side to share a Weight

MAX_SIZE = 1 << 31    # positions are 32-bit


cdef inline size_t put(Tape tape, size_t position, uint32_t symbol, int narrowest) noexcept nogil:
    """Write a token in as few bytes as it needs, and return its end."""
    memcpy(tape.text + position, &symbol, 4)
    tape.starts[position >> 3] |= 1 << (position & 7)
    return position + max(narrowest, (71 - leading_zeros(symbol | 1)) >> 3)


cdef inline void set_bits(uint8_t* bits, size_t start, size_t stop) noexcept nogil:
    """Set a range, after which all bits are clear."""
    bits[start >> 3] |= 0xFF << (start & 7)
    memset(bits + (start >> 3) + 1, 0xFF, (stop >> 3) - (start >> 3))
    bits[stop >> 3] &= (1 << (stop & 7)) - 1


cdef inline size_t decode(Tape tape, size_t start, size_t stop, uint32_t* positions, uint32_t* symbols) noexcept nogil:
    """Write the position and symbol of each token that starts in a range of at most 56 bytes, and return how many."""
    cdef uint64_t bits = load64(tape.starts + (start >> 3)) >> (start & 7)
    cdef size_t count = 0, position
    while bits and start + trailing_zeros(bits) < stop:
        position = start + trailing_zeros(bits)
        bits &= bits - 1
        positions[count] = position
        symbols[count] = symbol_at(tape, position, start + trailing_zeros(bits) if bits else next_start(tape, position))
        count += 1
    return count


@cython.final
cdef class Symbols:
    """`Symbols(narrowest, capacity=0)`: no chunks yet, with address space for `capacity` bytes of them."""

    def __cinit__(self, int narrowest, size_t capacity=0):
        cdef Weight[2] weights = [Weight(0, 0), Weight(UINT64_MAX, 0)]
        self.narrowest = narrowest
        self.portable = not can_decode_wide()
        self.size = ORIGIN
        make_room(&self.text, capacity + 8 * WINDOW)
        make_room(&self.starts, capacity // 8 + WINDOW)
        append(&self.weights, weights, sizeof(weights))
        self.extend(0)
        self.close()

    def __dealloc__(self):
        self.clear()

    cdef void clear(self) noexcept nogil:
        give_back_buffer(&self.text)
        give_back_buffer(&self.starts)
        give_back_buffer(&self.weights)

    @property
    def footprint(self):
        """The memory in use, with the index of weights that merging adds."""
        return self.size + self.size // 8 + self.size // 64 + self.weights.size

    cdef int extend(self, size_t extra) except -1 nogil:
        """Make room for `extra` bytes of tokens, with their bits clear."""
        cdef size_t needed = (self.size + extra) // 8 + 2 * PADDING
        self.text.size = min(self.size, self.text.capacity)
        make_room(&self.text, extra + PADDING)
        if needed > self.starts.size:
            make_room(&self.starts, needed - self.starts.size)
            memset(self.starts.data + self.starts.size, 0, needed - self.starts.size)
            self.starts.size = needed
        return 0

    cdef void close(self) noexcept nogil:
        """Write a separator, and the bit after it, where the next token would start."""
        self.size = put(tape_of(self), self.size, SEPARATOR, 1)
        put(tape_of(self), self.size, SEPARATOR, 1)
        self.tokens += 1

    cdef int weigh(self, uint64_t count) except -1 nogil:
        """Give `count` to the chunks that are written from here on."""
        cdef Weight* last = <Weight*>(self.weights.data + self.weights.size) - 1
        cdef Weight end = last[0]
        if (last - 1).count != count:
            last[0] = Weight(self.size, count)
            append(&self.weights, &end, sizeof(Weight))
        return 0

    cdef int add_chunk(self, const uint8_t* chunk, size_t size, bint tokenized) except -1 nogil:
        self.extend(2 * size + 1)
        cdef Tape tape = tape_of(self)
        cdef Reader ids = Reader(chunk, chunk + size)
        cdef size_t i, end = self.size
        if tokenized:
            while ids.at < ids.end:
                end = put(tape, end, read_varint(&ids) + 1, self.narrowest)
                self.tokens += 1
        elif self.narrowest == 1 and memchr(chunk, 0xFF, size) == NULL:  # every symbol fits in a byte
            for i in range(size):
                tape.text[end + i] = chunk[i] + 1
            set_bits(tape.starts, end, end + size)
            end += size
        else:
            for i in range(size):
                end = put(tape, end, chunk[i] + 1, self.narrowest)
        self.tokens += 0 if tokenized else size
        self.size = end
        self.close()
        return 0

    def add_block(self, bytes block not None, bint tokenized):
        """Add a block of records. A chunk is bytes of text, or if `tokenized`, token IDs as varints."""
        cdef Reader whole = reader(block), source = whole
        cdef Record record
        cdef size_t[COMMON + 1] places
        cdef size_t i, total = 0
        memset(places, 0, sizeof(places))
        while read_record(&source, &record):
            places[min(record.count, <uint64_t>COMMON)] += 1
        for i in range(<size_t>COMMON + 1):
            places[i], total = total, total + places[i]
        cdef Record* ordered = <Record*>allocate(total, sizeof(Record))
        try:
            with nogil:
                while read_record(&whole, &record):
                    i = min(record.count, <uint64_t>COMMON)
                    ordered[places[i]] = record
                    places[i] += 1
                for i in range(total):
                    if ordered[i].size > 1:
                        self.weigh(ordered[i].count)
                        self.add_chunk(ordered[i].chunk, ordered[i].size, tokenized)
        finally:
            free(ordered)

    cdef bint read(self, Window* window) noexcept nogil:
        """Decode the next stretch, or return False at the end. Merges may be made between two calls."""
        cdef Tape tape = tape_of(self)
        cdef size_t base = window.resume, count = 0
        if not self.portable:
            if base & 7:  # up to a whole byte of the bits
                count = decode(tape, base, min((base | 7) + 1, self.size), window.positions, window.symbols)
                base = (base | 7) + 1
            while count < WINDOW and base + 64 <= self.size:
                count += decode_wide(tape.text, tape.starts, base, window.positions + count, window.symbols + count)
                base += 64
        while count < WINDOW and base < self.size:
            count += decode(tape, base, min(base + 56, self.size), window.positions + count, window.symbols + count)
            base += 56
        if count < 2:
            return False
        window.pairs = count - 1
        window.resume = window.positions[count - 1]
        return True

    def avoid_simd(self):
        """Decode as on a processor without SIMD, so that the tests can compare."""
        self.portable = True

    def absorb(self, Symbols other not None):
        """Move the chunks of `other` here, in the fewest bytes. It cannot be used afterwards."""
        with nogil:
            self.take(other)

    cdef int take(self, Symbols other) except -1 nogil:
        cdef const Weight* weight = <const Weight*>other.weights.data
        cdef Window window
        self.portable |= other.portable  # packing keeps the decoder
        cdef Tape tape
        cdef size_t end, discarded = 0
        cdef int i, first
        window.resume = ORIGIN
        while other.read(&window):
            self.extend(4 * window.pairs)
            tape, end, i = tape_of(self), self.size, 1
            while i <= window.pairs:  # a chunk, or the part of one that is in the window; symbol 0 is already copied
                if window.symbols[i - 1] == SEPARATOR:
                    if i < window.pairs and window.symbols[i + 1] == SEPARATOR:  # one token has nothing to merge
                        i += 2
                        continue
                    weight = weight_at(weight, window.positions[i])
                    self.weigh(weight.count)
                first = i
                while i <= window.pairs and window.symbols[i] != SEPARATOR:
                    end = put(tape, end, window.symbols[i], self.narrowest)
                    i += 1
                self.size = end
                self.tokens += i - first
                if i <= window.pairs:
                    self.close()
                    end = self.size
                    i += 1
            if window.resume - discarded > DISCARD_STEP:
                discard(other.text.data + discarded, window.resume - discarded)
                discard(other.starts.data + discarded // 8, (window.resume - discarded) // 8)
                discarded += DISCARD_STEP // 2  # the ranges overlap, as only whole pages go
                if discarded % (32 * DISCARD_STEP) == 0:
                    check_interrupt()
        other.clear()
        return 0

    def to_bytes(self):
        """The contents, for `from_bytes` in this process."""
        cdef size_t[4] header = [self.narrowest, self.size, self.tokens, self.weights.size]
        cdef Buffer out = Buffer(NULL, 0, 0)
        try:
            append(&out, header, sizeof(header))
            append(&out, self.text.data + ORIGIN, self.size - ORIGIN)
            append(&out, self.starts.data, self.size // 8 + 1)
            append(&out, self.weights.data, self.weights.size)
            return take_block(&out)
        finally:
            release(&out)

    @staticmethod
    def from_bytes(bytes data not None):
        cdef const char* at = data
        cdef size_t[4] header
        memcpy(header, at, sizeof(header))
        cdef Symbols symbols = Symbols(header[0], header[1])
        symbols.extend(header[1] - symbols.size)
        symbols.size, symbols.tokens, symbols.weights.size = header[1], header[2], 0
        at += sizeof(header)
        memcpy(symbols.text.data + ORIGIN, at, symbols.size - ORIGIN)
        at += symbols.size - ORIGIN
        memcpy(symbols.starts.data, at, symbols.size // 8 + 1)
        append(&symbols.weights, at + symbols.size // 8 + 1, header[3])
        return symbols
