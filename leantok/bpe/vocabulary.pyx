"""A compiled vocabulary: the tables of `model.pxd`, used in place."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport uint8_t, uint64_t

from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release
from leantok.bpe cimport model as layout
from leantok.bpe.model cimport (
    ABSENT, BLOCK_BITS, BLOCKS, FILTER_SIZE, FUSED_UNKNOWN, HAZARDS_SIZE, NOTHING, Bucket, Character, Kind, Missing,
    Tokens, find_token, token_size,
)

cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object number, PyObject* overflow) except? -1


class TokenKind:
    """The values of `Kind` in model.pxd, for Python."""

    ABSENT, TEXT, WHOLE, LITERAL, BYTE = layout.ABSENT, layout.TEXT, layout.WHOLE, layout.LITERAL, layout.BYTE


class MissingByte:
    """The values of `Missing` in model.pxd, for Python."""

    REFUSED, DROPPED, UNKNOWN, FUSED_UNKNOWN = layout.REFUSED, layout.DROPPED, layout.UNKNOWN, layout.FUSED_UNKNOWN


cdef inline bint is_power_of_two(size_t count) noexcept:
    return 0 < count <= 1 << 30 and count & (count - 1) == 0


cdef class Vocabulary:
    """Opening checks the sizes of the sections, and reads next to nothing of them."""

    def __cinit__(self, tables):
        self.tables, self.sections = tables, {}
        cdef Model* model = &self.model
        cdef Tokens* tokens = &model.tokens
        cdef size_t count, other, block, highest = 0

        tokens.data = <const uint8_t*>self.section("token_bytes", 1, &tokens.size)
        tokens.kinds = <const uint8_t*>self.section("token_kinds", 1, &count)
        tokens.starts = <const uint32_t*>self.section("token_starts", 4, &other)
        self.require(other == count + 1 and count < NOTHING, "tokens")
        tokens.index = <const uint32_t*>self.section("token_index", 4, &other)
        self.require(is_power_of_two(other), "token index")
        tokens.count, tokens.index_mask = count, other - 1

        model.ids = <const uint32_t*>self.section("symbol_ids", 4, &count)
        model.sizes = <const uint32_t*>self.section("symbol_sizes", 4, &other)
        self.require(256 <= count == other <= NOTHING, "symbols")
        self.section("symbol_parts", 8, &other)
        self.require(count == other, "merges")
        model.symbol_count = count

        model.pairs.buckets = <const Bucket*>self.section("pair_buckets", sizeof(Bucket), &count)
        model.pairs.slots = <const uint64_t*>self.section("pair_slots", 8, &other)
        self.require(is_power_of_two(count) and is_power_of_two(other), "pairs")
        model.pairs.bucket_mask, model.pairs.slot_mask = count - 1, other - 1

        model.blocks = <const uint16_t*>self.section("char_blocks", 2, &count)
        model.characters = <const Character*>self.section("characters", sizeof(Character) << BLOCK_BITS, &other)
        for block in range(count):
            highest = max(highest, model.blocks[block])
        self.require(count == BLOCKS and highest < other, "characters")
        model.hazards = <const uint8_t*>self.section("char_hazards", HAZARDS_SIZE, &count)
        self.require(count == 2, "hazards")

        model.whole_filter = <const uint8_t*>self.section("whole_filter", FILTER_SIZE, &count)
        if not count:
            model.whole_filter = NULL
        model.joined = <const uint8_t*>self.section("joined_bytes", 1 << 13, &count)
        cdef const uint64_t* numbers = <const uint64_t*>self.section("numbers", 8, &other)
        self.require(count == 1 and other == 4 and numbers[1] <= FUSED_UNKNOWN, "numbers")
        self.require(numbers[2] < max(tokens.count, 1U) and numbers[3] < model.symbol_count, "numbers")
        model.in_order = numbers[3]
        model.pairs.multiplier, model.missing, model.unknown = numbers[0], <Missing>numbers[1], numbers[2]

    def __dealloc__(self):
        cdef uint32_t token
        if self.integers != NULL:
            for token in range(self.model.tokens.count):
                Py_XDECREF(self.integers[token])
            free(self.integers)

    def __reduce__(self):
        return Vocabulary, (self.tables,)

    cdef const void* section(self, str name, size_t itemsize, size_t* count) except? NULL:
        view = self.sections[name] = memoryview(self.tables[name]).toreadonly()
        count[0] = len(view) // itemsize
        return PyMemoryView_GET_BUFFER(view).buf

    cdef int require(self, bint condition, str what) except -1:
        if not condition:
            raise self.tables.damaged(f"the tables of its {what} don't fit together")
        return 0

    def __len__(self):
        """One more than the highest ID."""
        return self.model.tokens.count

    @property
    def missing_byte(self):
        """What becomes of a byte that has no token, and the ID of the unknown token."""
        return self.model.missing, self.model.unknown

    @property
    def has_whole_tokens(self):
        return self.model.whole_filter != NULL

    def token(self, Py_ssize_t token):
        """The bytes of a token, or None if there is no such ID."""
        cdef const Tokens* tokens = &self.model.tokens
        if not 0 <= token < tokens.count or tokens.kinds[token] == ABSENT:
            return None
        cdef size_t size = token_size(tokens, token)
        return (tokens.data + tokens.starts[token])[:size] if size else b""

    def find(self, bytes text not None, int kind):
        """The ID of the token of this kind that has these bytes, or None."""
        cdef uint32_t token = find_token(&self.model.tokens, text, len(text), <Kind>kind)
        return None if token == NOTHING else token

    def merges(self):
        """Each merge in order, as the bytes of its left and right parts and the ID of its product."""
        parts = self.sections["symbol_parts"][:8 * self.model.symbol_count].cast("I")
        cdef uint32_t symbol, count = self.model.symbol_count
        for symbol in range(256, count):
            left = parts[2 * symbol]
            if left != NOTHING:
                token = self.token(self.model.ids[symbol])
                self.require(left < count and token is not None, "merges")
                size = self.model.sizes[<uint32_t>left]
                yield token[:size], token[size:], self.model.ids[symbol]

    def decode(self, ids, dict added not None):
        """The bytes of `ids`, joined. `added` has the bytes of the IDs that the tables lack."""
        cdef const Tokens* tokens = &self.model.tokens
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
                        append(&text, tokens.data + tokens.starts[token], size)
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
        if self.integers == NULL:
            self.integers = <PyObject**>allocate_zeroed(self.model.tokens.count + 1, sizeof(PyObject*))
        if itemsize == 2:
            return share_integers(self.integers, self.model.tokens.count, <const uint16_t*>ids, count)
        return share_integers(self.integers, self.model.tokens.count, <const uint32_t*>ids, count)


cdef list share_integers(PyObject** integers, uint32_t known, const id_t* ids, Py_ssize_t count):
    cdef list result = PyList_New(count)
    cdef Py_ssize_t i
    cdef PyObject* integer
    for i in range(count):
        integer = integers[min(<uint32_t>ids[i], known)]
        if integer == NULL:
            made = <object>ids[i]
            integer = <PyObject*>made
            if ids[i] < known:
                Py_INCREF(made)
                integers[ids[i]] = integer
        Py_INCREF(<object>integer)
        PyList_SET_ITEM(result, i, <object>integer)
    return result
