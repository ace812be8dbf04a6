"""What the search needs of a MeCab dictionary, however it is stored: words, lexemes, costs and features."""

cimport cython
from libc.string cimport memset

from leantok._native.bits cimport prefetch
from leantok._native.buffer cimport append, release
from leantok._native.text cimport subtext, view
from leantok.words.mecab.characters cimport main_class, traits_of

from leantok.words.mecab.features import layout_of


cdef class MecabDictionary:
    """The base of the stored forms. A subclass sets the tables, and implements the abstract methods."""

    cdef Py_ssize_t find_words(self, Text text, Buffer* matches) except -1 nogil:
        """Append a Match for each word in `text`, which has at most WINDOW characters; at one start, shortest first.

        Return the first start from which a word may go on past the end of `text`, or its length.
        """
        with gil:
            raise NotImplementedError(f"{type(self).__name__} has no words")

    cdef size_t identify(self, Text word, size_t number) noexcept nogil:
        """What `append_line` calls the lexeme `number` of `word`. It is another number where words share lexemes."""
        return number

    cdef int append_line(self, size_t number, Buffer* line) except -1:
        """Append, in UTF-8, the comma-separated features of a lexeme that `identify` has named."""
        raise NotImplementedError(f"{type(self).__name__} has no features")

    def definition(self, name):
        """The bytes of the file `name`, such as "dicrc" or "rewrite.def", or None if there is none."""
        raise NotImplementedError(f"{type(self).__name__} has no files")

    def kinds(self):
        """For each combination of IDs: the three IDs, its mean cost, how many have it, and the features of one."""
        raise NotImplementedError(f"{type(self).__name__} has no kinds")

    @property
    def shape(self):
        """The number of right IDs and of left IDs, as a user dictionary counts them."""
        return self.right_ids, self.left_ids

    @property
    def known_count(self):
        """How many lexemes its words have. The numbers of the unknown words' follow."""
        return self.known.count

    def contexts(self, left_id, right_id):
        """The IDs in the matrix of those that a user dictionary states."""
        return left_id, right_id

    cdef int move_window(self, Window* window, Text text, Py_ssize_t start, Buffer* matches) except -1 nogil:
        """Look up the words from `start` on. They are kept in `matches`."""
        cdef Py_ssize_t stop = min(start + WINDOW, text.length)
        cdef Match none = Match(0, 0, 0)
        matches.size = 0
        append(matches, &none, sizeof(Match))
        cdef Py_ssize_t complete = self.find_words(subtext(text, start, stop), matches)
        window.start = start
        window.stop = stop if stop == text.length else start + max(complete, 1)
        window.matches = <Match*>matches.data
        memset(window.longest, 0, (stop - start) * sizeof(uint16_t))
        link_matches(window, &self.known, matches.size // sizeof(Match))
        return 0

    cdef const Lexeme* find_lexeme(self, size_t number) except NULL:
        if number < self.known.count:
            return lexeme_at(&self.known, number)
        if number < self.known.count + self.unknown.count:
            return lexeme_at(&self.unknown, number - self.known.count)
        raise IndexError(f"{self.source} has no lexeme {number}")

    cdef object features_of(self, size_t number):
        """Splitting a line takes longer than finding the word, so the latest results are kept."""
        cdef size_t place = number % CACHED
        with cython.critical_section(self):
            if self.cached is not None and self.cached_numbers[place] == number:
                return self.cached[place]
        features = self.split(read_line(self, number))
        cdef list empty = [None] * CACHED if self.cached is None else None
        with cython.critical_section(self):  # no Python code runs in it, so no other thread can either
            if self.cached is None:
                memset(self.cached_numbers, 0xFF, sizeof(self.cached_numbers))
                self.cached = empty
            self.cached[place] = features
            self.cached_numbers[place] = number
        return features

    cpdef split(self, str line):
        """The features in `line`, as this dictionary lays them out."""
        if self.layout is None:
            layout = layout_of(read_line(self, self.known.count + first_of(self.guesses[0])))
            with cython.critical_section(self):
                self.layout = layout
        try:
            return self.layout.parse(line) if '"' in line else self.layout(line.split(","))
        except ValueError as error:
            raise self.damaged(error) from None

    def line(self, size_t number, word=""):
        """The comma-separated features of a lexeme of `word`, or of an unknown word."""
        self.find_lexeme(number)
        return read_line(self, self.identify(view(word), number))

    def lexeme(self, size_t number):
        """The left ID, right ID, part-of-speech ID and cost of a lexeme."""
        cdef const Lexeme* lexeme = self.find_lexeme(number)
        if lexeme.left_id >= self.left_ids or lexeme.right_id >= self.right_ids:
            raise self.damaged("a word has a context that the matrix lacks")
        return lexeme.left_id, lexeme.right_id, lexeme.pos_id, lexeme.cost

    def look_up(self, word):
        """The numbers of the lexemes of exactly `word`."""
        cdef Text text = view(word)
        cdef Window window
        cdef Buffer matches = Buffer(NULL, 0, 0)
        cdef Match longest
        if not 0 < text.length <= WINDOW:
            return range(0)
        try:
            self.move_window(&window, text, 0, &matches)
            longest = window.matches[window.longest[0]]
        finally:
            release(&matches)
        return numbers_of(longest.lexemes, 0) if longest.end == text.length else range(0)

    def guesses_of(self, size_t character_class):
        """The numbers of the lexemes of an unknown word. Class 0 is the default."""
        return numbers_of(self.guesses[character_class % CLASSES], self.known.count)

    def class_of(self, Py_UCS4 character):
        """The number of the main class of a character."""
        return main_class(traits_of(self.traits, character))

    def connection(self, size_t right_id, size_t left_id):
        """The cost of a word with `left_id` after one with `right_id`. Both ends of a text have the ID 0."""
        if left_id >= self.left_ids or right_id >= self.right_ids:
            raise IndexError(f"{self.source} has no contexts {right_id} and {left_id}")
        return self.matrix[left_id * self.right_ids + right_id]

    def __len__(self):
        """How many lexemes it has, those of unknown words too."""
        return self.known.count + self.unknown.count

    def damaged(self, reason):
        """The error to raise when the contents make no sense."""
        return ValueError(f"{self.source}: the MeCab dictionary is damaged: {reason}")


cdef str read_line(MecabDictionary dictionary, size_t number):
    cdef Buffer line = Buffer(NULL, 0, 0)
    try:
        dictionary.append_line(number, &line)
        return line.data[:line.size].decode("utf-8", "replace") if line.size else ""
    finally:
        release(&line)


cdef object numbers_of(Span lexemes, size_t offset):
    return range(offset + first_of(lexemes), offset + first_of(lexemes) + count_of(lexemes))


cdef inline void link_matches(Window* window, const LexemeTable* known, size_t count) noexcept nogil:
    """Chain the matches of each start, longest first, and ask for their lexemes ahead of the search."""
    cdef Match* match
    cdef size_t i, start, first
    for i in range(1, count):
        match = window.matches + i
        if holds(known, match.lexemes):
            first = first_of(match.lexemes)
            prefetch(lexeme_at(known, first))
            prefetch(lexeme_at(known, first + count_of(match.lexemes) // 2))
            prefetch(lexeme_at(known, first + count_of(match.lexemes) - 1))
            start = match.start
            match.start = window.longest[start]
            window.longest[start] = <uint16_t>i
