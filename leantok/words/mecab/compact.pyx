"""The tables of a compact dictionary, read in place. `compact_file.py` checks their sizes; indices are checked here.

The words are in a minimal automaton that is walked by character. Those with the same lexemes share them, which is what
lets the automaton merge their endings. So a lexeme's number does not tell its features: the word is hashed for those.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport UINT16_MAX, int16_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memchr, memcmp, memset

from leantok._native.bits cimport hash_bytes, load16, load32, prefetch
from leantok._native.buffer cimport Buffer, address, append, reserve
from leantok._native.text cimport Text, char_at, write_utf8
from leantok.words.lexicon.automaton cimport (
    NO_WORD, Arc, Automaton, Walker, arrive, checked_rank, depart, label_of, make_arc
)
from leantok.words.mecab.characters cimport CLASSES, Traits
from leantok.words.mecab.dictionary cimport WINDOW, Lexeme, LexemeTable, Match, MecabDictionary, Span, holds

cdef enum:                  # where the fields of a record begin
    LEXEME_AT = 0           # 32 bits: its number
    TEMPLATE_AT = 4         # 32 bits: the offset of its template
    SIZE_AT = 8             # 16 bits: of the whole record
    VALUES_AT = 10          # the word, then the fields that the template lacks, each followed by a NUL

cdef enum:
    PLACEHOLDER = 0xFF      # in a template, it and the byte after it stand for a value: 1 is the word
    MAX_UTF8 = 4            # bytes of a character

cdef size_t FIRST_RECORD = 1U << 31  # `identify` adds it to a record's offset; no lexeme has so high a number


cdef struct Bytes:
    const char* data
    size_t size


cdef class CompactTables(MecabDictionary):
    cdef readonly object tables
    cdef Automaton words
    cdef const Span* spans          # by the rank of a word
    cdef const uint32_t* buckets    # by the hash of a word, where its records are; then where the last ends
    cdef size_t bucket_count
    cdef Bytes records
    cdef Bytes templates            # lines of features, each ended by a NUL
    cdef list unknown_lines

    cdef Bytes section(self, str name) except *:
        return Bytes(<const char*>address(self.tables[name]), len(self.tables[name]))

    def attach(self, tables, summary):
        """Use `tables`, whose sizes fit one another and the `summary`."""
        if self.tables is not None:
            raise ValueError("the dictionary has its tables already")
        self.tables = tables
        self.source = tables.source
        root_base, self.right_ids, self.left_ids, self.catch_up_side, unknown_count, self.has_features = summary
        self.catch_ups = <const uint16_t*>self.section("catch-ups").data
        self.matrix = <const int16_t*>self.section("matrix").data
        self.traits = <const Traits*>self.section("traits").data
        self.attach_words(root_base)
        self.attach_lexemes(unknown_count)
        self.buckets = <const uint32_t*>self.section("buckets").data
        self.bucket_count = self.section("buckets").size // sizeof(uint32_t) - 1
        self.records = self.section("records")
        self.templates = self.section("templates")
        self.unknown_lines = bytes(tables["unknown lines"]).split(b"\0")
        if <size_t>len(self.unknown_lines) != self.unknown.count:
            raise tables.damaged("an unknown word has no features")

    cdef attach_words(self, size_t root_base):
        self.words.root = make_arc(0, 0, root_base)
        self.words.arcs = <const Arc*>self.section("arcs").data
        self.words.arc_count = self.section("arcs").size // sizeof(Arc)
        self.words.pages = <const uint16_t*>self.section("pages").data
        self.words.page_count = self.section("pages").size // sizeof(uint16_t)
        self.words.labels = <const uint32_t*>self.section("labels").data
        self.words.rank_count = self.section("spans").size // sizeof(Span)
        self.spans = <const Span*>self.section("spans").data

    cdef attach_lexemes(self, size_t unknown_count):
        cdef const Lexeme* lexemes = <const Lexeme*>self.section("lexemes").data
        cdef size_t known_count = self.section("lexemes").size // sizeof(Lexeme) - unknown_count
        self.known = LexemeTable(lexemes, known_count, 1)
        self.unknown = LexemeTable(lexemes + known_count, unknown_count, 1)
        for i, guesses in enumerate(self.tables.array("guesses", "I")[:CLASSES]):
            if not holds(&self.unknown, guesses):
                raise self.tables.damaged("a class of characters has no unknown words")
            self.guesses[i] = guesses

    cdef Py_ssize_t find_words(self, Text text, Buffer* matches) except -1 nogil:
        # The walks from all characters advance together, a character in each round, so that their misses overlap.
        cdef Automaton words = self.words  # a copy, which the stores below cannot be taken to change
        cdef uint32_t[WINDOW + 1] labels
        cdef Walker[WINDOW] walkers
        cdef size_t i, walking = 0, taken = 1, length = text.length, complete = length
        cdef size_t first_match = matches.size // sizeof(Match)
        for i in range(length):
            labels[i] = label_of(&words, char_at(text, i))
            walking += depart(&words, walkers + walking, i, words.root, labels[i])
        labels[length] = 0
        while walking:
            if walkers[walking - 1].start + taken == length:  # its word may go on past the window
                complete = walkers[walking - 1].start
            reserve(matches, walking * sizeof(Match))
            walking = take_round(&words, self.spans, labels, walkers, walking, taken, matches)
            taken += 1
        cdef Match* found = <Match*>matches.data
        for i in range(first_match, matches.size // sizeof(Match)):
            found[i].lexemes = self.spans[found[i].lexemes]
        return complete

    cdef size_t identify(self, Text word, size_t number) noexcept nogil:
        if number >= self.known.count or word.length > WINDOW:
            return number
        cdef uint8_t[MAX_UTF8 * WINDOW + 1] key
        cdef size_t key_size = encode(word, key)
        cdef size_t bucket = hash_bytes(key, key_size) % self.bucket_count
        cdef size_t at = self.buckets[bucket], stop = min(<size_t>self.buckets[bucket + 1], self.records.size)
        cdef const char* record
        while at + VALUES_AT + key_size < stop:
            record = self.records.data + at
            if load32(record + LEXEME_AT) == number and memcmp(record + VALUES_AT, key, key_size + 1) == 0:
                return FIRST_RECORD + at
            at += max(<size_t>load16(record + SIZE_AT), <size_t>VALUES_AT)
        return number

    cdef int append_line(self, size_t number, Buffer* line) except -1:
        cdef bytes unknown
        if number >= FIRST_RECORD:
            return self.append_record(number - FIRST_RECORD, line)
        if number >= self.known.count:
            unknown = self.unknown_lines[number - self.known.count]
            return append(line, <const char*>unknown, len(unknown))
        if self.has_features:
            raise self.tables.damaged("a word has no features")
        return 0

    cdef int append_record(self, size_t at, Buffer* line) except -1:
        """Fill in the template of the record that `identify` found at the offset `at`."""
        cdef const char* record = self.records.data + at
        cdef size_t size = min(<size_t>load16(record + SIZE_AT), self.records.size - at)
        cdef Bytes values = Bytes(record + VALUES_AT, max(size, <size_t>VALUES_AT) - VALUES_AT)
        cdef Bytes rest = self.string_at(self.templates, load32(record + TEMPLATE_AT)), value
        cdef const char* placeholder = <const char*>memchr(rest.data, PLACEHOLDER, rest.size)
        while placeholder != NULL:
            append(line, rest.data, placeholder - rest.data)
            value = self.nth_value(values, <uint8_t>placeholder[1])
            append(line, value.data, value.size)
            rest = Bytes(placeholder + 2, rest.size - (placeholder + 2 - rest.data))
            placeholder = <const char*>memchr(rest.data, PLACEHOLDER, rest.size)
        return append(line, rest.data, rest.size)

    cdef Bytes nth_value(self, Bytes values, size_t n) except *:
        """They count from 1. A 0 is the NUL that ends a template, so the placeholder before it is not whole."""
        cdef Bytes value = self.string_at(values, 0 if n else values.size)  # which refuses an offset at the end
        for _ in range(n - 1):
            value = self.string_at(values, value.data + value.size + 1 - values.data)
        return value

    cdef Bytes string_at(self, Bytes strings, size_t at) except *:
        """From the offset `at` to the next NUL."""
        cdef const char* end = NULL
        if at < strings.size:
            end = <const char*>memchr(strings.data + at, 0, strings.size - at)
        if end == NULL:
            raise self.tables.damaged("the features of a word are out of place")
        return Bytes(strings.data + at, end - (strings.data + at))


cdef inline size_t take_round(
    const Automaton* words, const Span* spans, const uint32_t* labels, Walker* walkers, size_t count, size_t taken,
    Buffer* matches,
) noexcept nogil:
    """Let each walker arrive with its `taken` characters, and send it on. Return how many go on.

    A match, with its word's rank in place of the lexemes, is written for every walker, and counted only if a word ends
    there: a branch would be mispredicted half of the time. `matches` has room for all.
    """
    cdef Match* match = <Match*>(matches.data + matches.size)
    cdef size_t i, end, rank, going = 0
    cdef Walker walker
    cdef Arc arc
    for i in range(count):
        walker = walkers[i]
        end = walker.start + taken
        arc = arrive(words, walker, labels[end - 1])
        rank = checked_rank(words, arc)
        prefetch(spans + rank)
        match[0] = Match(<Span>rank, <uint16_t>walker.start, <uint16_t>end)
        match += rank != NO_WORD
        going += depart(words, walkers + going, walker.start, arc, labels[end])
    matches.size = <char*>match - matches.data
    return going


cdef inline size_t encode(Text word, uint8_t* key) noexcept nogil:
    """Write `word` in UTF-8 and a NUL after it, and return its size without that."""
    cdef size_t size = 0
    cdef Py_ssize_t i
    for i in range(word.length):
        size += write_utf8(key + size, char_at(word, i))
    key[size] = 0
    return size


def word_hash(bytes word not None):
    """What picks the bucket of `word`."""
    return hash_bytes(<const uint8_t*><const char*>word, len(word))


def catch_ups(bytes matrix not None, size_t right_ids, size_t side):
    """At [a * side + b], the most by which a word can be cheaper after the right ID b than after a; at least 0.

    The last row and column stand for all the IDs from there on, with the most that two costs can differ by.
    """
    if not 0 < side <= right_ids:
        raise ValueError(f"a matrix of {right_ids} right IDs has no table of {side}")
    cdef bytes result = PyBytes_FromStringAndSize(NULL, side * side * sizeof(uint16_t))
    cdef uint16_t* table = <uint16_t*><char*>result
    cdef const int16_t* costs = <const int16_t*><const char*>matrix
    cdef size_t a, b, _left_id, left_ids = len(matrix) // sizeof(int16_t) // right_ids
    with nogil:
        memset(table, 0, side * side * sizeof(uint16_t))
        for _left_id in range(left_ids):
            for a in range(side):
                for b in range(side):
                    table[a * side + b] = max(table[a * side + b], <uint16_t>(max(costs[a], costs[b]) - costs[b]))
            costs += right_ids
        for a in range(side):
            table[a * side + side - 1] = table[(side - 1) * side + a] = UINT16_MAX
    return result
