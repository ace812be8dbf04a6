"""`lang="auto"`: each line is divided into script runs, and each run goes to the engine of its language."""

from cpython.exc cimport PyErr_WarnEx
from cpython.ref cimport PyObject
from libc.stdint cimport uint32_t

from leantok._native.text cimport Text, char_at, subtext, view
from leantok.words.engine cimport STRIDE, Engine, Workspace, emit
from leantok.words.graphemes cimport (
    DIGIT, HANGUL, HIRAGANA, KATAKANA, LATIN, LETTER, SPACE, THAI, grapheme_end, role_at, role_of
)
from leantok.words.lexicon cimport Lexicon
from leantok.words.repair_spans cimport number_end, user_word_end


cdef enum Language:
    TH
    ZH
    JA
    KO
    NO_LANGUAGE

CODES = ("th", "zh", "ja", "ko")
NAMES = ("Thai", "Chinese", "Japanese", "Korean")


cdef struct Line:
    Text text           # from the start of the whole text to the end of the line
    uint32_t roles      # the set of the roles in it


cdef struct Run:
    Py_ssize_t end
    Language language


def auto_engine(make, words=()):
    """The engine for mixed text. It calls `make(lang)` for the engine of a language when its script first appears."""
    return AutoEngine(make, Lexicon(None, words) if words else None)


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
        return role_of(character) == role or character == 0x30FC or character == 0xFF70  # marks of length
    if role == LETTER or role == LATIN:
        return role_of(character) == LETTER or role_of(character) == LATIN
    return role > LETTER and role_of(character) == role


cdef class AutoEngine(Engine):
    cdef object make
    cdef ScriptEngine by_script
    cdef list made                          # owns the engines
    cdef PyObject* engines[NO_LANGUAGE + 1]  # by language; NULL until needed, and then never changed

    def __cinit__(self, make, Lexicon user_words):
        self.make = make
        self.by_script = ScriptEngine(user_words)
        self.made = []
        self.engines[<int>NO_LANGUAGE] = <PyObject*>self.by_script

    cdef Py_ssize_t cut_some(self, Text text, Workspace* work) except -1 nogil:
        """It pauses between lines only: kana anywhere in a line decides all of its Han."""
        cdef Py_ssize_t start = 0
        cdef Line line
        cdef Run run
        while start < text.length and start < STRIDE:
            line = line_at(text, start)
            while start < line.text.length:
                run = self.run_at(line, start)
                if self.engines[<int>run.language] == NULL:
                    self.load(run.language)
                (<Engine>self.engines[<int>run.language]).cut(text, start, run.end, work)
                start = run.end
        return start

    def features(self, text, ends):
        cdef Text whole = view(text)
        cdef Py_ssize_t start = 0, token_start = 0, first, token = 0
        cdef Line line
        cdef Run run
        cdef list result = []
        while start < whole.length:
            line = line_at(whole, start)
            while start < line.text.length:
                run = self.run_at(line, start)
                # After a repair, a token that began in an earlier run may reach into this one.
                local_ends = [token_start - start] if token_start > start else []
                first = len(local_ends)
                while token_start < run.end:
                    token_start = ends[token]
                    local_ends.append(min(token_start, run.end) - start)
                    token += 1
                if len(local_ends) > first:
                    self.load(run.language)
                    engine = <Engine>self.engines[<int>run.language]
                    result += engine.features(text[start:run.end], local_ends)[first:]
                start = run.end
        return result

    cdef int load(self, Language language) except -1 with gil:
        if self.engines[<int>language] != NULL:
            return 0
        cdef Engine engine = self.by_script
        warning = None
        try:
            engine = self.make(CODES[language])
        except ModuleNotFoundError as error:
            if language != JA and language != KO:
                raise
            warning = f"{NAMES[language]} text is cut by script, not into words: {error}".encode()
        if self.engines[<int>language] == NULL:  # or another thread was first
            if warning is not None:
                PyErr_WarnEx(UserWarning, warning, 2)
            self.made.append(engine)
            self.engines[<int>language] = <PyObject*>engine
        return 0

    cdef inline Run run_at(self, Line line, Py_ssize_t start) noexcept nogil:
        """The run at `start`. Characters of no language stay with the run before them, up to the last whitespace.

        No run ends inside a grapheme cluster or a user word.
        """
        cdef Language only = only_language(line.roles)
        if only != NO_LANGUAGE or line.roles < 1 << THAI:
            return Run(line.text.length, only)
        cdef Language language = NO_LANGUAGE, found
        cdef Py_ssize_t end, after_space = 0, i = start
        cdef int role
        while i < line.text.length:
            role = role_at(line.text, i)
            if role >= THAI:
                found = language_of(role, line.roles)
                if language != NO_LANGUAGE and found != language:
                    return Run(after_space or i, language)
                language, after_space = found, 0
            end = max(grapheme_end(line.text, i), self.by_script.added_end(line.text, i))
            if role == SPACE and language != NO_LANGUAGE:
                after_space = end
            i = end
        return Run(i, language)


cdef inline Line line_at(Text text, Py_ssize_t start) noexcept nogil:
    cdef uint32_t character, roles = 0
    cdef Py_ssize_t end = start
    while end < text.length:
        character = char_at(text, end)
        roles |= 1U << role_of(character)
        end += 1
        if character == ord("\n"):
            break
    return Line(subtext(text, 0, end), roles)


cdef inline Language language_of(int role, uint32_t roles) noexcept nogil:
    """The language of a letter whose role is THAI or later, in a line that has `roles`."""
    if role == THAI:
        return TH
    if role == HANGUL:
        return KO
    return JA if roles & (1 << HIRAGANA | 1 << KATAKANA) else ZH


cdef inline Language only_language(uint32_t roles) noexcept nogil:
    """The language of a line that has exactly one."""
    cdef Language language = NO_LANGUAGE
    cdef int role
    for role in range(THAI, HANGUL + 1):
        if roles >> role & 1:
            if language != NO_LANGUAGE and language != language_of(role, roles):
                return NO_LANGUAGE
            language = language_of(role, roles)
    return language
