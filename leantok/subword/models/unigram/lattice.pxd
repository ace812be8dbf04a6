from libc.stdint cimport uint8_t, uint32_t

from leantok._native.bits cimport load32
from leantok._native.buffer cimport Buffer
from leantok.words.lexicon.automaton cimport Automaton, Walker

cdef enum:
    MAX_PIECE = 1024  # characters
    STRIDE = 256      # characters that the window moves on by, along a long chunk
    WINDOW = STRIDE + MAX_PIECE
    LENGTH_BITS = 11  # hold MAX_PIECE
    TOTAL_LIMIT = 100_000  # past this, sentencepiece starts its sums again from 0

# A piece on a path: its rank in the automaton, and below that its length in characters.
# A character that is no piece has the rank NO_WORD, and the ID and the score at that rank are the unknown token's.
ctypedef uint32_t Link


cdef struct Pieces:
    Automaton automaton       # it finds no piece whose rank is `rank_count` or more
    const uint8_t* rows       # by rank: an ID, then a score; together, so that they cost one miss of the CPU's cache
    size_t row_size
    const uint32_t* byte_ids  # of each fallback byte, or NOTHING
    uint32_t unknown          # NOTHING if there is no unknown token
    uint32_t token_count
    Py_ssize_t longest        # in characters
    bint as_sentencepiece     # scores and their sums are then floats; else doubles, as in tokenizers
    bint by_byte              # each byte counts as a character, as after ByteLevel


cdef struct Edge:  # a piece that the window has at `start`
    uint32_t start
    Link link


cdef struct Lattice:  # a window on a long chunk, or on several short ones; starts zeroed
    Py_ssize_t length                 # in characters; a place is a number of characters from its start
    uint32_t labels[WINDOW + 1]       # of its characters, and 0 after each chunk
    Walker walkers[WINDOW]
    Buffer found                      # Edge, in the order of their lengths
    Buffer edges                      # Edge, in the order of their starts
    uint32_t first_edges[WINDOW + 1]  # the index there of the first edge at each place
    double totals[WINDOW + 1]         # of the scores on the best path to each place; an array of floats, if they are
    Buffer links                      # the last Link of that path, for the `unsettled` places and then the window's
    Py_ssize_t unsettled              # places that the window has left, and whose path is not yet written


cdef void release_lattice(Lattice* lattice) noexcept nogil
cdef const uint8_t* read_text(const Pieces* pieces, Lattice* lattice, const uint8_t* text, const uint8_t* stop,
                              Py_ssize_t most) noexcept nogil
cdef int find_edges(const Pieces* pieces, Lattice* lattice, size_t starts, size_t reached) except -1 nogil
cdef int relax(const Pieces* pieces, Lattice* lattice, size_t first, size_t stop, double* total) except -1 nogil
cdef float lead_of_path(const Pieces* pieces, const Lattice* lattice, size_t first, size_t stop) noexcept nogil
cdef Py_ssize_t meeting_place(const Lattice* lattice) noexcept nogil
cdef void slide(const Pieces* pieces, Lattice* lattice, Py_ssize_t settled) noexcept nogil


cdef inline Link make_link(uint32_t rank, uint32_t length) noexcept nogil:
    return rank << LENGTH_BITS | length


cdef inline uint32_t link_rank(Link link) noexcept nogil:
    return link >> LENGTH_BITS


cdef inline uint32_t link_length(Link link) noexcept nogil:
    return link & ((1 << LENGTH_BITS) - 1)


cdef inline Link* window_links(const Lattice* lattice) noexcept nogil:
    """By place in the window."""
    return <Link*>lattice.links.data + lattice.unsettled


cdef inline const uint8_t* row_of(const Pieces* pieces, Link link) noexcept nogil:
    return pieces.rows + link_rank(link) * pieces.row_size


cdef inline uint32_t id_of(const Pieces* pieces, Link link) noexcept nogil:
    return load32(row_of(pieces, link))


cdef inline float float_score(const Pieces* pieces, Link link) noexcept nogil:
    """Under sentencepiece's rules."""
    return (<const float*>row_of(pieces, link))[1]
