# What char.bin says of a character, packed as it is there. The accessors are inline: each runs for every character.

from libc.stdint cimport uint32_t

ctypedef uint32_t Traits

cdef enum:
    CHARACTERS = 0xFFFF     # the code points that char.bin describes
    CLASSES = 256           # a class number has eight bits
    MAX_GUESS = 15          # the most that `max_guess` can be

cdef enum:                  # the bit at which each field starts; below the first is the set of the character's classes
    MAIN_CLASS_AT = 18
    MAX_GUESS_AT = 26
    GROUPS_AT = 30
    ALWAYS_GUESSES_AT = 31


cdef inline Traits traits_of(const Traits* table, uint32_t character) noexcept nogil:
    if character < CHARACTERS:
        return table[character]
    return table[0] if character > CHARACTERS else 0  # MeCab takes what is past 16 bits for NUL


cdef inline bint share_class(Traits traits, Traits other) noexcept nogil:
    return (traits & other & ((1 << MAIN_CLASS_AT) - 1)) != 0


cdef inline uint32_t main_class(Traits traits) noexcept nogil:
    return (traits >> MAIN_CLASS_AT) % CLASSES


cdef inline Py_ssize_t max_guess(Traits traits) noexcept nogil:
    """Unknown words of each length up to this one start at the character."""
    return (traits >> MAX_GUESS_AT) & MAX_GUESS


cdef inline bint groups(Traits traits) noexcept nogil:
    """Whether the run of its class that starts at the character is an unknown word."""
    return (traits >> GROUPS_AT) & 1


cdef inline bint always_guesses(Traits traits) noexcept nogil:
    """Whether unknown words start at the character even where a known one does."""
    return traits >> ALWAYS_GUESSES_AT
