"""From an engine's offsets to Python's answers: lists of str, spans and arrays."""

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.list cimport PyList_New
from cpython.ref cimport Py_XDECREF
from cpython.sequence cimport PySequence_Repeat
from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, append, release, reserve
from leantok._native.sharing cimport FREE_THREADED
from leantok._native.text cimport Text, view
from leantok.words.engine cimport (
    SCRATCH_BUFFERS, STRIDE, Engine, Payload, Trimming, Workspace, close_workspace, count_up_to, keep_tokens,
    open_workspace, payload_count, payloads, token_count, token_ends,
)
from leantok.words.token_cache cimport CACHE_SIZE, Cached, PyUnicode_IS_COMPACT, fill_with_tokens, token_at
from leantok.words.trimming cimport Span, trim

from _thread import _local

cdef extern from "Python.h":
    bint PyObject_GC_IsTracked(object container)
    void PyObject_GC_Track(void* container)
    void PyObject_GC_UnTrack(void* container)

cdef enum:
    SHORT_TEXT = 512    # characters; cutting fewer takes less time than handing the GIL over and getting it back
    MAX_SPARE = 65536   # bytes

cdef str OFFSET = "q" if sizeof(Py_ssize_t) == 8 else "l"  # its type code in an array


cdef struct Kept:  # from one call to the next
    Cached cache[CACHE_SIZE]    # shared by all segmenters, so that its cap holds however many there are
    Workspace spare             # the last short text's, which saves the next its allocations


cdef Kept kept_by_all           # the GIL guards it
cdef object this_thread = _local()


@cython.final
cdef class KeptByThread:
    """Where there is no GIL. Threads that shared a token would also queue for its reference count."""

    cdef Kept kept

    def __dealloc__(self):
        cdef size_t place
        for place in range(CACHE_SIZE):
            Py_XDECREF(self.kept.cache[place].token)
        close_workspace(&self.kept.spare)


cdef inline Kept* kept_here() except NULL:
    if not FREE_THREADED:
        return &kept_by_all
    own = getattr(this_thread, "own", None)
    if own is None:
        own = this_thread.own = KeptByThread()
    return &(<KeptByThread>own).kept


cdef inline int borrow_workspace(Workspace* work) except -1:
    cdef Workspace* spare = &kept_here().spare
    work[0] = spare[0]
    keep_tokens(work, 0)
    open_workspace(spare)
    return 0


cdef inline int return_workspace(Workspace* work) except -1:
    cdef Workspace* spare = &kept_here().spare
    cdef int i
    cdef size_t size = work.ends.capacity
    for i in range(SCRATCH_BUFFERS):
        size += work.scratch[i].capacity
    if size <= MAX_SPARE and spare.ends.data == NULL and work.ends.data != NULL:
        spare[0] = work[0]
    else:
        close_workspace(work)
    return 0


@cython.final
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
        cdef Trimming trimming = Trimming(0, False)
        cdef list tokens = None
        cdef Py_ssize_t end, start = 0
        cdef Workspace work
        borrow_workspace(&work)
        try:
            while start < text.length:
                end = self.cut_stride(text, start, &work)
                more = self.tokens_of(string, text, start, token_ends(&work), token_count(&work), &trimming)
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
        cdef Trimming trimming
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
                text = view(string)
                count = count_up_to(ends, text.length)
                trimming.end = 0
                tokens = self.tokens_of(string, text, 0, ends, count, &trimming)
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
        cdef Trimming trimming = Trimming(0, False)
        cdef Py_ssize_t i, done = 0
        cdef Span token
        cdef Workspace work
        borrow_workspace(&work)
        try:
            while done < text.length:
                self.cut_stride(text, done, &work)
                for i in range(token_count(&work)):
                    token = Span(done, token_ends(&work)[i])
                    done = token.end
                    if self.keep_whitespace or trim(self.engine, text, &token, &trimming):
                        spans.append((token.start, token.end))
        finally:
            return_workspace(&work)
        return spans

    def analyze(self, string, type word_class not None, stated_tags, /):
        """A `word_class`, which is a tuple, of the surface, start, end and features of each token of `string`.

        `stated_tags(word, default)`, unless it is None, gives the features of words whose own are empty.
        """
        cdef Text text = view(string)
        cdef list words = []
        cdef Trimming trimming = Trimming(0, False)
        cdef Py_ssize_t i, passed, done = 0
        cdef Span token
        cdef Workspace work
        cdef Cached* cache = kept_here().cache
        make_word = tuple.__new__  # the class's own is a Python function
        open_workspace(&work)
        work.wants_payloads = True
        try:
            while done < text.length:
                work.payloads.size = passed = 0
                self.cut_stride(text, done, &work)
                for i in range(token_count(&work)):
                    token = Span(done, token_ends(&work)[i])
                    done = token.end
                    if self.keep_whitespace or trim(self.engine, text, &token, &trimming):
                        surface = token_at(cache, string, text, token.start, token.end)
                        features = features_at(surface, token, &work, &passed)
                        if stated_tags is not None and not features:
                            features = stated_tags(surface, features)
                        words.append(make_word(word_class, (surface, token.start, token.end, features)))
        finally:
            close_workspace(&work)
        return words

    def boundaries(self, string, /):
        """The end of each token of `string`, in an array."""
        cdef Text text = view(string)
        cdef Py_ssize_t end, start = 0
        cdef Trimming trimming = Trimming(0, False)
        cdef Workspace work
        if self.one_offset is None:
            from array import array

            one_offset = array(OFFSET, [0])
            with cython.critical_section(self):
                if self.one_offset is None:  # or another thread was first
                    self.one_offset = one_offset
        ends = None
        borrow_workspace(&work)
        try:
            while start < text.length:
                end = self.cut_stride(text, start, &work)
                if not self.keep_whitespace:
                    self.trim_ends(text, start, &work, &trimming)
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
        return self.engine.cut_each(<const Text*>views.data, views.size // sizeof(Text), work)

    cdef list tokens_of(
        self, object string, Text text, Py_ssize_t start, const Py_ssize_t* ends, Py_ssize_t count, Trimming* trimming
    ):
        cdef Cached* cache = kept_here().cache
        cdef bint in_bulk = self.keep_whitespace and PyUnicode_IS_COMPACT(string)
        cdef list tokens = PyList_New(count if in_bulk else 0)
        cdef Py_ssize_t i
        cdef Span token
        if in_bulk:
            fill_with_tokens(cache, tokens, string, text, start, ends, count)
            return tokens
        for i in range(count):
            token = Span(start, ends[i])
            start = token.end
            if self.keep_whitespace or trim(self.engine, text, &token, trimming):
                tokens.append(token_at(cache, string, text, token.start, token.end))
        return tokens

    cdef object array_of(self, const Workspace* work):
        cdef Py_buffer items
        ends = PySequence_Repeat(self.one_offset, token_count(work))
        PyObject_GetBuffer(ends, &items, PyBUF_WRITABLE)
        memcpy(items.buf, work.ends.data, work.ends.size)
        PyBuffer_Release(&items)
        return ends

    cdef void trim_ends(self, Text text, Py_ssize_t done, Workspace* work, Trimming* trimming) noexcept:
        cdef Py_ssize_t* ends = token_ends(work)
        cdef Py_ssize_t i, kept = 0
        cdef Span token
        for i in range(token_count(work)):
            token = Span(done, ends[i])
            done = token.end
            if trim(self.engine, text, &token, trimming):
                ends[kept] = token.end
                kept += 1
        keep_tokens(work, kept)


cdef object features_at(str surface, Span token, const Workspace* work, Py_ssize_t* passed):
    """What the payload in which `token` starts says of it. `passed` counts the payloads that lie behind."""
    while passed[0] < payload_count(work) and payloads(work)[passed[0]].end <= token.start:
        passed[0] += 1
    if passed[0] == payload_count(work):
        return ()
    cdef Payload payload = payloads(work)[passed[0]]
    if payload.start > token.start:
        return ()
    cdef bint whole = payload.start == token.start and payload.end == token.end
    return (<Engine>payload.engine).features_of(payload.entry, surface, whole)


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
