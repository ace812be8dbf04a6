# The script of each letter, and how usual a Han character is in each national standard, from `tables/letters.py`.
# The accessors are inline because `auto` calls them for every character.

from libc.stdint cimport uint32_t

cdef extern from "letters.h" nogil:
    const char* SCRIPT_NAMES        # by number, between commas
    const char* STANDARD_NAMES
    enum:
        STANDARD_COUNT
    uint32_t letter_properties "leantok_letter_properties"(uint32_t code_point)

cdef enum:
    NO_SCRIPT = 0           # of what is no letter, or belongs to every script
    MAX_SCRIPTS = 256       # the low byte of the properties is the script
    SPACED = 1 << 8         # the script has spaces between its words
    FIRST_RARITY_BIT = 9    # from here on, two bits for each standard

cdef enum:  # rarities
    USUAL = 0
    RARE = 1
    ABSENT = 2


cdef inline int script_in(uint32_t properties) noexcept nogil:
    return properties % MAX_SCRIPTS


cdef inline int rarity_in(uint32_t properties, int standard) noexcept nogil:
    return (properties >> (FIRST_RARITY_BIT + 2 * standard)) & (RARE | ABSENT)


cdef inline int script_number(name) except -1:
    cdef list names = SCRIPT_NAMES.decode("ascii").split(",")
    key = name.upper().replace("_", "").replace(" ", "")
    if key not in names:
        raise ValueError(f"Unicode has no script called {name!r}")
    return names.index(key)
