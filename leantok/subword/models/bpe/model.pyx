"""Byte-pair encoding. A chunk that is one token is looked up, and the others are merged in lanes."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport hash_bytes, leading_zeros, load64, prefetch
from leantok._native.bitset cimport BYTE_PAIRS_SIZE, has_bit
from leantok._native.buffer cimport Buffer, release, reserve
from leantok._native.text cimport is_continuation
from leantok.subword.models.bpe cimport layout
from leantok.subword.models.bpe.heap cimport release_heap
from leantok.subword.models.bpe.lanes cimport Merger, merge_chunks, open_merger
from leantok.subword.models.bpe.layout cimport (
    ANY_SCRIPT, BLOCK_BITS, BLOCKS, BYTE_SYMBOLS, DROPPED, FAMILIES, FILTER_SIZE, FUSED_UNKNOWN, HAZARDS_SIZE, REFUSED,
    UNKNOWN, Bucket, Character, Merges, Missing, Numbers, Pairs, Parts, families_of, filter_bit, id_of, is_in_utf8,
)
from leantok.subword.models.letter_pairs cimport LETTER_PAIRS_SIZE
from leantok.subword.models.model cimport MAX_CHUNKS, Chunk, Extent, Model, Scratch
from leantok.subword.vocab.tokens cimport (
    BYTE, NOTHING, TEXT, WHOLE, Tokens, find_hashed, find_token, item_token, token_size,
)
from leantok.subword.vocab.vocabulary cimport Vocabulary, is_power_of_two

cdef enum:
    SHORT_WORD = 15         # bytes
    MAX_REACH = 1 << 9      # bytes; with a longer token, a chunk is held whole
    SMALL_TABLE = 1 << 16   # slots of pairs; with no more, finding a chunk's family costs more than it saves
    THREE_BYTE_LEAD = 0xE0  # from here on, a character has three bytes or more

cdef uint8_t[256] FAMILIES_OF = [families_of(byte) for byte in range(256)]


class MissingByte:
    """The values of `Missing` in layout.pxd, for Python."""

    REFUSED, DROPPED, UNKNOWN, FUSED_UNKNOWN = layout.REFUSED, layout.DROPPED, layout.UNKNOWN, layout.FUSED_UNKNOWN


cdef struct Lookup:  # of a chunk in the vocabulary
    uint64_t hashed
    uint32_t chunk
    uint32_t guess  # the first ID that the index offers


cdef class BpeScratch(Scratch):
    cdef Lookup lookups[MAX_CHUNKS]
    cdef Chunk* unmerged[FAMILIES][MAX_CHUNKS]  # the chunks that are not one token
    cdef Buffer filtered                        # a chunk without the bytes that the vocabulary lacks
    cdef Merger merger

    def __cinit__(self):
        open_merger(&self.merger)

    def __dealloc__(self):
        self.shrink(0)

    cdef void shrink(self, size_t limit) noexcept nogil:
        if self.filtered.capacity + self.merger.heap.nodes.capacity >= limit:
            release(&self.filtered)
            release_heap(&self.merger.heap)


cdef class Bpe(Model):
    name = "bpe"

    cdef Merges tables
    cdef Merges by_family[FAMILIES]  # the same, each with its own table of pairs
    cdef object letter_pairs

    def __cinit__(self, Vocabulary vocabulary):
        cdef Merges* merges = &self.tables
        merges.tokens = vocabulary.tokens
        merges.by_character = vocabulary.alphabet != "bytes"
        open_symbols(vocabulary, merges)
        open_characters(vocabulary, merges)
        open_options(vocabulary, merges)
        cdef int family
        for family in range(FAMILIES):
            self.by_family[family] = self.tables
            if f"multiplier_{family}" in vocabulary.tables:  # a file from leantok 0.1 has only the table of all
                open_family(vocabulary, family, &self.by_family[family].pairs)
        if "joined_letters" in vocabulary.tables:
            self.letter_pairs = vocabulary.view("joined_letters") or None
            vocabulary.require(self.letter_pairs is None or len(self.letter_pairs) == LETTER_PAIRS_SIZE, "seams")
        if merges.whole_filter == NULL and not lacks_bytes(merges):  # each of those makes IDs depend on more
            self.joined = merges.joined

    @property
    def joined_letters(self):
        return None if lacks_bytes(&self.tables) else self.letter_pairs

    @property
    def missing_byte(self):
        """What becomes of a byte that has no token, and the ID of the unknown token."""
        return self.tables.missing, self.tables.unknown

    @property
    def has_whole_tokens(self):
        """Whether some token is given to a chunk that equals it, though no merge reaches it."""
        return self.tables.whole_filter != NULL

    @property
    def byte_fallback(self):
        cdef uint32_t token = self.tables.ids[0x80]  # which is a character in no alphabet that has fallback bytes
        return token < self.tables.tokens.count and self.tables.tokens.kinds[token] == BYTE

    def merges(self):
        """Each merge in order, as the bytes of its left and right parts and the ID of its product."""
        cdef uint32_t symbol, left
        for symbol in range(<uint32_t>BYTE_SYMBOLS, self.tables.symbol_count):
            left = self.tables.parts[symbol].left
            if left != NOTHING:
                token = self.vocabulary.token(self.tables.ids[symbol])
                self.vocabulary.require(left < self.tables.symbol_count and token is not None, "merges")
                size = self.tables.sizes[left]
                yield token[:size], token[size:], self.tables.ids[symbol]

    def content(self):
        """Tokens that no chunk can give are left out: formats differ in whether they list added tokens among them."""
        cdef const Merges* merges = &self.tables
        cdef uint32_t symbol, token
        cdef bytearray spelt = bytearray(merges.tokens.count)  # 1 for a token that is known by its parts
        for symbol in range(<uint32_t>BYTE_SYMBOLS, merges.symbol_count):
            if merges.parts[symbol].left != NOTHING and merges.ids[symbol] < merges.tokens.count:
                spelt[merges.ids[symbol]] = 1
        yield self.vocabulary.view("symbol_ids")
        yield self.vocabulary.view("symbol_parts")
        for token in range(merges.tokens.count):
            if merges.tokens.kinds[token] == WHOLE and not spelt[token] and token_size(&merges.tokens, token):
                yield b"%d %b" % (token, self.vocabulary.token(token))
        if lacks_bytes(merges):
            yield b"%d %d" % self.missing_byte

    @property
    def reach(self):
        cdef const Tokens* tokens = &self.tables.tokens
        cdef size_t token, longest = 0
        for token in range(tokens.count):
            longest = max(longest, token_size(tokens, token))
        return 0 if longest > MAX_REACH or lacks_bytes(&self.tables) else longest + 1

    def shared_ids(self, str left not None, str right not None):
        """No merge crosses a place that no token spans."""
        cdef bytes before = left.encode(), both = before + right.encode()
        cdef const uint8_t* text = both
        cdef Py_ssize_t start, stop, cut = len(before), reach = self.reach
        if not 0 < reach <= min(cut, len(both) - cut):
            return None
        for start in range(cut - 1, cut - reach, -1):
            for stop in range(cut + 1, start + reach):
                if find_token(&self.tables.tokens, text + start, stop - start, TEXT) != NOTHING:
                    return None
        return 0

    cdef Scratch new_scratch(self):
        return BpeScratch()

    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil:
        return encode_chunks(self.by_family, <BpeScratch>scratch, chunks, count)

    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil:
        cdef const Merges* merges = &self.tables
        cdef Py_ssize_t i, size, start = 0
        for i in range(chunk.count):
            size = token_size(&merges.tokens, chunk.ids[i])
            if merges.missing >= UNKNOWN and chunk.ids[i] == merges.unknown:
                size = missing_size(merges, chunk.text + start, chunk.size - start) or size
            extents[i] = Extent(start, start + size)
            start = min(start + size, chunk.size)
        return chunk.count


# Opening


cdef int open_symbols(Vocabulary vocabulary, Merges* merges) except -1:
    cdef size_t count, sizes, parts
    merges.ids = <const uint32_t*>vocabulary.section("symbol_ids", sizeof(uint32_t), &count)
    merges.sizes = <const uint32_t*>vocabulary.section("symbol_sizes", sizeof(uint32_t), &sizes)
    merges.parts = <const Parts*>vocabulary.section("symbol_parts", sizeof(Parts), &parts)
    vocabulary.require(BYTE_SYMBOLS <= count == sizes == parts <= NOTHING, "symbols")
    merges.symbol_count = count
    return open_pairs(vocabulary, "", &merges.pairs)


cdef int open_pairs(Vocabulary vocabulary, str suffix, Pairs* pairs) except -1:
    cdef size_t buckets, slots
    pairs.buckets = <const Bucket*>vocabulary.section("pair_buckets" + suffix, sizeof(Bucket), &buckets)
    pairs.slots = <const uint64_t*>vocabulary.section("pair_slots" + suffix, sizeof(uint64_t), &slots)
    pairs.bucket_mask = buckets - 1
    pairs.slot_mask = slots - 1
    return vocabulary.require(is_power_of_two(buckets) and is_power_of_two(slots), "pairs")


cdef int open_family(Vocabulary vocabulary, int family, Pairs* pairs) except -1:
    cdef size_t count
    cdef const void* multiplier = vocabulary.section(f"multiplier_{family}", sizeof(uint64_t), &count)
    vocabulary.require(count == 1, "pairs")
    pairs.multiplier = load64(multiplier)
    return open_pairs(vocabulary, f"_{family}", pairs)


cdef int open_characters(Vocabulary vocabulary, Merges* merges) except -1:
    cdef size_t count, blocks, sides, block, highest = 0
    merges.blocks = <const uint16_t*>vocabulary.section("char_blocks", sizeof(uint16_t), &count)
    merges.characters = <const Character*>vocabulary.section("characters", sizeof(Character) << BLOCK_BITS, &blocks)
    for block in range(count):
        highest = max(highest, merges.blocks[block])
    vocabulary.require(count == BLOCKS and highest < blocks, "characters")
    merges.hazards = <const uint8_t*>vocabulary.section("char_hazards", HAZARDS_SIZE, &sides)
    return vocabulary.require(sides == 2, "hazards")


cdef int open_options(Vocabulary vocabulary, Merges* merges) except -1:
    cdef size_t filters, sets, count
    merges.whole_filter = <const uint8_t*>vocabulary.section("whole_filter", FILTER_SIZE, &filters)
    if not filters:
        merges.whole_filter = NULL
    merges.joined = <const uint8_t*>vocabulary.section("joined_bytes", BYTE_PAIRS_SIZE, &sets)
    cdef const Numbers* numbers = <const Numbers*>vocabulary.section("numbers", sizeof(Numbers), &count)
    vocabulary.require(sets == 1 and count == 1 and numbers.missing <= FUSED_UNKNOWN, "numbers")
    vocabulary.require(numbers.unknown < merges.tokens.count and numbers.in_order < merges.symbol_count, "numbers")
    merges.pairs.multiplier = numbers.multiplier
    merges.missing = <Missing>numbers.missing
    merges.unknown = numbers.unknown
    merges.in_order = numbers.in_order
    return 0


cdef bint lacks_bytes(const Merges* merges) noexcept:
    cdef int byte
    for byte in range(BYTE_SYMBOLS):
        if merges.ids[byte] == NOTHING and is_in_utf8(byte):
            return True
    return False


# Encoding


cdef inline int encode_chunks(const Merges* by_family, BpeScratch scratch, Chunk* chunks,
                              Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t i, family
    cdef Py_ssize_t[FAMILIES] unmerged
    memset(unmerged, 0, sizeof(unmerged))
    find_whole_tokens(by_family + <int>ANY_SCRIPT, scratch.lookups, chunks, count)
    cdef bint is_large = by_family[<int>ANY_SCRIPT].pairs.slot_mask >= SMALL_TABLE
    for i in range(count):
        family = family_of(chunks + i) if is_large else <int>ANY_SCRIPT
        scratch.unmerged[family][unmerged[family]] = chunks + i  # kept only if the count moves on, which saves a branch
        unmerged[family] += chunks[i].count == 0
    for family in range(FAMILIES):
        if unmerged[family]:
            merge_and_number(by_family + family, scratch, scratch.unmerged[family], unmerged[family])
    return 0


cdef inline int family_of(const Chunk* chunk) noexcept nogil:
    """The last Family that has all of its bytes. One that begins and ends in ASCII is not looked at."""
    cdef uint64_t families = (1 << FAMILIES) - 1
    cdef Py_ssize_t i
    if chunk.text[0] | chunk.text[chunk.size - 1] < 0x80:
        return ANY_SCRIPT
    for i in range(chunk.size):
        families &= FAMILIES_OF[chunk.text[i]]
    return 63 - leading_zeros(families)  # the highest bit


cdef inline int merge_and_number(const Merges* merges, BpeScratch scratch, Chunk** chunks,
                                 Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t i
    merge_chunks(merges, &scratch.merger, chunks, count)
    for i in range(count):
        if number_symbols(merges, chunks[i]) >= merges.tokens.count:
            leave_out_missing(merges, scratch, chunks[i])
    return 0


cdef inline bint may_be_whole(const Merges* merges, const Chunk* chunk) noexcept nogil:
    """Whether to look a chunk up before merging: it pays for a short word in an alphabet, which takes many merges."""
    if (chunk.size <= SHORT_WORD) & (chunk.text[0] < THREE_BYTE_LEAD):
        return True
    return merges.whole_filter != NULL and has_bit(merges.whole_filter, filter_bit(hash_bytes(chunk.text, chunk.size)))


cdef inline void find_whole_tokens(const Merges* merges, Lookup* lookups, Chunk* chunks,
                                   Py_ssize_t chunk_count) noexcept nogil:
    """Encode the chunks that are found to be one token.

    A lookup reads three tables, each where the last one says, so each has a pass that asks memory ahead.
    """
    cdef const Tokens* tokens = &merges.tokens
    cdef Py_ssize_t i, count = 0
    cdef Chunk* chunk
    cdef uint32_t item
    for i in range(chunk_count):
        lookups[count].chunk = i
        count += may_be_whole(merges, chunks + i)
    for i in range(count):
        chunk = chunks + lookups[i].chunk
        lookups[i].hashed = hash_bytes(chunk.text, chunk.size)
        prefetch(tokens.index + (lookups[i].hashed & tokens.index_mask))
    for i in range(count):
        item = tokens.index[lookups[i].hashed & tokens.index_mask]
        lookups[i].guess = min(item_token(item, lookups[i].hashed), tokens.count)
        prefetch(tokens.starts + lookups[i].guess)
        prefetch(tokens.kinds + lookups[i].guess)
    for i in range(count):
        prefetch(tokens.data + min(<size_t>tokens.starts[lookups[i].guess], tokens.size))
    for i in range(count):
        chunk = chunks + lookups[i].chunk
        chunk.ids[0] = find_hashed(tokens, chunk.text, chunk.size, lookups[i].hashed, WHOLE)
        chunk.count = chunk.ids[0] != NOTHING


cdef inline uint32_t number_symbols(const Merges* merges, Chunk* chunk) noexcept nogil:
    """Replace a chunk's symbols with their IDs, and return the highest."""
    cdef uint32_t* ids = chunk.ids
    cdef uint32_t token, highest = 0
    cdef Py_ssize_t i
    for i in range(chunk.count):
        token = id_of(merges, ids[i])
        highest = max(highest, token)
        ids[i] = token
    return highest


cdef inline Py_ssize_t unit_size(const Merges* merges, const uint8_t* text, Py_ssize_t size) noexcept nogil:
    """The length of the byte or the character at `text`, whichever merging starts from."""
    cdef Py_ssize_t width = 1
    while merges.by_character and width < size and is_continuation(text[width]):
        width += 1
    return width


cdef inline bint is_missing(const Merges* merges, const uint8_t* unit, Py_ssize_t width) noexcept nogil:
    return merges.ids[unit[0]] == NOTHING and (width == 1 or find_token(&merges.tokens, unit, width, TEXT) == NOTHING)


cdef Py_ssize_t missing_size(const Merges* merges, const uint8_t* text, Py_ssize_t size) noexcept nogil:
    """How many bytes at `text` one unknown token stands for."""
    cdef Py_ssize_t width, taken = 0
    while taken < size and (not taken or merges.missing == FUSED_UNKNOWN):
        width = unit_size(merges, text + taken, size - taken)
        if not is_missing(merges, text + taken, width):
            break
        taken += width
    return taken


cdef int leave_out_missing(const Merges* merges, BpeScratch scratch, Chunk* chunk) except -1 nogil:
    """Encode `chunk` again, without what the vocabulary lacks: its neighbours may then merge, as in tokenizers.

    Where an unknown token is due, one missing byte stays for it.
    """
    reserve(&scratch.filtered, chunk.size)
    cdef uint8_t* kept = <uint8_t*>scratch.filtered.data
    cdef Py_ssize_t i, width, start = 0, size = 0
    while start < chunk.size:
        width = missing_size(merges, chunk.text + start, chunk.size - start)
        if not width:
            width = unit_size(merges, chunk.text + start, chunk.size - start)
            memcpy(kept + size, chunk.text + start, width)
            size += width
        elif merges.missing == REFUSED:
            with gil:
                raise ValueError(f"the vocabulary has no token for the byte 0x{chunk.text[start]:02X}")
        elif merges.missing != DROPPED:
            kept[size] = chunk.text[start]
            size += 1
        start += width

    cdef Chunk shorter = Chunk(kept, size, kept + size, chunk.ids, 0, 0)
    cdef Chunk* listed = &shorter
    merge_chunks(merges, &scratch.merger, &listed, size > 0)
    chunk.count = shorter.count
    cdef uint32_t symbol
    for i in range(chunk.count):
        symbol = chunk.ids[i]
        chunk.ids[i] = id_of(merges, symbol)
        if symbol < BYTE_SYMBOLS and chunk.ids[i] == NOTHING:
            chunk.ids[i] = merges.unknown
        elif chunk.ids[i] >= merges.tokens.count:
            with gil:
                raise ValueError("the tokenizer's file is damaged: a merge gives an ID that it does not have")
    return 0
