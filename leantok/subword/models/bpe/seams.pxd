from libc.stdint cimport uint32_t

from leantok.subword.models.bpe.layout cimport Parts
from leantok.subword.vocab.tokens cimport Tokens


cdef struct Symbols:  # of a vocabulary that is being compiled
    const Tokens* tokens
    const uint32_t* ids
    const uint32_t* sizes
    const Parts* parts
    uint32_t count


# Returns the sections "joined_bytes" and "joined_letters". `unreached` are the WHOLE tokens that no merge makes.
cdef dict tabulate_joins(const Symbols* symbols, list unreached)
