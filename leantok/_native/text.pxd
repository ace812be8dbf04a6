# A str's own buffer, read in place, and UTF-8.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

cdef extern from "Python.h":
    void* PyUnicode_DATA(object text)
    int PyUnicode_KIND(object text)
    Py_ssize_t PyUnicode_GetLength(object text) except -1
    bint PyUnicode_Check(object text)


ctypedef fused char_t:  # the three widths of a str
    uint8_t
    uint16_t
    uint32_t


cdef struct Text:  # valid while its str lives
    const void* data
    Py_ssize_t length  # in code points
    int kind           # bytes per code point: 1, 2 or 4


cdef inline Text view(object text) except *:
    if not PyUnicode_Check(text):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    cdef Py_ssize_t length = PyUnicode_GetLength(text)
    return Text(PyUnicode_DATA(text), length, PyUnicode_KIND(text))


cdef inline Text subtext(Text text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    text.data = <const char*>text.data + start * text.kind
    text.length = stop - start
    return text


cdef inline uint32_t char_at(Text text, Py_ssize_t i) noexcept nogil:
    """One code point, for code too cold to be worth a copy for each width."""
    if text.kind == 1:
        return (<const uint8_t*>text.data)[i]
    if text.kind == 2:
        return (<const uint16_t*>text.data)[i]
    return (<const uint32_t*>text.data)[i]


cdef inline bint is_continuation(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef inline int read_utf8(const uint8_t* text, uint32_t* code_point) noexcept nogil:
    """Decode the character at `text`, which must be whole and valid, and return its length in bytes."""
    cdef uint32_t lead = text[0]
    if lead < 0x80:
        code_point[0] = lead
        return 1
    if lead < 0xE0:
        code_point[0] = (lead & 0x1F) << 6 | text[1] & 0x3F
        return 2
    if lead < 0xF0:
        code_point[0] = (lead & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
        return 3
    code_point[0] = (lead & 0x07) << 18 | (text[1] & 0x3F) << 12 | (text[2] & 0x3F) << 6 | text[3] & 0x3F
    return 4


cdef inline int utf8_width(uint8_t lead) noexcept nogil:
    """The length in bytes of the character that begins with `lead`."""
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


cdef inline Py_ssize_t character_before(const uint8_t* text, Py_ssize_t end, uint32_t* code_point) noexcept nogil:
    """Decode the character that ends at `end`, and return its offset."""
    end -= 1
    while is_continuation(text[end]):
        end -= 1
    read_utf8(text + end, code_point)
    return end


cdef inline int write_utf8(uint8_t* out, uint32_t code_point) noexcept nogil:
    """Encode one code point and return its length in bytes, at most 4."""
    if code_point < 0x80:
        out[0] = code_point
        return 1
    if code_point < 0x800:
        out[0] = 0xC0 | code_point >> 6
        out[1] = 0x80 | code_point & 0x3F
        return 2
    if code_point < 0x10000:
        out[0] = 0xE0 | code_point >> 12
        out[1] = 0x80 | code_point >> 6 & 0x3F
        out[2] = 0x80 | code_point & 0x3F
        return 3
    out[0] = 0xF0 | code_point >> 18
    out[1] = 0x80 | code_point >> 12 & 0x3F
    out[2] = 0x80 | code_point >> 6 & 0x3F
    out[3] = 0x80 | code_point & 0x3F
    return 4
