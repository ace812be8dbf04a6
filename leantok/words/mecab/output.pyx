"""The best path in the forms that MeCab gives it: as nodes, and as text. The drop-ins are built on these."""

from cpython.unicode cimport PyUnicode_DecodeUTF8, PyUnicode_Substring
from libc.stdint cimport uint8_t

from leantok._native.buffer cimport Buffer, append, release, reserve
from leantok._native.text cimport Text, char_at, view, write_utf8
from leantok.words.engine cimport Payload, Workspace, close_workspace, open_workspace, payload_count, payloads
from leantok.words.mecab.search cimport MecabEngine

cdef enum:
    MAX_UTF8 = 4        # bytes of a character
    SHORT_TEXT = 512    # characters; cutting fewer takes less time than handing the GIL over and getting it back


cdef class Token:
    """A word of the best path. A drop-in derives its nodes from it."""

    cdef public str surface
    cdef public str white_space     # what was skipped before it
    cdef readonly MecabEngine engine
    cdef readonly size_t number     # of its lexeme
    cdef public object owner        # what `tokens` was given


def tokens(MecabEngine engine not None, string, type token_class not None, owner=None):
    """The words of `string`, each as a `token_class`."""
    cdef Workspace work
    cdef Payload word
    cdef Py_ssize_t i, done = 0
    cdef Token token
    cdef list found = []
    make_token = Token.__new__
    open_workspace(&work)
    try:
        find_path(engine, view(string), &work)
        for i in range(payload_count(&work)):
            word = payloads(&work)[i]
            token = make_token(token_class)
            token.white_space = PyUnicode_Substring(string, done, word.start)
            token.surface = PyUnicode_Substring(string, word.start, word.end)
            token.engine = engine
            token.number = word.entry
            token.owner = owner
            found.append(token)
            done = word.end
        return found
    finally:
        close_workspace(&work)


def listing(MecabEngine engine not None, string, bint with_features):
    """A space after each word of `string`; or `with_features`, a tab, the word's features and a line end."""
    cdef Text text = view(string)
    cdef Buffer out = Buffer(NULL, 0, 0)
    cdef Workspace work
    cdef Py_ssize_t i
    open_workspace(&work)
    try:
        find_path(engine, text, &work)
        for i in range(payload_count(&work)):
            append_word(&out, text, payloads(&work)[i], c"\t" if with_features else c" ")
            if with_features:
                append_features(&out, engine, payloads(&work)[i].entry)
        return PyUnicode_DecodeUTF8(out.data, out.size, "surrogatepass") if out.size else ""
    finally:
        release(&out)
        close_workspace(&work)


cdef int find_path(MecabEngine engine, Text text, Workspace* work) except -1:
    """Leave a payload for each word in `work`."""
    work.wants_payloads = True
    if text.length < SHORT_TEXT:
        return engine.cut(text, 0, text.length, work)
    with nogil:
        return engine.cut(text, 0, text.length, work)


cdef int append_word(Buffer* out, Text text, Payload word, char separator) except -1:
    cdef Py_ssize_t i
    reserve(out, MAX_UTF8 * (word.end - word.start))
    for i in range(word.start, word.end):
        out.size += write_utf8(<uint8_t*>out.data + out.size, char_at(text, i))
    return append(out, &separator, 1)


cdef int append_features(Buffer* out, MecabEngine engine, size_t number) except -1:
    cdef str line = engine.own_line(number)
    cdef bytes encoded
    if line is None:
        engine.dictionary.append_line(number, out)
    else:
        encoded = line.encode()
        append(out, <const char*>encoded, len(encoded))
    return append(out, <const char*>b"\n", 1)
