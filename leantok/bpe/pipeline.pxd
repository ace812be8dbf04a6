from libc.stdint cimport uint8_t, uint32_t

from leantok._native.buffer cimport Buffer
from leantok.bpe.added cimport Matcher
from leantok.bpe.cache cimport ChunkCache
from leantok.bpe.passage cimport Draft, Passage
from leantok.bpe.vocabulary cimport Vocabulary

cdef enum:
    MAX_STAGES = 36  # steps.MAX_STEPS, the two searches for added tokens, and a last split


cdef enum Action:
    RAW_TOKENS
    NORMALIZED_TOKENS
    NFC
    PREPEND
    MARKS
    PREFIX
    PREFIX_FIRST
    SCAN
    EXPRESSION
    DIGITS
    NUMBERS
    WORDS
    SEAMS  # not a step of the tokenizer's: cuts that change no ID, so that the cache sees words


cdef enum Product:  # what a run makes
    IDS
    ALIGNED_IDS
    CHUNKS


cdef struct Alignment:  # of a token
    uint32_t start
    uint32_t stop
    uint32_t word


cdef class Worker:  # one call's scratch space
    cdef Worker next                # while it is idle
    cdef ChunkCache cache
    cdef Product product
    cdef Draft source               # the caller's str, in UTF-8
    cdef Draft drafts[MAX_STAGES]
    cdef Buffer letters             # for NFC
    cdef Buffer out                 # IDs, or chunks back to back
    cdef Buffer notes               # an Alignment for each ID, or the end of each chunk
    cdef uint32_t words
    cdef Py_ssize_t unchecked       # bytes since the last look for Ctrl-C

    cdef void reset(self) noexcept nogil


cdef class Pipeline:
    cdef Vocabulary vocabulary
    cdef int itemsize               # of the IDs that it makes
    cdef int count                  # of stages
    cdef Action actions[MAX_STAGES]
    cdef int scanners[MAX_STAGES]
    cdef dict expressions           # stage: its Splitter and behavior
    cdef Matcher raw_tokens
    cdef Matcher normalized_tokens
    cdef int trim

    cdef int add(self, Action action) except -1
    cdef int run(self, Worker worker, int stage, Passage passage) except -1 nogil
