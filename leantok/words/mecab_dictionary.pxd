# A compiled MeCab dictionary, read in place. Its files are untrusted: each index is checked where it is used.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t


cdef enum:
    CLASSES = 256           # of unknown words; a class number has eight bits
    CHARACTERS = 0xFFFF     # the code points that char.bin describes


cdef struct Unit:           # a slot of the double array, which is keyed by UTF-8 bytes
    int32_t base            # the next state; in a state's own slot, the complement of (first entry << 8 | entries)
    uint32_t check          # the state that owns the slot


cdef struct Entry:          # one reading of a word
    uint16_t left_id        # its context as the word before it sees it
    uint16_t right_id       # and as the word after it does
    uint16_t part_of_speech
    int16_t cost
    uint32_t features       # offset of its comma-separated features
    uint32_t unused


cdef struct Entries:
    const Entry* first
    size_t count


cdef struct WordTable:      # sys.dic or unk.dic
    const Unit* units
    size_t unit_count
    Entries entries
    const char* features
    size_t features_size


cdef class MecabDictionary:
    cdef list mappings              # keeps the files mapped
    cdef readonly str folder
    cdef WordTable known
    cdef WordTable unknown
    cdef Entries guesses[CLASSES]   # the entries of an unknown word, by the class of its first character
    cdef const uint32_t* traits     # by code point; see `traits_of`
    cdef const int16_t* matrix      # the cost of two neighbours: [second.left_id * right_ids + first.right_id]
    cdef size_t left_ids
    cdef size_t right_ids
    cdef int32_t* space_penalties   # by part of speech: what a word costs more after whitespace
    cdef size_t penalty_count
    cdef Py_ssize_t max_group       # characters that may follow the first in an unknown word made of a whole run

    cdef const uint8_t[::1] map_file(self, str name, size_t least)
    cdef WordTable read_words(self, str name) except *
    cdef read_matrix(self)
    cdef read_characters(self)
    cdef tuple features_of(self, const Entry* entry)


cdef Entries look_up(const WordTable* table, bytes word) noexcept


cdef inline Entries unpack_entries(const WordTable* table, uint32_t packed) noexcept nogil:
    if (packed >> 8) + (packed & 0xFF) > table.entries.count:
        return Entries(NULL, 0)
    return Entries(table.entries.first + (packed >> 8), packed & 0xFF)


cdef inline uint32_t traits_of(const uint32_t* traits, uint32_t character) noexcept nogil:
    """From the low bits: the set of its classes (18), its main class (8), `max_guess` (4), groups, always guesses."""
    if character < CHARACTERS:
        return traits[character]
    return traits[0] if character > CHARACTERS else 0  # MeCab takes what is past 16 bits for NUL


cdef inline bint share_class(uint32_t traits, uint32_t other) noexcept nogil:
    return traits & other & 0x3FFFF != 0


cdef inline uint32_t main_class(uint32_t traits) noexcept nogil:
    return traits >> 18 & 0xFF


cdef inline Py_ssize_t max_guess(uint32_t traits) noexcept nogil:
    """Unknown words of each length up to this one start at the character."""
    return traits >> 26 & 15


cdef inline bint groups(uint32_t traits) noexcept nogil:
    """Whether the run of its class that starts at the character is an unknown word."""
    return traits >> 30 & 1


cdef inline bint always_guesses(uint32_t traits) noexcept nogil:
    """Whether unknown words start at the character even where a known one does."""
    return traits >> 31
