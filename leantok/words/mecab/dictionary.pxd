from libc.stdint cimport int16_t, uint16_t, uint32_t

from leantok._native.buffer cimport Buffer
from leantok._native.text cimport Text
from leantok.words.mecab.characters cimport CLASSES, Traits


cdef enum:
    WINDOW = 256            # characters that are looked up together; no longer word is found
    COUNT_BITS = 8          # of a `Span`
    CACHED = 8192           # lexemes whose features are kept as objects


# One row of a dictionary: a word in one role. Lexemes are numbered: the known words', then the unknown words'.
cdef struct Lexeme:
    uint16_t left_id        # its context as the word before it sees it
    uint16_t right_id       # and as the word after it does
    uint16_t pos_id         # its part of speech, for mecab-ko's penalties
    int16_t cost


ctypedef uint32_t Span      # the lexemes of one word: the number of the first, above COUNT_BITS for how many


cdef struct LexemeTable:
    const Lexeme* first
    size_t count
    size_t stride           # in Lexemes, from one to the next: MeCab's files keep other fields between them


cdef struct Match:          # a dictionary word in a window
    Span lexemes
    uint16_t start          # counted from the window's; once linked, the index of the next shorter match there, or 0
    uint16_t end


cdef struct Window:
    Py_ssize_t start
    Py_ssize_t stop             # the characters before it have all their matches
    Match* matches              # from index 1
    uint16_t longest[WINDOW]    # by character, the index of its longest match, or 0


cdef class MecabDictionary:
    cdef readonly str source        # what messages call it
    cdef readonly bint has_features
    cdef LexemeTable known
    cdef LexemeTable unknown
    cdef Span guesses[CLASSES]      # in `unknown`: the lexemes of an unknown word, by the class of its first character
    cdef const Traits* traits       # by code point
    cdef const int16_t* matrix      # the cost of two neighbours: [second.left_id * right_ids + first.right_id]
    cdef size_t left_ids
    cdef size_t right_ids
    cdef const uint16_t* catch_ups  # or NULL; a square table that `compact.catch_ups` describes
    cdef size_t catch_up_side
    cdef object layout              # the class of its features
    cdef list cached                # features, by lexeme number % CACHED; None until `analyze` is used
    cdef size_t cached_numbers[CACHED]

    cdef Py_ssize_t find_words(self, Text text, Buffer* matches) except -1 nogil
    cdef size_t identify(self, Text word, size_t number) noexcept nogil
    cdef int append_line(self, size_t number, Buffer* line) except -1
    cdef int move_window(self, Window* window, Text text, Py_ssize_t start, Buffer* matches) except -1 nogil
    cdef const Lexeme* find_lexeme(self, size_t number) except NULL
    cdef object features_of(self, size_t number)
    cpdef split(self, str line)


# Inline, as the search calls these for every word that it weighs.

cdef inline Span make_span(size_t first, size_t count) noexcept nogil:
    return <Span>(first << COUNT_BITS | count)


cdef inline size_t first_of(Span lexemes) noexcept nogil:
    return lexemes >> COUNT_BITS


cdef inline size_t count_of(Span lexemes) noexcept nogil:
    return lexemes & ((1 << COUNT_BITS) - 1)


cdef inline bint holds(const LexemeTable* table, Span lexemes) noexcept nogil:
    """Whether `lexemes` are some, and all in `table`. Files are untrusted, so a span is checked before it is used."""
    return count_of(lexemes) != 0 and first_of(lexemes) + count_of(lexemes) <= table.count


cdef inline const Lexeme* lexeme_at(const LexemeTable* table, size_t index) noexcept nogil:
    return table.first + index * table.stride
