"""Check UTF-8 and find where documents end, in blocks of bytes."""

from cpython cimport array
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memcpy, memset

from leantok._native.buffer cimport Buffer, append, release

import array

cdef enum:
    STRIDE = 128  # bytes checked at once; their line feeds fit a one-byte counter
    HISTORY = 3  # a byte's validity depends on this many before it
    LINE_FEED = 10
    CARRIAGE_RETURN = 13


cdef inline uint8_t stride_has_fault(const uint8_t* text) noexcept nogil:
    """Whether a byte of `text[:STRIDE]` cannot follow the three before it, by Unicode's table 3-7.

    There is no state and no branch, so compilers turn the loop into the vector instructions of any CPU.
    """
    cdef uint8_t byte, before, needed, fault = 0
    cdef Py_ssize_t i
    for i in range(STRIDE):
        byte = text[i]
        before = text[i - 1]
        needed = (before >= 0xC0) | (text[i - 2] >= 0xE0) | (text[i - 3] >= 0xF0)
        fault |= needed ^ (<uint8_t>(byte & 0xC0) == 0x80)
        fault |= (<uint8_t>(byte & 0xFE) == 0xC0) | (byte >= 0xF5)
        fault |= ((before == 0xE0) & (byte < 0xA0)) | ((before == 0xF0) & (byte < 0x90))  # overlong
        fault |= ((before == 0xED) & (byte >= 0xA0)) | ((before == 0xF4) & (byte >= 0x90))  # no character
    return fault


cdef inline bint is_ascii(const uint8_t* text) noexcept nogil:
    """Whether `text[:STRIDE]` and the bytes that it depends on are all ASCII."""
    cdef const uint8_t* history = text - HISTORY
    cdef uint8_t bits = 0
    cdef Py_ssize_t i
    for i in range(STRIDE):
        bits |= text[i]
    return (bits | history[0] | history[1] | history[2]) < 0x80


cdef inline uint8_t stride_line_feeds(const uint8_t* text) noexcept nogil:
    cdef uint8_t count = 0
    cdef Py_ssize_t i
    for i in range(STRIDE):
        count += text[i] == LINE_FEED
    return count


def check_utf8(bytes data not None):
    """The number of line feeds in `data`, or -1 if it is not valid UTF-8."""
    cdef const uint8_t* text = data
    cdef const uint8_t* stride
    cdef uint8_t[HISTORY + STRIDE] padded
    cdef Py_ssize_t history, start = 0, line_feeds = 0, size = len(data)
    cdef uint8_t fault = 0
    with nogil:
        # The last stride always ends in padding, which exposes a character that is cut short.
        while start <= size and not fault:
            stride = text + start
            if start == 0 or start + STRIDE > size:
                history = HISTORY if start else 0
                memset(padded, 0, sizeof(padded))
                memcpy(&padded[HISTORY - history], stride - history, history + min(<Py_ssize_t>STRIDE, size - start))
                stride = &padded[HISTORY]
            if not is_ascii(stride):
                fault = stride_has_fault(stride)
            line_feeds += stride_line_feeds(stride)
            start += STRIDE
    return -1 if fault else line_feeds


cdef inline bint is_blank(const uint8_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(start, stop):
        if text[i] not in b" \t\r\n":
            return False
    return True


cdef inline Py_ssize_t find(const uint8_t* text, Py_ssize_t start, Py_ssize_t size, int byte) noexcept nogil:
    """The first offset of `byte` from `start`, or `size`."""
    cdef const uint8_t* found = <const uint8_t*>memchr(text + start, byte, size - start)
    return found - text if found else size


cdef int find_ends(const uint8_t* text, Py_ssize_t size, bint paragraphs, Buffer* ends) except -1 nogil:
    cdef int64_t stop, start = 0
    cdef Py_ssize_t line_feed = -1, carriage_return = -1
    cdef bint complete, seen_text = False, in_gap = False
    while start < size:
        if line_feed < start:
            line_feed = find(text, start, size, LINE_FEED)
        if carriage_return < start:
            carriage_return = find(text, start, size, CARRIAGE_RETURN)
        if carriage_return + 1 < line_feed:  # alone, and not the last byte, which a line feed may yet follow
            stop, complete = carriage_return + 1, True
        else:
            stop, complete = min(line_feed + 1, size), line_feed < size
        if not paragraphs:
            if complete:
                append(ends, &stop, sizeof(stop))
        elif is_blank(text, start, stop):
            in_gap = seen_text
        else:
            if in_gap:
                append(ends, &start, sizeof(start))
            seen_text, in_gap = True, False
        start = stop
    return 0


def document_ends(bytes data not None, bint paragraphs):
    """The end of each line, or paragraph, of `data` that is complete whatever follows.

    A line ends at LF, CRLF or CR. A paragraph keeps the blank lines after it, so the next must have begun.
    """
    cdef const uint8_t* text = data
    cdef Py_ssize_t size = len(data)
    cdef Buffer found = Buffer(NULL, 0, 0)
    cdef array.array ends = array.array("q")
    try:
        with nogil:
            find_ends(text, size, paragraphs, &found)
        if found.size:
            array.extend_buffer(ends, <char*>found.data, found.size // sizeof(int64_t))
    finally:
        release(&found)
    return ends


def decode_documents(bytes data not None, array.array ends not None):
    """The documents of a batch, as strings."""
    cdef const char* text = data
    cdef Py_ssize_t end, start = 0
    documents = []
    for end in ends:
        if not start <= end <= len(data):
            raise ValueError(f"a document ends at {end}, outside {start} to {len(data)}")
        documents.append(PyUnicode_DecodeUTF8(text + start, end - start, NULL))
        start = end
    return documents
