"""The table of chunk counts. Threads share one, so that no chunk is held twice.

The table is cut by hash into shards, each with a lock. A thread queues its chunks by shard and takes a lock once for
each queue, which also lets it fetch the queue's cache lines ahead of use.
"""

cimport cython
from cpython.array cimport array
from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)
from libc.stdint cimport UINT32_MAX, UINT64_MAX, uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport hash_bytes, load32, load64
from leantok._native.buffer cimport Buffer, allocate, allocate_zeroed, free, release
from leantok.bpe.scanner cimport scan
from leantok.bpe.training.pages cimport give_back_buffer
from leantok.bpe.training.records cimport BLOCK_SIZE, Reader, Record, read_record, reader, take_block, write_record
from leantok.bpe.training.shard cimport (
    SLOT_SIZE,
    Shard,
    Waiting,
    add_waiting,
    drop_index,
    entry_at,
    entry_end,
    find_slot,
    sort_entries,
)

cdef enum:
    SHARDS = 32
    QUEUE = 256           # chunks that wait for one shard, at most
    SCAN_AHEAD = 512      # chunk ends asked of the scanner at once
    INDEX_PER_CHUNK = 17  # bytes at most: the slots just after they doubled, and an offset while sorting
    RECENT_BITS = 12
    SHORT = 15            # the longest chunk that is tallied among the recent ones
    MAX_CHUNK = 1 << 30

cdef const uint8_t* PREFIX_MASKS = (
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
    b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
)


cdef struct Queues:
    int lengths[SHARDS]
    Waiting waiting[SHARDS][QUEUE + 1]  # an odd stride, or the queues' heads would share a cache set


cdef struct Recent:  # a short chunk of this batch: the common ones then reach the shared table once, not each time
    uint64_t low, high  # its bytes, padded with zeros; the last byte is its size
    uint32_t start      # where it is in the batch
    uint32_t count


cdef inline int describe(Waiting* waiting, const uint8_t* chunk, size_t size, uint64_t count) except -1 nogil:
    """Fill in `waiting` for a chunk that is not empty, and return its shard."""
    if size > MAX_CHUNK:
        raise ValueError("a chunk is longer than 1 GiB; use a pattern that cuts this text")
    cdef uint64_t hash = hash_bytes(chunk, size)
    waiting[0] = Waiting(chunk, count, <uint32_t>size, <uint32_t>hash)
    return (hash >> 32) % SHARDS


cdef inline int enqueue(Shard* shards, Queues* queues, const uint8_t* chunk, size_t size,
                        uint64_t count) except -1 nogil:
    cdef Waiting waiting
    cdef int shard = describe(&waiting, chunk, size, count)
    cdef int length = queues.lengths[shard] + 1
    queues.waiting[shard][length - 1] = waiting
    queues.lengths[shard] = length
    # A busy shard is tried again later, because sleeping on its lock costs more than a whole queue.
    if length >= QUEUE // 2 and length % 32 == 0:
        if PyThread_acquire_lock(shards[shard].lock, WAIT_LOCK if length == QUEUE else NOWAIT_LOCK):
            queues.lengths[shard] = 0
            add_waiting(&shards[shard], queues.waiting[shard], length)
    return 0


cdef inline int tally(Shard* shards, Queues* queues, Recent* recent, const uint8_t* text, size_t readable,
                      size_t start, size_t stop) except -1 nogil:
    """Count `text[start:stop]` once. A short chunk that starts below `readable` goes by way of `recent`."""
    cdef size_t size = stop - start
    if size > SHORT or start >= readable:
        return enqueue(shards, queues, text + start, size, 1)
    cdef uint64_t low = load64(text + start) & load64(PREFIX_MASKS + 16 - size)
    cdef uint64_t high = load64(text + start + 8) & load64(PREFIX_MASKS + 24 - size) | <uint64_t>size << 56
    recent += (low * 0x9E3779B97F4A7C15ULL + high * 0xD6E8FEB86659FD93ULL) >> (64 - RECENT_BITS)
    if (recent.low ^ low) | (recent.high ^ high):
        evict(shards, queues, recent, text)
        recent[0] = Recent(low, high, start, 0)
    recent.count += 1
    return 0


cdef inline int evict(Shard* shards, Queues* queues, const Recent* recent, const uint8_t* text) except -1 nogil:
    return enqueue(shards, queues, text + recent.start, recent.high >> 56, recent.count) if recent.count else 0


cdef Queues* open_queues() except NULL nogil:
    cdef Queues* queues = <Queues*>allocate(1, sizeof(Queues))
    cdef int shard
    for shard in range(SHARDS):
        queues.lengths[shard] = 0
    return queues


cdef int empty_queues(Shard* shards, Queues* queues) except -1 nogil:
    cdef int shard, wait
    for wait in range(2):
        for shard in range(SHARDS):
            if queues.lengths[shard] and PyThread_acquire_lock(shards[shard].lock, wait):
                add_waiting(&shards[shard], queues.waiting[shard], queues.lengths[shard])
                queues.lengths[shard] = 0
    return 0


@cython.final
cdef class ChunkTable:
    """Chunks and their 64-bit counts. Any number of threads may add and read at once."""

    cdef Shard shards[SHARDS]

    def __cinit__(self):
        for i in range(SHARDS):
            self.shards[i].lock = PyThread_allocate_lock()
            if self.shards[i].lock == NULL:
                raise MemoryError

    def __dealloc__(self):
        for i in range(SHARDS):
            drop_index(&self.shards[i])
            give_back_buffer(&self.shards[i].entries)
            if self.shards[i].lock != NULL:
                PyThread_free_lock(self.shards[i].lock)

    cdef Shard* acquire(self, int shard) noexcept:
        with nogil:
            PyThread_acquire_lock(self.shards[shard].lock, WAIT_LOCK)
        return &self.shards[shard]

    def __len__(self):
        return sum([self.shards[i].chunks for i in range(SHARDS)])

    @property
    def text_size(self):
        """The bytes of all chunks, with one more for each, at most."""
        return sum([self.shards[i].entries.size - 8 * self.shards[i].chunks for i in range(SHARDS)])

    @property
    def resident(self):
        """The memory in use."""
        return sum([self.shards[i].entries.size + SLOT_SIZE * self.shards[i].slots for i in range(SHARDS)])

    @property
    def footprint(self):
        """The most memory that these chunks can take, while the slots grow or the chunks are sorted."""
        return sum([self.shards[i].entries.size + INDEX_PER_CHUNK * self.shards[i].chunks for i in range(SHARDS)])

    def add(self, bytes chunk not None, uint64_t count):
        cdef Waiting waiting
        if chunk and count:
            add_waiting(self.acquire(describe(&waiting, chunk, len(chunk), count)), &waiting, 1)

    def get(self, bytes chunk not None):
        cdef Waiting wanted
        cdef uint64_t count = 0
        if not chunk:
            return 0
        cdef Shard* shard = self.acquire(describe(&wanted, chunk, len(chunk), 0))
        if shard.slots:
            slot = find_slot(shard, &wanted)
            count = load64(shard.entries.data + shard.offsets[slot]) if shard.tags[slot] else 0
        PyThread_release_lock(shard.lock)
        return count

    def add_block(self, bytes block not None, uint64_t weight=1):
        """Add a block of records, each count times `weight`, which is at least 1."""
        cdef Reader source = reader(block)
        cdef Record record
        cdef uint64_t highest = UINT64_MAX // weight
        cdef Queues* queues = open_queues()
        try:
            with nogil:
                while read_record(&source, &record):
                    if record.count > highest:
                        raise OverflowError("a chunk's count times the weight does not fit in 64 bits")
                    enqueue(self.shards, queues, record.chunk, record.size, record.count * weight)
                empty_queues(self.shards, queues)
        finally:
            free(queues)

    def add_text(self, bytes data not None, array ends not None, int scanner, array cuts not None):
        """Count the chunks of the documents that end at `ends`, cut also at the rising offsets `cuts`."""
        cdef const uint8_t* text = data
        cdef Py_ssize_t found[SCAN_AHEAD]
        cdef const long long* cut = cuts.data.as_longlongs
        cdef Py_ssize_t document, i, stop, start = 0, documents = len(ends), cuts_left = len(cuts)
        cdef size_t readable = min(max(len(data) - SHORT, 0), UINT32_MAX)
        cdef Queues* queues = open_queues()
        cdef Recent* recent = NULL
        try:
            with nogil:
                recent = <Recent*>allocate_zeroed(1 << RECENT_BITS, sizeof(Recent))
                for document in range(documents):
                    stop = ends.data.as_longlongs[document]
                    while start < stop:
                        for i in range(scan(scanner, text, start, stop, found, SCAN_AHEAD)):
                            while cuts_left and cut[0] < found[i]:
                                if cut[0] > start:
                                    tally(self.shards, queues, recent, text, readable, start, cut[0])
                                    start = cut[0]
                                cut, cuts_left = cut + 1, cuts_left - 1
                            tally(self.shards, queues, recent, text, readable, start, found[i])
                            start = found[i]
                for i in range(1 << RECENT_BITS):
                    evict(self.shards, queues, recent + i, text)
                empty_queues(self.shards, queues)
        finally:
            free(recent)
            free(queues)

    def blocks(self, bint consume=False):
        """The records, in no set order. `consume` frees them as it goes, and needs the table to itself."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Shard* shard
        cdef Record record
        cdef size_t offset
        if consume:
            for i in range(SHARDS):
                drop_index(&self.shards[i])
        try:
            for i in range(SHARDS):
                offset = 0
                while offset < self.shards[i].entries.size:
                    shard = self.acquire(i)
                    try:
                        while offset < shard.entries.size and out.size < BLOCK_SIZE:
                            record = entry_at(shard.entries.data + offset)
                            write_record(&out, record.chunk, record.size, record.count)
                            offset = entry_end(shard, &record)
                    finally:
                        PyThread_release_lock(shard.lock)
                    yield take_block(&out)
                if consume:
                    give_back_buffer(&self.shards[i].entries)
                    self.shards[i].chunks = 0
        finally:
            release(&out)

    def runs(self):
        """The records as sorted runs, one for each shard."""
        return [self._run(i) for i in range(SHARDS) if self.shards[i].chunks]

    def _run(self, int number):
        cdef Buffer order = Buffer(NULL, 0, 0), out = Buffer(NULL, 0, 0)
        cdef Record record
        cdef size_t done = 0
        cdef Shard* shard
        try:
            while done == 0 or done < order.size:
                shard = self.acquire(number)
                try:
                    with nogil:
                        if done == 0:
                            sort_entries(shard, &order)
                        while done < order.size and out.size < BLOCK_SIZE // 8:
                            record = entry_at(shard.entries.data + load32(order.data + done))
                            write_record(&out, record.chunk, record.size, record.count)
                            done += sizeof(uint32_t)
                finally:
                    PyThread_release_lock(shard.lock)
                yield take_block(&out)
        finally:
            give_back_buffer(&order)
            release(&out)
