"""The two passes over symbols on disk that `streaming.py` is made of."""

cimport cython
from cpython.array cimport array
from libc.stdint cimport uint32_t, uint64_t

from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release
from leantok._native.heap cimport Rank
from leantok.subword.training.bpe.pairs cimport Match, PairTable, find
from leantok.subword.training.bpe.symbols cimport (
    MOST_PAIRS,
    ORIGIN,
    Joint,
    Symbols,
    Tape,
    Weight,
    Window,
    id_of,
    join,
    pair_key,
    symbol_of,
    tape_of,
    weight_at,
)
from leantok.subword.training.counting.records cimport flush_record, take_block, write_varint


def cut_fragments(Symbols symbols not None, PairTable table not None):
    """A block of tokenized records: each longest stretch of `symbols` in which `table` keeps every pair."""
    cdef Buffer out = Buffer(NULL, 0, 0), fragment = Buffer(NULL, 0, 0)
    cdef const Weight* weight = <const Weight*>symbols.weights.data
    cdef Window window
    cdef Match[MOST_PAIRS] matches
    cdef size_t last = 0  # where the fragment's last token starts
    cdef int i, at
    window.resume = ORIGIN
    try:
        with nogil:
            while symbols.read(&window):
                for i in range(table.match(&window, matches)):
                    at = matches[i].index
                    if window.positions[at] != last:
                        flush_record(&out, &fragment, weight.count)
                        weight = weight_at(weight, window.positions[at])
                        write_varint(&fragment, id_of(window.symbols[at]))
                    write_varint(&fragment, id_of(window.symbols[at + 1]))
                    last = window.positions[at + 1]
            flush_record(&out, &fragment, weight.count)
        return take_block(&out)
    finally:
        release(&out)
        release(&fragment)


cdef struct Link:   # a place where a merge is due
    uint32_t place
    uint32_t next   # 0 at the end of the chain: link 0 is in none, and stands in for the last of an empty one


cdef struct Chain:  # one merge's places. They rise, because one scan or one earlier merge finds them all.
    uint32_t first
    uint32_t last


cdef inline int chain_up(Buffer* links, Chain* chain, size_t place) except -1 nogil:
    cdef Link link = Link(place, 0)
    cdef uint32_t number = links.size // sizeof(Link)
    append(links, &link, sizeof(Link))
    (<Link*>links.data)[chain.last].next = number
    if chain.first == 0:
        chain.first = number
    chain.last = number
    return 0


@cython.final
cdef class Replay:
    """Makes known `merges`, flat left and right IDs of which the first gets `first_id`, in any Symbols."""

    cdef array merges
    cdef Py_ssize_t count
    cdef uint32_t first_id
    cdef PairTable numbers  # a pair's note is the number of its merge

    def __init__(self, array merges not None, uint32_t first_id):
        cdef Py_ssize_t i, count = len(merges) // 2
        self.merges, self.count, self.first_id = merges, count, first_id
        self.numbers = PairTable(2 * count)
        for i in range(count):
            pair = self.numbers.offer(Rank(key=self.key(i), count=1), 0)
            pair.note = i
        self.numbers.build_sieve(self.numbers.floor, count)

    cdef inline uint64_t key(self, Py_ssize_t number) noexcept nogil:
        cdef const uint32_t* ids = self.merges.data.as_uints + 2 * number
        return pair_key(symbol_of(ids[0]), symbol_of(ids[1]))

    def apply(self, Symbols symbols not None):
        """One scan chains up the places of each merge, and then the merges are made in their order."""
        cdef Link stand_in = Link(0, 0)
        cdef Buffer links = Buffer(NULL, 0, 0)
        cdef Chain* chains = <Chain*>allocate_zeroed(self.count, sizeof(Chain))
        cdef Window window
        cdef Match[MOST_PAIRS] matches
        cdef Py_ssize_t i
        window.resume = ORIGIN
        try:
            with nogil:
                append(&links, &stand_in, sizeof(Link))
                while symbols.read(&window):
                    for i in range(self.numbers.match(&window, matches)):
                        chain_up(&links, &chains[matches[i].pair.note], matches[i].position)
                for i in range(self.count):
                    if chains[i].first:
                        symbols.tokens -= self.follow(i, tape_of(symbols), chains, &links)
        finally:
            free(chains)
            release(&links)

    cdef Py_ssize_t follow(self, Py_ssize_t number, Tape tape, Chain* chains, Buffer* links) except -1 nogil:
        """Merge along one chain, chain up the later merges that this makes due, and return how many places merged."""
        cdef uint32_t symbol = symbol_of(self.first_id + number)
        cdef uint64_t key = self.key(number)
        cdef Link link = Link(0, chains[number].first)
        cdef Joint joint
        cdef Py_ssize_t joined = 0
        while link.next:
            link = (<Link*>links.data)[link.next]
            if join(tape, link.place, key, symbol, &joint):
                joined += 1
                pair = find(self.numbers, pair_key(joint.left, symbol))
                if pair.rank.key:
                    chain_up(links, &chains[pair.note], joint.before)
                pair = find(self.numbers, pair_key(symbol, joint.right))
                if pair.rank.key:
                    chain_up(links, &chains[pair.note], link.place)
        return joined
