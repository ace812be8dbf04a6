from leantok._native.text cimport Text
from leantok.subword.steps.passage cimport Draft


cdef int transcode(Text text, Draft* draft, bint with_origins) except -1 nogil
