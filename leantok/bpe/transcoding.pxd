# A str into UTF-8, without the copy that Python would keep with it.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from leantok._native.buffer cimport append, reserve
from leantok._native.text cimport Text, char_t, write_utf8
from leantok.bpe.passage cimport Draft, clear

cdef enum:
    ASCII_RUN = 16   # characters that a compiler narrows with a few vector instructions
    SLICE = 1 << 14  # characters that room is made for at a time


cdef inline bint is_ascii_run(const char_t* text) noexcept nogil:
    cdef char_t bits = 0
    cdef int i
    for i in range(ASCII_RUN):
        bits |= text[i]
    return bits < 0x80


cdef inline Py_ssize_t copy_ascii(const char_t* text, Py_ssize_t length, uint8_t* out) noexcept nogil:
    """Copy the ASCII that `text` begins with, and return its length."""
    cdef uint8_t run[ASCII_RUN]
    cdef Py_ssize_t done = 0
    cdef int i
    while length - done >= ASCII_RUN and is_ascii_run(text + done):
        for i in range(ASCII_RUN):
            run[i] = text[done + i]
        memcpy(out + done, run, ASCII_RUN)
        done += ASCII_RUN
    while done < length and text[done] < 0x80:
        out[done] = text[done]
        done += 1
    return done


cdef inline int transcode_from(const char_t* text, Py_ssize_t length, Draft* draft, bint with_origins) except -1 nogil:
    cdef Py_ssize_t i = 0, first, stop, copied
    cdef uint32_t code_point, origin
    cdef uint8_t* out
    cdef int width, byte
    while i < length:
        stop = min(i + SLICE, length)
        reserve(&draft.text, 4 * (stop - i))
        out = <uint8_t*>draft.text.data + draft.text.size
        while i < stop:
            if text[i] < 0x80 and not with_origins:
                copied = copy_ascii(text + i, stop - i, out)
                out += copied
                i += copied
                continue
            first, code_point = i, text[i]
            i += 1
            if code_point & ~0x7FFU == 0xD800:
                if code_point < 0xDC00 and i < length and text[i] & ~0x3FFU == 0xDC00:
                    code_point = 0x10000 + ((code_point & 0x3FF) << 10 | text[i] & 0x3FF)
                    i += 1
                else:
                    code_point = 0xFFFD
            width = write_utf8(out, code_point)
            out += width
            if with_origins:
                for byte in range(width):
                    origin = first if byte == 0 else i - 1
                    append(&draft.origins, &origin, sizeof(origin))
        draft.text.size = <char*>out - draft.text.data
    return 0


cdef inline int transcode(Text text, Draft* draft, bint with_origins) except -1 nogil:
    """Write `text` in UTF-8. As in tiktoken, a pair of surrogates is one character, and a lone one is U+FFFD."""
    clear(draft)
    if text.kind == 1:
        return transcode_from(<const uint8_t*>text.data, text.length, draft, with_origins)
    if text.kind == 2:
        return transcode_from(<const uint16_t*>text.data, text.length, draft, with_origins)
    return transcode_from(<const uint32_t*>text.data, text.length, draft, with_origins)
