"""Thai Character Clusters: the units of Thai writing that no word boundary cuts."""

from cpython.bytearray cimport PyByteArray_AS_STRING

from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, view
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit, scratch

from leantok.words.tokens import Cutter

cdef extern from "thai_clusters.h":
    const uint8_t* NEWMM_CLASSES
    const uint16_t* NEWMM_TARGETS
    const uint8_t* NEWMM_FOUND
    const uint8_t* CLASSIC_CLASSES
    const uint16_t* CLASSIC_TARGETS
    const uint8_t* CLASSIC_FOUND


cdef ClusterScan start_clusters(bint classic) noexcept nogil:
    """A scan by newmm's rules (PyThaiNLP's `tcc_p`), or by the classic ones (its `tcc`)."""
    if classic:
        return ClusterScan(CLASSIC_CLASSES, CLASSIC_TARGETS, CLASSIC_FOUND, 0, 0, 0)
    return ClusterScan(NEWMM_CLASSES, NEWMM_TARGETS, NEWMM_FOUND, 0, 0, 0)


cdef inline void read_character(ClusterScan* scan, uint32_t character) noexcept nogil:
    cdef size_t kind = scan.classes[min(character, <uint32_t>OTHER)]
    scan.boundaries = scan.boundaries << 1 | scan.found[scan.state + kind]
    scan.state = (scan.targets + kind)[scan.state]  # the next character waits for this one load alone


cdef inline void read_and_mark(ClusterScan* scan, const char_t* text, Py_ssize_t i, uint8_t* marks) noexcept nogil:
    read_character(scan, text[i])
    marks[i + 1 - LAG] = scan.boundaries >> LAG & 1


cdef inline void mark_in_halves(
    ClusterScan* scan, const char_t* text, Py_ssize_t start, Py_ssize_t stop, uint8_t* marks
) noexcept nogil:
    """`read_and_mark` from `start` to `stop`. Each character waits for the last, so two scans take little longer than
    one. A space is in no rule and leaves a scan as new: a second can begin there, and mark from LAG characters on."""
    cdef Py_ssize_t i, both, middle = (start + stop) // 2
    cdef ClusterScan second = scan[0]
    while middle + LAG < stop and text[middle] != c' ':
        middle += 1
    if middle + LAG < stop:
        second.state = 0
        for i in range(middle, middle + LAG):
            read_character(&second, text[i])
        middle += LAG
        both = min(middle - start, stop - middle)
        for i in range(both):
            read_and_mark(scan, text, start + i, marks)
            read_and_mark(&second, text, middle + i, marks)
        for i in range(start + both, middle):
            read_and_mark(scan, text, i, marks)
        scan[0], start = second, middle + both
    for i in range(start, stop):
        read_and_mark(scan, text, i, marks)


cdef Py_ssize_t mark_clusters(
    ClusterScan* scan, const char_t* text, Py_ssize_t length, Py_ssize_t until, uint8_t* marks
) noexcept nogil:
    """Read on to `until`, and return how many `marks` are now set: 1 where a cluster ends, else 0.

    `marks` needs room for `min(until + 1, length) + 1`. Once all `length + 1` are set, the scan is over.
    """
    # The rules take a final newline for the end of the text.
    cdef Py_ssize_t i, stop = length - (length > 0 and text[length - 1] == 10)
    cdef ClusterScan local = scan[0]  # a store to `marks` cannot change it, so it stays in registers
    until = min(until, stop)
    for i in range(local.position, min(until, <Py_ssize_t>LAG - 1)):
        read_character(&local, text[i])
    mark_in_halves(&local, text, max(local.position, <Py_ssize_t>LAG - 1), until, marks)
    local.position = until
    scan[0] = local
    if until < stop:
        return max(until + 1 - LAG, 0)
    cdef uint32_t boundaries = local.boundaries | local.found[local.state + local.classes[END_OF_TEXT]] >> 1
    for i in range(max(stop + 1 - LAG, 0), stop + 1):
        marks[i] = boundaries >> (stop - i) & 1
    marks[length] = length > 0
    return length + 1


cdef Py_ssize_t mark_text(ClusterScan* scan, Text text, Py_ssize_t until, uint8_t* marks) noexcept nogil:
    if text.kind == 1:
        return mark_clusters(scan, <const uint8_t*>text.data, text.length, until, marks)
    if text.kind == 2:
        return mark_clusters(scan, <const uint16_t*>text.data, text.length, until, marks)
    return mark_clusters(scan, <const uint32_t*>text.data, text.length, until, marks)


cdef class ClusterEngine(Engine):
    """Cuts text into clusters. A character that is not Thai is a cluster of its own."""

    cdef bint classic

    def __cinit__(self, bint classic=False):
        self.classic = classic

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef ClusterScan scan = start_clusters(self.classic)
        cdef Py_ssize_t i, end = 0, until = min(text.length, <Py_ssize_t>STRIDE)
        cdef uint8_t* marks = <uint8_t*>scratch(work, 0, until + 2)
        for i in range(mark_text(&scan, text, until, marks)):
            if marks[i]:
                end = i
                emit(work, end)
        return end


cdef object clusters = Cutter(ClusterEngine())


def tcc(text):
    """The Thai Character Clusters of `text`, by the rules that newmm uses."""
    return clusters.segment(text)


def tcc_pos(text):
    """The set of offsets at which a cluster of `text` ends."""
    return set(clusters.boundaries(text))


def tcc_pos_array(text):
    """A bytearray of `len(text) + 1`, with 1 at each offset where a cluster ends."""
    cdef Text characters = view(text)
    cdef ClusterScan scan = start_clusters(False)
    cdef bytearray result = bytearray(characters.length + 1)
    cdef uint8_t* marks = <uint8_t*>PyByteArray_AS_STRING(result)
    with nogil:
        while mark_text(&scan, characters, scan.position + 64 * STRIDE, marks) <= characters.length:
            check_interrupt()
    return result
