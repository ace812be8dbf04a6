# A frozen word list: a minimal automaton in a double array, read in place. docs/formats.md has the layout.
# The functions are inline because engines call them for every character.

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from leantok._native.bits cimport prefetch

# An arc packs, from the low bits: its label; the rank of the word that it ends; the base of the state that it
# leads to. A state's arcs lie at base + label. No state has base 0, so the arc 0 is dead and leads only to itself.
ctypedef uint64_t Arc

cdef enum:
    LABEL_BITS = 18
    RANK_BITS = 20
    BASE_BITS = 26
    CODE_POINTS = 0x110000
    PAGE_BITS = 8       # code points are mapped to labels a page at a time
    NO_WORD = 0         # the rank of an arc that ends no word
    UNSTATED = 1        # the rank of a word that was listed without a frequency, which counts as 1


cdef struct Automaton:
    const Arc* arcs
    size_t arc_count
    const uint16_t* pages           # for each page of code points, which page of `labels` it uses
    size_t page_count
    const uint32_t* labels          # 0 for a character that no word has; frequent characters get small labels
    const uint64_t* frequencies     # by rank
    const double* log_frequencies   # by rank; minus infinity for no word
    size_t rank_count
    Arc root                        # leads to the start state


cdef inline uint32_t label_of(const Automaton* automaton, uint32_t character) noexcept nogil:
    cdef size_t page = character >> PAGE_BITS
    if page >= automaton.page_count:
        return 0
    cdef size_t first_of_page = <size_t>automaton.pages[page] << PAGE_BITS
    return automaton.labels[first_of_page + (character & ((1 << PAGE_BITS) - 1))]


cdef inline uint32_t arc_label(Arc arc) noexcept nogil:
    return <uint32_t>arc & ((1 << LABEL_BITS) - 1)


cdef inline uint32_t arc_rank(Arc arc) noexcept nogil:
    return <uint32_t>(arc >> LABEL_BITS) & ((1 << RANK_BITS) - 1)


cdef inline size_t arc_base(Arc arc) noexcept nogil:
    return <size_t>(arc >> (LABEL_BITS + RANK_BITS))


cdef inline Arc make_arc(uint64_t label, uint64_t rank, uint64_t base) noexcept nogil:
    return label | rank << LABEL_BITS | base << (LABEL_BITS + RANK_BITS)


cdef inline Arc follow(const Automaton* automaton, Arc arc, uint32_t label) noexcept nogil:
    """The arc with `label` out of the state that `arc` leads to, or 0."""
    cdef size_t slot = arc_base(arc) + label
    if slot >= automaton.arc_count:
        return 0
    arc = automaton.arcs[slot]
    return arc if arc_label(arc) == label else 0


cdef inline Arc if_labelled(Arc arc, uint32_t label) noexcept nogil:
    """`arc if arc_label(arc) == label else 0`, by a mask: a branch here would be mispredicted once in every walk."""
    return arc & -<Arc>(arc_label(arc) == label)


cdef inline Arc follow_blindly(const Automaton* automaton, Arc arc, uint32_t label) noexcept nogil:
    """`follow` without a branch, for an automaton that has arcs."""
    cdef size_t slot = arc_base(arc) + label
    arc = automaton.arcs[slot if slot < automaton.arc_count else 0]  # slot 0 is always empty
    return if_labelled(arc, label)


cdef inline size_t checked_rank(const Automaton* automaton, Arc arc) noexcept nogil:
    """The rank of `arc`, safe to index with even if the file is damaged."""
    cdef size_t rank = arc_rank(arc)
    return rank if rank < automaton.rank_count else 0


# One walk at a time waits for memory at every step, and mispredicts its last. So the engines take the walks from all
# the places of a window a step at a time, in rounds: `depart` asks for an arc, and a round later `arrive` reads it.
# Neither branches.

cdef struct Walker:
    uint32_t slot   # of the arc that it waits for
    uint32_t start  # its place in the window


cdef inline bint depart(
    const Automaton* automaton, Walker* walker, uint32_t start, Arc arc, uint32_t label
) noexcept nogil:
    """Send `walker` on from `arc` by `label`, and say whether that can lead anywhere."""
    cdef size_t slot = arc_base(arc) + label
    slot = slot if slot < automaton.arc_count else 0  # always empty
    prefetch(automaton.arcs + slot)
    walker.slot, walker.start = slot, start
    return (arc_base(arc) != 0) & (label != 0)


cdef inline Arc arrive(const Automaton* automaton, Walker walker, uint32_t label) noexcept nogil:
    """What `follow` would have given when `walker` departed by `label`."""
    return if_labelled(automaton.arcs[walker.slot], label)
