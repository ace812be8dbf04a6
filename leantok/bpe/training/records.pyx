"""Reading, filtering and merging blocks of records."""

cimport cython

from leantok._native.buffer cimport release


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


cdef int sink(list heap, Py_ssize_t i) except -1:
    """Restore a heap of cursors, least chunk first, after the one at `i` has moved on."""
    cdef Cursor moved = heap[i]
    cdef Py_ssize_t child = 2 * i + 1
    while child < len(heap):
        if child + 1 < len(heap):
            child += compare_chunks(&(<Cursor>heap[child + 1]).record, &(<Cursor>heap[child]).record) < 0
        if compare_chunks(&moved.record, &(<Cursor>heap[child]).record) <= 0:
            break
        heap[i] = heap[child]
        i, child = child, 2 * child + 1
    heap[i] = moved
    return 0


cdef int advance_least(list heap) except -1:
    if not (<Cursor>heap[0]).advance():
        heap[0] = heap[len(heap) - 1]
        heap.pop()
    return sink(heap, 0) if heap else 0


def merge_runs(runs):
    """One run with the records of all `runs`, in which the counts of equal chunks are added."""
    cdef Cursor cursor
    cdef Record least
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef list heap = [cursor for cursor in map(Cursor, runs) if cursor.advance()]
    for i in reversed(range(len(heap))):
        sink(heap, i)
    try:
        while heap:
            cursor = heap[0]
            least, _owner = cursor.record, cursor.block
            advance_least(heap)
            while heap and compare_chunks(&(<Cursor>heap[0]).record, &least) == 0:
                add_count(&least.count, (<Cursor>heap[0]).record.count)
                advance_least(heap)
            write_record(&out, least.chunk, least.size, least.count)
            if out.size >= BLOCK_SIZE or not heap:
                yield take_block(&out)
    finally:
        release(&out)
