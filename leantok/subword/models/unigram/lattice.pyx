"""The Viterbi search: the automaton finds every piece in a window, and one pass keeps the best path to each place.

Sums are made in the order and the precision of the library whose rules apply, since their rounding decides ties.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove

from leantok._native.bits cimport prefetch
from leantok._native.buffer cimport release, reserve
from leantok.subword.models.token_search cimport read_label
from leantok.subword.vocab.tokens cimport NOTHING
from leantok.words.lexicon.automaton cimport NO_WORD, Arc, arrive, checked_rank, depart, follow_blindly

ctypedef fused score_t:
    float   # sentencepiece's
    double  # tokenizers'


cdef void release_lattice(Lattice* lattice) noexcept nogil:
    release(&lattice.found)
    release(&lattice.edges)
    release(&lattice.links)


cdef const uint8_t* read_text(const Pieces* pieces, Lattice* lattice, const uint8_t* text, const uint8_t* stop,
                              Py_ssize_t most) noexcept nogil:
    """Add characters until the window has `most`, or the text stops. Returns how far that is."""
    cdef Automaton automaton = pieces.automaton  # a copy, which the stores below cannot change, stays in registers
    cdef bint by_byte = pieces.by_byte
    cdef Py_ssize_t length = lattice.length
    while text < stop and length < most:
        text = read_label(&automaton, by_byte, text, stop, lattice.labels + length)
        length += 1
    lattice.labels[length] = 0
    lattice.length = length
    return text


cdef int find_edges(const Pieces* pieces, Lattice* lattice, size_t starts, size_t reached) except -1 nogil:
    """List the pieces that begin at the first `starts` places. Paths have `reached` that place so far, and no other."""
    lattice.links.size = lattice.unsettled * sizeof(Link)
    reserve(&lattice.links, (lattice.length + 1) * sizeof(Link))
    if pieces.as_sentencepiece:
        open_places(<float*>lattice.totals, window_links(lattice), reached + 1, lattice.length + 1)
    else:
        open_places(lattice.totals, window_links(lattice), reached + 1, lattice.length + 1)

    lattice.found.size = 0
    reserve(&lattice.found, starts * sizeof(Edge))
    cdef size_t length, walking = first_round(pieces, lattice, starts)
    for length in range(2, <size_t>pieces.longest + 1):
        if not walking:
            break
        reserve(&lattice.found, walking * sizeof(Edge))
        walking = next_round(pieces, lattice, walking, length)
    return sort_edges(pieces, lattice, starts)


cdef inline void open_places(score_t* totals, Link* links, size_t first, size_t stop) noexcept nogil:
    cdef size_t place
    for place in range(first, stop):
        totals[place] = -INFINITY
    for place in range(first, stop):
        links[place] = make_link(NO_WORD, 1)


# A walk begins at each place, and all take one step in a round, so that they wait for memory together.
# Until the edges are sorted, `first_edges[place + 1]` counts those at `place`.

cdef inline size_t first_round(const Pieces* pieces, Lattice* lattice, size_t starts) noexcept nogil:
    """Each character is an edge, known or not. Returns how many walks go on."""
    cdef Automaton automaton = pieces.automaton
    cdef Edge* edges = <Edge*>lattice.found.data
    cdef size_t start, going_on = 0
    cdef Arc arc
    for start in range(starts):
        arc = follow_blindly(&automaton, automaton.root, lattice.labels[start])
        edges[start] = Edge(start, make_link(checked_rank(&automaton, arc), 1))
        lattice.first_edges[start + 1] = 1
        going_on += depart(&automaton, lattice.walkers + going_on, start, arc, lattice.labels[start + 1])
    lattice.found.size = starts * sizeof(Edge)
    return going_on


cdef inline size_t next_round(const Pieces* pieces, Lattice* lattice, size_t walking, size_t length) noexcept nogil:
    """Find the pieces of this length. Returns how many walks go on."""
    cdef Automaton automaton = pieces.automaton
    cdef Edge* edge = <Edge*>(lattice.found.data + lattice.found.size)
    cdef const uint32_t* labels = lattice.labels + length
    cdef size_t i, rank, going_on = 0
    cdef Walker walker
    cdef Arc arc
    for i in range(walking):
        walker = lattice.walkers[i]
        arc = arrive(&automaton, walker, (labels - 1)[walker.start])
        rank = checked_rank(&automaton, arc)
        edge[0] = Edge(walker.start, make_link(rank, length))  # kept only if `edge` moves on, which saves a branch
        edge += rank != NO_WORD
        lattice.first_edges[walker.start + 1] += rank != NO_WORD
        going_on += depart(&automaton, lattice.walkers + going_on, walker.start, arc, labels[walker.start])
    lattice.found.size = <char*>edge - lattice.found.data
    return going_on


cdef inline int sort_edges(const Pieces* pieces, Lattice* lattice, size_t starts) except -1 nogil:
    """By counting. One flat list is quicker to go through than a loop at each start, whose end would be a guess."""
    reserve(&lattice.edges, lattice.found.size)
    cdef const Edge* found = <const Edge*>lattice.found.data
    cdef Edge* edges = <Edge*>lattice.edges.data
    cdef uint32_t* next_index = lattice.first_edges + 1  # each ends as the index of the next place's first edge
    cdef size_t i, count, before = 0
    cdef Edge edge
    for i in range(starts):
        count = next_index[i]
        next_index[i] = before
        before += count
    for i in range(before):
        edge = found[i]
        count = next_index[edge.start]
        next_index[edge.start] = count + 1
        edges[count] = edge
        prefetch(row_of(pieces, edge.link))
    return 0


cdef int relax(const Pieces* pieces, Lattice* lattice, size_t first, size_t stop, double* total) except -1 nogil:
    """Extend the best paths by the edges from `first` to `stop`. `total` is that at the one, and then at the other."""
    if pieces.as_sentencepiece:
        total[0] = relax_edges(pieces, lattice, <float*>lattice.totals, first, stop, <float>total[0])
    else:
        total[0] = relax_edges(pieces, lattice, lattice.totals, first, stop, total[0])
    if pieces.unknown == NOTHING:
        refuse_unknown(window_links(lattice), first, stop)
    return 0


cdef inline score_t relax_edges(const Pieces* pieces, Lattice* lattice, score_t* totals, size_t first, size_t stop,
                                score_t opening) noexcept nogil:
    """Of equal paths, the one that is found first stays."""
    cdef const uint8_t* scores = pieces.rows + sizeof(uint32_t)
    cdef const Edge* edges = <const Edge*>lattice.edges.data
    cdef Link* links = window_links(lattice)
    cdef score_t score, total, best
    cdef size_t i, end
    cdef Link if_better
    cdef Edge edge
    totals[first] = opening
    for i in range(lattice.first_edges[first], lattice.first_edges[stop]):
        edge = edges[i]
        if score_t is float and fabs(totals[edge.start]) > TOTAL_LIMIT:
            restart_totals(totals, edge.start, lattice.length)
        memcpy(&score, scores + link_rank(edge.link) * (sizeof(uint32_t) + sizeof(score_t)), sizeof(score_t))
        end = edge.start + link_length(edge.link)
        total = totals[edge.start] + score
        best = totals[end]
        if_better = -<Link>(total > best)  # all ones or none: a branch on it would be a guess
        links[end] ^= (links[end] ^ edge.link) & if_better
        totals[end] = best if best > total else total
    return totals[stop]


cdef void restart_totals(score_t* totals, size_t first, size_t last) noexcept nogil:
    cdef score_t offset = totals[first]
    cdef size_t place
    for place in range(first, last + 1):
        totals[place] -= offset


cdef int refuse_unknown(const Link* links, size_t first, size_t last) except -1 nogil:
    """As in tokenizers, it is an error that any path ends in an unknown character, even one that loses later."""
    cdef size_t place
    for place in range(first + 1, last + 1):
        if link_rank(links[place]) == NO_WORD:
            with gil:
                raise ValueError("the text has a character that the vocabulary lacks, and there is no unknown token")
    return 0


cdef float lead_of_path(const Pieces* pieces, const Lattice* lattice, size_t first, size_t stop) noexcept nogil:
    """The least by which a link of the best path beat a rival. For sentencepiece's rules, and under 64 characters."""
    cdef const float* totals = <const float*>lattice.totals
    cdef const Edge* edges = <const Edge*>lattice.edges.data
    cdef const Link* links = window_links(lattice)
    cdef uint64_t on_path = 0  # a bit for each place after `first`
    cdef size_t i, end = stop
    while end > first:
        on_path |= <uint64_t>1 << (end - first)
        end -= link_length(links[end])

    cdef float[2] unless_rival = [INFINITY, 0]  # is added to an edge's lag, which saves a branch that would be a guess
    cdef float lag, lead = INFINITY
    cdef size_t is_rival
    for i in range(lattice.first_edges[first], lattice.first_edges[stop]):
        end = edges[i].start + link_length(edges[i].link)
        is_rival = (on_path >> (end - first)) & (edges[i].link != links[end])
        lag = totals[end] - (totals[edges[i].start] + float_score(pieces, edges[i].link))
        lead = min(lead, lag + unless_rival[is_rival])
    return lead


cdef Py_ssize_t meeting_place(const Lattice* lattice) noexcept nogil:
    """The last place in the first STRIDE that no link leaps over, so that every path goes through it; or 0."""
    cdef const Link* links = window_links(lattice)
    cdef Py_ssize_t place, earliest = lattice.length  # start of a link that ends after `place`
    for place in range(lattice.length, 0, -1):
        if place <= STRIDE and earliest >= place:
            return place
        earliest = min(earliest, place - <Py_ssize_t>link_length(links[place]))
    return 0


cdef void slide(const Pieces* pieces, Lattice* lattice, Py_ssize_t settled) noexcept nogil:
    """Move the window on by STRIDE. Unless the place `settled` is 0, the links before it are dropped."""
    cdef size_t score_size = pieces.row_size - sizeof(uint32_t)
    if settled:
        memmove(lattice.links.data, window_links(lattice) + settled, (lattice.length + 1 - settled) * sizeof(Link))
        lattice.unsettled = -settled
    lattice.unsettled += STRIDE
    lattice.length -= STRIDE
    memmove(lattice.labels, lattice.labels + STRIDE, lattice.length * sizeof(uint32_t))
    memmove(lattice.totals, <char*>lattice.totals + STRIDE * score_size, (lattice.length + 1) * score_size)
