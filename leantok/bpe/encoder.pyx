"""The calls that Python makes on a pipeline: text in; lists, arrays or blocks of IDs out."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from leantok._native.buffer cimport Buffer, allocate, append, free
from leantok._native.text cimport Text, is_continuation, view
from leantok.bpe.cache cimport ChunkCache
from leantok.bpe.model cimport has_bit
from leantok.bpe.passage cimport CUT, DOCUMENT_START, Passage
from leantok.bpe.pipeline cimport ALIGNED_IDS, CHUNKS, IDS, Alignment, Pipeline, Product, Worker
from leantok.bpe.transcoding cimport transcode

cdef extern from "Python.h":
    """
    /* The start of a NumPy array, which its ABI fixes. The buffer protocol would cost as much as encoding a line. */
    typedef struct { PyObject_HEAD void* data; } leantok_array;
    #define leantok_array_data(array) (((leantok_array*)(array))->data)
    """
    void* array_data "leantok_array_data"(object ndarray)
    unsigned int PyUnicode_MAX_CHAR_VALUE(object text)

cdef enum:
    SHORT_TEXT = 1 << 11  # characters that take less time than a contended GIL takes to come back


cdef struct Source:  # a str
    Text text
    bint is_ascii


cdef inline Source source_of(text) except *:
    cdef Text viewed = view(text)
    return Source(viewed, PyUnicode_MAX_CHAR_VALUE(text) < 0x80)


cdef class Encoder(Pipeline):
    """`idle` starts as `[None]`. The encoders of one tokenizer chain their workers, and so their caches, from it."""

    cdef list idle
    cdef object empty, dtype  # NumPy's, once an array has been asked for

    def __cinit__(self, _vocabulary, _steps, _tokens, _itemsize, list idle not None):
        if len(idle) != 1:
            raise ValueError("idle is a list of one item")
        self.idle = idle

    cdef Worker hire(self, Product product):
        """A worker that no other call has. The GIL guards the list, so there is no lock for a fork to inherit."""
        cdef Worker worker
        if self.idle[0] is not None:
            worker = self.idle[0]
            self.idle[0], worker.next = worker.next, None
            worker.cache.model = &self.vocabulary.model  # two threads may each have compiled the same merges
        else:
            worker = Worker()
            worker.cache = ChunkCache()
            worker.cache.open(&self.vocabulary.model, self.itemsize)
        worker.product = product
        return worker

    cdef int dismiss(self, Worker worker) except -1:
        """Keep a worker for the next call. One whose call failed is dropped instead."""
        worker.reset()
        worker.next, self.idle[0] = self.idle[0], worker
        return 0

    cdef inline int run_source(self, Worker worker, Source source) except -1 nogil:
        cdef Passage passage = Passage(<const uint8_t*>source.text.data, source.text.length, NULL, DOCUMENT_START)
        if worker.product == ALIGNED_IDS or not source.is_ascii:
            transcode(source.text, &worker.source, worker.product == ALIGNED_IDS)
            passage.text, passage.size = <const uint8_t*>worker.source.text.data, worker.source.text.size
        if worker.product == ALIGNED_IDS:
            passage.origins = <const uint32_t*>worker.source.origins.data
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

    cdef inline list ids_between(self, Worker worker, size_t start, size_t stop):
        if start == stop:
            return []
        return self.vocabulary.to_list(worker.out.data + start, (stop - start) >> self.itemsize // 2, self.itemsize)

    def encode(self, text):
        cdef Worker worker = self.encoded(text, IDS)
        ids = self.ids_between(worker, 0, worker.out.size)
        self.dismiss(worker)
        return ids

    def encode_array(self, text):
        if self.empty is None:
            import numpy

            self.dtype = numpy.dtype(numpy.uint32)
            self.empty = numpy.empty
        cdef Worker worker = self.encoded(text, IDS)
        cdef Py_ssize_t count = worker.out.size >> self.itemsize // 2
        ids = self.empty(count, self.dtype)
        convert(worker.out.data, self.itemsize, array_data(ids), 4, count)
        self.dismiss(worker)
        return ids

    def encode_aligned(self, text):
        """The IDs, the span of each in `text`, and the number of the chunk that each came from."""
        if view(text).length >= 0xFFFFFFFFLL:
            raise ValueError(f"offsets are given for texts of under 4,294,967,295 characters, not {len(text):,}")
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
        if itemsize not in (2, 4) or itemsize < self.itemsize:
            raise ValueError(f"this vocabulary's IDs don't fit in {itemsize} bytes")
        if separator is not None and not 0 <= separator < (1 << 16 if self.itemsize == 2 else 1 << 31):
            raise ValueError(f"the separator's ID {separator} is not in the vocabulary")
        cdef Worker worker = self.hire(IDS)
        ends = self.run_batch(worker, batch, -1 if separator is None else separator)
        cdef Py_ssize_t count = worker.out.size // self.itemsize
        cdef bytes ids = PyBytes_FromStringAndSize(NULL, count * itemsize)
        cdef char* target = ids
        with nogil:
            convert(worker.out.data, self.itemsize, target, itemsize, count)
        self.dismiss(worker)
        return ids, ends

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
                self.run(worker, 0, Passage(
                    text + start, ends[i] - start, NULL, CUT if continued and i == 0 else DOCUMENT_START
                ))
                if separator >= 0 and not (unfinished and i == count - 1):
                    append(&worker.out, &separator, self.itemsize)  # its low bytes come first
                start, ends[i] = ends[i], worker.out.size >> self.itemsize // 2
        return as_offsets(offsets)

    def last_seam(self, bytes data not None):
        """The last offset in `data` between two characters that no merge joins, or 0."""
        cdef const uint8_t* text = data
        cdef Py_ssize_t i
        for i in range(len(data) - 1, 2, -1):
            if not is_continuation(text[i]) and not has_bit(self.vocabulary.model.joined, text[i - 1] << 8 | text[i]):
                if text[i] != 0xE2 and text[i - 3] != 0xE2:  # perhaps SentencePiece's mark, which becomes a space
                    return i
        return 0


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
