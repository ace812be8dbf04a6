"""Packing words into the tables of a Dictionary.

States are placed children first. By then a state's arcs are known in full, so one that equals a state already placed
takes that one's base: the double array comes out as a minimal automaton, with common endings stored once.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from leantok._native.bits cimport GOLDEN_RATIO, mix, trailing_zeros
from leantok._native.bitset cimport set_bit
from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release, reserve
from leantok._native.hash_table cimport HashTable, find_slot, new_table
from leantok._native.interrupt cimport check_interrupt
from leantok.words.lexicon.automaton cimport (
    BASE_BITS, CODE_POINTS, LABEL_BITS, NO_WORD, PAGE_BITS, RANK_BITS, UNSTATED, Arc, Automaton, arc_label, label_of,
    make_arc,
)
from leantok.words.lexicon.trie cimport VACANT, Node, Trie, character_of, child_count, table_size

import struct

cdef enum:
    WIDE = 12               # arcs; a state with so many is hard to place, and unlikely to have a twin
    WORD_BITS = 64          # of a bit set, which is how many bases are tried at once
    COUNT_CLASSES = 64      # states search from a place of their own for each number of arcs below this
    LOOK_BACK = 512         # slots; holes further behind the last fit are given up
    LOOK_BACK_SPANS = 32    # and, for a state of several arcs, this many spans of the alphabet more
    MARGIN = 256            # slots; the bit sets are read two words past a base
    INTERRUPT_EVERY = 65536  # trie nodes


def pack_entries(entries):
    """The sections of a dictionary of `entries`."""
    cdef Trie trie = Trie()
    cdef dict ranks = {0: NO_WORD, None: UNSTATED}
    cdef dict details = {}
    total = 0
    for entry in entries:
        word, frequency = entry.surface, entry.frequency
        if entry.row is not None:
            raise ValueError(f"a word list cannot hold the MeCab row of {word!r}; give such entries as words=")
        if entry.pos or entry.lemma or entry.reading or entry.cost is not None:
            details[word] = entry.pos, entry.lemma, entry.reading, entry.cost
        trie.put(<str>word, ranks.setdefault(frequency, len(ranks)))
        total += 1 if frequency is None else frequency
        if len(ranks) > 1 << RANK_BITS:
            raise ValueError(f"a dictionary has at most {(1 << RANK_BITS) - 2:,} different frequencies")
    if total >> 64:
        raise ValueError(f"the frequencies add up to {total}, but their sum must be under 2**64")
    automaton, root_base, prefix_count = pack_trie(trie)
    sections = {
        "summary": struct.pack("<5Q", root_base, trie.count, prefix_count, trie.longest, total),
        "pages": automaton["pages"],
        "labels": automaton["labels"],
        "frequencies": struct.pack(f"<{len(ranks)}Q", 0, 1, *list(ranks)[2:]),
        "arcs": automaton["arcs"],
    }
    if details:
        from leantok.words.lexicon.details import pack_details

        sections["details"] = pack_details(details)
    return sections


def pack_in_order(words):
    """The sections of an automaton alone, the base of its root, and the rank of the first word. The rest follow it."""
    cdef Trie trie = Trie()
    cdef uint32_t rank = UNSTATED
    for word in words:
        rank += 1
        if rank >> RANK_BITS:
            raise ValueError(f"an automaton has at most {(1 << RANK_BITS) - 2:,} ranks")
        trie.put(<str?>word, rank)
    if rank == UNSTATED:
        trie.put(" ", NO_WORD)  # a walk needs an arc to look at
    automaton, root_base, _ = pack_trie(trie)
    return automaton, root_base, UNSTATED + 1


cdef tuple pack_trie(Trie trie):
    """The sections of its automaton, the base of the root, and the number of different beginnings of words."""
    pages, labels = alphabet_tables(trie)
    cdef Packer packer = Packer(trie, pages, labels)
    packer.reserve_wide_states()
    with nogil:
        packer.place_all()
    arcs = PyBytes_FromStringAndSize(packer.arcs.data, packer.extent * sizeof(Arc))
    return {"arcs": arcs, "pages": pages, "labels": labels}, packer.root_base, packer.prefix_count


cdef tuple alphabet_tables(Trie trie):
    """The two tables from characters to labels. Frequent characters get small labels, so that states are compact."""
    cdef const Node* nodes = <const Node*>trie.nodes.data
    cdef uint32_t* counts = <uint32_t*>allocate_zeroed(CODE_POINTS, sizeof(uint32_t))
    cdef size_t i, last = 0
    cdef list alphabet = []
    try:
        for i in range(1, trie.nodes.size // sizeof(Node)):
            if nodes[i].key != VACANT:  # released tables count too, which only blurs the order a little
                counts[character_of(nodes + i)] += 1
                last = max(last, character_of(nodes + i))
        for i in range(last + 1):
            if counts[i]:
                alphabet.append((-<Py_ssize_t>counts[i], i))
    finally:
        free(counts)
    if len(alphabet) >> LABEL_BITS:
        raise ValueError(f"a dictionary has at most {(1 << LABEL_BITS) - 1:,} different characters")
    pages = [0] * <Py_ssize_t>((last >> PAGE_BITS) + 1)
    labels = [0] * (1 << PAGE_BITS)
    for label, (_, character) in enumerate(sorted(alphabet), 1):
        page, place = divmod(character, 1 << PAGE_BITS)
        if not pages[page]:
            pages[page] = len(labels) >> PAGE_BITS
            labels += [0] * (1 << PAGE_BITS)
        labels[pages[page] << PAGE_BITS | place] = label
    return struct.pack(f"<{len(pages)}H", *pages), struct.pack(f"<{len(labels)}I", *labels)


cdef struct Visit:      # a trie node on the path from the root
    const Node* node
    size_t children
    size_t done         # children whose arcs are finished


cdef packed struct Placed:  # a state in the double array
    uint64_t key            # a hash of its arcs, above their number
    uint32_t base


cdef class Packer:
    cdef const Node* nodes
    cdef Automaton alphabet     # only its label tables are set
    cdef size_t label_count
    cdef Buffer arcs            # Arc: the double array
    cdef Buffer full_slots      # a bit for each slot of `arcs`
    cdef Buffer taken_bases     # likewise; two states never share a base, so a label identifies its state
    cdef size_t extent          # one past the last full slot
    cdef size_t search_from[COUNT_CLASSES]  # by a state's arc count: wide states skip the crowded front
    cdef uint32_t* reserved     # by trie node: the base of a wide state
    cdef HashTable placed       # of Placed
    cdef Buffer path            # Visit
    cdef Buffer finished        # Arc: those of the states on the path, as far as they are known
    cdef size_t root_base
    cdef size_t prefix_count    # trie nodes finished

    def __cinit__(self, Trie trie not None, bytes pages not None, bytes labels not None):
        """The arguments are borrowed: they must outlive the packer."""
        self.nodes = <const Node*>trie.nodes.data
        self.alphabet.pages = <const uint16_t*><const char*>pages
        self.alphabet.page_count = len(pages) // sizeof(uint16_t)
        self.alphabet.labels = <const uint32_t*><const char*>labels
        self.label_count = len(labels) // sizeof(uint32_t)
        cdef size_t i, parents = 0, node_count = trie.nodes.size // sizeof(Node)
        for i in range(node_count):
            parents += table_size(self.nodes + i) != 0
        self.placed = new_table(parents * 4 // 3 + 1, sizeof(Placed))
        self.reserved = <uint32_t*>allocate_zeroed(node_count, sizeof(uint32_t))
        reserve(&self.finished, sizeof(Arc))  # so that even a first leaf has an address for its arcs
        self.make_room()

    def __dealloc__(self):
        release(&self.arcs)
        release(&self.full_slots)
        release(&self.taken_bases)
        release(&self.path)
        release(&self.finished)
        free(self.placed.slots)
        free(self.reserved)

    cdef int reserve_wide_states(self) except -1:
        """Find places for the states with many arcs, widest first, while the array is still empty enough for them."""
        cdef list wide = [], waiting = [0]
        cdef const Node* node
        cdef size_t i, index, count
        cdef Arc arc
        while waiting:
            index = waiting.pop()
            count = child_count(self.nodes, self.nodes + index)
            if count >= WIDE:
                wide.append((-<Py_ssize_t>count, len(wide), index))
            for i in range(self.nodes[index].table, self.nodes[index].table + count):
                if table_size(self.nodes + i):
                    waiting.append(i)
        for _, _, index in sorted(wide):
            check_interrupt()
            node = self.nodes + index
            count = child_count(self.nodes, node)
            for i in range(count):
                arc = label_of(&self.alphabet, character_of(self.nodes + node.table + i))
                append(&self.finished, &arc, sizeof(Arc))
            self.reserved[index] = self.reserve_base(<Arc*>self.finished.data, count)
            self.finished.size = 0
        return 0

    cdef int place_all(self) except -1 nogil:
        """Walk the trie depth first, and place each node's state on the way back up."""
        cdef Visit* visit
        cdef const Arc* arcs
        cdef size_t base
        cdef Arc arc
        self.enter(self.nodes)
        while True:
            visit = <Visit*>(self.path.data + self.path.size) - 1
            if visit.done < visit.children:
                visit.done += 1
                self.enter(self.nodes + visit.node.table + visit.done - 1)
                continue
            self.finished.size -= visit.children * sizeof(Arc)
            arcs = <Arc*>(self.finished.data + self.finished.size)  # popped, but intact until the next append
            base = self.reserved[visit.node - self.nodes]
            if base:
                self.store(base, arcs, visit.children)
            elif visit.children:
                base = self.base_for(arcs, visit.children)
            self.path.size -= sizeof(Visit)
            if not self.path.size:
                self.root_base = base
                return 0
            arc = make_arc(label_of(&self.alphabet, character_of(visit.node)), visit.node.value, base)
            append(&self.finished, &arc, sizeof(Arc))
            self.prefix_count += 1
            if self.prefix_count % INTERRUPT_EVERY == 0:
                check_interrupt()

    cdef int enter(self, const Node* node) except -1 nogil:
        cdef Visit visit = Visit(node, child_count(self.nodes, node), 0)
        return append(&self.path, &visit, sizeof(Visit))

    cdef size_t base_for(self, const Arc* arcs, size_t count) except 0 nogil:
        """The base of the state with these arcs, which is placed now unless its like already is."""
        cdef uint64_t digest = count
        cdef size_t i
        for i in range(count):
            digest = mix(digest ^ arcs[i], GOLDEN_RATIO)
        cdef uint64_t key = digest << LABEL_BITS | count
        cdef Placed* state = <Placed*>find_slot(self.placed, key)
        while state.key:
            if self.holds(state.base, arcs, count):
                return state.base
            key += 1 << LABEL_BITS  # other arcs have this hash, so these take the next
            state = <Placed*>find_slot(self.placed, key)
        state[0] = Placed(key, self.reserve_base(arcs, count))
        self.store(state.base, arcs, count)
        return state.base

    cdef size_t reserve_base(self, const Arc* arcs, size_t count) except 0 nogil:
        cdef size_t i, base = self.free_base(arcs, count)
        set_bit(<uint8_t*>self.taken_bases.data, base)
        for i in range(count):
            set_bit(<uint8_t*>self.full_slots.data, base + arc_label(arcs[i]))
            self.extent = max(self.extent, base + arc_label(arcs[i]) + 1)
        self.make_room()
        return base

    cdef void store(self, size_t base, const Arc* arcs, size_t count) noexcept nogil:
        cdef size_t i
        for i in range(count):
            (<Arc*>self.arcs.data)[base + arc_label(arcs[i])] = arcs[i]

    cdef bint holds(self, size_t base, const Arc* arcs, size_t count) noexcept nogil:
        cdef size_t i
        for i in range(count):
            if (<Arc*>self.arcs.data)[base + arc_label(arcs[i])] != arcs[i]:
                return False
        return True

    cdef size_t free_base(self, const Arc* arcs, size_t count) noexcept nogil:
        """The first base at which all of `arcs` fit, trying a word's worth of bases at a time."""
        cdef size_t* first_slot = self.search_from + min(count, <size_t>COUNT_CLASSES - 1)
        cdef size_t i, lowest = self.label_count
        for i in range(count):
            lowest = min(lowest, <size_t>arc_label(arcs[i]))
        cdef size_t base = max(first_slot[0], lowest + 1) - lowest
        cdef size_t look_back = LOOK_BACK + (LOOK_BACK_SPANS * self.label_count if count > 1 else 0)
        cdef uint64_t fitting   # bit n: `base + n` is still possible
        while True:
            fitting = ~bits_at(&self.taken_bases, base)
            for i in range(count):
                fitting &= ~bits_at(&self.full_slots, base + arc_label(arcs[i]))
                if not fitting:
                    break
            if fitting:
                base += trailing_zeros(fitting)
                if base + lowest > first_slot[0] + look_back:
                    first_slot[0] = base + lowest - look_back
                return base
            base += WORD_BITS

    cdef int make_room(self) except -1 nogil:
        """Grow the arrays, so that a state placed past all the others still lies inside them."""
        if self.extent >= (1 << BASE_BITS) - 1:
            with gil:
                raise ValueError(f"a dictionary has at most {1 << BASE_BITS:,} arcs, about ten million words")
        cdef size_t slots = self.extent + self.label_count + MARGIN
        extend_with_zeros(&self.arcs, slots * sizeof(Arc))
        extend_with_zeros(&self.full_slots, slots // 8)
        return extend_with_zeros(&self.taken_bases, slots // 8)


cdef inline int extend_with_zeros(Buffer* buffer, size_t size) except -1 nogil:
    if size > buffer.size:
        reserve(buffer, size - buffer.size)
        memset(buffer.data + buffer.size, 0, size - buffer.size)
        buffer.size = size
    return 0


cdef inline uint64_t bits_at(const Buffer* bits, size_t index) noexcept nogil:
    """The 64 bits from `index` on."""
    cdef const uint64_t* words = <const uint64_t*>bits.data + index // WORD_BITS
    cdef size_t skipped = index % WORD_BITS
    # Two shifts, because C does not define one by all 64 bits.
    return (words[0] >> skipped) | (words[1] << 1 << (WORD_BITS - 1 - skipped))
