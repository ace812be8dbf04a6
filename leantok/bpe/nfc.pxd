from leantok._native.buffer cimport Buffer
from leantok.bpe.passage cimport Draft, Passage

# Replaces `passage` with its NFC, which is written in `draft` if it may differ.
cdef int normalize(Passage* passage, Draft* draft, Buffer* scratch) except -1 nogil
