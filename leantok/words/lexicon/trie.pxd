# The functions here are inline because engines call them for every character.

from libc.stdint cimport uint32_t

from leantok._native.buffer cimport Buffer


cdef enum:
    CHARACTER_SHIFT = 8     # a key is character << 8 | flags | size class
    SIZE_CLASS = 31         # 0 for a leaf; else the child table has 2 ** (size class - 1) slots
    FLAGGED = 32            # a bit for the owner's use
    VACANT = 0x7FFFFF00     # the key of an unused slot; it sorts after every character


cdef struct Node:
    uint32_t key
    uint32_t table      # index of the child table: nodes sorted by character, then vacant slots
    uint32_t value      # not 0 where a word ends


cdef class Trie:
    cdef Buffer nodes                       # Node; the first is the root
    cdef uint32_t spare[SIZE_CLASS + 1]     # by size class: the first of a chain of released tables
    cdef Py_ssize_t count                   # words
    cdef Py_ssize_t longest                 # no word is longer
    cdef size_t changes                     # lets an iterator notice a change

    cdef Node* find(self, str word) noexcept
    cdef Node* put(self, str word, uint32_t value) except NULL
    cdef Py_ssize_t child_for(self, size_t parent, uint32_t character) except -1
    cdef Py_ssize_t new_table(self, uint32_t size_class) except -1
    cdef void release_table(self, Node* parent) noexcept
    cdef void drop_branch(self, Node* parent, Node* branch) noexcept


cdef inline uint32_t character_of(const Node* node) noexcept nogil:
    return node.key >> CHARACTER_SHIFT


cdef inline size_t table_size(const Node* node) noexcept nogil:
    """0 for a leaf, else 2 ** (size class - 1)."""
    return (<size_t>1 << (node.key & SIZE_CLASS)) >> 1


cdef inline Node* seek(const Node* nodes, const Node* parent, uint32_t character) noexcept nogil:
    """The first slot of `parent` (not a leaf) that is not before `character`; the last slot if all are."""
    cdef const Node* slot = nodes + parent.table
    cdef size_t half = table_size(parent) >> 1
    while half:
        slot += half if character_of(slot + half - 1) < character else 0
        half >>= 1
    return <Node*>slot


cdef inline Node* child(const Node* nodes, const Node* parent, uint32_t character) noexcept nogil:
    """The child of `parent` for `character`, or NULL."""
    if not parent.key & SIZE_CLASS:
        return NULL
    cdef Node* slot = seek(nodes, parent, character)
    return slot if character_of(slot) == character else NULL


cdef inline size_t child_count(const Node* nodes, const Node* parent) noexcept nogil:
    if not parent.key & SIZE_CLASS:
        return 0
    cdef const Node* slot = seek(nodes, parent, VACANT >> CHARACTER_SHIFT)
    return slot - (nodes + parent.table) + (slot.key != VACANT)
