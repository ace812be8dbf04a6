"""Chinese words, token for token as jieba cuts them.

A block of Han, letters and digits is cut along its likeliest route through the dictionary's words. Where that route
has a run of single characters, a hidden Markov model looks for unknown words in it.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from leantok._native.text cimport Text, char_t
from leantok.words.dictionary cimport address
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit, scratch
from leantok.words.hmm cimport Model, is_han, label_states
from leantok.words.jieba_route cimport SINGLE, find_routes, is_in_block
from leantok.words.lexicon cimport Lexicon, Walk, Words, advance, at_word, start_walk
from leantok.words.trie cimport FLAGGED

from leantok._native.mapped import Tables
from leantok.words.dictionary import built_path
from leantok.words.tokens import Cutter

cdef enum:  # scratch buffers
    STEPS, SCORES, STATES

cdef object model_tables = None  # mapped by the first engine that needs it


cdef struct Search:
    const Words* words
    Py_ssize_t longest      # no word is longer
    double log_total
    const Model* model      # NULL to leave unknown words in single characters
    Workspace* work


cdef class JiebaEngine(Engine):
    """JiebaEngine(lexicon, hmm=True, live=False)

    `live` says that the lexicon may change between calls.
    """

    cdef Lexicon lexicon
    cdef const Model* model

    def __cinit__(self, Lexicon lexicon not None, bint hmm=True, bint live=False):
        self.lexicon = lexicon
        self.model = mapped_model() if hmm else NULL
        self.needs_gil = live

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Search search = Search(
            &self.lexicon.words, self.lexicon.longest(), self.lexicon.log_total, self.model, work
        )
        if text.kind == 1:
            return cut_words(&search, <const uint8_t*>text.data, text.length)
        if text.kind == 2:
            return cut_words(&search, <const uint16_t*>text.data, text.length)
        return cut_words(&search, <const uint32_t*>text.data, text.length)


cdef const Model* mapped_model() except NULL:
    global model_tables
    if model_tables is None:
        tables = Tables.open(built_path("zh.hmm"), "hmm", 1)
        if <size_t>len(tables["model"]) != sizeof(Model):
            raise tables.damaged("the model has the wrong size")
        if model_tables is None:  # another thread may have been quicker, and its engine points into its own
            model_tables = tables
    return <const Model*>address(model_tables["model"])


def jieba_engine(dictionary, entries):
    """The engine for `dictionary` with `entries` added in turn, as by jieba's `add_word`."""
    lexicon = Lexicon(dictionary)
    for word, frequency in entries:
        lexicon.add(word, joining_frequency(lexicon, word) if frequency is None else frequency)
    return JiebaEngine(lexicon)


def joining_frequency(Lexicon lexicon not None, word):
    """A frequency just high enough for `word` to beat the pieces that it is cut into now."""
    pieces = Cutter(JiebaEngine(lexicon, hmm=False, live=True)).segment(word)
    return max(expected_frequency(lexicon, pieces) + 1, lexicon.frequency(word) or 1)


def expected_frequency(Lexicon lexicon not None, pieces):
    """How often `pieces` would meet by chance."""
    cdef double probability = 1, total = lexicon.total or 1
    for piece in pieces:
        frequency = lexicon.frequency(piece)
        probability *= (1.0 if frequency is None else <double>frequency) / total
    return int(probability * total)


cdef inline bint is_digit(uint32_t character) noexcept nogil:
    return character - c'0' < 10


cdef inline bint is_alphanumeric(uint32_t character) noexcept nogil:
    return (character | 32) - c'a' < 26 or is_digit(character)


cdef Py_ssize_t cut_words(const Search* search, const char_t* text, Py_ssize_t length) except -1 nogil:
    cdef Py_ssize_t end, here = 0, stop = min(length, <Py_ssize_t>STRIDE)
    while stop < length and is_in_block(text[stop - 1]) and is_in_block(text[stop]):
        stop += 1
    cdef uint32_t* steps = <uint32_t*>scratch(search.work, STEPS, (stop + 1) * sizeof(uint32_t))
    find_routes(search.words, search.longest, search.log_total, text, stop, steps, search.work, SCORES)
    while here < stop:
        if steps[here] & steps[here + 1] & SINGLE:
            end = here + 2
            while steps[end] & SINGLE:
                end += 1
            cut_singles(search, text, here, end)
        else:
            end = here + (steps[here] >> 1)
            end += text[here] == c'\r' and end < length and text[end] == c'\n'
            emit(search.work, end)
        here = end
    return here


cdef int cut_singles(const Search* search, const char_t* text, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    """Cut a run that the route leaves in single characters."""
    cdef Py_ssize_t end
    if search.model == NULL:
        for end in range(start + 1, stop + 1):
            if end == stop or not (is_alphanumeric(text[end - 1]) and is_alphanumeric(text[end])):
                emit(search.work, end)
        return 0
    cdef Walk walk = walk_through(search.words, text, start, stop)
    if at_word(search.words, &walk):  # a known word that lost to its characters stays apart
        return emit_characters(search.work, start, stop)
    while start < stop:
        end = start + 1
        if is_han(text[start]):
            while end < stop and is_han(text[end]):
                end += 1
            cut_unknown(search, text, start, end)
        else:
            end = latin_end(text, start, stop)
            emit(search.work, end)
        start = end
    return 0


cdef int cut_unknown(const Search* search, const char_t* text, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    cdef uint8_t* states = <uint8_t*>scratch(search.work, STATES, stop - start)
    cdef Py_ssize_t end, word = start
    label_states(search.model, text + start, stop - start, states)
    for end in range(start + 1, stop + 1):
        if states[end - 1 - start] & 1:
            if search.words.added and was_deleted(search.words, text, word, end):
                emit_characters(search.work, word, end)
            else:
                emit(search.work, end)
            word = end
    return 0


cdef inline Py_ssize_t latin_end(const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """The end of a run of signs; or of letters and digits, with any decimals and a percent sign."""
    cdef Py_ssize_t end = start + 1
    if not is_alphanumeric(text[start]):
        while end < stop and not (is_han(text[end]) or is_alphanumeric(text[end])):
            end += 1
        return end
    while end < stop and is_alphanumeric(text[end]):
        end += 1
    if end + 1 < stop and text[end] == c'.' and is_digit(text[end + 1]):
        end += 2
        while end < stop and is_digit(text[end]):
            end += 1
    return end + (end < stop and text[end] == c'%')


cdef inline Walk walk_through(const Words* words, const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Walk walk = start_walk(words)
    while start < stop and advance(words, &walk, text[start]):
        start += 1
    return walk


cdef bint was_deleted(const Words* words, const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Walk walk = walk_through(words, text, start, stop)
    return walk.node != NULL and walk.node.key & FLAGGED != 0


cdef int emit_characters(Workspace* work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    cdef Py_ssize_t end
    for end in range(start + 1, stop + 1):
        emit(work, end)
    return 0
