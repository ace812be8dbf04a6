"""The files that MeCab compiles, read in place. They are untrusted: each index is checked where it is used."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memchr, memset

from leantok._native.bits cimport load16, load32, prefetch
from leantok._native.buffer cimport Buffer, address, append, reserve
from leantok._native.text cimport Text, char_at, write_utf8
from leantok.words.mecab.characters cimport CHARACTERS, CLASSES, Traits
from leantok.words.mecab.dictionary cimport (
    WINDOW, Lexeme, LexemeTable, Match, MecabDictionary, Span, count_of, first_of, holds, lexeme_at
)

import mmap
import os

from leantok.words.mecab.word_file import SYSTEM, damaged, read_header

cdef enum:
    SHAPE_SIZE = 4          # matrix.bin begins with the number of right IDs and of left IDs
    CLASS_COUNT_SIZE = 4    # char.bin begins with the number of classes, and their names
    CLASS_NAME_SIZE = 32
    MAX_BYTES = 4 * WINDOW  # of a window in UTF-8
    NO_BYTE = 0xFF          # it ends them
    BYTES = 256
    MAX_WORD_BYTES = 8192   # MeCab compiles no longer line

cdef bytes ALL_BYTES = bytes(range(BYTES))


cdef struct Unit:           # a slot of the double array, which is keyed by UTF-8 bytes
    int32_t base            # the next state; in a state's own slot, the complement of its word's Span
    uint32_t check          # the state that owns the slot


cdef struct Record:         # a lexeme, as the files keep it
    Lexeme lexeme
    uint32_t line           # the offset of its features
    uint32_t unused


cdef struct WordFile:       # sys.dic or unk.dic
    const Unit* units
    size_t last_unit
    LexemeTable lexemes
    const char* lines       # features, each line ended by a NUL
    size_t lines_size


cdef struct Walker:         # through the double array, from one character of a window
    uint32_t state          # 0 once no word goes on
    uint16_t start          # that character
    uint16_t byte           # the next to take


cdef struct Encoded:        # a window in UTF-8
    uint8_t bytes[MAX_BYTES + 1]
    uint16_t ends[MAX_BYTES + 1]    # by byte: how many characters end just before it, or 0 inside one
    size_t size


cdef class FolderDictionary(MecabDictionary):
    """The dictionary in `folder`."""

    cdef readonly dict mappings  # a view of each file, by name
    cdef WordFile words
    cdef WordFile classes   # unk.dic, whose "words" are the names of the classes of characters
    cdef readonly object header  # of sys.dic

    def __cinit__(self, str folder not None):
        self.source = folder
        self.has_features = True
        self.mappings = {}
        self.read_matrix()
        self.header = self.read_words("sys.dic", &self.words)
        if self.header.type != SYSTEM:
            raise ValueError(f"{self.path('sys.dic')}: not a system dictionary; give a user dictionary as words=")
        self.read_words("unk.dic", &self.classes)
        self.known = self.words.lexemes
        self.unknown = self.classes.lexemes
        self.read_characters()

    def path(self, name):
        return os.path.join(self.source, name)

    def definition(self, name):
        if not os.path.isfile(self.path(name)):
            return None
        with open(self.path(name), "rb") as file:
            return file.read()

    def kinds(self):
        cdef dict tallies = {}
        cdef const Lexeme* lexeme
        cdef size_t number
        cdef list tally
        for number in range(self.known.count):
            lexeme = lexeme_at(&self.known, number)
            ids = lexeme.left_id, lexeme.right_id, lexeme.pos_id
            tally = tallies.get(ids) or tallies.setdefault(ids, [0, 0, number])
            tally[0] = <int64_t>tally[0] + lexeme.cost
            tally[1] = <int64_t>tally[1] + 1
        return [  # `lexeme` checks the IDs
            (*self.lexeme(one)[:3], costs // count, count, self.line(one)) for costs, count, one in tallies.values()
        ]

    cdef const uint8_t* map_file(self, str name, size_t least) except NULL:
        with open(self.path(name), "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size < least:
                raise damaged(self.path(name), "the file is truncated")
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.mappings[name] = memoryview(mapping)
        return <const uint8_t*>address(self.mappings[name])

    cdef read_matrix(self):
        cdef const uint8_t* data = self.map_file("matrix.bin", SHAPE_SIZE + sizeof(int16_t))
        self.right_ids = load16(&data[0])
        self.left_ids = load16(&data[sizeof(uint16_t)])
        if <size_t>len(self.mappings["matrix.bin"]) != SHAPE_SIZE + self.left_ids * self.right_ids * sizeof(int16_t):
            raise damaged(self.path("matrix.bin"), "its header does not match its size")
        self.matrix = <const int16_t*>&data[SHAPE_SIZE]

    cdef read_words(self, str name, WordFile* file):
        """Fill `file`, and return its header."""
        self.map_file(name, 1)
        header = read_header(self.mappings[name], self.path(name))
        if header.shape != self.shape:
            raise damaged(self.path(name), "it was not compiled with this matrix.bin")
        if header.charset.lower() not in ("utf8", "utf-8", "utf_8"):
            raise ValueError(
                f"{self.path(name)}: the dictionary is compiled for {header.charset!r}, but UTF-8 is needed; "
                "compile it with `mecab-dict-index -t utf-8`"
            )
        file[0] = open_word_file(self.mappings[name], header)
        return header

    cdef read_characters(self):
        cdef const uint8_t* data = self.map_file("char.bin", CLASS_COUNT_SIZE)
        cdef size_t i, classes = load32(&data[0])
        cdef size_t traits_at = CLASS_COUNT_SIZE + classes * CLASS_NAME_SIZE
        cdef size_t size = len(self.mappings["char.bin"])
        if not 0 < classes <= CLASSES or size != traits_at + CHARACTERS * sizeof(Traits):
            raise damaged(self.path("char.bin"), "its header does not match its size")
        self.traits = <const Traits*>&data[traits_at]
        for i in range(classes):
            name = (&data[CLASS_COUNT_SIZE + i * CLASS_NAME_SIZE])[:CLASS_NAME_SIZE].partition(b"\0")[0]
            self.guesses[i] = find_exactly(&self.classes, name)
            if not holds(&self.unknown, self.guesses[i]):
                raise damaged(
                    self.path("unk.dic"), f"it has no entry for the character class {name.decode('latin-1')!r}"
                )

    cdef int append_line(self, size_t number, Buffer* line) except -1:
        cdef bint is_known = number < self.known.count
        cdef const WordFile* file = &self.words if is_known else &self.classes
        cdef size_t start = (<const Record*>self.find_lexeme(number)).line
        cdef const char* end = NULL
        if start < file.lines_size:
            end = <const char*>memchr(file.lines + start, 0, file.lines_size - start)
        if end == NULL:
            raise damaged(self.path("sys.dic" if is_known else "unk.dic"), "the features of a word are out of place")
        return append(line, file.lines + start, end - (file.lines + start))

    cdef Py_ssize_t find_words(self, Text text, Buffer* matches) except -1 nogil:
        # The double array is far larger than the caches, and one walk through it is a chain of misses. So the walks
        # from all characters advance together, a byte in each round, and prefetch for the next: the misses overlap.
        cdef Encoded encoded
        cdef Walker[WINDOW] walkers
        cdef Py_ssize_t complete = text.length
        set_out(&self.words, text, &encoded, walkers)
        cdef size_t walking = take_byte(&self.words, &encoded, walkers, text.length)
        while walking:
            note_matches(&self.words, &encoded, walkers, walking, matches)
            while walking and walkers[walking - 1].byte == encoded.size:  # its word may go on past the window
                walking -= 1
                complete = min(complete, walkers[walking].start)
            walking = take_byte(&self.words, &encoded, walkers, walking)
        return complete


cdef inline const Unit* unit_at(const WordFile* file, size_t slot) noexcept nogil:
    """Past the end, the last unit stands in: its `check` tells that it is another state's."""
    return file.units + min(slot, file.last_unit)


cdef inline const Unit* next_unit(const WordFile* file, uint32_t state, uint8_t byte) noexcept nogil:
    return unit_at(file, <size_t>state + byte + 1)


cdef inline bint ends_word(const Unit* own, uint32_t state) noexcept nogil:
    """Whether a word ends at `state`, by the unit in its own slot."""
    return (own.check == state) & (own.base < 0)


cdef Span find_exactly(const WordFile* file, bytes word) noexcept:
    """The lexemes of `word`, or 0."""
    cdef uint32_t state = <uint32_t>file.units[0].base
    cdef const Unit* unit
    cdef uint8_t byte
    for byte in word:
        unit = next_unit(file, state, byte)
        if unit.check != state:
            return 0
        state = <uint32_t>unit.base
    unit = unit_at(file, state)
    return ~<Span>unit.base if ends_word(unit, state) else 0


cdef WordFile open_word_file(data, header) except *:
    cdef const char* start = <const char*>address(data)
    cdef size_t units = header.units_at, records = header.records_at, lines = header.lines_at
    cdef WordFile file
    file.units = <const Unit*>(start + units)
    file.last_unit = (records - units) // sizeof(Unit) - 1
    file.lexemes.first = <const Lexeme*>(start + records)
    file.lexemes.count = (lines - records) // sizeof(Record)
    file.lexemes.stride = sizeof(Record) // sizeof(Lexeme)
    file.lines = start + lines
    file.lines_size = len(data) - lines
    return file


def list_words(data, str path not None):
    """Yield each word in the view `data` of a word file, with the numbers of its records, in the order of the bytes."""
    cdef WordFile file = open_word_file(data, read_header(data, path))
    cdef list pending = [(<uint32_t>file.units[0].base, b"")]
    cdef bytearray visited = bytearray(file.last_unit + 1)  # by state: the array is a tree, so one word leads to each
    cdef size_t byte
    cdef uint32_t state
    cdef bytes word
    cdef Span lexemes
    while pending:
        state, word = pending.pop()
        if state > file.last_unit or visited[state] or len(word) > MAX_WORD_BYTES:
            raise damaged(path, "its double array leads in circles, or past its end")
        visited[state] = True
        for byte in reversed(range(<size_t>BYTES)):
            if next_unit(&file, state, byte).check == state and state + byte < file.last_unit:
                pending.append((<uint32_t>next_unit(&file, state, byte).base, word + (<char*>ALL_BYTES)[byte:byte + 1]))
        if ends_word(unit_at(&file, state), state):
            lexemes = ~<Span>unit_at(&file, state).base
            if not word or not holds(&file.lexemes, lexemes):
                raise damaged(path, "the entries of a word are out of place")
            yield word, range(first_of(lexemes), first_of(lexemes) + count_of(lexemes))


cdef inline void set_out(const WordFile* file, Text text, Encoded* encoded, Walker* walkers) noexcept nogil:
    """Encode `text`, and put a walker at each of its characters."""
    cdef size_t i, size = 0
    memset(encoded.ends, 0, (4 * text.length + 1) * sizeof(uint16_t))
    for i in range(<size_t>text.length):
        walkers[i] = Walker(<uint32_t>file.units[0].base, <uint16_t>i, <uint16_t>size)
        size += write_utf8(encoded.bytes + size, char_at(text, i))
        encoded.ends[size] = <uint16_t>(i + 1)
    encoded.bytes[size] = NO_BYTE
    encoded.size = size


cdef inline size_t take_byte(
    const WordFile* words, const Encoded* encoded, Walker* walkers, size_t count
) noexcept nogil:
    """Advance each walker, keep in order those that still begin a word, and return how many."""
    cdef WordFile file = words[0]  # a copy, which the stores below cannot be taken to change
    cdef size_t i, kept = 0
    cdef Walker walker
    cdef const Unit* unit
    cdef uint32_t is_ours
    for i in range(count):
        walker = walkers[i]
        unit = next_unit(&file, walker.state, encoded.bytes[walker.byte])
        is_ours = -<uint32_t>(unit.check == walker.state)  # all ones or none: a branch would wait for the miss
        walker.state = <uint32_t>unit.base & is_ours
        walker.byte += 1
        walkers[i] = walker
    for i in range(count):  # apart, since a store whose address waits for a miss holds up the loads after it
        walker = walkers[i]
        walkers[kept] = walker
        kept += walker.state != 0
    for i in range(kept):
        walker = walkers[i]
        prefetch(next_unit(&file, walker.state, encoded.bytes[walker.byte]))
        if encoded.ends[walker.byte]:
            prefetch(unit_at(&file, walker.state))
    return kept


cdef inline int note_matches(
    const WordFile* file, const Encoded* encoded, const Walker* walkers, size_t count, Buffer* matches
) except -1 nogil:
    """Append a match for each walker that is at the end of a word. Each is written, and counted only if it is one."""
    reserve(matches, count * sizeof(Match))
    cdef Match* match = <Match*>(matches.data + matches.size)
    cdef const Unit* own
    cdef Walker walker
    cdef size_t i
    for i in range(count):
        walker = walkers[i]
        if encoded.ends[walker.byte]:
            own = unit_at(file, walker.state)
            match[0] = Match(~<Span>own.base, walker.start, encoded.ends[walker.byte])
            match += ends_word(own, walker.state)
    matches.size = <char*>match - matches.data
    return 0
