from libc.stdint cimport uint8_t, uint32_t

from leantok.subword.models.bpe.layout cimport Pairs, Parts
from leantok.subword.vocab.tokens cimport Tokens


cdef struct Edges:  # of a symbol
    uint8_t first
    uint8_t last


# Each returns the sections "char_blocks", "characters" and "char_hazards".
cdef dict tabulate_bytes(const Pairs* pairs, const Parts* parts, const Edges* edges, uint32_t count)
cdef dict tabulate_characters(const Tokens* tokens, const uint32_t* ids, const Parts* parts, uint32_t count)
