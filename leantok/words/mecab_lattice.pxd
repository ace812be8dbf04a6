# The Viterbi lattice of one text. It is built from left to right, and forgets the part whose best path is settled.

from libc.stdint cimport int16_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from leantok._native.buffer cimport out_of_memory
from leantok.words.engine cimport Workspace, scratch
from leantok.words.mecab_dictionary cimport Entry


cdef enum:
    NODES = 0               # the workspace's scratch buffers
    HEADS = 1
    ARRIVALS = 2
    LANES = 4               # arrivals are padded to a multiple of it, which makes their count easier to predict
    FIRST_HEADS = 64
    MAX_NODES = 0x7FFFFFFF


cdef struct Node:           # a candidate word; node 0 is the last settled word, or the start of the text
    uint32_t cost           # of the best path through it. It may wrap: only differences between rivals count
    uint32_t previous       # the node before it on that path
    uint32_t rival          # the next node with the same end, or 0
    uint32_t right_id
    Py_ssize_t end
    const Entry* entry


cdef struct Arrival:        # a node that ends at the current position, packed for the inner loop
    uint64_t key            # relative cost << 32 | ~node. The least key is the cheapest, and the latest of equals
    size_t right_id


cdef struct Lattice:
    Workspace* work
    Node* nodes
    size_t node_count
    size_t node_capacity
    uint32_t* heads         # a ring: by position & head_mask, the first node that ends there, or 0
    size_t head_mask
    Py_ssize_t position     # where the words that are being added attach
    Py_ssize_t furthest     # the last end of any node
    Arrival* arrivals
    size_t arrival_count
    uint32_t base_cost      # what the arrivals' costs are relative to


cdef inline int open_lattice(Lattice* lattice, Workspace* work) except -1 nogil:
    memset(lattice, 0, sizeof(Lattice))
    lattice.work = work
    make_room(lattice, 256, FIRST_HEADS - 1)
    lattice.nodes[0] = Node(0, 0, 0, 0, 0, NULL)
    lattice.node_count = 1
    lattice.arrivals = <Arrival*>scratch(work, ARRIVALS, 64 * sizeof(Arrival))
    lattice.arrivals[0] = Arrival(arrival_key(0, 0), 0)
    pad_arrivals(lattice, 1)
    return 0


cdef inline int make_room(Lattice* lattice, size_t nodes, Py_ssize_t end) except -1 nogil:
    """Prepare for `nodes` more nodes that end at `end`."""
    if lattice.node_count + nodes > lattice.node_capacity:
        lattice.node_capacity = 2 * (lattice.node_count + nodes)
        if lattice.node_capacity > MAX_NODES:
            out_of_memory()
        lattice.nodes = <Node*>scratch(lattice.work, NODES, lattice.node_capacity * sizeof(Node))
    if <size_t>(end - lattice.position) > lattice.head_mask:
        while <size_t>(end - lattice.position) > lattice.head_mask:
            lattice.head_mask = 2 * lattice.head_mask + 1
        lattice.heads = <uint32_t*>scratch(lattice.work, HEADS, (lattice.head_mask + 1) * sizeof(uint32_t))
        link_pending(lattice)
    return 0


cdef inline void link_pending(Lattice* lattice) noexcept nogil:
    """Fill the ring afresh with the nodes that end after the current position."""
    cdef size_t i
    memset(lattice.heads, 0, (lattice.head_mask + 1) * sizeof(uint32_t))
    for i in range(1, lattice.node_count):
        if lattice.nodes[i].end > lattice.position:
            link(lattice, i)


cdef inline void link(Lattice* lattice, size_t node) noexcept nogil:
    cdef uint32_t* head = &lattice.heads[<size_t>lattice.nodes[node].end & lattice.head_mask]
    lattice.nodes[node].rival = head[0]
    head[0] = <uint32_t>node


cdef inline uint64_t arrival_key(uint32_t relative_cost, uint32_t node) noexcept nogil:
    return <uint64_t>(relative_cost ^ 0x80000000U) << 32 | <uint32_t>~node


cdef inline uint32_t node_of(uint64_t key) noexcept nogil:
    return ~<uint32_t>key


cdef inline void pad_arrivals(Lattice* lattice, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(<size_t>LANES - 1):
        lattice.arrivals[count + i] = lattice.arrivals[0]
    lattice.arrival_count = (count + LANES - 1) // LANES * LANES


cdef inline int move_on(Lattice* lattice) except -1 nogil:
    """Go to the next position where nodes end, which must exist, and make those the arrivals."""
    cdef size_t count = 0, capacity = lattice.work.scratch[ARRIVALS].capacity // sizeof(Arrival)
    cdef Py_ssize_t position = lattice.position + 1
    while not lattice.heads[<size_t>position & lattice.head_mask]:
        position += 1
    cdef uint32_t node = lattice.heads[<size_t>position & lattice.head_mask]
    cdef uint32_t base_cost = lattice.nodes[node].cost
    lattice.heads[<size_t>position & lattice.head_mask] = 0
    while node:
        if count + LANES > capacity:
            capacity *= 2
            lattice.arrivals = <Arrival*>scratch(lattice.work, ARRIVALS, capacity * sizeof(Arrival))
        lattice.arrivals[count].key = arrival_key(lattice.nodes[node].cost - base_cost, node)
        lattice.arrivals[count].right_id = lattice.nodes[node].right_id
        count += 1
        node = lattice.nodes[node].rival
    lattice.position, lattice.base_cost = position, base_cost
    pad_arrivals(lattice, count)
    return 0


cdef inline uint64_t paid(const Arrival* arrival, const int16_t* costs) noexcept nogil:
    return arrival.key + (<uint64_t><int64_t>costs[arrival.right_id] << 32)


cdef inline uint64_t best_arrival(const Lattice* lattice, const int16_t* costs) noexcept nogil:
    """The least key once each arrival has paid `costs[its right ID]`. Without a branch, the cache misses overlap."""
    cdef uint64_t best = <uint64_t>-1
    cdef const Arrival* arrival = lattice.arrivals
    cdef const Arrival* stop = arrival + lattice.arrival_count
    while arrival != stop:
        best = min(best, min(paid(arrival, costs), paid(arrival + 1, costs)))
        best = min(best, min(paid(arrival + 2, costs), paid(arrival + 3, costs)))
        arrival += LANES
    return best


cdef inline void add_node(
    Lattice* lattice, const Entry* entry, Py_ssize_t end, uint64_t key, uint32_t cost
) noexcept nogil:
    """Add a word that costs `cost` after the arrival `key`. There must be room."""
    cdef Node* node = &lattice.nodes[lattice.node_count]
    node.cost = lattice.base_cost + (<uint32_t>(key >> 32) ^ 0x80000000U) + cost
    node.previous = node_of(key)
    node.right_id = entry.right_id
    node.end = end
    node.entry = entry
    link(lattice, lattice.node_count)
    lattice.node_count += 1


cdef inline uint32_t settled_node(Lattice* lattice) noexcept nogil:
    """The last node that every open path goes through. It sets `rival` in the later nodes that are on such a path.

    Call `forget_before` next: the ring's chains are gone.
    """
    cdef Node* nodes = lattice.nodes
    cdef size_t i, paths = 0
    for i in range(lattice.node_count):
        nodes[i].rival = nodes[i].end > lattice.position
        paths += nodes[i].rival
    for i in range(lattice.node_count - 1, 0, -1):
        if nodes[i].rival:
            if paths == 1 and nodes[i].end <= lattice.position:
                return <uint32_t>i
            paths -= nodes[nodes[i].previous].rival
            nodes[nodes[i].previous].rival = 1
    return 0


cdef inline void forget_before(Lattice* lattice, uint32_t settled) noexcept nogil:
    """Make `settled` node 0, and keep only the nodes that `settled_node` marked, in order."""
    cdef Node* nodes = lattice.nodes
    cdef size_t i
    cdef uint32_t kept = 1
    nodes[settled].rival = 0
    for i in range(<size_t>settled + 1, lattice.node_count):  # `rival` becomes the new number
        if nodes[i].rival:
            nodes[i].previous = nodes[nodes[i].previous].rival
            nodes[i].rival = kept
            kept += 1
    nodes[0] = nodes[settled]
    for i in range(<size_t>settled + 1, lattice.node_count):
        if nodes[i].rival:
            nodes[nodes[i].rival] = nodes[i]
    lattice.node_count = kept
    link_pending(lattice)
