from libc.stdint cimport uint32_t

from leantok.subword.models.bpe.layout cimport Pairs, Parts

# Fills `pairs` for those of `count` symbols that have parts, and returns the buckets and the slots that it points into.
cdef tuple hash_pairs(const Parts* parts, uint32_t count, Pairs* pairs)
