# The Viterbi lattice of one text. It is built from left to right, and forgets the part whose best path is settled.

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from leantok.words.engine cimport Workspace


cdef enum:
    NODES = 0               # the workspace's scratch buffers
    OVERFLOW = 1
    GATHERED = 2
    LANES = 4               # arrivals are padded to a multiple of it, which makes their count easier to predict
    RING = 16               # positions, from the current one on, that have a stop
    STOP_SIZE = 64          # arrivals
    MAX_DRIFT = 1 << 28     # of costs, which have 32 bits

cdef extern from *:
    const uint64_t ZERO_COST "0x8000000000000000ULL"    # added to every key, so that keys compare as signed costs do
    const uint64_t NODE_BITS "0xFFFFFFFFULL"            # of a key


# A candidate word. It ends where the next node of a path begins, so unknown words of several lengths share theirs.
cdef struct Node:
    uint32_t previous       # the node before it on the best path. Node 0 is the last settled one, or the text's start
    uint32_t lexeme         # its number
    Py_ssize_t begin        # before any whitespace that precedes the word


# The cost of a path and its last node, in one number: the least key is the cheapest, and of equals the latest, which
# is MeCab's choice. So a minimum, with no branch, is the whole Viterbi step.
ctypedef uint64_t Key


cdef struct Arrival:        # a path that reaches a position
    Key key
    size_t right_id


cdef struct Stop:           # the arrivals at a position, side by side as the inner loop reads them
    uint32_t count
    uint32_t kin            # names the run of arrivals that later ones may be merged into, or is 0; see `merge`
    uint32_t kin_at
    Arrival arrivals[STOP_SIZE + LANES]


cdef struct Overflow:       # an arrival that is too far ahead for the ring, or whose stop is full
    Arrival arrival
    Py_ssize_t end


cdef struct Lattice:
    Workspace* work
    Node* nodes
    size_t node_count
    size_t node_capacity
    Py_ssize_t position         # where the words that are being added begin
    Arrival* arrivals           # at that position
    size_t arrival_count
    Py_ssize_t furthest         # the last end of any word
    uint32_t base_cost          # what the costs in keys are relative to. It may wrap
    Overflow* overflow
    size_t overflow_count
    Py_ssize_t first_overflow   # the least of their ends
    Stop ring[RING]             # by position % RING


cdef int open_lattice(Lattice* lattice, Workspace* work) except -1 nogil
cdef int grow_nodes(Lattice* lattice, size_t extra) except -1 nogil
cdef int put_aside(Lattice* lattice, const Arrival* arrivals, size_t count, Py_ssize_t end) except -1 nogil
cdef int gather_overflow(Lattice* lattice) except -1 nogil
cdef void drop_hopeless(Lattice* lattice, const uint16_t* catch_ups, size_t side) noexcept nogil
cdef int rebase(Lattice* lattice) except -1 nogil
cdef Py_ssize_t settle(Lattice* lattice) except -1 nogil
cdef void forget_before(Lattice* lattice, size_t settled) noexcept nogil


# The rest is the search's inner loop, and is inline for that reason: it runs for every lexeme or every position.

cdef inline Key with_node(Key key, size_t node) noexcept nogil:
    """The same cost. The node is kept inverted, so that a later one makes a lesser key."""
    return (key | NODE_BITS) - node


cdef inline Key plus(Key key, int64_t cost) noexcept nogil:
    return key + (<Key>cost << 32)


cdef inline uint32_t node_of(Key key) noexcept nogil:
    return ~<uint32_t>key


cdef inline uint32_t cost_of(Key key) noexcept nogil:
    """Relative to the lattice's base; a negative cost wraps."""
    return <uint32_t>((key - ZERO_COST) >> 32)


cdef inline Key paid(const Arrival* arrival, const int16_t* costs) noexcept nogil:
    return plus(arrival.key, costs[arrival.right_id])


cdef inline Key best_of_lanes(const Arrival* first, const int16_t* costs) noexcept nogil:
    return min(min(paid(first, costs), paid(first + 1, costs)), min(paid(first + 2, costs), paid(first + 3, costs)))


cdef inline Key best_arrival(const Arrival* arrival, const Arrival* stop, const int16_t* costs) noexcept nogil:
    """The least key once each arrival has paid `costs[its right ID]`. Without a branch, the cache misses overlap."""
    cdef Key best = best_of_lanes(arrival, costs)
    arrival += LANES
    while arrival < stop:
        best = min(best, best_of_lanes(arrival, costs))
        arrival += LANES
    return best


cdef inline Node* new_nodes(Lattice* lattice, size_t count) except NULL nogil:
    """The first of `count` more nodes, for the caller to fill."""
    if lattice.node_count + count > lattice.node_capacity:
        grow_nodes(lattice, count)
    lattice.node_count += count
    return lattice.nodes + lattice.node_count - count


cdef inline Stop* stop_at(Lattice* lattice, Py_ssize_t position) noexcept nogil:
    return lattice.ring + <size_t>position % RING


cdef inline Arrival* book(Lattice* lattice, size_t count, Py_ssize_t end) noexcept nogil:
    """The place for `count` arrivals at `end`, for the caller to fill; or NULL, and they must be `put_aside`."""
    cdef Stop* stop = stop_at(lattice, end)
    lattice.furthest = max(lattice.furthest, end)
    if end - lattice.position >= RING or stop.count + count > STOP_SIZE:
        return NULL
    stop.count += count
    return stop.arrivals + stop.count - count


cdef inline int merge(
    Lattice* lattice, const Arrival* arrivals, size_t count, Py_ssize_t end, uint32_t kin
) except -1 nogil:
    """Add arrivals at `end`. All runs of one `kin` have the same right IDs, so of two only the lesser keys can win.

    In a stretch of unknown words, such as katakana, this keeps the arrivals from growing with its length.
    """
    cdef Stop* stop = stop_at(lattice, end)
    cdef Arrival* place
    cdef size_t i
    if stop.kin == kin and end - lattice.position < RING:
        place = stop.arrivals + stop.kin_at
        for i in range(count):
            place[i].key = min(place[i].key, arrivals[i].key)
        return 0
    place = book(lattice, count, end)
    if place == NULL:
        return put_aside(lattice, arrivals, count, end)
    stop.kin = kin
    stop.kin_at = <uint32_t>(place - stop.arrivals)
    for i in range(count):
        copy_arrival(place + i, arrivals + i)
    return 0


cdef inline void copy_arrival(Arrival* target, const Arrival* source) noexcept nogil:
    """Field by field, as it was just written: one wide load would have to wait for both stores."""
    target.key = source.key
    target.right_id = <uint32_t>source.right_id


cdef inline void pad_arrivals(Lattice* lattice) noexcept nogil:
    """Fill the last lanes with copies, which change no minimum."""
    cdef size_t i
    for i in range(<size_t>LANES - 1):
        copy_arrival(lattice.arrivals + lattice.arrival_count + i, lattice.arrivals)


cdef inline bint has_drifted(const Lattice* lattice) noexcept nogil:
    """Whether the costs have grown so far from 0 that it is time to `rebase` them."""
    return not -MAX_DRIFT < <int32_t>cost_of(lattice.arrivals[0].key) < MAX_DRIFT


cdef inline int move_on(Lattice* lattice) except -1 nogil:
    """Go to the next position where words end, which must exist, and make those the arrivals."""
    cdef Py_ssize_t position = lattice.position + 1
    while not stop_at(lattice, position).count and position != lattice.first_overflow:
        position += 1
    cdef Stop* stop = stop_at(lattice, position)
    lattice.position = position
    lattice.arrivals = stop.arrivals
    lattice.arrival_count = stop.count
    stop.count = stop.kin = 0
    if position == lattice.first_overflow:
        gather_overflow(lattice)
    pad_arrivals(lattice)
    return 0
