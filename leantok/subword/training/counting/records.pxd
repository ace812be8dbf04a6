# A record is a chunk and its count: two varints (count, size), then the chunk's bytes. Blocks of whole records are how
# counts travel: to disk, between processes and into the trainer. A run is a sequence of blocks sorted by chunk.
#
# A varint has seven bits of its number in each byte, the lowest first. What is inline here runs for each ID or each
# chunk, in every kernel of the trainers.

from libc.stdint cimport uint8_t, uint64_t

from leantok._native.buffer cimport Buffer, reserve
from leantok._native.heap cimport compare_bytes

cdef enum:
    MAX_VARINT = 10       # bytes
    VARINT_BITS = 7
    VARINT_MASK = 0x7F
    VARINT_MORE = 0x80    # set in each byte but the last
    BLOCK_SIZE = 1 << 16  # a block ends with the record that passes this


cdef struct Record:
    const uint8_t* chunk
    size_t size
    uint64_t count


cdef struct Reader:  # what is left of a block, or of a chunk of varints
    const uint8_t* at
    const uint8_t* end


cdef Reader reader(bytes block) except *
cdef int write_record(Buffer* out, const void* chunk, size_t size, uint64_t count) except -1 nogil
cdef int flush_record(Buffer* out, Buffer* chunk, uint64_t count) except -1 nogil
cdef bytes take_block(Buffer* out)


cdef inline uint64_t read_varint(Reader* source) except? 0xFFFFFFFFFFFFFFFF nogil:
    cdef uint64_t value = 0, byte
    cdef int shift = 0
    while source.at < source.end and shift < 64:
        byte = source.at[0]
        source.at += 1
        value |= (byte & VARINT_MASK) << shift
        if byte < VARINT_MORE:
            return value
        shift += VARINT_BITS
    raise ValueError("a number is cut short")


cdef inline int read_record(Reader* source, Record* record) except -1 nogil:
    """Read the next record, or return 0 at the end of the block."""
    if source.at == source.end:
        return 0
    record.count = read_varint(source)
    cdef uint64_t size = read_varint(source)
    if size > <uint64_t>(source.end - source.at):
        raise ValueError("a chunk is cut short")
    record.chunk, record.size = source.at, size
    source.at += size
    return 1


cdef inline void put_varint(Buffer* out, uint64_t value) noexcept nogil:
    """Append to a buffer that has room."""
    cdef uint8_t* at = <uint8_t*>out.data + out.size
    while value >= VARINT_MORE:
        at[0] = <uint8_t>value | VARINT_MORE
        at += 1
        value >>= VARINT_BITS
    at[0] = <uint8_t>value
    out.size = at + 1 - <uint8_t*>out.data


cdef inline int write_varint(Buffer* out, uint64_t value) except -1 nogil:
    reserve(out, MAX_VARINT)
    put_varint(out, value)
    return 0


cdef inline int compare_chunks(const Record* a, const Record* b) noexcept nogil:
    """The order of Python's bytes."""
    return compare_bytes(a.chunk, a.size, b.chunk, b.size)


cdef inline int add_count(uint64_t* total, uint64_t count) except -1 nogil:
    if total[0] + count < count:
        raise OverflowError("a chunk's count does not fit in 64 bits")
    total[0] += count
    return 0
