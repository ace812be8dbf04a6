"""The unigram model while it is trained: the two steps of EM, and pruning.

Expected counts are sums of whole numbers, each of which depends on one chunk alone. So their order, and with it the
threads and the blocks, cannot change a bit of the result.
"""

cimport cython
from cpython.array cimport array
from libc.math cimport INFINITY, exp, isnan, log
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, allocate, allocate_zeroed, release, reserve
from leantok._native.heap cimport Rank, heap_pop, heap_push
from leantok._native.pages cimport give_back
from leantok.subword.training.counting.records cimport Reader, Record, read_record, reader
from leantok.subword.training.unigram.lattices cimport ENTRY_SIZE, NO_PIECE, longest_ending

# A product of many probabilities would underflow, so the sums that are still needed are scaled up now and then.
cdef double TOO_SMALL = 1e-100
cdef double SCALE = 1e100
cdef double LARGEST_SUM = 1e200  # one that is capped here outweighs every other path anyway

cdef double DISCOUNT = 0.5       # off each expected count, as in Bayesian EM: a piece that is seen once proves little
cdef double LEAST_SHARE = 0.01   # of its count, that a piece keeps after the discount
cdef double LEAST_COUNT = 0.001  # what a piece that the text has no use for is still given
cdef double LEAST_SCORE = -60    # a given score counts as this at least, so that no product underflows at once
cdef double TOKEN_COST = 10      # in nats: what one more token is held to cost, beside the likelihood that is lost


cdef struct Entry:     # the longest piece that is left among a seed's suffixes, which may be the seed itself
    float probability
    uint32_t piece
    uint32_t length    # in characters
    uint32_t shorter   # the seed whose entry is the next shorter one, or NO_PIECE


cdef struct Edge:      # a piece at one place of a chunk
    double weight      # the probability of all the paths to its end that end with it
    uint32_t piece
    uint32_t start
    uint32_t end


cdef struct Place:     # between two characters of a chunk
    double forward     # the probability of all the paths that lead here
    double inverse     # one over that, on the scale of the edges that end here
    double flow        # the expected count of the paths that pass through


cdef struct Path:      # the best way to cut the first characters of a piece
    double score       # the logarithm of its probability
    uint32_t pieces


@cython.final
cdef class Tally:
    """`Tally(size)`: one thread's expected counts of `size` seeds, in fixed point, and its scratch space."""

    cdef uint64_t* counts
    cdef size_t size
    cdef Buffer places, edges  # Place and Edge, for one chunk

    def __cinit__(self, size_t size):
        self.counts = <uint64_t*>allocate_zeroed(size, sizeof(uint64_t))
        self.size = size

    def __dealloc__(self):
        give_back(self.counts, self.size * sizeof(uint64_t))
        release(&self.places)
        release(&self.edges)


@cython.final
cdef class Model:
    """`Model(spellings, tails, given, unit)`: seeds that are all equally likely.

    `spellings` is the block of the seeds' own lattices, and `tails` has the longest proper suffix of each. The first
    seeds, one for each score in `given`, are never pruned, and keep that score unless it is NaN. `unit` is one
    occurrence, in a Tally's fixed point.
    """

    cdef bytes spellings
    cdef array given
    cdef Entry* entries          # these three are by seed
    cdef double* counts          # from the last step of EM
    cdef uint8_t* is_left
    cdef size_t fixed            # seeds that are never pruned
    cdef size_t longest          # in characters
    cdef double unit
    cdef readonly size_t size    # seeds
    cdef readonly size_t left    # pieces

    def __cinit__(self, bytes spellings not None, bytes tails not None, array given not None, double unit):
        cdef Reader source = reader(spellings)
        cdef Record record
        cdef size_t seed, length
        self.spellings, self.given, self.unit = spellings, given, unit
        self.fixed = len(given)
        self.size = len(tails) // ENTRY_SIZE
        self.entries = <Entry*>allocate(self.size, sizeof(Entry))
        self.counts = <double*>allocate_zeroed(self.size, sizeof(double))
        self.is_left = <uint8_t*>allocate_zeroed(self.size, 1)
        for seed in range(self.size):
            read_record(&source, &record)
            length = record.size // ENTRY_SIZE
            self.entries[seed] = Entry(1.0 / self.size, seed, length, longest_ending(tails, seed + 1))
            self.is_left[seed] = longest_ending(record.chunk, length) == seed  # or it repeats an earlier one
            self.left += self.is_left[seed]
            self.longest = max(self.longest, length)
        self.skip_pruned()

    def __dealloc__(self):
        give_back(self.entries, self.size * sizeof(Entry))
        give_back(self.counts, self.size * sizeof(double))
        give_back(self.is_left, self.size)

    cdef void skip_pruned(self) noexcept nogil:
        """Point each `shorter` at a piece that is left, and give each pruned seed the entry of such a one."""
        cdef size_t seed
        cdef uint32_t suffix
        for seed in range(self.size):
            suffix = self.entries[seed].shorter
            while suffix != NO_PIECE and not self.is_left[self.entries[suffix].piece]:
                suffix = self.entries[suffix].shorter
            self.entries[seed].shorter = NO_PIECE if suffix == NO_PIECE else self.entries[suffix].piece
        for seed in range(self.size):
            if not self.is_left[self.entries[seed].piece]:
                self.entries[seed] = self.entries[self.entries[seed].shorter]

    # EM

    def expect(self, bytes lattices not None, Tally tally not None):
        """Add how often each piece is expected in a block of lattices to `tally`."""
        cdef Reader source = reader(lattices)
        cdef Record record
        cdef size_t length, edges
        with nogil:
            while read_record(&source, &record):
                length = record.size // ENTRY_SIZE
                reserve(&tally.places, (length + 1) * sizeof(Place))
                reserve(&tally.edges, length * min(length, self.longest) * sizeof(Edge))
                edges = self.forward(record.chunk, length, <Place*>tally.places.data, <Edge*>tally.edges.data)
                (<Place*>tally.places.data)[length].flow = record.count * self.unit
                backward(<Place*>tally.places.data, <Edge*>tally.edges.data, edges, tally.counts)

    cdef size_t forward(self, const uint8_t* lattice, size_t length, Place* places, Edge* edges) noexcept nogil:
        """Sum the paths to each place, list the edges by their ends, and return how many there are."""
        cdef const Entry* entries = self.entries
        cdef size_t end, earlier, count = 0
        cdef uint32_t seed
        cdef Entry entry
        cdef double weight, total
        places[0] = Place(1, 1, 0)
        for end in range(1, length + 1):
            seed = longest_ending(lattice, end)
            total = 0
            while seed != NO_PIECE:
                entry = entries[seed]
                weight = places[end - entry.length].forward * entry.probability
                edges[count] = Edge(weight, entry.piece, end - entry.length, end)
                count += 1
                total += weight
                seed = entry.shorter
            places[end] = Place(total, 1 / total, 0)
            if total < TOO_SMALL:
                for earlier in range(end - min(end, self.longest), end + 1):
                    places[earlier].forward = min(places[earlier].forward * SCALE, LARGEST_SUM)
        return count

    def maximize(self, list tallies not None):
        """Make each piece as likely as its share of the expected counts, and empty the tallies."""
        cdef Tally tally, first = tallies[0]
        cdef size_t seed, piece
        cdef double total = 0
        for tally in tallies[1:]:
            for seed in range(self.size):
                first.counts[seed] += tally.counts[seed]
                tally.counts[seed] = 0
        for seed in range(self.size):
            self.counts[seed] = discounted(first.counts[seed] / self.unit) if self.is_left[seed] else 0
            first.counts[seed] = 0
            total += self.counts[seed]
        for seed in range(self.size):
            piece = self.entries[seed].piece
            if piece < self.fixed and not isnan(self.given.data.as_doubles[piece]):
                self.entries[seed].probability = exp(min(max(self.given.data.as_doubles[piece], LEAST_SCORE), 0))
            else:
                self.entries[seed].probability = self.counts[piece] / total

    # Pruning

    cdef Path best_without(self, const Record* spelling, const float* scores, Path* paths) noexcept nogil:
        """The likeliest way to cut a piece's text into other pieces."""
        cdef size_t end, length = spelling.size // ENTRY_SIZE
        cdef uint32_t seed
        cdef Entry entry
        cdef Path before
        paths[0] = Path(0, 0)
        for end in range(1, length + 1):
            paths[end] = Path(-INFINITY, 0)
            seed = longest_ending(spelling.chunk, end)
            while seed != NO_PIECE:
                entry = self.entries[seed]
                before = paths[end - entry.length]
                if entry.length < length and before.score + scores[entry.piece] > paths[end].score:
                    paths[end] = Path(before.score + scores[entry.piece], before.pieces + 1)
                seed = entry.shorter
        return paths[length]

    cdef double loss_without(self, size_t seed, const Record* spelling, const float* scores,
                             Path* paths) noexcept nogil:
        """What the text would lose, in likelihood and in tokens, if the piece were cut into others wherever it is.

        It is taken for each of the piece's characters: of two that save as much here, the shorter is likelier to
        occur in other text.
        """
        cdef Path other = self.best_without(spelling, scores, paths)
        cdef double each_time = max(scores[seed] - other.score, 0.0) + TOKEN_COST * (other.pieces - 1)
        return self.counts[seed] * each_time / self.entries[seed].length

    def prune(self, size_t keep):
        """Drop the pieces that would be missed least, until `keep` are left."""
        if self.left <= keep:
            return
        cdef array scores = self.scores()
        cdef Reader source = reader(self.spellings)
        cdef Record spelling
        cdef Buffer paths = Buffer(NULL, 0, 0)
        cdef size_t seed, ranked = 0, room = self.left
        cdef Rank* heap = <Rank*>allocate(room, sizeof(Rank))
        cdef double loss
        try:
            with nogil:
                reserve(&paths, (self.longest + 1) * sizeof(Path))
                for seed in range(self.size):
                    read_record(&source, &spelling)
                    if seed >= self.fixed and self.is_left[seed]:
                        loss = self.loss_without(seed, &spelling, scores.data.as_floats, <Path*>paths.data)
                        heap_push(heap, ranked, least_first(loss, seed))
                        ranked += 1
                while ranked and self.left > keep:
                    self.is_left[~heap_pop(heap, ranked).key] = False
                    ranked -= 1
                    self.left -= 1
                self.skip_pruned()
        finally:
            give_back(heap, room * sizeof(Rank))
            release(&paths)

    # The result, by seed

    def scores(self):
        """The logarithm of each piece's probability."""
        cdef array scores = array("f", [0]) * self.size
        cdef size_t seed
        for seed in range(self.size):
            if self.is_left[seed]:
                scores.data.as_floats[seed] = log(self.entries[seed].probability)
        return scores

    def ranking(self):
        """The seeds that are left, the likeliest first."""
        cdef array seeds = array("I", [0]) * self.left
        cdef Rank* heap = <Rank*>allocate(self.left, sizeof(Rank))
        cdef size_t i, seed, ranked = 0
        for seed in range(self.size):
            if self.is_left[seed]:
                heap_push(heap, ranked, Rank(key=seed, count=sortable(self.entries[seed].probability)))
                ranked += 1
        for i in range(self.left):
            seeds.data.as_uints[i] = heap_pop(heap, self.left - i).key
        give_back(heap, self.left * sizeof(Rank))
        return seeds


cdef inline double discounted(double count) noexcept nogil:
    return max(count - DISCOUNT, count * LEAST_SHARE, LEAST_COUNT)


cdef void backward(Place* places, const Edge* edges, size_t count, uint64_t* counts) noexcept nogil:
    """Share the flow through each place among the edges that end there, from the last place back."""
    cdef Edge edge
    cdef double flow
    while count:
        count -= 1
        edge = edges[count]
        flow = places[edge.end].flow * (edge.weight * places[edge.end].inverse)
        places[edge.start].flow += flow
        counts[edge.piece] += <int64_t>flow  # signed, as only that conversion is one instruction


cdef inline uint64_t sortable(double number) noexcept nogil:
    """The bits of a number that is not negative, which sort as it does."""
    cdef uint64_t bits
    memcpy(&bits, &number, sizeof(bits))
    return bits


cdef inline Rank least_first(double loss, size_t seed) noexcept nogil:
    """A rank for which a heap gives the least loss first, and of equal ones the latest seed."""
    return Rank(key=~<uint64_t>seed, count=~sortable(loss))
