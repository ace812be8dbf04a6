from libc.stdint cimport uint8_t, uint32_t

from leantok.bpe.model cimport Pairs, Tokens

# Each returns the sections "char_blocks", "characters" and "char_hazards".
cdef dict tabulate_bytes(const Pairs* pairs, const uint32_t* parts, const uint8_t* edges, uint32_t count)
cdef dict tabulate_characters(const Tokens* tokens, const uint32_t* ids, const uint32_t* parts, uint32_t count)
