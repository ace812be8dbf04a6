"""Reading, filtering, holding and merging blocks of records."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from leantok._native.buffer cimport allocate, append, free, release
from leantok._native.heap cimport Label, heap_pop, heap_push
from leantok._native.pages cimport discard, give_back_buffer, make_room


cdef Reader reader(bytes block) except *:
    cdef const uint8_t* data = block
    return Reader(data, data + len(block))


cdef int write_record(Buffer* out, const void* chunk, size_t size, uint64_t count) except -1 nogil:
    reserve(out, size + 2 * MAX_VARINT)
    put_varint(out, count)
    put_varint(out, size)
    memcpy(out.data + out.size, chunk, size)
    out.size += size
    return 0


cdef int flush_record(Buffer* out, Buffer* chunk, uint64_t count) except -1 nogil:
    """Write `chunk`, if it holds anything, and empty it."""
    if chunk.size:
        write_record(out, chunk.data, chunk.size, count)
        chunk.size = 0
    return 0


cdef bytes take_block(Buffer* out):
    """What has been written; the buffer is empty afterwards."""
    cdef size_t size = out.size
    out.size = 0
    return PyBytes_FromStringAndSize(out.data, size)


def unpack(bytes block not None):
    """The (chunk, count) pairs of a block."""
    cdef Reader source = reader(block)
    cdef Record record
    cdef list pairs = []
    while read_record(&source, &record):
        pairs.append((record.chunk[:record.size], record.count))
    return pairs


def pack_tokenized(list chunks not None, list counts not None, bytearray keep_apart not None):
    """A block of records whose chunks are lists of IDs, cut between any two IDs that are marked in `keep_apart`."""
    cdef Buffer out = Buffer(NULL, 0, 0), piece = Buffer(NULL, 0, 0)
    cdef size_t id
    cdef bint marked
    try:
        for ids, count in zip(chunks, counts):
            marked = False
            for id in ids:
                if marked and keep_apart[id]:
                    flush_record(&out, &piece, count)
                write_varint(&piece, id)
                marked = keep_apart[id]
            flush_record(&out, &piece, count)
        return take_block(&out)
    finally:
        release(&out)
        release(&piece)


def first_chunk(bytes block not None):
    cdef Reader source = reader(block)
    cdef Record record
    return record.chunk[:record.size] if read_record(&source, &record) else b""


def count_in(bytes block not None, bytes chunk not None):
    """The count of `chunk` in a block, or 0."""
    cdef Reader source = reader(block)
    cdef Record record, wanted = Record(chunk, len(chunk), 0)
    while read_record(&source, &record):
        if record.size == wanted.size and compare_chunks(&record, &wanted) == 0:
            return record.count
    return 0


def check_order(bytes block not None, bytes previous not None):
    """Raise ValueError unless the block can follow the chunk `previous` in a run. Returns its last chunk."""
    cdef Reader source = reader(block)
    cdef Record record, last = Record(previous, len(previous), 0)
    if not block:
        raise ValueError("a block is empty")
    while read_record(&source, &record):
        if record.count == 0 or compare_chunks(&last, &record) >= 0:
            raise ValueError("a chunk is out of order, or has a count of 0")
        last = record
    return last.chunk[:last.size]


@cython.final
cdef class FrequencyFilter:
    """Drops the records counted fewer than `min_freq` times, and tallies what it has seen."""

    cdef uint64_t min_freq
    cdef Buffer out
    cdef readonly uint64_t kept, dropped, highest  # chunks; the highest count
    cdef readonly double kept_text, dropped_text   # bytes, with every occurrence counted

    def __init__(self, uint64_t min_freq):
        self.min_freq = min_freq

    def __dealloc__(self):
        release(&self.out)

    def __call__(self, bytes block not None):
        cdef Reader source = reader(block)
        cdef Record record
        while read_record(&source, &record):
            self.highest = max(self.highest, record.count)
            if record.count < self.min_freq:
                self.dropped += 1
                self.dropped_text += <double>record.count * record.size
                continue
            self.kept += 1
            self.kept_text += <double>record.count * record.size
            if self.min_freq > 1:
                write_record(&self.out, record.chunk, record.size, record.count)
        return take_block(&self.out) if self.min_freq > 1 else block


@cython.final
cdef class HeldBlocks:
    """A sequence of blocks in memory. Unlike a list of bytes, it leaves nothing resident when it goes."""

    cdef Buffer data
    cdef list offsets  # where each block starts, and the last one ends

    def __cinit__(self):
        self.offsets = [0]

    def __dealloc__(self):
        give_back_buffer(&self.data)

    @property
    def size(self):
        return self.data.size

    def append(self, bytes block not None):
        make_room(&self.data, len(block))
        append(&self.data, <const char*>block, len(block))
        self.offsets.append(self.data.size)

    def __len__(self):
        return len(self.offsets) - 1

    def __getitem__(self, Py_ssize_t number):
        if not 0 <= number < len(self):
            raise IndexError(number)
        return self.data.data[self.offsets[number]:self.offsets[number + 1]]

    def drain(self):
        """The blocks for the last time: each is freed as it goes."""
        cdef size_t start
        for number in range(len(self)):
            block = self[number]
            start = self.offsets[number]
            discard(self.data.data + start, len(block))
            yield block
        self.offsets = [0]
        give_back_buffer(&self.data)


@cython.final
cdef class Cursor:
    """A place in a run."""

    cdef object blocks
    cdef bytes block
    cdef Reader source
    cdef Record record

    def __init__(self, run):
        self.blocks = iter(run)

    cdef bint advance(self) except -1:
        while not read_record(&self.source, &self.record):
            self.block = next(self.blocks, None)
            if self.block is None:
                return False
            self.source = reader(self.block)
        return True


cdef size_t take_next(Label* heap, size_t size, list cursors, size_t number) except? 0:
    """Move a cursor on, queue its record if it has one, and return the heap's new size."""
    cdef Cursor cursor = cursors[number]
    if not cursor.advance():
        return size
    heap_push(heap, size, Label(cursor.record.chunk, cursor.record.size, number))
    return size + 1


def merge_runs(runs):
    """One run with the records of all `runs`, in which the counts of equal chunks are added."""
    cdef list cursors = [Cursor(run) for run in runs]
    cdef Cursor cursor
    cdef Record least
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef size_t number, size = 0
    cdef Label* heap = <Label*>allocate(len(cursors), sizeof(Label))  # the chunk that each cursor is at
    try:
        for number in range(<size_t>len(cursors)):
            size = take_next(heap, size, cursors, number)
        while size:
            cursor = cursors[heap[0].owner]
            least = Record(cursor.record.chunk, cursor.record.size, 0)
            _keeps_least_alive = cursor.block
            while size and compare_bytes(heap[0].data, heap[0].size, least.chunk, least.size) == 0:
                number = heap_pop(heap, size).owner
                add_count(&least.count, (<Cursor>cursors[number]).record.count)
                size = take_next(heap, size - 1, cursors, number)
            write_record(&out, least.chunk, least.size, least.count)
            if out.size >= BLOCK_SIZE or size == 0:
                yield take_block(&out)
    finally:
        free(heap)
        release(&out)
