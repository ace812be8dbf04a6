"""WordPiece: the longest token at the start of a word, then the longest that goes on from there, and so on.

A token that goes on from another is spelt with a prefix, so its walk starts where the prefix leads in the automaton.
A word that is too long, or has a place at which no token starts, is the unknown token as a whole.
"""

from libc.stdint cimport uint8_t, uint32_t

from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation
from leantok.subword.models.model cimport Chunk, Extent, Model, Scratch
from leantok.subword.models.token_search cimport open_automaton, read_label
from leantok.subword.vocab.tokens cimport NOTHING
from leantok.subword.vocab.vocabulary cimport Vocabulary
from leantok.words.lexicon.automaton cimport NO_WORD, Arc, Automaton, arc_base, checked_rank, follow, label_of

cdef enum:
    MAX_WIDTH = 4        # of a character, in bytes
    MAX_REACH = 1 << 12  # characters; with a higher limit on words, one is held whole
    TOKENS_PER_CHECK = 1 << 14
    CACHE_ENTRIES = 1 << 16  # a miss is one short walk, so only the commonest words are worth their room


cdef struct Numbers:  # the section "piece_numbers"
    uint32_t longest_word  # in characters
    uint32_t root_base
    uint32_t plain_ranks   # the special tokens have the ranks from here on


cdef struct Tables:
    Automaton automaton
    Arc after_prefix     # where the walk for each token but a word's first begins
    const uint32_t* ids  # by rank; at NO_WORD the unknown token's, or NOTHING
    uint32_t token_count
    Py_ssize_t longest_word
    bint by_byte         # each byte counts as a character, as after ByteLevel


cdef class WordPiece(Model):
    name = "wordpiece"

    cdef Tables tables
    cdef size_t rank_count
    cdef readonly str prefix, unknown_spelling

    def __cinit__(self, Vocabulary vocabulary):
        cdef Tables* tables = &self.tables
        cdef size_t count
        cdef const Numbers* numbers = <const Numbers*>vocabulary.section("piece_numbers", sizeof(Numbers), &count)
        tables.ids = <const uint32_t*>vocabulary.section("rank_ids", sizeof(uint32_t), &self.rank_count)
        vocabulary.require(count == 1 and 0 < numbers.plain_ranks <= self.rank_count, "numbers")
        self.cache_entries = CACHE_ENTRIES
        tables.token_count = vocabulary.tokens.count
        tables.longest_word = numbers.longest_word
        tables.by_byte = vocabulary.alphabet == "bytes"
        open_automaton(vocabulary, numbers.root_base, numbers.plain_ranks, &tables.automaton)

        self.unknown_spelling = str(vocabulary.view("unknown"), "utf-8")
        self.prefix = str(vocabulary.view("prefix"), "utf-8")
        tables.after_prefix = tables.automaton.root
        for character in str(vocabulary.view("prefix_text"), "utf-8"):
            tables.after_prefix = follow(
                &tables.automaton, tables.after_prefix, label_of(&tables.automaton, ord(character))
            )

    @property
    def longest_word(self):
        """In characters. A longer one is unknown."""
        return self.tables.longest_word

    @property
    def has_unknown(self):
        return self.tables.ids[NO_WORD] != NOTHING

    @property
    def reach(self):
        return self.tables.longest_word + 1 if self.tables.longest_word <= MAX_REACH else 0

    def shared_ids(self, str left not None, str right not None):
        """Two parts that are each too long are both unknown, as the whole is."""
        return 1 if min(len(left), len(right)) > self.tables.longest_word else None

    def with_special_tokens(self):
        if self.tables.automaton.rank_count == self.rank_count:
            return self
        cdef WordPiece model = WordPiece(self.vocabulary)
        model.tables.automaton.rank_count = self.rank_count
        return model

    def content(self):
        names = "token_bytes", "token_starts", "token_kinds", "unknown", "prefix"
        return [b"%d" % self.longest_word, *map(self.vocabulary.view, names)]

    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil:
        cdef Tables tables = self.tables  # a copy that no store can alias, so it stays in registers
        cdef Py_ssize_t i
        for i in range(count):
            if is_too_long(&tables, chunks + i) or not cover(&tables, chunks + i, NULL):
                make_unknown(&tables, chunks + i)
        return 0

    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil:
        cdef Chunk again = Chunk(chunk.text, chunk.size, chunk.readable, chunk.ids, 0, 0)
        if chunk.count == 1:
            extents[0] = Extent(0, chunk.size)
            return 1
        cover(&self.tables, &again, extents)
        return again.count


cdef inline bint is_too_long(const Tables* tables, const Chunk* word) noexcept nogil:
    cdef Py_ssize_t i, characters = 0
    if word.size <= tables.longest_word:
        return False
    if tables.by_byte or word.size > MAX_WIDTH * tables.longest_word:
        return True
    for i in range(word.size):
        characters += not is_continuation(word.text[i])
    return characters > tables.longest_word


cdef inline bint cover(const Tables* tables, Chunk* word, Extent* extents) except -1 nogil:
    """Write the IDs of a word, and their extents unless that is NULL. Returns whether the tokens reach its end."""
    cdef const uint8_t* start = word.text
    cdef const uint8_t* stop = start + word.size
    cdef const uint8_t* end
    cdef Arc origin = tables.automaton.root
    cdef size_t rank
    while start < stop:
        end = longest_token(tables, origin, start, stop, &rank)
        if rank == NO_WORD or tables.ids[rank] >= tables.token_count:
            return False
        if extents != NULL:
            extents[word.count] = Extent(start - word.text, end - word.text)
        word.ids[word.count] = tables.ids[rank]
        word.count += 1
        start = end
        origin = tables.after_prefix
        if word.count % TOKENS_PER_CHECK == 0:
            check_interrupt()
    return True


cdef inline const uint8_t* longest_token(const Tables* tables, Arc arc, const uint8_t* text, const uint8_t* stop,
                                         size_t* longest_rank) noexcept nogil:
    """The end of the longest token that `text` begins with, walking on from `arc`. Its rank is NO_WORD if none."""
    cdef const uint8_t* end = text
    cdef uint32_t label
    cdef size_t rank
    longest_rank[0] = NO_WORD
    while text < stop and arc_base(arc):
        text = read_label(&tables.automaton, tables.by_byte, text, stop, &label)
        arc = follow(&tables.automaton, arc, label)
        rank = checked_rank(&tables.automaton, arc)
        longest_rank[0] = rank if rank != NO_WORD else longest_rank[0]
        end = text if rank != NO_WORD else end
    return end


cdef inline int make_unknown(const Tables* tables, Chunk* word) except -1 nogil:
    word.ids[0] = tables.ids[NO_WORD]
    word.count = 1
    if word.ids[0] >= tables.token_count:
        with gil:
            text = word.text[:min(word.size, 60)].decode("utf-8", "ignore")
            raise ValueError(f"the vocabulary cannot spell {text!r}, and has no unknown token")
    return 0
