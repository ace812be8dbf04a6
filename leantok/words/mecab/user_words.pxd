cimport cython
from libc.stdint cimport int32_t, uint32_t

from leantok._native.buffer cimport Buffer
from leantok.words.lexicon.lexicon cimport Lexicon
from leantok.words.mecab.dictionary cimport Lexeme, MecabDictionary


cdef struct UserLexeme:     # they are numbered on from the dictionary's last
    Lexeme lexeme
    int32_t bonus           # what is taken off its cost
    bint is_exact           # it competes as a word of a MeCab user dictionary does; see `add_user_words`
    uint32_t length         # in characters
    uint32_t parts          # how many of the lexemes that follow are the tokens that it is cut into


cdef struct UserWord:
    uint32_t first          # the index of its first lexeme
    uint32_t stop


@cython.final
cdef class UserWords:
    cdef MecabDictionary dictionary
    cdef Lexicon surfaces   # the "frequency" of each is its index in `words`, plus 1
    cdef Buffer words       # UserWord
    cdef Buffer lexemes     # UserLexeme
    cdef list lines         # by lexeme: its features

    cdef int add_lexeme(self, tuple ids, str line, int32_t bonus, bint is_exact, size_t length, size_t parts) except -1
