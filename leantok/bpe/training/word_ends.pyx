"""The word boundaries of UTF-8 text, in bytes, with no str made."""

from cpython.array cimport array
from libc.stdint cimport int64_t, uint8_t, uint32_t

from leantok._native.buffer cimport Buffer, append, release, reserve
from leantok._native.text cimport Text, read_utf8
from leantok.words.engine cimport (
    Engine,
    Workspace,
    close_workspace,
    keep_tokens,
    open_workspace,
    token_count,
    token_ends,
)


cdef int cut_passage(Engine engine, const uint8_t* text, int64_t start, int64_t stop, Buffer* decoded,
                     Workspace* work, Buffer* ends) except -1 nogil:
    reserve(decoded, (stop - start) * sizeof(uint32_t))
    cdef uint32_t* characters = <uint32_t*>decoded.data
    cdef Py_ssize_t i, done = 0, length = 0
    cdef int64_t at = start
    while at < stop:
        at += read_utf8(text + at, characters + length)
        length += 1
    keep_tokens(work, 0)
    engine.cut(Text(characters, length, 4), 0, length, work)
    for i in range(token_count(work)):
        while done < token_ends(work)[i]:
            start += 1 + (characters[done] >= 0x80) + (characters[done] >= 0x800) + (characters[done] >= 0x10000)
            done += 1
        if done < length and characters[done - 1] != 0x20:
            append(ends, &start, sizeof(start))
    return 0


cdef int cut_passages(Engine engine, const uint8_t* text, const long long* passages, Py_ssize_t count,
                      Buffer* ends) except -1 nogil:
    cdef Buffer decoded = Buffer(NULL, 0, 0)
    cdef Workspace work
    cdef Py_ssize_t i
    cdef int64_t start = 0
    open_workspace(&work)
    try:
        for i in range(count):
            if start < passages[i]:
                cut_passage(engine, text, start, passages[i], &decoded, &work, ends)
            start = passages[i]
    finally:
        close_workspace(&work)
        release(&decoded)
    return 0


def word_ends(Engine engine not None, bytes data not None, array passages not None):
    """The offsets at which `engine` cuts each passage of `data`; `passages` has their ends.

    A space is not cut from the word after it. If it were, every space would cost a token of its own.
    """
    cdef const uint8_t* text = data
    cdef Py_ssize_t count = len(passages)
    cdef Buffer ends = Buffer(NULL, 0, 0)
    try:
        if engine.needs_gil:
            cut_passages(engine, text, passages.data.as_longlongs, count, &ends)
        else:
            with nogil:
                cut_passages(engine, text, passages.data.as_longlongs, count, &ends)
        return array("q", ends.data[:ends.size] if ends.size else b"")
    finally:
        release(&ends)
