"""The calls that Python makes on a pipeline: text in; lists, arrays or blocks of IDs out."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, allocate, append, free, reserve
from leantok._native.text cimport Text, utf8_width, view
from leantok.subword.cache cimport ChunkCache
from leantok.subword.pipeline cimport ALIGNED_IDS, CHUNKS, IDS, Alignment, Pipeline, Product, Worker
from leantok.subword.steps.passage cimport CUT, DOCUMENT_START, NO_WIDTH, Passage
from leantok.subword.steps.stage cimport Divider, Rewriter, Stage
from leantok.subword.transcoding cimport transcode

cdef extern from "Python.h":
    """
    /* The start of a NumPy array, which its ABI fixes. The buffer protocol would cost as much as encoding a line. */
    typedef struct { PyObject_HEAD void* data; } leantok_array;
    #define leantok_array_data(array) (((leantok_array*)(array))->data)
    """
    void* array_data "leantok_array_data"(object ndarray)
    unsigned int PyUnicode_MAX_CHAR_VALUE(object text)
    unsigned long thread_id "PyThread_get_thread_ident"()

cdef enum:
    SHORT_TEXT = 1 << 11  # characters that take less time than a contended GIL takes to come back


cdef struct Source:  # a str
    Text text
    bint is_ascii


cdef inline Source source_of(text) except *:
    cdef Text viewed = view(text)
    return Source(viewed, PyUnicode_MAX_CHAR_VALUE(text) < 0x80)


@cython.final
cdef class IdleWorkers:
    """The workers, and so the caches, that the encoders of one model share.

    A critical section guards the chain. Where there is a GIL that is no code at all, and no lock for a fork to inherit.
    """

    cdef Worker first

    cdef Worker take(self):
        """The one that this thread had last, whose cache is in its core's; else any; else None."""
        cdef Worker worker, before = None
        with cython.critical_section(self):
            worker = self.first
            if worker is None:
                return None
            while worker.next is not None and worker.thread != thread_id():
                before = worker
                worker = worker.next
            if before is None:
                self.first = worker.next
            else:
                before.next = worker.next
        worker.next = None
        return worker

    cdef int put(self, Worker worker) except -1:
        worker.thread = thread_id()
        with cython.critical_section(self):
            worker.next = self.first
            self.first = worker
        return 0


cdef class Encoder(Pipeline):
    cdef IdleWorkers idle
    cdef bint traces_first_character
    cdef object empty, dtype  # NumPy's, once an array has been asked for

    def __cinit__(self, _model, _stages, _trim, _itemsize, IdleWorkers idle not None):
        self.idle = idle
        self.traces_first_character = may_part_first_character(self.owned)

    cdef Worker hire(self, Product product):
        """A worker that no other call has."""
        cdef Worker worker = self.idle.take()
        if worker is None:
            worker = Worker()
            worker.cache = ChunkCache(self.model, self.itemsize)
        worker.product = product
        return worker

    cdef int dismiss(self, Worker worker) except -1:
        """Keep a worker for the next call. One whose call failed is dropped instead."""
        worker.reset()
        return self.idle.put(worker)

    cdef object new_array(self, Py_ssize_t count):
        with cython.critical_section(self):
            if self.empty is None:
                self.empty, self.dtype = numpy_empty_and_uint32()
            empty, dtype = self.empty, self.dtype
        return empty(count, dtype)

    cdef inline int run_source(self, Worker worker, Source source) except -1 nogil:
        cdef Passage passage = Passage(<const uint8_t*>source.text.data, source.text.length, NULL, DOCUMENT_START)
        if worker.product == ALIGNED_IDS or not source.is_ascii:
            transcode(source.text, &worker.source, worker.product == ALIGNED_IDS)
            passage.text = <const uint8_t*>worker.source.text.data
            passage.size = worker.source.text.size
        if worker.product == ALIGNED_IDS:
            passage.origins = <const uint32_t*>worker.source.origins.data
        return self.run_document(worker, passage)

    cdef inline int run_document(self, Worker worker, Passage passage) except -1 nogil:
        if self.traces_first_character and passage.origins == NULL and passage.opening == DOCUMENT_START:
            mark_first_character(&passage, &worker.source.origins)
        return self.run(worker, 0, passage)

    cdef Worker encoded(self, text, Product product):
        """A worker that holds the encoding of `text`."""
        cdef Source source = source_of(text)
        cdef Worker worker = self.hire(product)
        if source.text.length < SHORT_TEXT:
            self.run_source(worker, source)
        else:
            with nogil:
                self.run_source(worker, source)
        return worker

    cdef inline size_t count_ids(self, size_t size) noexcept nogil:
        """`size // itemsize`, without a division."""
        return size >> (1 if self.itemsize == 2 else 2)

    cdef inline list ids_between(self, Worker worker, size_t start, size_t stop):
        if start == stop:
            return []
        return self.model.vocabulary.to_list(worker.out.data + start, self.count_ids(stop - start), self.itemsize)

    def encode(self, text):
        cdef Worker worker = self.encoded(text, IDS)
        ids = self.ids_between(worker, 0, worker.out.size)
        self.dismiss(worker)
        return ids

    def encode_array(self, text):
        cdef Worker worker = self.encoded(text, IDS)
        cdef Py_ssize_t count = self.count_ids(worker.out.size)
        ids = self.new_array(count)
        convert(worker.out.data, self.itemsize, array_data(ids), sizeof(uint32_t), count)
        self.dismiss(worker)
        return ids

    def encode_aligned(self, text):
        """The IDs, the span of each in `text`, and the number of the chunk that each came from."""
        if view(text).length >= NO_WIDTH:
            raise ValueError(f"offsets are given for texts of under {NO_WIDTH:,} characters, not {len(text):,}")
        cdef Worker worker = self.encoded(text, ALIGNED_IDS)
        cdef const Alignment* alignments = <const Alignment*>worker.notes.data
        cdef Py_ssize_t i, count = worker.notes.size // sizeof(Alignment)
        ids = self.ids_between(worker, 0, worker.out.size)
        spans = [(alignments[i].start, alignments[i].stop) for i in range(count)]
        words = [alignments[i].word for i in range(count)]
        self.dismiss(worker)
        return ids, spans, words

    def encode_each(self, tuple texts not None):
        """A list of IDs for each text. The GIL is released once for them all."""
        cdef Py_ssize_t i, count = len(texts)
        cdef Source* sources = <Source*>allocate(count, sizeof(Source))
        cdef Worker worker = self.hire(IDS)
        try:
            for i in range(count):
                sources[i] = source_of(texts[i])
            with nogil:
                append(&worker.notes, &worker.out.size, sizeof(size_t))
                for i in range(count):
                    self.run_source(worker, sources[i])
                    append(&worker.notes, &worker.out.size, sizeof(size_t))
        finally:
            free(sources)
        cdef const size_t* ends = <const size_t*>worker.notes.data
        lists = [self.ids_between(worker, ends[i], ends[i + 1]) for i in range(count)]
        self.dismiss(worker)
        return lists

    def encode_chunk(self, bytes chunk not None):
        """The IDs of any bytes, taken as one chunk."""
        cdef Worker worker = self.hire(IDS)
        self.run(worker, self.count, Passage(chunk, len(chunk), NULL, DOCUMENT_START))
        ids = self.ids_between(worker, 0, worker.out.size)
        self.dismiss(worker)
        return ids

    def encode_block(self, batch, int itemsize, separator):
        """The IDs of a Batch, in `itemsize` bytes each, and the end of each document among them.

        `separator`, unless it is None, follows each document that ends in this batch.
        """
        return self.encode_carrying(batch, itemsize, separator, 0)[:2]

    def encode_carrying(self, batch, int itemsize, separator, double carried):
        """`encode_block` for a batch that begins or ends inside a chunk. It also gives the number to carry on."""
        if itemsize not in (2, 4) or itemsize < self.itemsize:
            raise ValueError(f"this vocabulary's IDs don't fit in {itemsize} bytes")
        if separator is not None and not 0 <= separator < (1 << 16 if self.itemsize == 2 else 1 << 31):
            raise ValueError(f"the separator's ID {separator} is not in the vocabulary")
        cdef Worker worker = self.hire(IDS)
        worker.cache.scratch.carried_in = carried
        ends = self.run_batch(worker, batch, -1 if separator is None else separator)
        worker.cache.scratch.carried_in = 0
        carried = worker.cache.scratch.carried_out
        cdef Py_ssize_t count = self.count_ids(worker.out.size)
        cdef bytes ids = PyBytes_FromStringAndSize(NULL, count * itemsize)
        cdef char* target = ids
        with nogil:
            convert(worker.out.data, self.itemsize, target, itemsize, count)
        self.dismiss(worker)
        return ids, ends, carried

    def split_block(self, batch):
        """The chunks of a Batch, back to back, and the end of each. Added tokens are left out."""
        cdef Worker worker = self.hire(CHUNKS)
        self.run_batch(worker, batch, -1)
        chunks = to_bytes(&worker.out), as_offsets(to_bytes(&worker.notes))
        self.dismiss(worker)
        return chunks

    cdef object run_batch(self, Worker worker, batch, int64_t separator):
        cdef bytes data = batch.data
        cdef const uint8_t* text = data
        cdef bint continued = batch.continued, unfinished = batch.unfinished
        cdef bytearray offsets = bytearray(batch.ends)  # the ends in the text, each replaced by the end in the IDs
        cdef int64_t* ends = <int64_t*><char*>offsets
        cdef Py_ssize_t i, start = 0, count = len(offsets) // sizeof(int64_t), size = len(data)
        with nogil:
            for i in range(count):
                if not start <= ends[i] <= size:
                    with gil:
                        raise ValueError(f"a document of the batch ends at {ends[i]}, outside its text")
                self.run_document(worker, Passage(
                    text + start, ends[i] - start, NULL, CUT if continued and i == 0 else DOCUMENT_START
                ))
                if separator >= 0 and not (unfinished and i == count - 1):
                    append(&worker.out, &separator, self.itemsize)  # its low bytes come first
                start = ends[i]
                ends[i] = self.count_ids(worker.out.size)
        return as_offsets(offsets)


cdef bint may_part_first_character(list stages) except -1:
    """Whether a stage minds it, after one may have made several characters of it, and a later one divided those."""
    cdef bint rewritten = False, parted = False
    for stage in stages:
        if parted and isinstance(stage, Stage) and stage.minds_first_character:
            return True
        parted |= rewritten and isinstance(stage, Divider)
        rewritten |= isinstance(stage, Rewriter)
    return False


cdef int mark_first_character(Passage* passage, Buffer* origins) except -1 nogil:
    """Give it the origin 0, and all that follows 1."""
    origins.size = 0
    reserve(origins, passage.size * sizeof(uint32_t))
    cdef uint32_t* marks = <uint32_t*>origins.data
    cdef Py_ssize_t i
    for i in range(passage.size):
        marks[i] = i >= utf8_width(passage.text[0])
    passage.origins = marks
    return 0


cdef tuple numpy_empty_and_uint32():
    import numpy

    return numpy.empty, numpy.dtype(numpy.uint32)


cdef object as_offsets(data):
    from array import array  # not at the top: encoding a str needs none

    return array("q", data)


cdef inline bytes to_bytes(const Buffer* buffer):
    return PyBytes_FromStringAndSize(buffer.data, buffer.size)


cdef void convert(const void* ids, int itemsize, void* out, int out_itemsize, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    if itemsize < out_itemsize:
        for i in range(count):
            (<uint32_t*>out)[i] = (<const uint16_t*>ids)[i]
    elif count:
        memcpy(out, ids, count * itemsize)
