from leantok._native.text cimport Text
from leantok.words.learned.gaps cimport Gaps


cdef void find_clusters(Text text, bint joins_spaces, Gaps* gaps) noexcept nogil
