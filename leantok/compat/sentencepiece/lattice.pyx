"""Every way to cut a text into a Unigram model's pieces. The encoder keeps only the best, and so has no lattice."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport uint8_t, uint32_t

from leantok._native.buffer cimport Buffer, allocate, append, free, release
from leantok._native.text cimport is_continuation
from leantok.subword.vocab.tokens cimport NOTHING, TEXT, find_token, token_size
from leantok.subword.vocab.vocabulary cimport Vocabulary

from leantok.subword.models import pieces as piece_roles

cdef enum:
    BLOCK = 1 << 12  # characters between two looks for Ctrl-C

cdef uint8_t NORMAL = piece_roles.NORMAL, USER_DEFINED = piece_roles.USER_DEFINED
cdef double UNKNOWN_PENALTY = 10    # below the lowest score
cdef double USER_DEFINED_BONUS = 0.1  # the score of such a piece, for each byte after its first


cdef struct Edge:  # a piece in the text; places are counted in characters
    Py_ssize_t start
    uint32_t token
    float score


cdef class ScoredPieces:
    """What a lattice reads of a model. Spaces stand for marks, as in the vocabulary's tables."""

    cdef Vocabulary vocabulary
    cdef tuple owners
    cdef const float* scores
    cdef const uint8_t* roles
    cdef uint32_t unknown
    cdef float unknown_score
    cdef Py_ssize_t longest  # bytes

    def __cinit__(self, Vocabulary vocabulary not None, bytes scores not None, bytes roles not None, uint32_t unknown):
        self.vocabulary, self.owners, self.unknown = vocabulary, (scores, roles), unknown
        self.scores, self.roles = <const float*><const char*>scores, roles
        if not len(scores) // <Py_ssize_t>sizeof(float) == len(roles) == len(vocabulary):
            raise ValueError("each piece needs a score and a role")
        cdef uint32_t token
        cdef double lowest = INFINITY
        for token in range(vocabulary.tokens.count):
            self.longest = max(self.longest, <Py_ssize_t>token_size(&vocabulary.tokens, token))
            if self.roles[token] == NORMAL:
                lowest = min(lowest, self.scores[token])
        self.unknown_score = (0 if lowest == INFINITY else lowest) - UNKNOWN_PENALTY


cdef class Lattice:
    cdef ScoredPieces pieces
    cdef Buffer edges       # by the place where they end, and then from the earliest start
    cdef Py_ssize_t* first  # for each place and one more, the index of the first edge that ends there
    cdef readonly Py_ssize_t length

    def __cinit__(self, ScoredPieces pieces not None, str text not None):
        self.pieces, self.length = pieces, len(text)
        self.first = <Py_ssize_t*>allocate(self.length + 2, sizeof(Py_ssize_t))
        self.first[0] = self.first[1] = 0
        cdef bytes data = text.encode()
        cdef const uint8_t* utf8 = data
        cdef Py_ssize_t block, end, offset = 0
        for block in range(0, self.length, BLOCK):
            with nogil:
                for end in range(block + 1, min(block + BLOCK, self.length) + 1):
                    offset += 1
                    while is_continuation(utf8[offset]):  # a bytes object ends in a zero
                        offset += 1
                    self.add_edges(utf8, offset, end)
                    self.first[end + 1] = self.edges.size // sizeof(Edge)
            PyErr_CheckSignals()

    def __dealloc__(self):
        release(&self.edges)
        free(self.first)

    cdef int add_edges(self, const uint8_t* text, Py_ssize_t stop, Py_ssize_t end) except -1 nogil:
        """Add the pieces that end at the place `end`, which is the offset `stop`."""
        cdef Py_ssize_t offset, characters = 0, earliest = max(0, stop - self.pieces.longest)
        cdef Edge edge = Edge(-1, 0, 0)
        cdef uint32_t token
        for offset in range(earliest, stop):
            characters += not is_continuation(text[offset])
        for offset in range(earliest, stop):
            if is_continuation(text[offset]):
                continue
            token = find_token(&self.pieces.vocabulary.tokens, text + offset, stop - offset, TEXT)
            if token != NOTHING and self.pieces.roles[token] in (NORMAL, USER_DEFINED):
                edge = Edge(end - characters, token, self.pieces.scores[token])
                if self.pieces.roles[token] == USER_DEFINED:
                    edge.score = USER_DEFINED_BONUS * (stop - offset - 1)
                append(&self.edges, &edge, sizeof(Edge))
            characters -= 1
        if edge.start != end - 1:  # the last character is no piece by itself
            edge = Edge(end - 1, self.pieces.unknown, self.pieces.unknown_score)
            append(&self.edges, &edge, sizeof(Edge))
        return 0

    def ending_at(self, Py_ssize_t end):
        """The start, ID and score of each piece that ends at a place."""
        if not 0 <= end <= self.length:
            raise IndexError(f"the text has no place {end}")
        cdef const Edge* edges = <const Edge*>self.edges.data
        return [(edges[i].start, edges[i].token, edges[i].score) for i in range(self.first[end], self.first[end + 1])]

    def sample(self, double power, uniform):
        """The ID and end of each piece of a path, drawn by its likelihood to this power. `uniform()` is in [0, 1)."""
        cdef const Edge* edges = <const Edge*>self.edges.data
        cdef double* totals = <double*>allocate(self.length + 1, sizeof(double))
        cdef double left
        cdef Py_ssize_t i = 0, end = self.length
        path = []
        try:
            with nogil:
                self.sum_paths(power, totals)
            while end > 0:
                left = uniform()
                for i in range(self.first[end], self.first[end + 1]):
                    left -= exp(totals[edges[i].start] + power * edges[i].score - totals[end])
                    if left < 0:
                        break
                path.append((edges[i].token, end))
                end = edges[i].start
        finally:
            free(totals)
        return path[::-1]

    cdef void sum_paths(self, double power, double* totals) noexcept nogil:
        """For each place, the logarithm of the summed weights of the paths to it."""
        cdef const Edge* edges = <const Edge*>self.edges.data
        cdef Py_ssize_t end, i
        cdef double highest, total
        totals[0] = 0
        for end in range(1, self.length + 1):
            highest, total = -INFINITY, 0
            for i in range(self.first[end], self.first[end + 1]):
                highest = max(highest, totals[edges[i].start] + power * edges[i].score)
            for i in range(self.first[end], self.first[end + 1]):
                total += exp(totals[edges[i].start] + power * edges[i].score - highest)
            totals[end] = highest + log(total)
