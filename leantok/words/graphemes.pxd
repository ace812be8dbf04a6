# Extended grapheme clusters (UAX #29), and the role of each character, from the table of `tables/graphemes.py`.
# The functions are inline because `repair`, `auto` and the learned engine call them for every character.

from libc.stdint cimport uint32_t

from leantok._native.text cimport Text, char_at

cdef extern from "graphemes.h" nogil:
    enum:  # from SPACING_MARK on, a character joins the one before it
        PLAIN "BREAK_PLAIN"
        PICTOGRAPH "BREAK_PICTOGRAPH"
        CONSONANT "BREAK_CONSONANT"
        RETURN "BREAK_RETURN"
        LINE_FEED "BREAK_LINE_FEED"
        CONTROL "BREAK_CONTROL"
        PREPEND "BREAK_PREPEND"
        FLAG_HALF "BREAK_FLAG_HALF"
        JAMO_L "BREAK_JAMO_L"
        JAMO_V "BREAK_JAMO_V"
        JAMO_T "BREAK_JAMO_T"
        JAMO_LV "BREAK_JAMO_LV"
        JAMO_LVT "BREAK_JAMO_LVT"
        SPACING_MARK "BREAK_SPACING_MARK"
        EXTEND "BREAK_EXTEND"
        JOINER "BREAK_JOINER"
    enum:  # from LETTER on, letters; from THAI on, those of a script that has an engine
        SYMBOL "ROLE_SYMBOL"
        SPACE "ROLE_SPACE"
        BRACKET "ROLE_BRACKET"
        EMOJI "ROLE_EMOJI"
        DIGIT "ROLE_DIGIT"
        LETTER "ROLE_LETTER"
        LATIN "ROLE_LATIN"
        THAI "ROLE_THAI"
        HAN "ROLE_HAN"
        HIRAGANA "ROLE_HIRAGANA"
        KATAKANA "ROLE_KATAKANA"
        HANGUL "ROLE_HANGUL"
    enum:
        CONJUNCT_NONE
        CONJUNCT_LINKER
    uint32_t properties "leantok_grapheme_properties"(uint32_t code_point)

cdef enum:  # the properties are three fields: from the low bits, the break class, the role and the conjunct class
    FIELD_BITS = 4
    FIELD_MASK = 15


cdef inline int break_class(uint32_t character) noexcept nogil:
    return properties(character) & FIELD_MASK


cdef inline int role_of(uint32_t character) noexcept nogil:
    return (properties(character) >> FIELD_BITS) & FIELD_MASK


cdef inline int conjunct_class(uint32_t character) noexcept nogil:
    return properties(character) >> (2 * FIELD_BITS)


cdef inline int role_at(Text text, Py_ssize_t i) noexcept nogil:
    """The role of `text[i]`. Outside the text there is space."""
    return role_of(char_at(text, i)) if <size_t>i < <size_t>text.length else SPACE


cdef inline Py_ssize_t grapheme_end(Text text, Py_ssize_t start) noexcept nogil:
    """The end of the cluster at `start`. One departure from the standard: a mark joins whatever is before it."""
    cdef int before = break_class(char_at(text, start)), after
    cdef Py_ssize_t end
    for end in range(start + 1, text.length):
        after = break_class(char_at(text, end))
        if before | after == PLAIN:
            return end
        if after < SPACING_MARK and not continues_cluster(text, start, end, before, after):
            return end
        if after >= SPACING_MARK and RETURN <= before <= CONTROL and role_at(text, end) < LETTER:
            return end
        before = after
    return text.length


cdef inline bint continues_cluster(Text text, Py_ssize_t start, Py_ssize_t gap, int before, int after) noexcept nogil:
    """Whether the cluster at `start` goes on across `gap`, where the character after it is no mark."""
    cdef Py_ssize_t i = gap - 1
    if before == PREPEND:
        return not RETURN <= after <= CONTROL
    if after == PLAIN:
        return False
    if after == LINE_FEED:
        return before == RETURN
    if after == FLAG_HALF:
        return before == FLAG_HALF and (i == start or break_class(char_at(text, i - 1)) != FLAG_HALF)
    if after == PICTOGRAPH and before == JOINER:
        i -= 1
        while i > start and break_class(char_at(text, i)) == EXTEND:
            i -= 1
        return i >= start and break_class(char_at(text, i)) == PICTOGRAPH
    if after == CONSONANT:
        while i >= start and conjunct_class(char_at(text, i)) != CONJUNCT_NONE:
            if conjunct_class(char_at(text, i)) == CONJUNCT_LINKER:
                return True
            i -= 1
        return False
    if after == JAMO_V:
        return before == JAMO_L or before == JAMO_V or before == JAMO_LV
    if after == JAMO_T:
        return JAMO_V <= before <= JAMO_LVT
    return before == JAMO_L and after >= JAMO_L
