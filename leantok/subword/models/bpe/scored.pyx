"""SentencePiece's BPE by its definition: of the neighbours that spell a piece, the best merge, the leftmost of equals.

It takes the models that no list of merges equals, such as one that was given new pieces which all have one score.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t

from leantok._native.bitset cimport BYTE_PAIRS_SIZE, byte_pair, set_bit
from leantok._native.buffer cimport Buffer, release, reserve
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation
from leantok.subword.models.bpe.heap cimport Heap, Merge, merge_by_heap, release_heap
from leantok.subword.models.model cimport Chunk, Extent, Model, Scratch
from leantok.subword.vocab.sections cimport new_words, words
from leantok.subword.vocab.tokens cimport BYTE, NOTHING, TEXT, Tokens, find_token, token_size, token_text
from leantok.subword.vocab.vocabulary cimport Vocabulary

from leantok.subword.models import pieces

cdef enum:
    MAX_DEPTH = 100  # of unused pieces within unused pieces, as in sentencepiece

cdef uint8_t NORMAL = pieces.NORMAL, UNUSED = pieces.UNUSED


cdef struct Rules:
    Tokens tokens
    const uint8_t* roles
    const uint32_t* ranks       # for each piece: equal for equal scores; NOTHING if no merge makes it
    const uint32_t* left_sizes  # for each unused piece, the bytes of the first of the two that make it; else 0
    uint32_t unknown
    bint byte_fallback


cdef struct Word:  # the context of `by_spelling`
    const Rules* rules
    const uint8_t* text
    const uint32_t* offsets  # of each character, and of the end


cdef class ScoredScratch(Scratch):
    cdef Heap heap
    cdef Buffer offsets

    def __dealloc__(self):
        self.shrink(0)

    cdef void shrink(self, size_t limit) noexcept nogil:
        if self.heap.nodes.capacity >= limit:
            release_heap(&self.heap)
            release(&self.offsets)


cdef class ScoredBpe(Model):
    name = "scored_bpe"

    cdef Rules rules

    def __cinit__(self, Vocabulary vocabulary):
        cdef size_t sizes, sets
        open_rules(vocabulary, &self.rules)
        self.rules.left_sizes = <const uint32_t*>vocabulary.section("left_sizes", sizeof(uint32_t), &sizes)
        self.joined = <const uint8_t*>vocabulary.section("joined_bytes", BYTE_PAIRS_SIZE, &sets)
        vocabulary.require(sizes == self.rules.tokens.count and sets == 1, "merges")

    @property
    def unknown(self):
        return self.rules.unknown

    @property
    def byte_fallback(self):
        return self.rules.byte_fallback

    cdef Scratch new_scratch(self):
        return ScoredScratch()

    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(count):
            encode_chunk(&self.rules, <ScoredScratch>scratch, chunks + i)
        return 0

    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil:
        cdef Py_ssize_t i, stop, start = 0
        for i in range(chunk.count):
            if chunk.ids[i] == self.rules.unknown:
                stop = end_of_unknown(&self.rules, chunk, start, i + 1)
            else:
                stop = min(start + <Py_ssize_t>token_size(&self.rules.tokens, chunk.ids[i]), chunk.size)
            extents[i] = Extent(start, stop)
            start = stop
        return chunk.count


cdef int open_rules(Vocabulary vocabulary, Rules* rules) except -1:
    cdef size_t roles, ranks, count
    rules.tokens = vocabulary.tokens
    rules.roles = <const uint8_t*>vocabulary.section("piece_roles", 1, &roles)
    rules.ranks = <const uint32_t*>vocabulary.section("piece_ranks", sizeof(uint32_t), &ranks)
    cdef const uint32_t* numbers = <const uint32_t*>vocabulary.section("numbers", sizeof(uint32_t), &count)
    vocabulary.require(roles == ranks == rules.tokens.count and count == 2 and numbers[0] < ranks, "pieces")
    rules.unknown = numbers[0]
    rules.byte_fallback = numbers[1] != 0
    return 0


# Encoding


cdef inline Py_ssize_t character_end(const uint8_t* text, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
    start += 1
    while start < size and is_continuation(text[start]):
        start += 1
    return start


cdef Merge by_spelling(const void* context, uint32_t _left, uint32_t _right, int32_t start,
                       int32_t stop) noexcept nogil:
    cdef const Word* word = <const Word*>context
    cdef uint32_t first = word.offsets[start]
    cdef uint32_t token = find_token(&word.rules.tokens, word.text + first, word.offsets[stop] - first, TEXT)
    return Merge(NOTHING if token == NOTHING else word.rules.ranks[token], token)


cdef int32_t merge_text(const Rules* rules, ScoredScratch scratch, const uint8_t* text,
                        Py_ssize_t size) except -1 nogil:
    """Leave the pieces in the heap's window, with NOTHING for a character that is not one, and return how many."""
    reserve(&scratch.heap.window, size * sizeof(uint32_t))
    reserve(&scratch.offsets, (size + 1) * sizeof(uint32_t))
    cdef uint32_t* symbols = <uint32_t*>scratch.heap.window.data
    cdef uint32_t* offsets = <uint32_t*>scratch.offsets.data
    cdef Py_ssize_t stop, start = 0
    cdef int32_t count = 0
    offsets[0] = 0
    while start < size:
        stop = character_end(text, start, size)
        symbols[count] = find_token(&rules.tokens, text + start, stop - start, TEXT)
        count += 1
        offsets[count] = start = stop
    cdef Word word = Word(rules, text, offsets)
    return merge_by_heap(&scratch.heap, symbols, count, by_spelling, &word)


cdef inline Py_ssize_t symbol_size(const Rules* rules, uint32_t symbol, const uint8_t* text,
                                   Py_ssize_t size) noexcept nogil:
    return character_end(text, 0, size) if symbol == NOTHING else <Py_ssize_t>token_size(&rules.tokens, symbol)


cdef int encode_chunk(const Rules* rules, ScoredScratch scratch, Chunk* chunk) except -1 nogil:
    cdef int32_t i, count = merge_text(rules, scratch, chunk.text, chunk.size)
    cdef const uint32_t* symbols = <const uint32_t*>scratch.heap.window.data
    cdef Py_ssize_t size, start = 0
    for i in range(count):
        size = symbol_size(rules, symbols[i], chunk.text + start, chunk.size - start)
        write_piece(rules, chunk, symbols[i], chunk.text + start, size, 0)
        start += size
    return 0


cdef void write_piece(const Rules* rules, Chunk* chunk, uint32_t token, const uint8_t* text, size_t size,
                      int depth) noexcept nogil:
    """An unused piece is parted again. What is no piece becomes its bytes, or joins a run of unknown text."""
    cdef size_t i, left
    if token != NOTHING and (rules.roles[token] == NORMAL or depth > MAX_DEPTH):
        write_id(chunk, token)
    elif token != NOTHING and 0 < rules.left_sizes[token] < size:
        left = rules.left_sizes[token]
        write_piece(rules, chunk, find_token(&rules.tokens, text, left, TEXT), text, left, depth + 1)
        text += left
        write_piece(rules, chunk, find_token(&rules.tokens, text, size - left, TEXT), text, size - left, depth + 1)
    elif rules.byte_fallback:
        for i in range(size):
            token = find_token(&rules.tokens, text + i, 1, BYTE)
            write_id(chunk, rules.unknown if token == NOTHING else token)
    elif chunk.count == 0 or chunk.ids[chunk.count - 1] != rules.unknown:
        write_id(chunk, rules.unknown)


cdef inline void write_id(Chunk* chunk, uint32_t token) noexcept nogil:
    chunk.ids[chunk.count] = token
    chunk.count += 1


cdef Py_ssize_t end_of_unknown(const Rules* rules, const Chunk* chunk, Py_ssize_t start,
                               Py_ssize_t following) noexcept nogil:
    """Unknown text goes on to where the piece with the index `following` is spelt."""
    if following == chunk.count:
        return chunk.size
    cdef uint32_t token = chunk.ids[following]
    cdef Py_ssize_t size = token_size(&rules.tokens, token)
    while start < chunk.size:
        start = character_end(chunk.text, start, chunk.size)
        if start + size <= chunk.size and find_token(&rules.tokens, chunk.text + start, size, TEXT) == token:
            break
    return start


# Compiling


def derive_tables(Vocabulary vocabulary not None):
    """The sections that follow from the pieces, their roles and ranks, and the `numbers`."""
    cdef Rules rules
    open_rules(vocabulary, &rules)
    cdef bytearray left_sizes = new_words(rules.tokens.count), joined = bytearray(BYTE_PAIRS_SIZE)
    cdef ScoredScratch scratch = ScoredScratch()
    cdef uint32_t token
    cdef Py_ssize_t i, size
    cdef const uint8_t* text
    for token in range(rules.tokens.count):
        text, size = token_text(&rules.tokens, token), token_size(&rules.tokens, token)
        if rules.ranks[token] == NOTHING:
            continue
        for i in range(1, size):
            set_bit(joined, byte_pair(text[i - 1], text[i]))
        if rules.roles[token] == UNUSED and merge_text(&rules, scratch, text, size) == 1:
            words(left_sizes)[token] = symbol_size(&rules, scratch.heap.last_left, text, size)
            check_interrupt()
    if not rules.byte_fallback:
        join_unknown(&rules, joined)
    return {"left_sizes": left_sizes, "joined_bytes": joined}


cdef void join_unknown(const Rules* rules, uint8_t* joined) noexcept:
    """A run of unknown characters is one piece, so a cut needs a known one beside it: one byte tells that of ASCII."""
    cdef bint known[256]
    cdef uint8_t byte
    cdef uint32_t token, first, second
    for first in range(256):
        byte = first
        token = find_token(&rules.tokens, &byte, 1, TEXT)
        known[first] = token != NOTHING and rules.roles[token] == NORMAL
    for first in range(256):
        for second in range(256):
            if not known[first] and not known[second]:
                set_bit(joined, byte_pair(first, second))


NO_RANK = NOTHING
