from libc.stdint cimport uint32_t

cdef extern from "word_classes.h" nogil:
    enum:  # bits of a character's class, as the simple pre-tokenizers of `tokenizers` see it
        WHITE "WORD_CLASS_WHITE"              # with no other bit
        PUNCTUATION "WORD_CLASS_PUNCTUATION"  # ASCII's symbols too
        NOT_WORD "WORD_CLASS_NOT_WORD"        # [^\w\s]
    int word_class(uint32_t code_point)
