"""From an engine's offsets to Python's answers: lists of str, spans and arrays."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.list cimport PyList_New
from cpython.sequence cimport PySequence_Repeat
from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, append, release, reserve
from leantok._native.text cimport Text, view
from leantok.words.engine cimport (
    SCRATCH_BUFFERS, STRIDE, Engine, Workspace, close_workspace, keep_tokens, open_workspace, token_count, token_ends,
)
from leantok.words.token_cache cimport CACHE_SIZE, Cached, fill_with_tokens, token_at

cdef extern from "Python.h":
    bint PyObject_GC_IsTracked(object container)
    void PyObject_GC_Track(void* container)
    void PyObject_GC_UnTrack(void* container)

cdef enum:
    SHORT_TEXT = 512    # characters; cutting fewer takes less time than handing the GIL over and getting it back
    MAX_SPARE = 65536   # bytes

cdef str OFFSET = "q" if sizeof(Py_ssize_t) == 8 else "l"  # its type code in an array
cdef Cached cache[CACHE_SIZE]   # shared by all segmenters, so that its cap holds however many there are
cdef Workspace spare            # the last short text's, which saves the next its allocations. The GIL guards both.


cdef inline void borrow_workspace(Workspace* work) noexcept:
    work[0] = spare
    keep_tokens(work, 0)
    open_workspace(&spare)


cdef inline void return_workspace(Workspace* work) noexcept:
    global spare
    cdef int i
    cdef size_t size = work.ends.capacity
    for i in range(SCRATCH_BUFFERS):
        size += work.scratch[i].capacity
    if size <= MAX_SPARE and spare.ends.data == NULL and work.ends.data != NULL:
        spare = work[0]
    else:
        close_workspace(work)


cdef class Cutter:
    """Cutter(engine, keep_whitespace=True)

    Runs an engine on str objects. A long text goes a stride at a time, so only the answer grows with it.
    """

    cdef readonly Engine engine
    cdef bint keep_whitespace
    cdef object one_offset  # an array to repeat, which is quicker than calling its class; made when first needed

    def __cinit__(self, Engine engine not None, bint keep_whitespace=True):
        self.engine = engine
        self.keep_whitespace = keep_whitespace

    def segment(self, string, /):
        """The tokens of `string`."""
        cdef Text text = view(string)
        cdef list tokens = None
        cdef Py_ssize_t end, start = 0
        cdef Workspace work
        borrow_workspace(&work)
        try:
            while start < text.length:
                end = self.cut_stride(text, start, &work)
                more = self.tokens_of(string, text, start, token_ends(&work), token_count(&work))
                if tokens is None:
                    tokens = more
                else:
                    tokens += more
                start = end
        finally:
            return_workspace(&work)
        return [] if tokens is None else tokens

    def segment_all(self, tuple strings not None, /):
        """The tokens of each of `strings`. All are cut in one spell without the GIL.

        The lists are hidden from the cycle collector, which would go through every token again and again while a
        batch grows, with the GIL held. `join_blocks` shows them to it.
        """
        cdef Buffer views = Buffer(NULL, 0, 0)
        cdef Text text
        cdef Workspace work
        cdef list results = []
        cdef const Py_ssize_t* ends
        cdef Py_ssize_t count
        borrow_workspace(&work)
        try:
            for string in strings:
                text = view(string)
                append(&views, &text, sizeof(Text))
            if self.engine.needs_gil:
                self.cut_all(&views, &work)
            else:
                with nogil:
                    self.cut_all(&views, &work)
            ends = token_ends(&work)
            for string in strings:
                text, count = view(string), 0
                while text.length and (not count or ends[count - 1] < text.length):
                    count += 1
                tokens = self.tokens_of(string, text, 0, ends, count)
                PyObject_GC_UnTrack(<void*>tokens)
                results.append(tokens)
                ends += count
        finally:
            release(&views)
            return_workspace(&work)
        return results

    def spans(self, string, /):
        """The (start, end) of each token of `string`."""
        cdef Text text = view(string)
        cdef list spans = []
        cdef Py_ssize_t i, start, end, done = 0
        cdef Workspace work
        borrow_workspace(&work)
        try:
            while done < text.length:
                self.cut_stride(text, done, &work)
                for i in range(token_count(&work)):
                    start = done
                    end = done = token_ends(&work)[i]
                    if self.keep_whitespace or self.engine.trim(text, &start, &end):
                        spans.append((start, end))
        finally:
            return_workspace(&work)
        return spans

    def boundaries(self, string, /):
        """The end of each token of `string`, in an array."""
        cdef Text text = view(string)
        cdef Py_ssize_t end, start = 0
        cdef Workspace work
        if self.one_offset is None:
            from array import array

            self.one_offset = array(OFFSET, [0])
        ends = None
        borrow_workspace(&work)
        try:
            while start < text.length:
                end = self.cut_stride(text, start, &work)
                if not self.keep_whitespace:
                    self.trim_ends(text, start, &work)
                more = self.array_of(&work)
                if ends is None:
                    ends = more
                else:
                    ends += more
                start = end
        finally:
            return_workspace(&work)
        return self.one_offset * 0 if ends is None else ends

    cdef Py_ssize_t cut_stride(self, Text text, Py_ssize_t start, Workspace* work) except -1:
        """Replace the ends in `work` with the next ones from `start`, and return the last."""
        keep_tokens(work, 0)
        reserve(&work.ends, min(text.length - start, <Py_ssize_t>STRIDE) * sizeof(Py_ssize_t))
        if text.length < SHORT_TEXT or self.engine.needs_gil:
            return self.engine.cut_next(text, start, text.length, work)
        with nogil:
            return self.engine.cut_next(text, start, text.length, work)

    cdef int cut_all(self, const Buffer* views, Workspace* work) except -1 nogil:
        cdef const Text* texts = <const Text*>views.data
        cdef size_t i
        for i in range(views.size // sizeof(Text)):
            self.engine.cut(texts[i], 0, texts[i].length, work)
        return 0

    cdef list tokens_of(self, object string, Text text, Py_ssize_t start, const Py_ssize_t* ends, Py_ssize_t count):
        cdef list tokens = PyList_New(count if self.keep_whitespace else 0)
        cdef Py_ssize_t i, end
        if self.keep_whitespace:
            fill_with_tokens(cache, tokens, string, text, start, ends, count)
            return tokens
        for i in range(count):
            end = ends[i]
            if self.engine.trim(text, &start, &end):
                tokens.append(token_at(cache, string, text, start, end))
            start = ends[i]
        return tokens

    cdef object array_of(self, const Workspace* work):
        cdef Py_buffer items
        ends = PySequence_Repeat(self.one_offset, token_count(work))
        PyObject_GetBuffer(ends, &items, PyBUF_WRITABLE)
        memcpy(items.buf, work.ends.data, work.ends.size)
        PyBuffer_Release(&items)
        return ends

    cdef void trim_ends(self, Text text, Py_ssize_t done, Workspace* work) noexcept:
        cdef Py_ssize_t* ends = token_ends(work)
        cdef Py_ssize_t i, start, end, kept = 0
        for i in range(token_count(work)):
            start = done
            end = done = ends[i]
            if self.engine.trim(text, &start, &end):
                ends[kept] = end
                kept += 1
        keep_tokens(work, kept)


def blocks_of(strings, Py_ssize_t size):
    """Yield `strings` in tuples of about `size` characters."""
    cdef list block = []
    cdef Py_ssize_t filled = 0
    for string in strings:
        block.append(string)
        filled += view(string).length + 1
        if filled >= size:
            yield tuple(block)
            block, filled = [], 0
    if block:
        yield tuple(block)


def join_blocks(blocks):
    """One list of all that `Cutter.segment_all` gave for each block, as ordinary lists again."""
    cdef list results = []
    for block in blocks:
        results += block
    for tokens in results:
        if not PyObject_GC_IsTracked(<list?>tokens):
            PyObject_GC_Track(<void*>tokens)
    return results
