"""What runs a hand-written pattern.

A pattern is written twice. `chunk_end` follows it one character at a time, and is complete. `find_starts` finds the
chunks of a window of 64 bytes with bit arithmetic, and may have doubts, which `chunk_end` then settles.
"""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memcpy, memset

from leantok._native.bits cimport leading_zeros, trailing_zeros
from leantok._native.interrupt cimport check_interrupt
from leantok._native.simd.dispatch cimport simd_level
from leantok.subword.steps.passage cimport Passage
from leantok.subword.steps.splitters.scanners.characters cimport (
    BLANK, LETTER, MARK, NUMBER, SPACE, after, before, class_at, plain_class,
)
from leantok.subword.steps.splitters.scanners.windows cimport (
    WINDOW_READS, WINDOW_SIZE, Mask, bit, classify_window, has_windows, write_offsets,
)
from leantok.subword.steps.stage cimport WINDOW, Workspace

cdef enum:
    NO_DOUBT = -1
    STEADY_RUN = 4  # characters, which are more than a contraction takes
    ROUND = 512     # chunks that `split` scans at a time


cdef class Scanner(Divider):
    """By itself, it takes a whole text as one chunk."""

    def __cinit__(self, *_arguments, **_options):
        self.level = simd_level()
        self.uses_windows = has_windows(self.level) and type(self) is not Scanner

    def __init__(self):
        pass

    cdef Cursor chunk_end(self, Cursor at, Cursor stop) noexcept nogil:
        return stop

    cdef Findings find_starts(self, Cursor text, Window* window) noexcept nogil:
        return Findings(0, bit(0))

    cdef bint always_apart(self, Cursor left, Cursor right, Cursor stop) noexcept nogil:
        """Whether a chunk ends between two neighbouring characters in any context, and just as at the text's end.

        This is what holds for all of OpenAI's patterns.
        """
        cdef int first = class_at(plain_class, left, stop), second = class_at(plain_class, right, stop)
        if first & LETTER:
            return not second & (LETTER | MARK) and right[0] != c"'"
        if first == NUMBER:
            return second != NUMBER
        return not first & SPACE and second & (NUMBER | BLANK)

    cdef Py_ssize_t scan(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t stop,
                         Py_ssize_t* ends, Py_ssize_t capacity) noexcept nogil:
        cdef Py_ssize_t count = 0, doubt = NO_DOUBT
        while start < stop and count < capacity:
            if not self.uses_windows or start <= doubt:
                start = ends[count] = self.chunk_end(text + start, text + stop) - text
                count += 1
            elif capacity - count >= WINDOW_SIZE:
                count += scan_window(self, text, &start, stop, ends + count, &doubt)
            else:
                break
        return count

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef Py_ssize_t count = self.scan(passage.text, position[0], passage.size, ends, WINDOW)
        position[0] = ends[count - 1]
        return count

    def is_local(self, str left, str right):
        """Whether, in any context, a chunk ends between the two, or goes on as one that began there would."""
        if self.last_cut((left[len(left) - 1:] + right[:1]).encode()):
            return True
        run = left[len(left) - STEADY_RUN:] + right[:1]
        return len(left) >= STEADY_RUN and all([plain_class(ord(letter)) & self.steady_classes for letter in run])

    def split(self, bytes data not None):
        """The chunks of `data`, which is valid UTF-8, as a list of str."""
        cdef const char* text = data
        cdef Py_ssize_t[ROUND] ends
        cdef Py_ssize_t i, start = 0
        chunks = []
        while start < len(data):
            check_interrupt()
            for i in range(self.scan(<Cursor>text, start, len(data), ends, ROUND)):
                chunks.append(PyUnicode_DecodeUTF8(text + start, ends[i] - start, NULL))
                start = ends[i]
        return chunks

    def last_cut(self, bytes data):
        """A late offset in `data` at which a document keeps its chunks if it is cut, whatever follows; or else 0.

        `data` is valid UTF-8 from the start of a chunk, except that its last character may be incomplete.
        """
        cdef Cursor text = <Cursor><const char*>data, stop = text + len(data), cut
        if stop > text and after(before(stop)) > stop:
            stop = before(stop)
        if stop == text or type(self) is Scanner:
            return 0
        with nogil:
            cut = before(stop)
            while cut > text and not self.always_apart(before(cut), cut, stop):
                cut = before(cut)
            if cut == text:
                cut = last_settled_end(self, text, stop)
        return cut - text


cdef inline Py_ssize_t highest_bit(Mask places) noexcept nogil:
    return WINDOW_SIZE - 1 - leading_zeros(places)


cdef inline Findings look_at(Scanner scanner, Cursor text, Py_ssize_t left, Window* window) noexcept nogil:
    """Classify the window at `text`, of which `left` bytes remain, and ask the pattern about it."""
    cdef uint8_t[WINDOW_READS + 1] padded  # a character of four bytes may begin at the window's last
    if left < WINDOW_READS:  # to the patterns, the end of the text looks like more space
        memset(padded, c" ", sizeof(padded))
        text = <Cursor>memcpy(padded, text, left)
    classify_window(scanner.level, text, window)
    return scanner.find_starts(text, window)


cdef inline Py_ssize_t scan_window(Scanner scanner, Cursor text, Py_ssize_t* start, Py_ssize_t stop,
                                   Py_ssize_t* ends, Py_ssize_t* doubt) noexcept nogil:
    """Write the ends that the window at `start` is sure of, move `start` to the last, and return how many.

    Sets `doubt` if it met one.
    """
    cdef Mask edge = bit(WINDOW_SIZE - 1)  # in doubt too, since a start may depend on the next byte
    cdef Mask chunk_ends, letters
    cdef Py_ssize_t sure, left, first = start[0]
    cdef Window window
    cdef Findings found
    while True:
        left = stop - first
        found = look_at(scanner, text + first, left, &window)
        sure = trailing_zeros(found.doubts | edge)
        chunk_ends = found.starts & (bit(min(sure, left)) - 1) & ~bit(0)
        if sure >= left:
            chunk_ends |= bit(left)
        letters = (window.caseless | window.han) & ~(bit(0) | edge)
        if chunk_ends or found.doubts & ~edge or not letters:
            break
        # The chunk fills the window, as Thai's often do. It ends where one that began at its last letter would.
        first += highest_bit(letters)

    if found.doubts & ~edge or not chunk_ends:  # otherwise the next window sees past the edge
        doubt[0] = first + sure
    if not chunk_ends:
        return 0
    start[0] = first + highest_bit(chunk_ends)  # the last end, without waiting for its store
    return write_offsets(scanner.level, chunk_ends, first, ends)


cdef Cursor last_settled_end(Scanner scanner, Cursor text, Cursor stop) noexcept nogil:
    """More text can change the last two chunks alone. White space is no place to cut: it changes at a text's end."""
    cdef Cursor end, at = text, settled = text, previous = text, latest = text
    while at < stop:
        end = scanner.chunk_end(at, stop)
        settled = previous
        previous = latest
        if (class_at(plain_class, at, stop) | class_at(plain_class, before(end), stop)) & ~SPACE:
            latest = end
        at = end
    return settled
