"""Chinese words with their parts of speech, as jieba's `posseg` finds them.

It takes jieba's route through the dictionary, but has a larger hidden Markov model for the runs of single characters:
a state is a place in a word and that word's tag. So its words are not always those of `JiebaEngine`.
"""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport take_lowest
from leantok._native.buffer cimport address
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, char_at, subtext, view
from leantok.words.chinese.hmm cimport BEGIN, END, FIRST_HAN, HAN_COUNT, MIDDLE, SINGLE, ends_word, is_han
from leantok.words.chinese.route cimport (
    STATES, Opening, is_alphanumeric, is_digit, is_in_block, openings_of, route_through, step_length,
)
from leantok.words.engine cimport STRIDE, Engine, Payload, Workspace, attach, emit, scratch
from leantok.words.lexicon.lexicon cimport Lexicon, Walk, at_word

from leantok._runtime.mapped import Tables
from leantok.words.lexicon.dictionary import built_path

cdef enum:
    TAGS = 64
    STATE_COUNT = 4 * TAGS  # a state is its place in the word (BEGIN, END, MIDDLE or SINGLE) * TAGS + its tag
    INTERRUPT_EVERY = 4096  # characters of one run

cdef enum:  # a payload's entry is a tag of the model, or one of these
    NUMBER = TAGS
    ENGLISH
    OTHER
    LISTED      # whatever the word list says
    HAN_RUN     # no entry: a run that is left to the model

cdef double IMPOSSIBLE = -3.14e100  # finite, as in jieba: sums with it tie, and the ties decide
cdef double UNSEEN = -20            # what `likeliest_tag` takes in its place; the rarest that was seen has about -16


cdef struct StateSet:
    uint64_t tags[4]    # by place in the word, a bit for each tag


cdef struct Model:  # log probabilities, laid out as in the file
    double start[STATE_COUNT]
    double transition[STATE_COUNT][STATE_COUNT]
    StateSet successors[STATE_COUNT]
    StateSet expected[HAN_COUNT]            # the states that are tried for each character
    uint32_t first_emission[HAN_COUNT + 2]  # by character, into `emitting` and `emissions`; the last is padding


cdef struct Column:  # of the trellis
    StateSet states
    double scores[STATE_COUNT]


@cython.final
cdef class TagModel:
    """The bundled model of unknown words and their tags."""

    cdef object tables
    cdef const Model* model
    cdef const uint8_t* emitting    # the states in which each character was seen
    cdef const double* emissions    # and how likely it is in each
    cdef tuple names                # by a payload's entry

    def __cinit__(self):
        self.tables = tables = Tables.open(built_path("zh.taghmm"), "tag model", 1)
        tables.verify()  # its offsets are used unchecked
        self.names = (*str(tables["tags"], "ascii").split(), "m", "eng", "x")
        if <size_t>len(tables["model"]) != sizeof(Model) or len(self.names) != LISTED:
            raise tables.damaged("the model has the wrong size")
        self.model = <const Model*>address(tables["model"])
        self.emitting = <const uint8_t*>address(tables["emitting"])
        self.emissions = <const double*>address(tables["emissions"])

    def likeliest_tag(self, word):
        """The tag of a whole word that no list has."""
        cdef Text text = view(word)
        cdef Py_ssize_t i, han = 0
        for i in range(text.length):
            han += is_han(char_at(text, i))
        if not han or han < text.length:
            return self.names[foreign_tag(text)]
        cdef double[STATE_COUNT] emission
        cdef double[TAGS] scores
        cdef int tag, state, place, before = 0, best = 0
        for i in range(text.length):
            self.read_emissions(char_at(text, i), UNSEEN, emission)
            place = place_in_word(i, text.length)
            for tag in range(TAGS):
                state = place * TAGS + tag
                if i == 0:
                    scores[tag] = self.model.start[state] + emission[state]
                else:
                    scores[tag] += self.model.transition[before * TAGS + tag][state] + emission[state]
            before = place
        for tag in range(TAGS):
            best = tag if scores[tag] > scores[best] else best
        return self.names[best]

    cdef void read_emissions(self, uint32_t han, double unseen, double* by_state) noexcept nogil:
        cdef size_t i
        for i in range(STATE_COUNT):
            by_state[i] = unseen
        for i in range(self.model.first_emission[han - FIRST_HAN], self.model.first_emission[han - FIRST_HAN + 1]):
            by_state[self.emitting[i]] = self.emissions[i]

    cdef const uint8_t* label_states(self, Text han, Workspace* work) except NULL nogil:
        """Viterbi: the likeliest state of each character."""
        cdef uint8_t* states = <uint8_t*>scratch(work, STATES, han.length * (1 + STATE_COUNT))
        cdef uint8_t* predecessors = states + han.length  # a row for each character
        cdef Column[2] columns
        cdef Py_ssize_t i
        self.open_column(char_at(han, 0), &columns[0])
        for i in range(1, han.length):
            self.next_column(char_at(han, i), &columns[(i - 1) % 2], &columns[i % 2], predecessors + i * STATE_COUNT)
            if i % INTERRUPT_EVERY == 0:
                check_interrupt()
        states[han.length - 1] = best_state(&columns[(han.length - 1) % 2])
        for i in range(han.length - 1, 0, -1):
            states[i - 1] = predecessors[i * STATE_COUNT + states[i]]
        return states

    cdef void open_column(self, uint32_t han, Column* column) noexcept nogil:
        cdef int state
        column.states = self.model.expected[han - FIRST_HAN]
        self.read_emissions(han, IMPOSSIBLE, column.scores)
        for state in range(STATE_COUNT):
            column.scores[state] += self.model.start[state]

    cdef void next_column(self, uint32_t han, const Column* last, Column* column, uint8_t* predecessors) noexcept nogil:
        """The sums keep jieba's order, so they round as its do. A tie goes to the later state."""
        cdef StateSet following, reachable = self.successors_of(last.states), befores = last.states
        cdef double[STATE_COUNT] emission
        cdef double score
        cdef int state, before
        if is_empty(reachable):  # jieba fails here; we begin anew
            self.open_column(han, column)
            for state in range(STATE_COUNT):
                predecessors[state] = best_state(last)
            return
        column.states = both(reachable, self.model.expected[han - FIRST_HAN])
        if is_empty(column.states):
            column.states = reachable
        self.read_emissions(han, IMPOSSIBLE, emission)
        for state in range(STATE_COUNT):
            column.scores[state] = -INFINITY
        while not is_empty(befores):
            before = take_first(&befores)
            following = both(self.model.successors[before], column.states)
            while not is_empty(following):
                state = take_first(&following)
                score = last.scores[before] + self.model.transition[before][state] + emission[state]
                if score >= column.scores[state]:
                    column.scores[state] = score
                    predecessors[state] = before

    cdef StateSet successors_of(self, StateSet states) noexcept nogil:
        cdef StateSet successors
        cdef int state, place
        for place in range(4):
            successors.tags[place] = 0
        while not is_empty(states):
            state = take_first(&states)
            for place in range(4):
                successors.tags[place] |= self.model.successors[state].tags[place]
        return successors


cdef inline bint is_empty(StateSet states) noexcept nogil:
    return (states.tags[0] | states.tags[1] | states.tags[2] | states.tags[3]) == 0


cdef inline StateSet both(StateSet one, StateSet other) noexcept nogil:
    cdef int place
    for place in range(4):
        one.tags[place] &= other.tags[place]
    return one


cdef inline int take_first(StateSet* states) noexcept nogil:
    """Remove the first state of a set that is not empty."""
    cdef int place = 0
    while not states.tags[place]:
        place += 1
    return place * TAGS + take_lowest(&states.tags[place])


cdef int best_state(const Column* column) noexcept nogil:
    cdef StateSet states = column.states
    cdef int state, best = take_first(&states)
    while not is_empty(states):
        state = take_first(&states)
        if column.scores[state] >= column.scores[best]:
            best = state
    return best


cdef inline int place_in_word(Py_ssize_t i, Py_ssize_t length) noexcept nogil:
    if i == 0:
        return SINGLE if length == 1 else BEGIN
    return END if i == length - 1 else MIDDLE


cdef size_t foreign_tag(Text word) noexcept:
    """By what the word has: a Latin letter; or else a digit; or neither."""
    cdef size_t tag = OTHER
    cdef Py_UCS4 character
    cdef Py_ssize_t i
    for i in range(word.length):
        character = char_at(word, i)
        if character.isdecimal():
            tag = NUMBER
        elif is_alphanumeric(character):
            return ENGLISH
    return tag


@cython.final
cdef class TaggingEngine(Engine):
    """TaggingEngine(lexicon, model, tag_of, hmm=True, live=False)

    A token's features are its tag, a str. `tag_of(word, default)` gives those of listed words. `live` says that the
    lexicon may change between calls.
    """

    cdef Lexicon lexicon
    cdef const Opening* openings
    cdef TagModel model
    cdef object tag_of
    cdef bint hmm

    def __cinit__(self, Lexicon lexicon not None, TagModel model not None, tag_of, bint hmm=True, bint live=False):
        self.lexicon, self.model, self.tag_of, self.hmm = lexicon, model, tag_of, hmm
        self.openings = openings_of(lexicon)
        self.needs_gil = live

    cdef object features_of(self, size_t entry, str word, bint whole):
        return self.tag_of(word, "x") if entry == LISTED else self.model.names[entry]

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t end, start = 0
        while start < text.length and start < STRIDE:
            end = start + 1
            if is_in_tagged_block(char_at(text, start)):
                while end < text.length and is_in_tagged_block(char_at(text, end)):
                    end += 1
                self.cut_block(text, start, end, work)
            else:
                end += char_at(text, start) == c'\r' and end < text.length and char_at(text, end) == c'\n'
                self.emit_tagged(work, start, end, OTHER)
            start = end
        return start

    cdef int cut_block(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        cdef const uint32_t* steps = route_through(self.lexicon, self.openings, subtext(text, start, stop), work)
        cdef Py_ssize_t end, here = start
        while here < stop:
            end = here
            while end < stop and step_length(steps[end - start]) == 1 and self.gathers(char_at(text, end)):
                end += 1
            if end == here:
                end += step_length(steps[here - start])
                self.emit_tagged(work, here, end, LISTED)
            elif self.hmm:
                self.cut_singles(text, here, end, work)
            else:
                self.emit_tagged(work, here, end, ENGLISH)
            here = end
        return 0

    cdef inline bint gathers(self, uint32_t character) noexcept nogil:
        """Whether the character, where the route leaves it single, is kept for a run."""
        return self.hmm or is_alphanumeric(character)

    cdef int cut_singles(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        cdef Walk walk = self.lexicon.walk_through(subtext(text, start, stop))
        cdef Py_ssize_t end
        cdef size_t kind
        if stop - start == 1 or at_word(&self.lexicon.words, &walk):  # a word that lost to its characters stays apart
            for end in range(start + 1, stop + 1):
                self.emit_tagged(work, end - 1, end, LISTED)
            return 0
        while start < stop:
            kind = kind_of_run(char_at(text, start))
            end = start + 1
            while end < stop and continues_run(kind, char_at(text, end)):
                end += 1
            if kind == HAN_RUN:
                self.cut_unknown(text, start, end, work)
            else:
                self.emit_tagged(work, start, end, kind)
            start = end
        return 0

    cdef int cut_unknown(self, Text text, Py_ssize_t start, Py_ssize_t stop, Workspace* work) except -1 nogil:
        cdef const uint8_t* states = self.model.label_states(subtext(text, start, stop), work)
        cdef Py_ssize_t end, word = start
        for end in range(start + 1, stop + 1):
            if ends_word(states[end - 1 - start] // TAGS) or end == stop:
                self.emit_tagged(work, word, end, states[end - 1 - start] % TAGS)
                word = end
        return 0

    cdef inline int emit_tagged(self, Workspace* work, Py_ssize_t start, Py_ssize_t end, size_t tag) except -1 nogil:
        emit(work, end)
        return attach(work, Payload(start, end, <PyObject*>self, tag))


cdef inline bint is_in_tagged_block(uint32_t character) noexcept nogil:
    return is_in_block(character) and character != c'%' and character != c'-'


cdef inline size_t kind_of_run(uint32_t character) noexcept nogil:
    """The tag of the run of singles that `character` begins, or HAN_RUN."""
    if is_han(character):
        return HAN_RUN
    if is_digit(character) or character == c'.':
        return NUMBER
    return ENGLISH if is_alphanumeric(character) else OTHER


cdef inline bint continues_run(size_t kind, uint32_t character) noexcept nogil:
    return is_alphanumeric(character) if kind == ENGLISH else kind_of_run(character) == kind
