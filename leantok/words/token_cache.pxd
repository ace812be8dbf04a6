# Making a str costs more than finding a word, and most tokens are a few thousand short ones, so those are kept.
# Like interning, the cache changes no answer. The GIL guards it.

from cpython.list cimport PyList_SET_ITEM
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from leantok._native.bits cimport load64, mix, prefetch
from leantok._native.text cimport Text, char_at


cdef enum:
    CACHE_SIZE = 8192
    KEY_LENGTH = 8      # the longest token that is kept
    BATCH = 64          # tokens whose memory is asked for together


cdef struct Cached:
    uint64_t low        # the token as UTF-16, padded with zeros
    uint64_t high
    PyObject* token
    uint32_t length
    uint32_t credit     # rises with each use and falls when another token wants the place, which it gets at 0


cdef struct Key:
    uint64_t low
    uint64_t high
    Cached* place
    bint fits           # the key holds the whole token


cdef inline uint64_t first_units(const uint16_t* units, size_t count) noexcept:
    """The first `count` of four UTF-16 units, and zeros after them."""
    return load64(units) & ((<uint64_t>1 << 8 * count << 8 * count) - 1)


cdef inline Key key_of(Cached* cache, Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef Key key = Key(0, 0, NULL, False)
    cdef Py_ssize_t i
    cdef size_t length = min(end - start, <Py_ssize_t>KEY_LENGTH), in_low = min(length, <size_t>4)
    cdef uint32_t widest = 0
    if text.kind == 2 and start + KEY_LENGTH <= text.length:
        key.low = first_units(<const uint16_t*>text.data + start, in_low)
        key.high = first_units(<const uint16_t*>text.data + start + 4, length - in_low)
    else:
        for i in range(start + length - 1, start - 1, -1):
            key.low, key.high = key.low << 16 | char_at(text, i), key.high << 16 | key.low >> 48
            widest |= char_at(text, i)
    cdef size_t digest = mix(key.low ^ 0x9E3779B97F4A7C15ULL, key.high ^ 0xB7E151628AED2A6BULL) >> 32
    key.place = cache + digest % CACHE_SIZE
    key.fits = (end - start <= KEY_LENGTH) & (widest <= 0xFFFF)
    return key


cdef inline object token_for(Key key, object string, Py_ssize_t start, Py_ssize_t end):
    cdef Cached* place = key.place
    if not key.fits:
        return PyUnicode_Substring(string, start, end)
    if not (place.low ^ key.low | place.high ^ key.high | place.length ^ <uint64_t>(end - start)):
        place.credit += place.credit < 3
        return <object>place.token
    token = PyUnicode_Substring(string, start, end)
    if place.credit:
        place.credit -= 1
    else:
        Py_INCREF(token)
        Py_XDECREF(place.token)
        place[0] = Cached(key.low, key.high, <PyObject*>token, end - start, 1)
    return token


cdef inline object token_at(Cached* cache, object string, Text text, Py_ssize_t start, Py_ssize_t end):
    """`string[start:end]`, where `text` is the view of `string`."""
    return token_for(key_of(cache, text, start, end), string, start, end)


cdef inline int fill_with_tokens(
    Cached* cache, list tokens, object string, Text text, Py_ssize_t start, const Py_ssize_t* ends, Py_ssize_t count
) except -1:
    """Set the `count` items of a new list. The places, then their tokens, are asked for before any is waited for."""
    cdef Key[BATCH] keys
    cdef Py_ssize_t i, size, first = 0
    while first < count:
        size = min(count - first, <Py_ssize_t>BATCH)
        for i in range(size):
            keys[i] = key_of(cache, text, ends[first + i - 1] if i else start, ends[first + i])
            prefetch(keys[i].place)
        for i in range(size):
            prefetch(keys[i].place.token)
        for i in range(size):
            token = token_for(keys[i], string, start, ends[first + i])
            Py_INCREF(token)
            PyList_SET_ITEM(tokens, first + i, token)
            start = ends[first + i]
        first += size
    return 0
