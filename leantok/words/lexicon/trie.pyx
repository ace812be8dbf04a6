"""A mutable set of words that finds those at the start of a text.

Nodes lie in one arena, 12 bytes each. A node's children are one sorted table of nodes, which it gets with its first
child and which doubles when full. Nothing here recurses, so the length of a word is no danger to the stack.

Where there is no GIL, whoever changes a Trie, or reads one that may change, takes the critical section of the class.
"""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport UINT32_MAX
from libc.string cimport memcpy, memmove, memset

from leantok._native.buffer cimport append, release, reserve
from leantok._native.text cimport Text, char_at, view


cdef class Trie:
    """Trie(words=())

    A mutable set of words, stored as given, that finds the words at any place in a text.
    """

    def __cinit__(self):
        cdef Node root = Node(0, 0, 0)
        append(&self.nodes, &root, sizeof(Node))

    def __init__(self, words=()):
        if isinstance(words, str):
            raise TypeError("words must be an iterable of words, not one str")
        for word in words:
            self.put(checked(word), 1)

    def __dealloc__(self):
        release(&self.nodes)

    def add(self, word):
        """Add `word`. Adding it again changes nothing."""
        with cython.critical_section(Trie):
            self.put(checked(word), 1)

    def remove(self, word):
        """Remove `word`, and the nodes that only it needed. Removing an absent word changes nothing."""
        with cython.critical_section(Trie):
            remove_word(self, checked(word))

    def prefixes(self, text, Py_ssize_t start=0):
        """The words that `text` has at `start`, shortest first."""
        cdef Text characters = view(text)
        if start < 0:
            raise ValueError(f"start must not be negative, but is {start}")
        cdef list words = []
        cdef const Node* nodes
        cdef const Node* node
        cdef Py_ssize_t i
        with cython.critical_section(Trie):
            node = nodes = <const Node*>self.nodes.data
            for i in range(start, characters.length):
                node = child(nodes, node, char_at(characters, i))
                if node == NULL:
                    break
                if node.value:
                    words.append((<str>text)[start:i + 1])
        return words

    def __contains__(self, word):
        cdef const Node* node
        with cython.critical_section(Trie):
            node = self.find(<str>word) if isinstance(word, str) else NULL
            return node != NULL and node.value != 0

    def __iter__(self):
        return TrieIterator(self)

    def __len__(self):
        return self.count

    def __repr__(self):
        return f"<{type(self).__name__} of {self.count:,} words>"

    def __sizeof__(self):
        return type(self).__basicsize__ + self.nodes.capacity

    def __reduce__(self):
        return type(self), (list(self),), getattr(self, "__dict__", None) or None

    cdef Node* find(self, str word) noexcept:
        """The node that `word` leads to, whether or not a word ends there; or NULL."""
        cdef Node* node = <Node*>self.nodes.data
        cdef Py_UCS4 character
        for character in word:
            node = child(<Node*>self.nodes.data, node, character)
            if node == NULL:
                break
        return node

    cdef Node* put(self, str word, uint32_t value) except NULL:
        """Give `word` a node with `value`. The pointer holds until the next change."""
        cdef Text text = view(word)
        cdef Py_ssize_t i, index = 0
        self.longest = max(self.longest, text.length)
        for i in range(text.length):
            index = self.child_for(index, char_at(text, i))
        cdef Node* node = <Node*>self.nodes.data + index
        if (node.value != 0) != (value != 0):
            self.count += 1 if value else -1
            self.changes += 1
        node.value = value
        return node

    cdef Py_ssize_t child_for(self, size_t parent, uint32_t character) except -1:
        """The index of the child of node `parent` for `character`, made if need be."""
        cdef Node* nodes = <Node*>self.nodes.data
        cdef Node* slot = child(nodes, nodes + parent, character)
        if slot:
            return slot - nodes
        self.changes += 1
        cdef size_t table, count = child_count(nodes, nodes + parent)
        cdef uint32_t size_class = (nodes[parent].key & SIZE_CLASS) + 1
        if count == table_size(nodes + parent):
            table = self.new_table(size_class)
            nodes = <Node*>self.nodes.data
            memcpy(nodes + table, nodes + nodes[parent].table, count * sizeof(Node))
            self.release_table(nodes + parent)
            nodes[parent].table = table
            nodes[parent].key |= size_class
        slot = seek(nodes, nodes + parent, character)
        memmove(slot + 1, slot, (nodes + nodes[parent].table + count - slot) * sizeof(Node))
        slot[0] = Node(character << CHARACTER_SHIFT, 0, 0)
        return slot - nodes

    cdef Py_ssize_t new_table(self, uint32_t size_class) except -1:
        cdef size_t i, size = <size_t>1 << (size_class - 1), table = self.spare[size_class]
        if table:
            self.spare[size_class] = (<Node*>self.nodes.data)[table].table
        else:
            table = self.nodes.size // sizeof(Node)
            if table + size > UINT32_MAX:
                raise MemoryError(f"a Trie holds at most {UINT32_MAX:,} nodes")
            reserve(&self.nodes, size * sizeof(Node))
            self.nodes.size += size * sizeof(Node)
        for i in range(table, table + size):
            (<Node*>self.nodes.data)[i] = Node(VACANT, 0, 0)
        return table

    cdef void release_table(self, Node* parent) noexcept:
        """Make `parent` a leaf, and keep its table for the next node that needs one of that size."""
        cdef uint32_t size_class = parent.key & SIZE_CLASS
        if size_class:
            (<Node*>self.nodes.data)[parent.table].table = self.spare[size_class]
            self.spare[size_class] = parent.table
            parent.key ^= size_class
            parent.table = 0

    cdef void drop_branch(self, Node* parent, Node* branch) noexcept:
        """Remove `branch`, a chain of only children, from the table of `parent`."""
        cdef Node* nodes = <Node*>self.nodes.data
        cdef Node below, link = branch[0]
        while table_size(&link):
            below = nodes[link.table]
            self.release_table(&link)
            link = below
        cdef Node* last = nodes + parent.table + child_count(nodes, parent) - 1
        memmove(branch, branch + 1, (last - branch) * sizeof(Node))
        last[0] = Node(VACANT, 0, 0)
        if last == nodes + parent.table:
            self.release_table(parent)


cdef void remove_word(Trie trie, str word) except *:
    cdef Node* last = trie.find(word)
    if last == NULL or not last.value:
        return
    last.value = 0
    trie.count -= 1
    trie.changes += 1
    cdef Text text = view(word)
    if table_size(last) or not text.length:
        return
    cdef Node* nodes = <Node*>trie.nodes.data
    cdef Node* node = nodes
    cdef Node* fork = nodes  # the last node on the path that something else needs
    cdef Py_ssize_t i, fork_depth = 0
    for i in range(text.length):
        if node.value or child_count(nodes, node) > 1:
            fork, fork_depth = node, i
        node = child(nodes, node, char_at(text, i))
    trie.drop_branch(fork, child(nodes, fork, char_at(text, fork_depth)))
    if not table_size(nodes):  # only the root is left, so the whole arena is free
        trie.nodes.size = sizeof(Node)
        memset(trie.spare, 0, sizeof(trie.spare))


cdef inline str checked(word):
    if not isinstance(word, str):
        raise TypeError(f"a word must be a str, not {type(word).__name__}")
    return <str>word


cdef struct Siblings:   # the nodes of one table that are still to be visited
    size_t first
    size_t stop


cdef class TrieIterator:
    """The words of a Trie, in code-point order."""

    cdef Trie trie
    cdef size_t changes
    cdef Buffer path        # Siblings, one for each depth from the root's
    cdef Buffer spelling    # uint32_t: the character of the node last visited at each depth

    def __cinit__(self, Trie trie not None):
        cdef Siblings root = Siblings(0, 1)
        self.trie = trie
        self.changes = trie.changes
        append(&self.path, &root, sizeof(Siblings))

    def __dealloc__(self):
        release(&self.path)
        release(&self.spelling)

    def __iter__(self):
        return self

    def __next__(self):
        with cython.critical_section(Trie):
            return self.next_word()

    cdef str next_word(self):
        if self.path.size and self.changes != self.trie.changes:
            raise RuntimeError("the Trie changed during iteration")
        cdef const Node* nodes = <const Node*>self.trie.nodes.data
        cdef const Node* node
        cdef Siblings* siblings
        cdef Siblings children
        cdef size_t depth
        cdef uint32_t character
        while self.path.size:
            depth = self.path.size // sizeof(Siblings) - 1
            siblings = <Siblings*>self.path.data + depth
            if siblings.first == siblings.stop:
                self.path.size -= sizeof(Siblings)
                continue
            node = nodes + siblings.first
            siblings.first += 1
            character = character_of(node)
            self.spelling.size = depth * sizeof(uint32_t)
            append(&self.spelling, &character, sizeof(uint32_t))
            children = Siblings(node.table, node.table + child_count(nodes, node))
            append(&self.path, &children, sizeof(Siblings))
            if node.value:
                return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, <uint32_t*>self.spelling.data + 1, depth)
        raise StopIteration
