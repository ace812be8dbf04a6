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
from libc.string cimport memset

from leantok._native.bits cimport GOLDEN_RATIO, hash_bytes, load32, load64
from leantok._native.buffer cimport Buffer, release
from leantok._native.pages cimport give_back_buffer, trim
from leantok.subword.steps.splitters.scanners.scanner cimport Scanner
from leantok.subword.training.counting.records cimport BLOCK_SIZE, Reader, Record, read_record, reader, take_block
from leantok.subword.training.counting.shard cimport (
    COUNT_SIZE,
    SLOT_SIZE,
    Shard,
    Waiting,
    add_waiting,
    copy_entry,
    count_of,
    drop_entries,
    drop_index,
    sort_entries,
)

cdef enum:
    SHARDS = 32
    QUEUE = 128                  # chunks that wait for one shard, at most
    RETRY = 32                   # chunks between two tries of a shard's lock, once its queue is half full
    SCAN_AHEAD = 512             # chunk ends asked of the scanner at once
    INDEX_PER_CHUNK = 14         # bytes at most: the slots just after they grew, and an offset while sorting
    RUN_BLOCK = BLOCK_SIZE // 8  # the runs of all shards are read side by side, so their blocks are small
    RECENT_BITS = 12
    KEY_SIZE = 16                # bytes of a Recent's key
    SHORT = KEY_SIZE - 1         # the longest chunk that is tallied among the recent ones
    SIZE_SHIFT = 56              # from the key's high word to its last byte
    MAX_CHUNK = 1 << 30

# Read from `KEY_SIZE - n` on, this is a mask for the first n bytes of a key.
cdef const uint8_t* PREFIX_MASKS = (
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
    b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
)


cdef struct Queues:  # one thread's way into the table
    Shard* shards
    int lengths[SHARDS]
    Waiting waiting[SHARDS][QUEUE + 1]  # an odd stride, or the queues' heads would share a cache set


cdef struct Recent:     # a short chunk of this batch: the common ones then reach the shared table once, not each time
    uint64_t low, high  # its key: its bytes, padded with zeros, and its size in the last byte
    uint32_t start      # where it is in the batch
    uint32_t count


cdef struct Cuts:  # the rising offsets at which chunks are cut further
    const long long* next
    Py_ssize_t left


cdef struct Tally:   # the counting of one batch
    Queues* queues
    Recent* recent   # by a hash of the key; a chunk evicts the one that it finds there
    const uint8_t* text
    size_t readable  # a whole key can be read from any start below this
    uint64_t weight  # what each chunk counts for


cdef inline size_t stored_size(const Shard* shard) noexcept nogil:
    return shard.entries.size + shard.large_counts.size


cdef inline int describe(Waiting* waiting, const uint8_t* chunk, size_t size, uint64_t count) except -1 nogil:
    """Fill in `waiting` for a chunk that is not empty, and return its shard."""
    if size > MAX_CHUNK:
        raise ValueError("a chunk is longer than 1 GiB; use a pattern that cuts this text")
    cdef uint64_t hash = hash_bytes(chunk, size)
    waiting[0] = Waiting(chunk, count, <uint32_t>size, <uint32_t>hash)
    return (hash >> 32) % SHARDS


cdef int deliver(Queues* queues, int shard, int wait) except -1 nogil:
    """Empty a queue into its shard, unless another thread has that and `wait` is NOWAIT_LOCK."""
    if queues.lengths[shard] and PyThread_acquire_lock(queues.shards[shard].lock, wait):
        try:
            add_waiting(&queues.shards[shard], queues.waiting[shard], queues.lengths[shard])
        finally:
            PyThread_release_lock(queues.shards[shard].lock)
        queues.lengths[shard] = 0
    return 0


cdef int deliver_all(Queues* queues) except -1 nogil:
    cdef int shard
    for shard in range(SHARDS):
        deliver(queues, shard, NOWAIT_LOCK)
    for shard in range(SHARDS):
        deliver(queues, shard, WAIT_LOCK)
    return 0


cdef inline int enqueue(Queues* queues, const uint8_t* chunk, size_t size, uint64_t count) except -1 nogil:
    cdef Waiting waiting
    cdef int shard = describe(&waiting, chunk, size, count)
    cdef int length = queues.lengths[shard] + 1
    queues.waiting[shard][length - 1] = waiting
    queues.lengths[shard] = length
    # A busy shard is tried again later, because sleeping on its lock costs more than a whole queue.
    if length >= QUEUE // 2 and length % RETRY == 0:
        deliver(queues, shard, WAIT_LOCK if length == QUEUE else NOWAIT_LOCK)
    return 0


cdef inline size_t place_of(uint64_t low, uint64_t high) noexcept nogil:
    """A key's place among the recent chunks: the high bits of its products with two odd numbers."""
    return (low * GOLDEN_RATIO + high * 0xD6E8FEB86659FD93ULL) >> (64 - RECENT_BITS)


cdef int pass_on(Tally tally, const Recent* leaving, size_t count) except -1 nogil:
    cdef Recent recent
    for recent in leaving[:count]:
        if recent.count:
            enqueue(tally.queues, tally.text + recent.start, recent.high >> SIZE_SHIFT, recent.count * tally.weight)
    return 0


cdef int count_chunks(Tally tally, size_t start, const Py_ssize_t* ends, size_t count) except -1 nogil:
    """Count up to SCAN_AHEAD chunks that follow each other from `start`.

    Whether a chunk is among the recent ones is past guessing. So what it finds in its place is always written to
    `evicted`, and kept there only if that is another chunk.
    """
    cdef Recent[SCAN_AHEAD] evicted
    cdef Recent* recent
    cdef const uint8_t* masks = PREFIX_MASKS
    cdef uint64_t low, high
    cdef size_t i, size, evictions = 0
    cdef uint32_t same
    for i in range(count):
        size = ends[i] - start
        if size > SHORT or start >= tally.readable:
            enqueue(tally.queues, tally.text + start, size, tally.weight)
        else:
            low = load64(tally.text + start) & load64(masks + KEY_SIZE - size)
            high = load64(tally.text + start + 8) & load64(masks + KEY_SIZE - size + 8)
            high |= <uint64_t>size << SIZE_SHIFT
            recent = &tally.recent[place_of(low, high)]
            same = ((recent.low ^ low) | (recent.high ^ high)) == 0
            evicted[evictions] = recent[0]
            evictions += 1 - same
            recent[0] = Recent(low, high, start, recent.count * same + 1)
        start = ends[i]
    return pass_on(tally, evicted, evictions)


cdef int count_documents(Tally tally, const long long* ends, Py_ssize_t documents, Scanner scanner,
                         const long long* cuts, Py_ssize_t cut_count) except -1 nogil:
    cdef Py_ssize_t[SCAN_AHEAD] found
    cdef Py_ssize_t document, count, start = 0
    cdef Cuts further = Cuts(cuts, cut_count)
    for document in range(documents):
        while start < ends[document]:
            count = scanner.scan(tally.text, start, ends[document], found, SCAN_AHEAD)
            if cut_count:
                count_parts(tally, start, found, count, &further)
            else:
                count_chunks(tally, start, found, count)
            start = found[count - 1]
    pass_on(tally, tally.recent, 1 << RECENT_BITS)
    return deliver_all(tally.queues)


cdef int count_parts(Tally tally, Py_ssize_t start, const Py_ssize_t* ends, size_t count, Cuts* cuts) except -1 nogil:
    """`count_chunks`, with the chunks cut further."""
    cdef Py_ssize_t[SCAN_AHEAD] parts
    cdef Py_ssize_t end = start
    cdef size_t i = 0, filled = 0
    while i < count:
        while cuts.left and cuts.next[0] <= end:
            cuts.next += 1
            cuts.left -= 1
        end = min(cuts.next[0], ends[i]) if cuts.left else ends[i]
        i += end == ends[i]
        parts[filled] = end
        filled += 1
        if filled == SCAN_AHEAD or i == count:
            count_chunks(tally, start, parts, filled)
            start, filled = end, 0
    return 0


@cython.final
cdef class Scratch:
    """What one thread works in. It serves again and again: new ones would each leave other pages resident."""

    cdef Queues queues
    cdef Recent recent[1 << RECENT_BITS]


@cython.final
cdef class ChunkTable:
    """Chunks and their 64-bit counts. Any number of threads may add and read at once."""

    cdef Shard shards[SHARDS]
    cdef list idle  # of Scratch

    def __cinit__(self):
        self.idle = []
        for i in range(SHARDS):
            self.shards[i].lock = PyThread_allocate_lock()
            if self.shards[i].lock == NULL:
                raise MemoryError

    def __dealloc__(self):
        for i in range(SHARDS):
            drop_index(&self.shards[i])
            drop_entries(&self.shards[i])
            if self.shards[i].lock != NULL:
                PyThread_free_lock(self.shards[i].lock)

    cdef Shard* acquire(self, int shard) noexcept:
        with nogil:
            PyThread_acquire_lock(self.shards[shard].lock, WAIT_LOCK)
        return &self.shards[shard]

    cdef Scratch take_scratch(self):
        """One with empty queues, for the caller to put back in `idle` if it leaves them so."""
        cdef Scratch scratch
        try:
            scratch = self.idle.pop()
        except IndexError:
            scratch = Scratch()
        scratch.queues.shards = self.shards
        return scratch

    def __len__(self):
        return sum([self.shards[i].chunks for i in range(SHARDS)])

    @property
    def text_size(self):
        """The bytes of all chunks, with one more for each, at most."""
        return sum([self.shards[i].entries.size - COUNT_SIZE * self.shards[i].chunks for i in range(SHARDS)])

    @property
    def resident(self):
        """The memory in use."""
        return sum([stored_size(&self.shards[i]) + SLOT_SIZE * self.shards[i].slots for i in range(SHARDS)])

    @property
    def footprint(self):
        """The most memory that these chunks can take, while the slots grow or the chunks are sorted."""
        return sum([stored_size(&self.shards[i]) + INDEX_PER_CHUNK * self.shards[i].chunks for i in range(SHARDS)])

    def trim(self):
        """Give the system what counting's batches and queues have left resident."""
        self.idle.clear()
        with nogil:
            trim()

    def add(self, bytes chunk not None, uint64_t count):
        cdef Waiting waiting
        if not chunk or not count:
            return
        cdef Shard* shard = self.acquire(describe(&waiting, chunk, len(chunk), count))
        try:
            add_waiting(shard, &waiting, 1)
        finally:
            PyThread_release_lock(shard.lock)

    def get(self, bytes chunk not None):
        cdef Waiting wanted
        if not chunk:
            return 0
        cdef Shard* shard = self.acquire(describe(&wanted, chunk, len(chunk), 0))
        cdef uint64_t count = count_of(shard, &wanted)
        PyThread_release_lock(shard.lock)
        return count

    def add_block(self, bytes block not None, uint64_t weight=1):
        """Add a block of records, each count times `weight`, which is at least 1."""
        cdef Reader source = reader(block)
        cdef Record record
        cdef uint64_t highest = UINT64_MAX // weight
        cdef Scratch scratch = self.take_scratch()
        with nogil:
            while read_record(&source, &record):
                if record.count > highest:
                    raise OverflowError("a chunk's count times the weight does not fit in 64 bits")
                enqueue(&scratch.queues, record.chunk, record.size, record.count * weight)
            deliver_all(&scratch.queues)
        self.idle.append(scratch)

    def add_text(self, bytes data not None, array ends not None, Scanner scanner not None, array cuts not None,
                 uint32_t weight=1):
        """Count the chunks of the documents that end at `ends`, cut also at the rising `cuts`, `weight` times each."""
        cdef Py_ssize_t documents = len(ends), cut_count = len(cuts)
        cdef Scratch scratch = self.take_scratch()
        cdef size_t readable = min(max(len(data) - SHORT, 0), UINT32_MAX)
        cdef Tally tally = Tally(&scratch.queues, &scratch.recent[0], data, readable, weight)
        with nogil:
            memset(tally.recent, 0, sizeof(scratch.recent))
            count_documents(tally, ends.data.as_longlongs, documents, scanner, cuts.data.as_longlongs, cut_count)
        self.idle.append(scratch)

    def blocks(self, bint consume=False):
        """The records, in no set order. `consume` frees them as it goes, and needs the table to itself."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Shard* shard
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
                            offset = copy_entry(shard, offset, &out)
                    finally:
                        PyThread_release_lock(shard.lock)
                    yield take_block(&out)
                if consume:
                    drop_entries(&self.shards[i])
        finally:
            release(&out)

    def runs(self):
        """The records as sorted runs, one for each shard."""
        return [self._run(i) for i in range(SHARDS) if self.shards[i].chunks]

    def _run(self, int number):
        cdef Buffer order = Buffer(NULL, 0, 0), out = Buffer(NULL, 0, 0)
        cdef size_t done = 0  # bytes of `order`
        cdef Shard* shard
        try:
            while done == 0 or done < order.size:
                shard = self.acquire(number)
                try:
                    with nogil:
                        if done == 0:
                            sort_entries(shard, &order)
                        while done < order.size and out.size < RUN_BLOCK:
                            copy_entry(shard, load32(order.data + done), &out)
                            done += sizeof(uint32_t)
                finally:
                    PyThread_release_lock(shard.lock)
                yield take_block(&out)
        finally:
            give_back_buffer(&order)
            release(&out)
