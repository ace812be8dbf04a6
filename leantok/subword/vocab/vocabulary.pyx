"""A vocabulary's tokens, used in place: from IDs to bytes and spellings, and back."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport uint8_t

from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release
from leantok._native.sharing cimport FREE_THREADED
from leantok.subword.vocab cimport tokens as layout
from leantok.subword.vocab.tokens cimport ABSENT, NOTHING, Kind, find_token, token_size, token_text

cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object number, PyObject* overflow) except? -1


class TokenKind:
    """The values of `Kind` in tokens.pxd, for Python."""

    ABSENT, TEXT, WHOLE, LITERAL, BYTE = layout.ABSENT, layout.TEXT, layout.WHOLE, layout.LITERAL, layout.BYTE


cdef class Vocabulary:
    """`tables` has the sections of a sealed TokenTable, and those of a model. Opening reads next to nothing of them."""

    def __cinit__(self, tables, str alphabet not None="bytes"):
        self.tables, self.alphabet, self.sections = tables, alphabet, {}
        cdef Tokens* tokens = &self.tokens
        cdef size_t count, starts, slots
        tokens.data = <const uint8_t*>self.section("token_bytes", 1, &tokens.size)
        tokens.kinds = <const uint8_t*>self.section("token_kinds", 1, &count)
        tokens.starts = <const uint32_t*>self.section("token_starts", sizeof(uint32_t), &starts)
        self.require(starts == count + 1 and count < NOTHING, "tokens")
        tokens.index = <const uint32_t*>self.section("token_index", sizeof(uint32_t), &slots)
        self.require(is_power_of_two(slots), "token index")
        tokens.count = count
        tokens.index_mask = slots - 1

    def __dealloc__(self):
        cdef size_t slot
        if self.integers != NULL:
            for slot in range(SHARED_INTEGERS):
                Py_XDECREF(self.integers.objects[slot])
            free(self.integers)

    def __reduce__(self):
        return Vocabulary, (self.tables, self.alphabet)

    def view(self, str name):
        """A section of the tables. A model reads its own so, and they are then saved with the tokens."""
        if name not in self.sections:
            self.sections.setdefault(name, memoryview(self.tables[name]).toreadonly())
        return self.sections[name]

    cdef const void* section(self, str name, size_t itemsize, size_t* count) except? NULL:
        view = self.view(name)
        count[0] = len(view) // itemsize
        return PyMemoryView_GET_BUFFER(view).buf

    cdef int require(self, bint condition, str what) except -1:
        if condition:
            return 0
        reason = f"the tables of its {what} don't fit together"
        if isinstance(self.tables, dict):
            raise ValueError(f"the tokenizer is damaged: {reason}")
        raise self.tables.damaged(reason)

    def __len__(self):
        """One more than the highest ID."""
        return self.tokens.count

    def token(self, Py_ssize_t token):
        """The bytes of a token, or None if there is no such ID."""
        if not 0 <= token < self.tokens.count or self.tokens.kinds[token] == ABSENT:
            return None
        cdef size_t size = token_size(&self.tokens, token)
        return token_text(&self.tokens, token)[:size] if size else b""

    def find(self, bytes text not None, int kind):
        """The ID of the token of this kind that has these bytes, or None."""
        cdef uint32_t token = find_token(&self.tokens, text, len(text), <Kind>kind)
        return None if token == NOTHING else token

    def spell(self, Py_ssize_t token):
        """A token as files spell it, or None if there is no such ID."""
        text = self.token(token)
        return None if text is None else speller().spell(text, self.tokens.kinds[token], self.alphabet)

    def find_spelling(self, spelling):
        return self.find(*speller().read_spelling(spelling, self.alphabet))

    def spellings(self):
        """Each token as it is spelt, and its ID; of equal tokens, the one that `find` gives."""
        cdef uint32_t number
        spell = speller().spell
        for number in range(self.tokens.count):
            token = self.token(number)
            if token is not None and (not token or self.find(token, self.tokens.kinds[number]) == number):
                yield spell(token, self.tokens.kinds[number], self.alphabet), number

    def decode(self, ids, dict added not None):
        """The bytes of `ids`, joined. `added` has the bytes of the IDs that the tables lack."""
        cdef const Tokens* tokens = &self.tokens
        cdef Buffer text = Buffer(NULL, 0, 0)
        cdef Py_ssize_t token
        cdef size_t size
        cdef bytes spelling
        try:
            for item in ids:
                token = PyNumber_AsSsize_t(item, NULL)
                if 0 <= token < tokens.count and tokens.kinds[token] != ABSENT:
                    size = token_size(tokens, token)
                    if size:
                        append(&text, token_text(tokens, token), size)
                    continue
                spelling = added.get(token)
                if spelling is None:
                    raise ValueError(f"token ID {item} is not in the vocabulary")
                append(&text, <char*>spelling, len(spelling))
            return text.data[:text.size] if text.size else b""
        finally:
            release(&text)

    def unpack(self, data, int itemsize):
        """The list of the IDs in `data`, which has `itemsize` bytes for each."""
        cdef Py_buffer buffer
        PyObject_GetBuffer(data, &buffer, PyBUF_SIMPLE)
        try:
            return self.to_list(buffer.buf, buffer.len // (2 if itemsize == 2 else 4), itemsize)
        finally:
            PyBuffer_Release(&buffer)

    cdef list to_list(self, const void* ids, Py_ssize_t count, int itemsize):
        cdef Py_ssize_t i
        if FREE_THREADED:  # threads that shared the integers would queue for their reference counts
            return [(<const uint16_t*>ids)[i] if itemsize == 2 else (<const uint32_t*>ids)[i] for i in range(count)]
        if self.integers == NULL:
            self.integers = <Integers*>allocate_zeroed(1, sizeof(Integers))
        if itemsize == 2:
            return share_integers(self.integers, <const uint16_t*>ids, count)
        return share_integers(self.integers, <const uint32_t*>ids, count)


cdef object spellings_module = None


cdef object speller():
    """The module of spellings, which encoding and decoding do without."""
    global spellings_module
    if spellings_module is None:
        from leantok.subword.vocab import spellings as spellings_module
    return spellings_module


cdef list share_integers(Integers* shared, const id_t* ids, Py_ssize_t count):
    cdef list result = PyList_New(count)
    cdef Py_ssize_t i
    cdef uint16_t slot
    for i in range(count):
        slot = <uint16_t>ids[i]
        if shared.objects[slot] == NULL or shared.high_halves[slot] != <uint32_t>ids[i] >> 16:
            replace_integer(shared, ids[i])
        Py_INCREF(<object>shared.objects[slot])
        PyList_SET_ITEM(result, i, <object>shared.objects[slot])
    return result


cdef int replace_integer(Integers* shared, uint32_t token) except -1:
    cdef uint16_t slot = <uint16_t>token
    integer = <object>token
    Py_INCREF(integer)
    Py_XDECREF(shared.objects[slot])
    shared.objects[slot] = <PyObject*>integer
    shared.high_halves[slot] = token >> 16
    return 0
