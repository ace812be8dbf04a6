from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint32_t

from leantok._native.buffer cimport Buffer
from leantok.subword.cache cimport ChunkCache
from leantok.subword.models.model cimport Model
from leantok.subword.steps.passage cimport Draft, Passage
from leantok.subword.steps.stage cimport Workspace

cdef enum:
    MAX_STAGES = 36  # MAX_STEPS, the two searches for added tokens, and the seams


cdef enum Role:  # of a stage
    MATCHER
    REWRITER
    DIVIDER
    SEAMS  # a divider that is not a step of the tokenizer's: its cuts change no ID, and let the cache see words


cdef enum Product:  # what a run makes
    IDS
    ALIGNED_IDS
    CHUNKS


cdef struct Alignment:  # of a token
    uint32_t start
    uint32_t stop
    uint32_t word


cdef class Worker:  # one call's scratch space
    cdef Worker next                   # while it is idle
    cdef unsigned long thread          # that had it last
    cdef ChunkCache cache
    cdef Product product
    cdef Draft source                  # the caller's str, in UTF-8
    cdef Workspace spaces[MAX_STAGES]
    cdef Buffer out                    # IDs, or chunks back to back
    cdef Buffer notes                  # an Alignment for each ID, or the end of each chunk
    cdef Buffer wide_ids               # those of the chunk that is being aligned, in 32 bits
    cdef Buffer extents                # theirs
    cdef uint32_t words
    cdef Py_ssize_t unchecked          # bytes since the last look for Ctrl-C

    cdef void reset(self) noexcept nogil


cdef class Pipeline:
    cdef Model model
    cdef const uint8_t* joined_letters  # the model's, or NULL
    cdef int itemsize                  # of the IDs that it makes
    cdef int count                     # of stages
    cdef Role roles[MAX_STAGES]
    cdef PyObject* stages[MAX_STAGES]
    cdef list owned                    # keeps them alive
    cdef int trim
    cdef uint32_t verbatim_token       # the model's, or NOTHING
    cdef bint byte_level, marked       # the model's alphabet

    cdef int run(self, Worker worker, int stage, Passage passage) except -1 nogil
