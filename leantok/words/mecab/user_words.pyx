"""The user's words, as the search reads them. `user_lexemes.py` decides what they cost."""

cimport cython

from leantok._native.buffer cimport append, release


@cython.final
cdef class UserWords:
    """Words to lay over `dictionary`. Add them all before an engine is given the object."""

    def __cinit__(self, MecabDictionary dictionary not None):
        self.dictionary = dictionary
        self.surfaces = Lexicon()
        self.lines = []

    def __dealloc__(self):
        release(&self.words)
        release(&self.lexemes)

    def add(self, str surface not None, lexemes):
        """Add a word that is not there yet. Of two of its lexemes that tie, the earlier wins.

        Each is (IDs and cost, features, bonus, whether it is exact, the text and features of each of its parts).
        """
        cdef UserWord word
        word.first = len(self.lines)
        for ids, line, bonus, is_exact, parts in reversed(lexemes):  # the search prefers the later
            if parts and (sum([len(part) for part, _ in parts]) != len(surface) or not all(dict(parts))):
                raise ValueError(f"the parts of {surface!r:.60} do not make it up")
            self.add_lexeme(ids, line, bonus, is_exact, len(surface), len(parts))
            for part, part_line in parts:
                self.add_lexeme(ids, part_line, 0, is_exact, len(part), 0)
        word.stop = len(self.lines)
        append(&self.words, &word, sizeof(UserWord))
        self.surfaces.add(surface, self.words.size // sizeof(UserWord))

    cdef int add_lexeme(self, tuple ids, str line, int32_t bonus, bint is_exact, size_t length, size_t parts) except -1:
        left_id, right_id, pos_id, cost = ids
        cdef UserLexeme added = UserLexeme(Lexeme(left_id, right_id, pos_id, cost), bonus, is_exact, length, parts)
        append(&self.lexemes, &added, sizeof(UserLexeme))
        self.lines.append(line)
        return 0
