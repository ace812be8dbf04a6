from leantok._native.text cimport Text


cdef Py_ssize_t address_end(Text text, Py_ssize_t start) noexcept nogil
cdef Py_ssize_t mention_end(Text text, Py_ssize_t start) noexcept nogil     # `text[start]` is its sign
cdef Py_ssize_t hashtag_end(Text text, Py_ssize_t start) noexcept nogil     # likewise
