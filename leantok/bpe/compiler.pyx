"""Tokens and merges into the flat tables of a `Vocabulary`.

A token is built by the same merges wherever it stands, so of all the merges that spell it, only the one that ends its
own encoding can ever happen. The compiler encodes each token to find that merge, and drops the others.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport hash_bytes, mix
from leantok._native.buffer cimport reserve
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport read_utf8
from leantok.bpe.heap cimport Heap, Merge, merge_by_heap, release_heap
from leantok.bpe.model cimport (
    BYTE, FILTER_SIZE, NOTHING, TEXT, WHOLE, Pairs, Tokens, filter_bit, find_token, set_bit, token_size,
)
from leantok.bpe.characters cimport tabulate_bytes, tabulate_characters
from leantok.bpe.pairs cimport bits_for, hash_pairs, words
from leantok.bpe.token_table cimport TokenTable

from leantok.bpe.steps import MAX_ID


cdef struct Listed:  # one line of a list of merges, in IDs
    uint32_t left
    uint32_t right
    uint32_t product


cdef struct Rules:  # how two tokens merge, before there is a table of pairs
    const Tokens* tokens
    const uint8_t* text    # by rank: the token that is being encoded
    const Listed* listed   # by list: the merges
    const uint32_t* index  # open addressing over `listed`: rank + 1, or 0
    uint32_t index_mask


cdef Merge by_rank(const void* context, uint32_t _left, uint32_t _right, int32_t start, int32_t stop) noexcept nogil:
    cdef const Rules* rules = <const Rules*>context
    cdef uint32_t token = find_token(rules.tokens, rules.text + start, stop - start, TEXT)
    return Merge(token, token)


cdef inline size_t listed_slot(const Rules* rules, uint32_t left, uint32_t right) noexcept nogil:
    cdef size_t slot = mix(<uint64_t>left << 32 | right, 0x9E3779B97F4A7C15ULL) & rules.index_mask
    while rules.index[slot]:
        if rules.listed[rules.index[slot] - 1].left == left and rules.listed[rules.index[slot] - 1].right == right:
            break
        slot = (slot + 1) & rules.index_mask
    return slot


cdef Merge by_list(const void* context, uint32_t left, uint32_t right, int32_t _start, int32_t _stop) noexcept nogil:
    cdef const Rules* rules = <const Rules*>context
    cdef uint32_t found = rules.index[listed_slot(rules, left, right)]
    return Merge(found - 1, rules.listed[found - 1].product) if found else Merge(NOTHING, NOTHING)


def compile_vocabulary(TokenTable table not None, merges, bint by_character=False, int missing=0, int unknown=0):
    """The sections of a vocabulary, from a sealed table that it takes over.

    `merges` has the left, right and product ID of each, by priority. With None, any two tokens that spell a third
    merge, the lowest ID first, as in tiktoken. `by_character` starts from characters, with bytes as the fallback.
    """
    if merges is not None and memoryview(merges).nbytes // sizeof(Listed) > MAX_ID + 1:
        raise ValueError(f"a vocabulary may have at most {MAX_ID + 1:,} merges")
    cdef Compiler compiler = Compiler(table, by_character)
    compiler.add_first_symbols()
    compiler.add_merges(None if merges is None else bytes(merges))
    return compiler.finish(missing, unknown)


cdef class Compiler:
    cdef dict sections
    cdef Tokens tokens
    cdef bint by_character
    cdef uint32_t byte_ids[256]  # a byte that has no token gets `tokens.count` + its value
    cdef bytearray symbol_of     # for each ID, NOTHING until it has a symbol
    cdef bytearray ids           # for each symbol
    cdef bytearray parts         # for each symbol, the two that make it, or NOTHING twice
    cdef uint32_t symbol_count
    cdef Heap heap

    def __cinit__(self, TokenTable table, bint by_character):
        cdef uint32_t count = table.tokens.count
        self.sections, self.tokens = dict(table.sections), table.tokens
        self.by_character = by_character
        self.symbol_of = bytearray((<object>NOTHING).to_bytes(4, "little")) * (count + 256)
        self.ids, self.parts = bytearray(4 * (count + 256)), self.symbol_of * 2

    def __dealloc__(self):
        release_heap(&self.heap)

    cdef inline const uint8_t* text(self, uint32_t token) noexcept:
        return self.tokens.data + self.tokens.starts[token]

    cdef inline bint is_text(self, uint32_t token) noexcept:
        return TEXT <= self.tokens.kinds[token] <= WHOLE and token_size(&self.tokens, token) > 0

    cdef void add_symbol(self, uint32_t token) noexcept:
        words(self.symbol_of)[token] = self.symbol_count
        words(self.ids)[self.symbol_count] = token if token < self.tokens.count else NOTHING
        self.symbol_count += 1
        if token < self.tokens.count and self.tokens.kinds[token] == TEXT:
            (<uint8_t*>self.tokens.kinds)[token] = WHOLE

    cdef int add_first_symbols(self) except -1:
        cdef uint32_t value, token, code_point
        cdef uint8_t byte
        for value in range(256):
            byte = value
            token = find_token(&self.tokens, &byte, 1, TEXT)
            if token == NOTHING and self.by_character:
                token = find_token(&self.tokens, &byte, 1, BYTE)
                if token == NOTHING and value < 0xF5 and value not in (0xC0, 0xC1):
                    raise ValueError(f"byte fallback without the token <0x{value:02X}> is not supported")
            self.byte_ids[value] = token if token != NOTHING else self.tokens.count + value
            self.add_symbol(self.byte_ids[value])
        if self.by_character:
            for token in range(self.tokens.count):
                if self.is_text(token) and 1 < token_size(&self.tokens, token):
                    if <size_t>read_utf8(self.text(token), &code_point) == token_size(&self.tokens, token):
                        self.add_symbol(token)
        return 0

    cdef int32_t spell(self, uint32_t token) except -1:
        """Put the IDs that the encoding of `token` starts from in the heap's window, and return how many."""
        cdef const uint8_t* text = self.text(token)
        cdef size_t i = 0, width, size = token_size(&self.tokens, token)
        cdef int32_t count = 0
        cdef uint32_t code_point
        reserve(&self.heap.window, 4 * size)
        cdef uint32_t* spelling = <uint32_t*>self.heap.window.data
        while i < size:
            width = read_utf8(text + i, &code_point) if self.by_character else 1
            spelling[count] = self.byte_ids[text[i]] if width == 1 else find_token(&self.tokens, text + i, width, TEXT)
            i += width
            count += 1
        return count

    cdef int add_merges(self, bytes listed) except -1:
        cdef Rules rules = Rules(&self.tokens, NULL, NULL, NULL, 0)
        cdef uint32_t rank, token, ranks = self.tokens.count
        cdef bytearray index
        if listed is not None:
            ranks = len(listed) // sizeof(Listed)
            index = bytearray(4 << bits_for(2 * ranks))
            rules = Rules(&self.tokens, NULL, <const Listed*><char*>listed, words(index), len(index) // 4 - 1)
            for rank in range(ranks):  # of two lines for one pair, the later holds, as in tokenizers
                words(index)[listed_slot(&rules, rules.listed[rank].left, rules.listed[rank].right)] = rank + 1

        cdef bytearray kept_section = bytearray(ranks * sizeof(Listed))  # by rank; the product is 1 too high, or 0
        cdef Listed* kept = <Listed*><char*>kept_section
        cdef int32_t count
        for token in range(self.tokens.count):
            if not self.is_text(token) or words(self.symbol_of)[token] != NOTHING:
                continue
            rules.text = self.text(token)
            count = self.spell(token)
            if count > 256 or token % 4096 == 0:
                check_interrupt()
            if count > 1 and merge_by_heap(
                &self.heap, <uint32_t*>self.heap.window.data, count, by_rank if listed is None else by_list, &rules
            ) == 1 and (<uint32_t*>self.heap.window.data)[0] == token:
                kept[self.heap.last_rank] = Listed(self.heap.last_left, self.heap.last_right, token + 1)

        cdef uint32_t symbol = self.symbol_count
        for rank in range(ranks):
            if kept[rank].product:
                self.add_symbol(kept[rank].product - 1)
        for rank in range(ranks):
            if kept[rank].product:
                words(self.parts)[2 * symbol] = words(self.symbol_of)[kept[rank].left]
                words(self.parts)[2 * symbol + 1] = words(self.symbol_of)[kept[rank].right]
                if <uint32_t>NOTHING in (words(self.parts)[2 * symbol], words(self.parts)[2 * symbol + 1]):
                    raise ValueError(f"token {kept[rank].product - 1} is not spelt as the two tokens that make it")
                symbol += 1
        return 0

    cdef dict finish(self, int missing, int unknown):
        cdef uint32_t symbol, token, count = self.symbol_count
        del self.ids[4 * count:], self.parts[8 * count:]
        cdef bytearray sizes = bytearray(4 * count), edges = bytearray(2 * count), joined = bytearray(1 << 13)
        cdef uint8_t* edge = edges  # the first and the last byte of each symbol
        cdef const uint32_t* parts = words(self.parts)
        for symbol in range(256):
            words(sizes)[symbol] = 1
            edge[2 * symbol] = edge[2 * symbol + 1] = symbol
        for symbol in range(256, count):
            token = words(self.ids)[symbol]
            words(sizes)[symbol] = token_size(&self.tokens, token)
            edge[2 * symbol], edge[2 * symbol + 1] = self.text(token)[0], (self.text(token + 1) - 1)[0]
        for symbol in range(256, count):
            if parts[2 * symbol] != NOTHING:
                set_bit(joined, edge[2 * parts[2 * symbol] + 1] << 8 | edge[2 * parts[2 * symbol + 1]])

        cdef Pairs pairs
        buckets, slots = hash_pairs(parts, count, &pairs)
        if self.by_character:
            self.sections.update(tabulate_characters(&self.tokens, words(self.ids), parts, count))
        else:
            self.sections.update(tabulate_bytes(&pairs, parts, edge, count))
        cdef uint32_t in_order = count - 1
        while in_order > 256 and words(self.ids)[in_order - 1] + 1 == words(self.ids)[in_order]:
            in_order -= 1
        numbers = bytearray().join([n.to_bytes(8, "little") for n in [pairs.multiplier, missing, unknown, in_order]])
        self.sections.update(
            symbol_ids=self.ids, symbol_parts=self.parts, symbol_sizes=sizes, pair_buckets=buckets, pair_slots=slots,
            whole_filter=self.whole_filter(), joined_bytes=joined, numbers=numbers,
        )
        return self.sections

    cdef bytearray whole_filter(self):
        cdef bytearray bits = bytearray(FILTER_SIZE)
        cdef uint32_t token
        for token in range(self.tokens.count):
            if self.tokens.kinds[token] == WHOLE and words(self.symbol_of)[token] == NOTHING:
                set_bit(bits, filter_bit(hash_bytes(self.text(token), token_size(&self.tokens, token))))
        return bits if any(bits) else bytearray()
