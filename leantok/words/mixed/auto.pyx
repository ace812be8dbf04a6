"""`lang="auto"`: each line is divided into script runs, and each run goes to the engine of its language."""

cimport cython
from cpython.exc cimport PyErr_WarnEx
from cpython.ref cimport PyObject
from libc.stdint cimport UINT64_MAX, uint32_t, uint64_t
from libc.string cimport memset

from leantok._native.bits cimport take_lowest, trailing_zeros
from leantok._native.text cimport Text, char_at, subtext
from leantok.words.engine cimport STRIDE, Engine, Trimming, Workspace, emit
from leantok.words.graphemes cimport (
    DIGIT, HIRAGANA, KATAKANA, LATIN, LETTER, SPACE, THAI, grapheme_end, role_at, role_of
)
from leantok.words.lexicon.lexicon cimport Lexicon
from leantok.words.mixed.repair_spans cimport number_end, user_word_end
from leantok.words.mixed.letters cimport (
    MAX_SCRIPTS, STANDARD_COUNT, STANDARD_NAMES, letter_properties, rarity_in, script_in, script_number,
)

ctypedef uint64_t Languages     # a set: bit n is row n of the table

cdef enum:
    MAX_LANGUAGES = 62
    NO_LANGUAGE = MAX_LANGUAGES
    ENOUGH_HAN = 24     # characters that settle a line without kana
    KANA_LENGTH = 0x30FC
    NARROW_KANA_LENGTH = 0xFF70

# What counts against a language for the Han of a line; roughly, how surprised its reader would be.
cdef enum:
    HAN_COST = 2        # any Han character, for a language that would have kana between them
    STRAY_COST = 20     # the first kana, for a language without them; it may be an ornament, such as の or ツ
    KATAKANA_COST = 24  # each further one; it may be in a quoted name
    HIRAGANA_COST = 96  # but hiragana is grammar

cdef uint64_t[3] RARITY_COSTS = [0, 14, 32]  # a character that is usual in its standard, rare, or absent from it

cdef Languages SHARED = <Languages>1 << MAX_LANGUAGES       # in place of a script's language: it has several
cdef Languages UNCUT = <Languages>1 << MAX_LANGUAGES + 1    # likewise: it needs words, and no language has it

UNCUT_SCRIPTS = ("Lao", "Khmer", "Myanmar")
cdef const char* UNCUT_WARNING = (
    b"Lao, Khmer and Burmese text is not cut into words: leantok has no dictionary for them. "
    b"Train a model with leantok.train_segmenter, and give it as model="
)


cdef struct Line:
    Text text               # from the start of the whole text to the end of the line
    Languages languages     # those of its letters
    int han                 # the language that gets the letters of a shared script


cdef struct Evidence:       # of a line
    uint64_t han            # how many of its letters are shared
    uint64_t misfits[STANDARD_COUNT]    # what they cost under each standard
    uint64_t kana           # what its kana cost a language that has none


cdef struct Run:
    Py_ssize_t end
    int language


cdef class ScriptEngine(Engine):
    """Cuts without a dictionary: user words, numbers, runs of whitespace or of one script, and single symbols."""

    cdef Lexicon user_words     # or None

    def __cinit__(self, Lexicon user_words=None):
        self.user_words = user_words

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        cdef Py_ssize_t end = 0
        while end < text.length and end < STRIDE:
            end = self.token_end(text, end)
            emit(work, end)
        return end

    cdef Py_ssize_t token_end(self, Text text, Py_ssize_t start) noexcept nogil:
        cdef int role = role_at(text, start)
        cdef Py_ssize_t end = self.added_end(text, start)
        if end == start and role == DIGIT:
            end = number_end(text, start)
        if end > start:
            return end
        end = grapheme_end(text, start)
        while end < text.length and goes_on(role, char_at(text, end)):
            if role >= THAI and self.added_end(text, end) > end:
                break
            end = grapheme_end(text, end)
        return end

    cdef inline Py_ssize_t added_end(self, Text text, Py_ssize_t start) noexcept nogil:
        return start if self.user_words is None else user_word_end(&self.user_words.words, text, start)


cdef inline bint goes_on(int role, uint32_t character) noexcept nogil:
    """Whether `character` continues a run that began with `role`."""
    if role == SPACE:
        return role_of(character) == SPACE and character != ord("\n") and character != ord("\r")
    if role == HIRAGANA or role == KATAKANA:
        return role_of(character) == role or character == KANA_LENGTH or character == NARROW_KANA_LENGTH
    if role == LETTER or role == LATIN:
        return role_of(character) == LETTER or role_of(character) == LATIN
    return role > LETTER and role_of(character) == role


cdef class AutoEngine(Engine):
    """`languages` are rows of the table of languages. `make(row)` is called for an engine when it is first needed.

    Where that lacks the row's extra, `make_learned(row)` stands in for it, if the row has a bundled model.
    """

    cdef list rows
    cdef object make, make_learned
    cdef ScriptEngine by_script
    cdef list made                              # owns the engines
    cdef PyObject* engines[MAX_LANGUAGES + 1]   # by language; NULL until needed, and then never changed
    cdef Languages written_in[MAX_SCRIPTS]      # by script
    cdef uint64_t standards[MAX_LANGUAGES]      # by language, a set
    cdef Languages rivals                       # those that share a script
    cdef Languages mixing                       # those that have several scripts
    cdef bint has_warned                        # of an uncut script

    def __cinit__(self, languages, make, make_learned, words=()):
        cdef int language, script
        self.rows = list(languages)
        if len(self.rows) > MAX_LANGUAGES:
            raise ValueError(f"auto tells at most {MAX_LANGUAGES} languages apart")
        self.make, self.make_learned = make, make_learned
        self.by_script = ScriptEngine(Lexicon(None, words) if words else None)
        self.made = []
        self.engines[<int>NO_LANGUAGE] = <PyObject*>self.by_script
        for language, row in enumerate(self.rows):
            for name in row.scripts:
                script = script_number(name)
                if self.written_in[script]:
                    self.rivals |= only(language) | (self.written_in[script] & ~SHARED)
                self.written_in[script] = SHARED if self.written_in[script] else only(language)
            if len(row.scripts) > 1:
                self.mixing |= only(language)
            for name in row.standards:
                self.standards[language] |= only(STANDARD_NAMES.decode("ascii").split(",").index(name))
        for name in UNCUT_SCRIPTS:
            script = script_number(name)
            self.written_in[script] = self.written_in[script] or UNCUT

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        """It pauses between lines only: the whole of a line decides the language of its Han."""
        cdef Py_ssize_t start = 0
        cdef Line line
        cdef Run run
        while start < text.length and start < STRIDE:
            line = self.line_at(text, start)
            if line.languages & UNCUT and not self.has_warned:
                self.warn_uncut()
            if line.languages & SHARED:
                self.settle_han(&line, start)
            while start < line.text.length:
                run = self.run_at(line, start)
                (<Engine>self.engine_of(run.language)).cut(text, start, run.end, work)
                start = run.end
        return start

    cdef Trimming trimming_at(self, Text text, Py_ssize_t start) noexcept nogil:
        """A line of one language follows that engine's rule."""
        cdef Line line = self.line_at(text, start)
        cdef Languages languages = line.languages & ~UNCUT
        cdef PyObject* engine = NULL
        if is_one(languages) and languages != SHARED:
            engine = self.engines[trailing_zeros(languages)]
        return Trimming(line.text.length, engine != NULL and (<Engine>engine).strips_spaces)

    cdef inline Line line_at(self, Text text, Py_ssize_t start) noexcept nogil:
        cdef Line line = Line(text, 0, NO_LANGUAGE)
        cdef uint32_t character
        cdef Py_ssize_t end = start
        while end < text.length:
            character = char_at(text, end)
            line.languages |= self.written_in[script_in(letter_properties(character))]
            end += 1
            if character == ord("\n"):
                break
        line.text = subtext(text, 0, end)
        return line

    cdef int settle_han(self, Line* line, Py_ssize_t start) except -1 nogil:
        """Give the shared letters to the language that they cost least, and leave only the languages that get any."""
        cdef Evidence evidence = self.evidence_in(line[0], start)
        cdef Languages candidates = self.rivals
        cdef uint64_t cost, least = UINT64_MAX
        cdef int language
        while candidates:
            language = take_lowest(&candidates)
            cost = self.cost_of(language, &evidence, line.languages)
            if cost < least:
                least, line.han = cost, language
        if not line.languages & only(line.han) and self.engine_of(line.han) == <PyObject*>self.by_script:
            line.han = trailing_zeros(self.rivals)  # it has no extra or model, and any words are better than none
        line.languages = (line.languages & ~SHARED) | only(line.han)
        return 0

    cdef Evidence evidence_in(self, Line line, Py_ssize_t start) noexcept nogil:
        cdef Evidence evidence
        cdef Languages languages
        cdef uint32_t character, properties
        cdef Py_ssize_t i
        cdef int standard
        memset(&evidence, 0, sizeof(evidence))
        for i in range(start, line.text.length):
            character = char_at(line.text, i)
            properties = letter_properties(character)
            languages = self.written_in[script_in(properties)]
            if languages == SHARED:
                evidence.han += 1
                for standard in range(STANDARD_COUNT):
                    evidence.misfits[standard] += RARITY_COSTS[rarity_in(properties, standard)]
                if evidence.han == ENOUGH_HAN and not line.languages & self.rivals:
                    break
            elif languages & self.rivals:
                evidence.kana += kana_cost(character) if evidence.kana else STRAY_COST
        return evidence

    cdef uint64_t cost_of(self, int language, const Evidence* evidence, Languages present) noexcept nogil:
        """By the one of its standards that fits best: a text keeps to simplified or to traditional characters."""
        cdef uint64_t standards = self.standards[language], least = UINT64_MAX
        if not standards:  # it wins only by letters of its own
            return 0 if present & only(language) else UINT64_MAX - 1
        while standards:
            least = min(least, evidence.misfits[take_lowest(&standards)])
        return least + (HAN_COST * evidence.han if self.mixing & only(language) else evidence.kana)

    cdef inline Run run_at(self, Line line, Py_ssize_t start) noexcept nogil:
        """The run at `start`. Characters of no language stay with the run before them, up to the last whitespace.

        No run ends inside a grapheme cluster or a user word.
        """
        cdef Languages languages = line.languages & ~UNCUT
        if not languages or is_one(languages):
            return Run(line.text.length, trailing_zeros(languages) if languages else NO_LANGUAGE)
        cdef int found, language = NO_LANGUAGE
        cdef Py_ssize_t end, after_space = 0, i = start
        while i < line.text.length:
            languages = self.written_in[script_in(letter_properties(char_at(line.text, i)))] & ~UNCUT
            if languages:
                found = line.han if languages & SHARED else trailing_zeros(languages)
                if language != NO_LANGUAGE and found != language:
                    return Run(after_space or i, language)
                language, after_space = found, 0
            end = max(grapheme_end(line.text, i), self.by_script.added_end(line.text, i))
            if language != NO_LANGUAGE and role_at(line.text, i) == SPACE:
                after_space = end
            i = end
        return Run(i, language)

    cdef inline PyObject* engine_of(self, int language) except NULL nogil:
        if self.engines[language] == NULL:
            self.load(language)
        return self.engines[language]

    cdef int load(self, int language) except -1 with gil:
        cdef Engine engine = self.by_script
        row = self.rows[language]
        warning = None
        try:
            engine = self.make(row)
        except ModuleNotFoundError as error:
            if not row.package:
                raise
            if row.model:
                engine = self.make_learned(row)
            how = "by the bundled model, not by its dictionary" if row.model else "by script, not into words"
            warning = f"{row.name} text is cut {how}: {error}".encode()
        with cython.critical_section(self):
            if self.engines[language] == NULL:  # or another thread was first
                if warning is not None:
                    PyErr_WarnEx(UserWarning, warning, 2)
                self.made.append(engine)
                self.engines[language] = <PyObject*>engine
        return 0

    cdef int warn_uncut(self) except -1 with gil:
        with cython.critical_section(self):
            if not self.has_warned:  # or another thread was first
                self.has_warned = True
                PyErr_WarnEx(UserWarning, UNCUT_WARNING, 2)
        return 0


cdef inline Languages only(int language) noexcept nogil:
    return <Languages>1 << language


cdef inline bint is_one(Languages languages) noexcept nogil:
    return languages != 0 and languages & (languages - 1) == 0


cdef inline uint64_t kana_cost(uint32_t kana) noexcept nogil:
    return HIRAGANA_COST if role_of(kana) == HIRAGANA else KATAKANA_COST
