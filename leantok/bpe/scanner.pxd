from libc.stdint cimport uint8_t


cpdef enum:  # a scanner is one family, plus options
    WHOLE = 0              # the text is one chunk
    GPT2 = 1
    GPT4 = 2
    CASED = 3              # o200k: a capital after a small letter begins a chunk
    FAMILY = 3             # the mask of the above
    DIGIT = 4              # times the most digits in a chunk, 1 to 3 (not in GPT2)
    MARKS = 16             # GPT4: marks count as letters
    FINAL_SPACE = 32       # GPT4: white space that ends the text is one chunk
    NO_CONTRACTIONS = 64   # CASED: 's and the like do not join the word
    PORTABLE = 128         # use no SIMD


# Writes the ends of the next chunks of the document text[start:stop], which is valid UTF-8, and returns how many: at
# most `capacity`, and at least one unless start == stop. Entries past that count may be overwritten too. SIMD runs
# while 64 entries are free, so give it a few hundred.
cdef Py_ssize_t scan(int scanner, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                     Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil
