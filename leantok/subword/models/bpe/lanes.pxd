from libc.stdint cimport uint32_t, uint64_t

from leantok._native.simd.dispatch cimport SimdLevel
from leantok.subword.models.bpe.heap cimport Heap
from leantok.subword.models.bpe.layout cimport Merges
from leantok.subword.models.model cimport Chunk

cdef enum:
    LANES = 64      # that merge side by side
    POSITIONS = 64  # of a lane: a bit of `alive` for each. The first and the last hold no symbol
    QUESTIONS = 256


cdef struct Lane:  # a window of a chunk, part way through merging
    uint32_t symbols[POSITIONS]
    uint64_t alive               # a bit for each position that still holds a symbol
    Chunk* chunk
    Py_ssize_t kept              # the symbols of the chunk that lie before the window
    Py_ssize_t stop              # where the window ends in the text


cdef struct Questions:  # do these two symbols merge?
    uint32_t lefts[QUESTIONS]
    uint32_t rights[QUESTIONS]
    uint32_t keys[QUESTIONS]  # where the answer goes: an index into `Merger.keys`


cdef struct Merger:  # one thread's scratch space; its owner calls open_merger and release_heap
    uint32_t keys[LANES * POSITIONS]  # for each position of each lane: the merge with the next symbol, and the position
    Lane lanes[LANES]
    Questions questions
    Heap heap
    SimdLevel level


cdef int open_merger(Merger* merger) except -1

# Leaves the symbols of each chunk in its `ids`. Meanwhile `ids[:count]` is the encoding of `text[:done]`.
cdef int merge_chunks(const Merges* merges, Merger* merger, Chunk** chunks, Py_ssize_t count) except -1 nogil
