from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok.bpe.heap cimport Heap
from leantok.bpe.model cimport Model

cdef enum:
    LANES = 64      # that merge side by side
    POSITIONS = 64  # of a lane: a bit of `alive` for each. The first and the last hold no symbol
    QUESTIONS = 256


cdef struct Piece:  # a chunk, and its encoding so far
    const uint8_t* text
    Py_ssize_t size
    const uint8_t* readable  # the end of the text that the chunk is part of
    uint32_t* symbols  # room for one for each byte, and one more
    Py_ssize_t count
    Py_ssize_t done    # `symbols[:count]` is the encoding of `text[:done]`


cdef struct Lane:  # a window of a piece, part way through merging
    uint32_t symbols[POSITIONS]
    uint64_t alive
    Piece* piece
    Py_ssize_t kept              # the symbols of the piece that lie before the window
    Py_ssize_t stop              # where the window ends in the text


cdef struct Question:  # do these two symbols merge?
    uint64_t pair
    uint32_t key   # where the answer goes: an index into `Merger.keys`
    uint32_t slot


cdef struct Merger:  # one thread's scratch space; its owner calls open_merger and release_heap
    uint32_t keys[LANES * POSITIONS]  # for each position of each lane: the merge with the next symbol, and the position
    Lane lanes[LANES]
    Question questions[QUESTIONS]
    Heap heap


cdef void open_merger(Merger* merger) noexcept nogil
cdef int merge_pieces(const Model* model, Merger* merger, Piece* pieces, Py_ssize_t count) except -1 nogil
