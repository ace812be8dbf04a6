"""Chinese words, token for token as jieba cuts them.

A block of Han, letters and digits is cut along its likeliest route through the dictionary's words. Where that route
has a run of single characters, a hidden Markov model looks for unknown words in it.
"""

cimport cython
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport UINT16_MAX, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from leantok._native.buffer cimport address, reserve
from leantok._native.text cimport Text, char_at, char_t, subtext
from leantok.words.engine cimport (
    STRIDE, Engine, Payload, Workspace, attach, keep_tokens, scratch, token_count, token_ends,
)
from leantok.words.chinese.hmm cimport END, Model, ends_word, is_han, label_states
from leantok.words.chinese.route cimport (
    MAY_GO_ON, SINGLE, STATES, Opening, is_alphanumeric, is_digit, is_in_block, openings_of, route_through, step_length,
)
from leantok.words.lexicon.lexicon cimport Lexicon, Walk, Words, advance, at_word, start_walk
from leantok.words.lexicon.trie cimport FLAGGED

from leantok._runtime.mapped import Tables
from leantok.words.lexicon.dictionary import built_path
from leantok.words.tokens import Cutter

cdef enum:
    JOINED = 2048   # characters of short texts whose route is found together

cdef object model_tables = None  # mapped by the first engine that needs it


cdef struct Search:
    const Words* words
    const Model* model      # NULL to leave unknown words in single characters
    uint8_t* states         # room for the model's labels of any run


cdef class JiebaEngine(Engine):
    """JiebaEngine(lexicon, hmm=True, live=False)

    `live` says that the lexicon may change between calls.
    """

    cdef Lexicon lexicon
    cdef const Opening* openings
    cdef const Model* model

    def __cinit__(self, Lexicon lexicon not None, bint hmm=True, bint live=False):
        self.lexicon = lexicon
        self.openings = openings_of(lexicon)
        self.model = mapped_model() if hmm else NULL
        self.needs_gil = live

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t first = token_count(work), stop = next_pause(text)
        cdef const uint32_t* steps = route_through(self.lexicon, self.openings, subtext(text, 0, stop), work)
        cdef Py_ssize_t end = self.follow_route(text, steps, stop, work)
        if work.wants_payloads:
            self.attach_tags(text, first, work)
        return end

    cdef int cut_each(self, const Text* texts, size_t count, Workspace* work) except -1 nogil:
        """Short texts share one search for the route, which is not led across the NUL that parts them."""
        if self.needs_gil:
            return Engine.cut_each(self, texts, count, work)
        cdef uint16_t[JOINED] joined
        cdef const uint32_t* steps
        cdef Py_ssize_t length
        cdef size_t i, stop, first = 0
        while first < count:
            stop, length = first, 0
            while stop < count and length + texts[stop].length < JOINED:
                length += copy_with_nul(joined + length, texts[stop])
                stop += 1
            if stop == first:
                self.cut(texts[first], 0, texts[first].length, work)
                first += 1
                continue
            steps = route_through(self.lexicon, self.openings, Text(&joined[0], length, sizeof(uint16_t)), work)
            for i in range(first, stop):
                if texts[i].length:
                    self.follow_route(texts[i], steps, texts[i].length, work)
                steps += texts[i].length + 1
            first = stop
        return 0

    cdef Py_ssize_t follow_route(
        self, Text text, const uint32_t* steps, Py_ssize_t stop, Workspace* work
    ) except -1 nogil:
        """Emit the tokens that start before `stop`, of which there is one, and return the end of the last."""
        cdef Search search = Search(&self.lexicon.words, self.model, <uint8_t*>scratch(work, STATES, stop))
        reserve(&work.ends, (stop + 1) * sizeof(Py_ssize_t))
        cdef Py_ssize_t* out = token_ends(work) + token_count(work)
        if text.kind == 1:
            out = cut_words(&search, <const uint8_t*>text.data, text.length, steps, stop, out)
        elif text.kind == 2:
            out = cut_words(&search, <const uint16_t*>text.data, text.length, steps, stop, out)
        else:
            out = cut_words(&search, <const uint32_t*>text.data, text.length, steps, stop, out)
        keep_tokens(work, out - token_ends(work))
        return token_ends(work)[token_count(work) - 1]

    cdef int attach_tags(self, Text text, Py_ssize_t first, Workspace* work) except -1 with gil:
        """Tag the tokens from number `first` on now, while `text` has the spelling by which they were matched."""
        cdef Py_ssize_t i, start = 0
        cdef Text word
        from leantok.words.chinese.word_tags import tags_of_word  # what it returns lives as long as the process

        for i in range(first, token_count(work)):
            word = subtext(text, start, token_ends(work)[i])
            tags = tags_of_word(PyUnicode_FromKindAndData(word.kind, word.data, word.length))
            attach(work, Payload(start, start + word.length, <PyObject*>self, <size_t><PyObject*>tags))
            start += word.length
        return 0

    cdef object features_of(self, size_t entry, str word, bint whole):
        if whole:
            return <object><PyObject*>entry
        from leantok.words.chinese.word_tags import tags_of_word

        return tags_of_word(word)


cdef const Model* mapped_model() except NULL:
    global model_tables
    if model_tables is None:
        tables = Tables.open(built_path("zh.hmm"), "hmm", 1)
        if <size_t>len(tables["model"]) != sizeof(Model):
            raise tables.damaged("the model has the wrong size")
        with cython.critical_section(JiebaEngine):
            if model_tables is None:  # another thread may have been quicker, and its engine points into its own
                model_tables = tables
    return <const Model*>address(model_tables["model"])


def jieba_engine(dictionary, entries):
    """The engine for `dictionary` with `entries` added in turn, as by jieba's `add_word`."""
    lexicon = Lexicon(dictionary)
    for entry in entries:
        word, frequency = entry.surface, entry.frequency
        lexicon.add(word, joining_frequency(lexicon, word) if frequency is None else frequency)
    return JiebaEngine(lexicon)


def can_find(str word not None):
    """Whether `word` can be a token: jieba looks for words only inside a block."""
    cdef Py_UCS4 character
    for character in word:
        if not is_in_block(character):
            return len(word) == 1
    return True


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


cdef inline Py_ssize_t copy_with_nul(uint16_t* out, Text text) noexcept nogil:
    """Return the size of the copy. A character that does not fit is outside any block, as is the one in its place."""
    cdef Py_ssize_t i
    if text.kind == sizeof(uint16_t):
        memcpy(out, text.data, text.length * sizeof(uint16_t))
    else:
        for i in range(text.length):
            out[i] = min(char_at(text, i), <uint32_t>UINT16_MAX)
    out[text.length] = 0
    return text.length + 1


cdef inline Py_ssize_t next_pause(Text text) noexcept nogil:
    """The end of the text, or the first place past a stride that is not inside a block."""
    cdef Py_ssize_t stop = min(text.length, <Py_ssize_t>STRIDE)
    while stop < text.length and is_in_block(char_at(text, stop - 1)) and is_in_block(char_at(text, stop)):
        stop += 1
    return stop


# The functions that take `out` write the ends of tokens there, and return the place after the last.

cdef Py_ssize_t* cut_words(
    const Search* search, const char_t* text, Py_ssize_t length, const uint32_t* steps, Py_ssize_t stop, Py_ssize_t* out
) noexcept nogil:
    cdef Py_ssize_t end, here = 0
    while here < stop:
        if steps[here] & steps[here + 1] & SINGLE:
            end = here + 2
            while steps[end] & SINGLE:
                end += 1
            if search.model == NULL:
                out = join_latin(text, here, end, out)
            elif steps[here] & MAY_GO_ON and is_word(search.words, text, here, end):
                out = cut_characters(here, end, out)  # a known word that lost to its characters stays apart
            else:
                out = cut_singles(search, text, here, end, out)
        else:
            end = here + step_length(steps[here])
            if text[here] == c'\r' and end < length and text[end] == c'\n':
                end += 1
            out[0] = end
            out += 1
        here = end
    return out


cdef Py_ssize_t* join_latin(const char_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* out) noexcept nogil:
    """Without the model, only the letters and digits in a run of single characters are joined."""
    cdef Py_ssize_t end
    for end in range(start + 1, stop + 1):
        out[0] = end
        out += end == stop or not (is_alphanumeric(text[end - 1]) and is_alphanumeric(text[end]))
    return out


cdef inline Py_ssize_t* cut_singles(
    const Search* search, const char_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* out
) noexcept nogil:
    """Cut a run that the route leaves in single characters."""
    cdef Py_ssize_t end
    while start < stop:
        if is_han(text[start]):
            end = start + 1
            while end < stop and is_han(text[end]):
                end += 1
            out = cut_unknown(search, text, start, end, out)
        else:
            out[0] = end = latin_end(text, start, stop)
            out += 1
        start = end
    return out


cdef inline Py_ssize_t* cut_unknown(
    const Search* search, const char_t* text, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* out
) noexcept nogil:
    cdef uint8_t* states = search.states
    cdef Py_ssize_t i
    label_states(search.model, text + start, stop - start, states)
    if search.words.added:
        split_deleted(search.words, text + start, stop - start, states)
    for i in range(stop - start):  # each end is written, and kept only if counted: a branch could not be predicted
        out[0] = start + i + 1
        out += ends_word(states[i])
    return out


cdef void split_deleted(const Words* words, const char_t* han, Py_ssize_t length, uint8_t* states) noexcept nogil:
    """Let every character end a word, in those of the model's words that the user has deleted."""
    cdef Py_ssize_t end, start = 0
    for end in range(1, length + 1):
        if ends_word(states[end - 1]):
            if was_deleted(words, han, start, end):
                memset(states + start, END, end - start)
            start = end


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


cdef bint is_word(const Words* words, const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Walk walk = walk_through(words, text, start, stop)
    return at_word(words, &walk)


cdef bint was_deleted(const Words* words, const char_t* text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Walk walk = walk_through(words, text, start, stop)
    return walk.node != NULL and walk.node.key & FLAGGED != 0


cdef Py_ssize_t* cut_characters(Py_ssize_t start, Py_ssize_t stop, Py_ssize_t* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(stop - start):
        out[i] = start + i + 1
    return out + (stop - start)
