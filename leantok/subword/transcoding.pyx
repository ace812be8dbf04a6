"""A str into UTF-8, without the copy that Python would keep with it."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from leantok._native.buffer cimport append, reserve
from leantok._native.text cimport char_t, write_utf8
from leantok.subword.steps.passage cimport clear

cdef enum:
    ASCII_RUN = 16   # characters that a compiler narrows with a few vector instructions
    SLICE = 1 << 14  # characters that room is made for at a time
    MAX_WIDTH = 4    # of a character, in bytes
    FIRST_OF_THREE_BYTES = 0x800
    HIGH_SURROGATES = 0xD800
    LOW_SURROGATES = 0xDC00
    SURROGATE_BITS = 10  # that each carries
    SURROGATES = 1 << SURROGATE_BITS  # of each kind
    FIRST_PAIRED = 0x10000
    REPLACEMENT = 0xFFFD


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


cdef inline Py_ssize_t copy_three_byte_run(const char_t* text, Py_ssize_t length, uint8_t* out) noexcept nogil:
    """The same for the characters of Thai, Chinese, Japanese and Korean."""
    cdef Py_ssize_t done = 0
    cdef uint32_t code_point
    while done < length:
        code_point = text[done]
        if not FIRST_OF_THREE_BYTES <= code_point < HIGH_SURROGATES:
            break
        write_utf8(out + 3 * done, code_point)
        done += 1
    return done


cdef inline uint32_t join_surrogates(uint32_t surrogate, uint32_t following) noexcept nogil:
    if surrogate >= LOW_SURROGATES or not LOW_SURROGATES <= following < LOW_SURROGATES + SURROGATES:
        return REPLACEMENT
    return FIRST_PAIRED + ((surrogate - HIGH_SURROGATES) << SURROGATE_BITS) + (following - LOW_SURROGATES)


cdef inline int transcode_from(const char_t* text, Py_ssize_t length, Draft* draft, bint with_origins) except -1 nogil:
    cdef Py_ssize_t i = 0, first, stop, copied
    cdef uint32_t code_point, origin
    cdef uint8_t* out
    cdef int width, byte
    while i < length:
        stop = min(i + SLICE, length)
        reserve(&draft.text, MAX_WIDTH * (stop - i))
        out = <uint8_t*>draft.text.data + draft.text.size
        while i < stop:
            if text[i] < 0x80 and not with_origins:
                copied = copy_ascii(text + i, stop - i, out)
                out += copied
                i += copied
                continue
            if FIRST_OF_THREE_BYTES <= <uint32_t>text[i] < HIGH_SURROGATES and not with_origins:
                copied = copy_three_byte_run(text + i, stop - i, out)
                out += 3 * copied
                i += copied
                continue
            first = i
            code_point = text[i]
            i += 1
            if HIGH_SURROGATES <= code_point < LOW_SURROGATES + SURROGATES:
                code_point = join_surrogates(code_point, text[i] if i < length else 0)
                i += code_point != REPLACEMENT
            width = write_utf8(out, code_point)
            out += width
            if with_origins:
                for byte in range(width):
                    origin = first if byte == 0 else i - 1
                    append(&draft.origins, &origin, sizeof(origin))
        draft.text.size = <char*>out - draft.text.data
    return 0


cdef int transcode(Text text, Draft* draft, bint with_origins) except -1 nogil:
    """Write `text` in UTF-8. As in tiktoken, a pair of surrogates is one character, and a lone one is U+FFFD."""
    clear(draft)
    if text.kind == 1:
        return transcode_from(<const uint8_t*>text.data, text.length, draft, with_origins)
    if text.kind == 2:
        return transcode_from(<const uint16_t*>text.data, text.length, draft, with_origins)
    return transcode_from(<const uint32_t*>text.data, text.length, draft, with_origins)
