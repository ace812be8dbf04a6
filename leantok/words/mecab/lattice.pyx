"""The lattice's rarer work: growing, crowded or distant arrivals, and forgetting what is settled."""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.string cimport memcpy, memset

from leantok._native.buffer cimport out_of_memory
from leantok.words.engine cimport scratch

cdef enum:
    FIRST_NODES = 512
    MAX_NODES = 0x7FFFFFFF

cdef enum:                  # the marks of `settle`, one for each node, which it keeps in the GATHERED buffer
    CLOSED = 0
    OPEN = 1                # the node is on a path that may yet be the best


cdef int open_lattice(Lattice* lattice, Workspace* work) except -1 nogil:
    """Start with node 0 as the one arrival at position 0."""
    cdef size_t i
    for i in range(<size_t>RING):
        lattice.ring[i].count = lattice.ring[i].kin = 0
    lattice.work = work
    lattice.position = lattice.furthest = lattice.base_cost = lattice.node_count = lattice.overflow_count = 0
    lattice.first_overflow = PY_SSIZE_T_MAX
    grow_nodes(lattice, FIRST_NODES)
    new_nodes(lattice, 1)[0] = Node(0, 0, 0)
    lattice.arrivals = lattice.ring[0].arrivals
    lattice.arrivals[0] = Arrival(with_node(ZERO_COST, 0), 0)
    lattice.arrival_count = 1
    pad_arrivals(lattice)
    return 0


cdef int grow_nodes(Lattice* lattice, size_t extra) except -1 nogil:
    lattice.node_capacity = 2 * lattice.node_count + extra
    if lattice.node_capacity > MAX_NODES:
        out_of_memory()
    lattice.nodes = <Node*>scratch(lattice.work, NODES, lattice.node_capacity * sizeof(Node))
    return 0


cdef int put_aside(Lattice* lattice, const Arrival* arrivals, size_t count, Py_ssize_t end) except -1 nogil:
    """Add arrivals at `end` to the overflow."""
    cdef size_t i
    lattice.overflow = <Overflow*>scratch(lattice.work, OVERFLOW, (lattice.overflow_count + count) * sizeof(Overflow))
    for i in range(count):
        lattice.overflow[lattice.overflow_count + i] = Overflow(arrivals[i], end)
    lattice.overflow_count += count
    lattice.first_overflow = min(lattice.first_overflow, end)
    lattice.furthest = max(lattice.furthest, end)
    return 0


cdef int gather_overflow(Lattice* lattice) except -1 nogil:
    """Join the overflow that ends at the current position to the arrivals from its stop."""
    cdef size_t i, kept = 0, most = lattice.arrival_count + lattice.overflow_count + LANES
    cdef Arrival* gathered = <Arrival*>scratch(lattice.work, GATHERED, most * sizeof(Arrival))
    memcpy(gathered, lattice.arrivals, lattice.arrival_count * sizeof(Arrival))
    lattice.arrivals = gathered
    lattice.first_overflow = PY_SSIZE_T_MAX
    for i in range(lattice.overflow_count):
        if lattice.overflow[i].end == lattice.position:
            gathered[lattice.arrival_count] = lattice.overflow[i].arrival
            lattice.arrival_count += 1
        else:
            lattice.first_overflow = min(lattice.first_overflow, lattice.overflow[i].end)
            lattice.overflow[kept] = lattice.overflow[i]
            kept += 1
    lattice.overflow_count = kept
    return 0


cdef void drop_hopeless(Lattice* lattice, const uint16_t* catch_ups, size_t side) noexcept nogil:
    """Drop the arrivals that are further behind the cheapest than they can catch up, whichever word comes next."""
    cdef Arrival* arrivals = lattice.arrivals
    cdef size_t i, kept = 0
    cdef Key leader = <Key>-1
    for i in range(lattice.arrival_count):  # with the right ID in the node's place, the minimum tells it with no branch
        leader = min(leader, with_node(arrivals[i].key, arrivals[i].right_id))
    cdef const uint16_t* on_leader = catch_ups + min(<size_t>node_of(leader), side - 1) * side
    cdef Arrival arrival
    for i in range(lattice.arrival_count):  # each is written, and counted only if it stays
        copy_arrival(&arrival, arrivals + i)
        copy_arrival(arrivals + kept, &arrival)
        kept += cost_of(arrival.key) - cost_of(leader) <= on_leader[min(arrival.right_id, side - 1)]
    lattice.arrival_count = kept
    pad_arrivals(lattice)


cdef int empty_ring(Lattice* lattice) except -1 nogil:
    """Make the overflow hold every arrival that lies ahead, so that one loop can change them all."""
    cdef Py_ssize_t end
    cdef Stop* stop
    for end in range(lattice.position + 1, lattice.position + RING):
        stop = stop_at(lattice, end)
        if stop.count:
            put_aside(lattice, stop.arrivals, stop.count, end)
            stop.count = stop.kin = 0
    return 0


cdef int rebase(Lattice* lattice) except -1 nogil:
    """Make the costs that lie ahead relative to that of a current arrival. Only their differences count."""
    cdef uint32_t cost = cost_of(lattice.arrivals[0].key)
    cdef size_t i
    empty_ring(lattice)
    for i in range(lattice.overflow_count):
        lattice.overflow[i].arrival.key = plus(lattice.overflow[i].arrival.key, -<int64_t><int32_t>cost)
    lattice.base_cost += cost
    return 0


cdef Py_ssize_t settle(Lattice* lattice) except -1 nogil:
    """The last node that every open path goes through. The later nodes on such paths are marked OPEN.

    Call `forget_before` next, and then `move_on`: the marks may have taken the place of the current arrivals.
    """
    empty_ring(lattice)
    cdef uint32_t* marks = <uint32_t*>scratch(lattice.work, GATHERED, lattice.node_count * sizeof(uint32_t))
    cdef size_t i, node, paths = 0
    memset(marks, CLOSED, lattice.node_count * sizeof(uint32_t))
    for i in range(lattice.overflow_count):
        node = node_of(lattice.overflow[i].arrival.key)
        paths += marks[node] == CLOSED
        marks[node] = OPEN
    for i in range(lattice.node_count - 1, 0, -1):
        if marks[i] == OPEN:
            if paths == 1:
                return i
            node = lattice.nodes[i].previous
            paths -= marks[node] == OPEN  # two paths have met
            marks[node] = OPEN
    return 0


cdef void forget_before(Lattice* lattice, size_t settled) noexcept nogil:
    """Make `settled` node 0, and keep only the OPEN nodes after it, in order."""
    cdef Node* nodes = lattice.nodes
    cdef uint32_t* marks = <uint32_t*>lattice.work.scratch[GATHERED].data  # an open node's becomes its new number
    cdef Arrival* arrival
    cdef size_t i, kept = 1
    nodes[0] = nodes[settled]
    marks[settled] = 0
    for i in range(settled + 1, lattice.node_count):
        if marks[i] != CLOSED:
            nodes[kept] = Node(marks[nodes[i].previous], nodes[i].lexeme, nodes[i].begin)
            marks[i] = <uint32_t>kept
            kept += 1
    lattice.node_count = kept
    for i in range(lattice.overflow_count):
        arrival = &lattice.overflow[i].arrival
        arrival.key = with_node(arrival.key, marks[node_of(arrival.key)])
