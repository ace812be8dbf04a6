# A lattice says which pieces lie where in a chunk. The pieces that end at one place are suffixes of each other, so it
# is enough to name the longest: one number for each character. The rest follow from a table of each piece's longest
# proper suffix that is a piece. No pass of EM then looks anything up, and pruning changes only that table.
#
# Lattices travel as blocks of records, in which a chunk is ENTRY_SIZE bytes for each character.

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.bits cimport load32

cdef enum:
    ENTRY_SIZE = 3
    NO_PIECE = (1 << 8 * ENTRY_SIZE) - 1


cdef inline uint32_t longest_ending(const uint8_t* lattice, size_t end) noexcept nogil:
    """The longest piece that ends after `end` characters, from 1. Inline: each pass calls it for each character."""
    return load32(lattice + ENTRY_SIZE * (end - 1)) & NO_PIECE  # Python's bytes have one byte to spare at their end
