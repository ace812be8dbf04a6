"""What every segmentation engine is: a read-only rule that finds where the tokens of a text end."""

cimport cython

from leantok._native.buffer cimport release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.sharing cimport FREE_THREADED
from leantok._native.text cimport subtext
from leantok.words.lexicon.trie cimport Trie


cdef class Engine:
    """The base of all engines. A subclass implements `cut_some`; callers use `cut` or `cut_next`."""

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        """Emit the ends of the first tokens of `text`, which is not empty, and return the last of them.

        Past `STRIDE` characters an engine should pause at the first place where cutting the rest afresh gives the
        same tokens: that bounds the working memory of a long line, and lets Ctrl-C through.
        """
        with gil:
            raise NotImplementedError(f"{type(self).__name__} does not cut text")

    cdef object features_of(self, size_t entry, str word, bint whole):
        """The features of the token `word`, from the `entry` of a payload that this engine attached.

        Unless `whole`, the token only starts inside the payload's span: another engine has moved its cuts.
        """
        return ()

    cdef Trimming trimming_at(self, Text text, Py_ssize_t start) noexcept nogil:
        """What `keep_whitespace=False` does from the token at `start` on."""
        return Trimming(text.length, self.strips_spaces)

    cdef Py_ssize_t cut_next(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        """Emit the first ends of `text[start:stop]`, as offsets into `text`, and return where to go on."""
        cdef Py_ssize_t i, first_token = token_count(work), first_payload = payload_count(work)
        cdef Py_ssize_t done = start
        if FREE_THREADED and self.needs_gil:
            done += cut_changing_words(self, subtext(text, start, stop), work)
        else:
            done += self.cut_some(subtext(text, start, stop), work)
        cdef Py_ssize_t* ends = token_ends(work)
        if start:
            for i in range(first_token, token_count(work)):
                ends[i] += start
            shift_payloads(work, first_payload, start)
        if done < stop:
            check_interrupt()
        return done

    cdef int cut(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        """Emit every end of `text[start:stop]`, taken as a whole text, as offsets into `text`."""
        while start < stop:
            start = self.cut_next(text, start, stop, work)
        return 0

    cdef int cut_each(self, const Text* texts, size_t count, Workspace* work) except -1 nogil:
        """Emit the ends of each text in turn, as offsets into that text. No payloads are wanted.

        An engine whose look-ups wait for memory may override this, to keep those of many short texts in flight.
        """
        cdef size_t i
        for i in range(count):
            self.cut(texts[i], 0, texts[i].length, work)
        return 0


cdef Py_ssize_t cut_changing_words(Engine engine, Text text, Workspace* work) except -1 with gil:
    with cython.critical_section(Trie):
        return engine.cut_some(text, work)


cdef void open_workspace(Workspace* work) noexcept nogil:
    cdef int i
    work.ends = work.payloads = Buffer(NULL, 0, 0)
    work.wants_payloads = False
    for i in range(SCRATCH_BUFFERS):
        work.scratch[i] = Buffer(NULL, 0, 0)


cdef void close_workspace(Workspace* work) noexcept nogil:
    cdef int i
    release(&work.ends)
    release(&work.payloads)
    for i in range(SCRATCH_BUFFERS):
        release(&work.scratch[i])


cdef Py_ssize_t count_up_to(const Py_ssize_t* ends, Py_ssize_t length) noexcept nogil:
    """How many of the `ends` from `cut_each` belong to the first text, which has `length`."""
    cdef Py_ssize_t count = 0, end = 0
    while end < length:
        end = ends[count]
        count += 1
    return count


cdef void shift_payloads(Workspace* work, Py_ssize_t first, Py_ssize_t offset) noexcept nogil:
    """Add `offset` to the spans from number `first` on: they were found in a subtext that begins there."""
    cdef Py_ssize_t i
    for i in range(first, payload_count(work)):
        payloads(work)[i].start += offset
        payloads(work)[i].end += offset
