# Making a str costs more than finding a word, and most tokens are a few thousand short ones, so those are kept.
# Like interning, the cache changes no answer. It is all inline: a call for each token would cost as much as the
# look-up.

from cpython.ref cimport Py_DECREF, Py_INCREF, Py_XDECREF, PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from leantok._native.bits cimport GOLDEN_RATIO, load64, prefetch, take_lowest
from leantok._native.text cimport PyUnicode_DATA, Text

cdef extern from "Python.h":
    void add_reference "Py_INCREF"(PyObject* item)
    bint PyUnicode_IS_COMPACT(object text)
    object PyUnicode_New(Py_ssize_t length, Py_UCS4 largest)

cdef enum:
    CACHE_BITS = 13
    CACHE_SIZE = 1 << CACHE_BITS
    KEY_SIZE = 16       # bytes of the longest token that is kept, as its text stores it
    HALF_KEY = 8
    MAX_UNIT = 0xFFFF
    MAX_CREDIT = 3
    BATCH = 64          # tokens whose memory is asked for together


cdef struct Key:
    uint64_t low        # the two halves hold the token's bytes at their end, and zeros before them
    uint64_t high
    uint64_t shape      # its size in bytes, times 8, plus the bytes of a character


cdef struct Cached:
    uint64_t low        # as in its key
    uint64_t high
    uint32_t shape
    uint32_t credit     # rises with each use and falls when another token wants the place, which it gets at 0
    PyObject* token


cdef inline Key key_of(Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """For the text of a compact str. Its characters follow its header, so a key's worth of bytes lie before any end."""
    cdef const char* masks = (
        b"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
        b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
    )
    cdef size_t size = <size_t>(end - start) * text.kind
    cdef const char* mask = masks + min(size, <size_t>KEY_SIZE)  # it has `size` bytes of ones at its end
    cdef const char* window = <const char*>text.data + end * text.kind - KEY_SIZE
    return Key(load64(window) & load64(mask), load64(window + HALF_KEY) & load64(mask + HALF_KEY), size * 8 + text.kind)


cdef inline bint holds_whole_token(Key key) noexcept:
    return key.shape // 8 <= KEY_SIZE


cdef inline Cached* place_of(Cached* cache, Key key) noexcept:
    return cache + ((key.low * GOLDEN_RATIO + key.high) * GOLDEN_RATIO >> (64 - CACHE_BITS))


cdef inline bint holds(const Cached* place, Key key) noexcept:
    """Whether the halves and the shape are all equal, as one test: three would be mispredicted more often."""
    return ((place.low ^ key.low) | (place.high ^ key.high) | (place.shape ^ key.shape)) == 0


cdef inline object token_for(Cached* place, Key key, object string, Text text, Py_ssize_t start, Py_ssize_t end):
    if holds(place, key):
        place.credit += place.credit < MAX_CREDIT
        return <object>place.token
    token = new_token(key, string, text, start, end)
    if not holds_whole_token(key):
        return token
    if place.credit:
        place.credit -= 1
    else:
        Py_INCREF(token)
        Py_XDECREF(place.token)
        place[0] = Cached(key.low, key.high, key.shape, 1, <PyObject*>token)
    return token


cdef inline object new_token(Key key, object string, Text text, Py_ssize_t start, Py_ssize_t end):
    """`string[start:end]`. Where the key shows that it needs two bytes a character, Python need not find that out."""
    if text.kind != 2 or not (key.low | key.high) & 0xFF00FF00FF00FF00ULL:
        return PyUnicode_Substring(string, start, end)
    token = PyUnicode_New(end - start, MAX_UNIT)
    memcpy(PyUnicode_DATA(token), <const char*>text.data + 2 * start, 2 * (end - start))
    return token


cdef inline object token_at(Cached* cache, object string, Text text, Py_ssize_t start, Py_ssize_t end):
    """`string[start:end]`, where `text` is the view of `string`."""
    if not PyUnicode_IS_COMPACT(string):  # an instance of a subclass
        return PyUnicode_Substring(string, start, end)
    cdef Key key = key_of(text, start, end)
    return token_for(place_of(cache, key), key, string, text, start, end)


cdef inline int fill_with_tokens(
    Cached* cache, list tokens, object string, Text text, Py_ssize_t start, const Py_ssize_t* ends, Py_ssize_t count
) except -1:
    """Set the `count` items of a new list, from a compact str."""
    cdef PyObject** items = PySequence_Fast_ITEMS(tokens)
    cdef Py_ssize_t size
    while count:
        size = min(count, <Py_ssize_t>BATCH)
        fill_batch(cache, items, string, text, start, ends, size)
        start = ends[size - 1]
        items, ends, count = items + size, ends + size, count - size
    return 0


cdef inline PyObject* either(size_t takes_first, PyObject* first, PyObject* second) noexcept:
    """`first if takes_first else second`, by a mask."""
    return <PyObject*>(<size_t>second ^ ((<size_t>first ^ <size_t>second) & -takes_first))


cdef inline int fill_batch(
    Cached* cache, PyObject** items, object string, Text text, Py_ssize_t start, const Py_ssize_t* ends, size_t count
) except -1:
    """The places, and then their tokens, are asked for before any is waited for. The misses come last, so that no
    branch has to guess which they are; until then `string` stands in for each."""
    cdef Key[BATCH] keys
    cdef Cached* places[BATCH]
    cdef Py_ssize_t keyed = start
    cdef uint64_t misses = 0    # a bit for each
    cdef size_t i, is_hit
    for i in range(count):
        keys[i] = key_of(text, keyed, ends[i])
        places[i] = place_of(cache, keys[i])
        prefetch(places[i])
        keyed = ends[i]
    for i in range(count - 1, -1, -1):
        is_hit = holds(places[i], keys[i])
        places[i].credit += is_hit & (places[i].credit < MAX_CREDIT)
        items[i] = either(is_hit, places[i].token, <PyObject*>string)
        prefetch(items[i])
        misses = misses << 1 | (1 - is_hit)
    for i in range(count):
        add_reference(items[i])
    while misses:
        i = take_lowest(&misses)
        token = token_for(places[i], keys[i], string, text, ends[i - 1] if i else start, ends[i])
        Py_INCREF(token)
        items[i] = <PyObject*>token
        Py_DECREF(string)
    return 0
