"""Finding the seed pieces in the text, once. `lattices.pxd` says what is kept of that."""

cimport cython
from cpython.array cimport array
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport prefetch
from leantok._native.buffer cimport Buffer, allocate, append, release, reserve
from leantok._native.hash_table cimport HashTable, find_slot, home_slot, new_table
from leantok._native.pages cimport give_back, give_back_buffer
from leantok.subword.training.counting.records cimport (
    MAX_VARINT,
    Reader,
    Record,
    put_varint,
    read_record,
    read_varint,
    reader,
    take_block,
    write_record,
)

cdef enum:
    ROOT = 0
    CHARACTER_BITS = 21
    FEWEST_SLOTS = 16


cdef packed struct Node:  # of the trie, which is a hash table of these; a node's number is its slot plus one
    uint64_t key          # its parent's number and its character; 0 in a free slot
    uint32_t piece        # that ends here, or NO_PIECE


cdef struct Walk:         # from one place of a chunk, backwards
    uint32_t last         # the character that it began with
    uint32_t next         # and the one that it is to read
    uint32_t node


cdef struct Spelling:     # where a piece's IDs are in a buffer
    size_t start
    size_t size


def trie_memory(bytes pieces not None):
    """About the most that a SuffixTrie of these pieces takes, with what it makes of them."""
    return len(pieces) * (sizeof(Node) + 2 * ENTRY_SIZE)


def spell_merges(array merges not None, uint32_t letters):
    """A block with a record for each merge of `letters` characters: its characters' IDs, in the order of the merges."""
    cdef size_t i, count = letters + len(merges) // 2, start
    cdef Spelling* spellings = <Spelling*>allocate(count, sizeof(Spelling))
    cdef Buffer out = Buffer(NULL, 0, 0), ids = Buffer(NULL, 0, 0)
    cdef Spelling left, right
    try:
        for i in range(letters):  # the characters are written too, for the merges to copy
            reserve(&out, MAX_VARINT)
            spellings[i].start = out.size
            put_varint(&out, i)
            spellings[i].size = out.size - spellings[i].start
        start = out.size
        for i in range(letters, count):
            left = spellings[merges.data.as_uints[2 * (i - letters)]]
            right = spellings[merges.data.as_uints[2 * (i - letters) + 1]]
            ids.size = 0
            append(&ids, out.data + left.start, left.size)
            append(&ids, out.data + right.start, right.size)
            write_record(&out, ids.data, ids.size, 1)
            spellings[i] = Spelling(out.size - ids.size, ids.size)
        return out.data[start:out.size]
    finally:
        give_back(spellings, count * sizeof(Spelling))
        give_back_buffer(&out)
        release(&ids)


def spellings(bytes pieces not None, str characters not None, array numbers not None):
    """The text of each record of `pieces` that `numbers` names."""
    cdef Reader source = reader(pieces), ids
    cdef Record record
    cdef Buffer readers = Buffer(NULL, 0, 0)  # a Reader of each record's IDs
    try:
        while read_record(&source, &record):
            ids = Reader(record.chunk, record.chunk + record.size)
            append(&readers, &ids, sizeof(Reader))
        for number in numbers:
            ids = (<Reader*>readers.data)[<size_t>number]
            letters = []
            while ids.at < ids.end:
                letters.append(characters[read_varint(&ids)])
            yield "".join(letters)
    finally:
        give_back_buffer(&readers)


cdef Py_ssize_t read_characters(const Record* record, Buffer* characters) except -1 nogil:
    """Fill `characters` with the record's IDs, of 32 bits each, and return how many they are."""
    cdef Reader ids = Reader(record.chunk, record.chunk + record.size)
    cdef Py_ssize_t length = 0
    reserve(characters, record.size * sizeof(uint32_t))
    while ids.at < ids.end:
        (<uint32_t*>characters.data)[length] = read_varint(&ids)
        length += 1
    return length


cdef inline uint64_t key_of(uint32_t parent, uint32_t character) noexcept nogil:
    return (<uint64_t>parent << CHARACTER_BITS | character) + 1


@cython.final
cdef class SuffixTrie:
    """`SuffixTrie(pieces)`: the pieces of a block, numbered in its order and spelt backwards. Of equal ones, the first.

    Every character must be a piece. Threads may share it.
    """

    cdef HashTable nodes

    def __cinit__(self, bytes pieces not None):
        cdef size_t slots = len(pieces) // 2 + FEWEST_SLOTS  # most nodes are shared
        while not self.fill(reader(pieces), slots):
            slots += slots // 2

    def __dealloc__(self):
        give_back(self.nodes.slots, self.nodes.count * sizeof(Node))

    cdef inline Node* find(self, uint64_t key) noexcept nogil:
        """The node, or the free slot where it belongs."""
        return <Node*>find_slot(self.nodes, key)

    cdef inline uint32_t number_of(self, const Node* node) noexcept nogil:
        return node - <Node*>self.nodes.slots + 1

    cdef bint fill(self, Reader pieces, size_t slots) except -1 nogil:
        """Start again with so many slots. Returns whether they were enough."""
        cdef Buffer characters = Buffer(NULL, 0, 0)
        cdef Record record
        cdef Node* node = NULL
        cdef size_t used = 0
        cdef uint32_t parent, piece = 0
        cdef uint64_t key
        cdef Py_ssize_t i
        give_back(self.nodes.slots, self.nodes.count * sizeof(Node))
        self.nodes.slots = NULL
        self.nodes = new_table(slots, sizeof(Node))
        try:
            while read_record(&pieces, &record):
                parent = ROOT
                for i in reversed(range(read_characters(&record, &characters))):
                    key = key_of(parent, (<uint32_t*>characters.data)[i])
                    node = self.find(key)
                    if node.key == 0:
                        node.key = key
                        node.piece = NO_PIECE
                        used += 1
                        if used > slots * 3 // 4:
                            return False
                    parent = self.number_of(node)
                node.piece = min(node.piece, piece)
                piece += 1
            return True
        finally:
            release(&characters)

    cdef void find_longest(self, const uint32_t* characters, size_t length, Walk* walks,
                           uint32_t* longest) noexcept nogil:
        """The longest piece that ends with each character. The walks take turns, so that their waits overlap."""
        cdef size_t i, going = length, still_going
        cdef Walk walk
        cdef Node* node
        for i in range(length):
            walks[i] = Walk(i, i, ROOT)
        while going:
            for i in range(going):
                prefetch(home_slot(self.nodes, key_of(walks[i].node, characters[walks[i].next])))
            still_going = 0
            for i in range(going):
                walk = walks[i]
                node = self.find(key_of(walk.node, characters[walk.next]))
                if node.key == 0:
                    continue
                if node.piece != NO_PIECE:
                    longest[walk.last] = node.piece
                if walk.next > 0:
                    walks[still_going] = Walk(walk.last, walk.next - 1, self.number_of(node))
                    still_going += 1
            going = still_going

    def lattices(self, bytes block not None):
        """The lattice of each record of a block of characters' IDs."""
        cdef Reader source = reader(block)
        cdef Record record
        cdef Buffer out = Buffer(NULL, 0, 0), characters = Buffer(NULL, 0, 0)
        cdef Buffer walks = Buffer(NULL, 0, 0), longest = Buffer(NULL, 0, 0)
        cdef size_t i, length
        try:
            with nogil:
                while read_record(&source, &record):
                    length = read_characters(&record, &characters)
                    reserve(&walks, length * sizeof(Walk))
                    reserve(&longest, length * sizeof(uint32_t))
                    self.find_longest(<uint32_t*>characters.data, length, <Walk*>walks.data, <uint32_t*>longest.data)
                    reserve(&out, 2 * MAX_VARINT + length * ENTRY_SIZE)
                    put_varint(&out, record.count)
                    put_varint(&out, length * ENTRY_SIZE)
                    for i in range(length):
                        memcpy(out.data + out.size, <uint32_t*>longest.data + i, ENTRY_SIZE)
                        out.size += ENTRY_SIZE
            return take_block(&out)
        finally:
            give_back_buffer(&out)
            release(&characters)
            release(&walks)
            release(&longest)

    def tails(self, bytes pieces not None):
        """For each record, the longest piece that is a proper suffix of it, or NO_PIECE, in ENTRY_SIZE bytes."""
        cdef Reader source = reader(pieces)
        cdef Record record
        cdef Buffer out = Buffer(NULL, 0, 0), characters = Buffer(NULL, 0, 0)
        cdef Node* node
        cdef uint32_t parent, tail
        cdef Py_ssize_t i
        try:
            with nogil:
                while read_record(&source, &record):
                    parent = ROOT
                    tail = NO_PIECE
                    for i in reversed(range(1, read_characters(&record, &characters))):
                        node = self.find(key_of(parent, (<uint32_t*>characters.data)[i]))
                        if node.piece != NO_PIECE:
                            tail = node.piece
                        parent = self.number_of(node)
                    append(&out, &tail, ENTRY_SIZE)
            return take_block(&out)
        finally:
            release(&out)
            release(&characters)
