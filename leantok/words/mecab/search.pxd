cimport cython
from libc.stdint cimport int32_t

from leantok._native.text cimport Text
from leantok.words.engine cimport Engine, Workspace
from leantok.words.mecab.dictionary cimport MecabDictionary
from leantok.words.mecab.user_words cimport UserWords


@cython.final
cdef class MecabEngine(Engine):
    cdef readonly MecabDictionary dictionary
    cdef UserWords user_words       # or None
    cdef size_t first_user_lexeme   # the number that follows the dictionary's last
    cdef size_t user_lexeme_count
    cdef int32_t* space_penalties   # by part-of-speech ID: what a word costs more after whitespace
    cdef size_t penalty_count
    cdef Py_ssize_t max_group       # characters that may follow the first in an unknown word made of a whole run
    cdef str unknown_line           # the features of every unknown word, or None

    cdef int search(self, Text text, Workspace* work, int32_t* cost) except -1 nogil
    cdef str own_line(self, size_t number)
