"""Tokens and merges into the flat tables of a BPE model.

A token is built by the same merges wherever it stands, so of all the merges that spell it, only the one that ends its
own encoding can ever happen. The compiler encodes each token to find that merge, and drops the others.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from leantok._native.bits cimport hash_bytes
from leantok._native.bitset cimport set_bit
from leantok._native.buffer cimport free, reserve
from leantok._native.hash_table cimport HashTable, find_slot, new_table
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport read_utf8
from leantok.subword.models.bpe.characters cimport Edges, tabulate_bytes, tabulate_characters
from leantok.subword.models.bpe.heap cimport Heap, Merge, Rule, merge_by_heap, release_heap
from leantok.subword.models.bpe.layout cimport (
    ANY_SCRIPT, BYTE_SYMBOLS, FAMILIES, FILTER_SIZE, Numbers, Pairs, Parts, families_of, filter_bit, is_in_utf8,
    pair_of,
)
from leantok.subword.models.bpe.pairs cimport hash_pairs
from leantok.subword.models.bpe.seams cimport Symbols, tabulate_joins
from leantok.subword.vocab.sections cimport new_words, words
from leantok.subword.vocab.token_table cimport TokenTable
from leantok.subword.vocab.tokens cimport BYTE, NOTHING, TEXT, WHOLE, Tokens, find_token, token_size, token_text

from leantok.subword.steps.description import BYTES, MAX_ID

cdef enum:
    LONG_TOKEN = 256  # symbols; Ctrl-C is looked for at each such token,
    TOKENS_PER_CHECK = 4096  # and after this many others


cdef struct Listed:  # one line of a list of merges, in IDs
    uint32_t left
    uint32_t right
    uint32_t product


cdef packed struct Ranked:  # a slot of the hash table of a list of merges
    uint64_t key            # of its left and right ID
    uint32_t rank


cdef struct Rules:  # how two tokens merge, before there is a table of pairs
    const Tokens* tokens
    const uint8_t* text    # by rank: the token that is being encoded
    const Listed* listed   # by list: the merges
    HashTable ranks        # of Ranked


cdef Merge by_rank(const void* context, uint32_t _left, uint32_t _right, int32_t start, int32_t stop) noexcept nogil:
    cdef const Rules* rules = <const Rules*>context
    cdef uint32_t token = find_token(rules.tokens, rules.text + start, stop - start, TEXT)
    return Merge(token, token)


cdef inline uint64_t key_of(uint32_t left, uint32_t right) noexcept nogil:
    return pair_of(left, right) + 1  # never 0


cdef int list_merges(Rules* rules, const Listed* listed, uint32_t count) except -1:
    """Of two lines for one pair, the later holds, as in tokenizers."""
    cdef uint32_t rank
    cdef uint64_t key
    rules.listed = listed
    rules.ranks = new_table(count * 3 // 2 + 1, sizeof(Ranked))
    for rank in range(count):
        key = key_of(listed[rank].left, listed[rank].right)
        (<Ranked*>find_slot(rules.ranks, key))[0] = Ranked(key, rank)
    return 0


cdef Merge by_list(const void* context, uint32_t left, uint32_t right, int32_t _start, int32_t _stop) noexcept nogil:
    cdef const Rules* rules = <const Rules*>context
    cdef const Ranked* found = <Ranked*>find_slot(rules.ranks, key_of(left, right))
    return Merge(found.rank, rules.listed[found.rank].product) if found.key else Merge(NOTHING, NOTHING)


def number_merges(TokenTable table not None, merges):
    """The left, right and product IDs of merges that are spelt as pairs, or as "left right"."""
    cdef bytearray numbered = bytearray()
    cdef Listed ids
    cdef const uint8_t* kinds = table.tokens.kinds
    for merge in merges:
        if isinstance(merge, str) and merge.startswith("#version"):
            continue
        parts = merge.split(" ") if isinstance(merge, str) else merge
        ids = Listed(NOTHING, NOTHING, NOTHING)
        if len(parts) == 2:
            left, right = parts
            ids = Listed(table.find_spelt(left), table.find_spelt(right), table.find_spelt(left + right))
        if ids.left == NOTHING or ids.right == NOTHING or ids.product == NOTHING:
            raise ValueError(f"the merge {merge!r} is not two tokens of the vocabulary that make a third")
        if kinds[ids.left] == BYTE or kinds[ids.right] == BYTE or kinds[ids.product] == BYTE:
            raise ValueError(f"the merge {merge!r}, of a fallback byte, is not supported")
        numbered += (<char*>&ids)[:sizeof(ids)]
    return numbered


def compile_tables(TokenTable table not None, merges, int missing=0, int unknown=0, bint byte_fallback=False):
    """The sections of a model, from a sealed table that it takes over.

    `merges` has the left, right and product ID of each, by priority. With None, any two tokens that spell a third
    merge, the lowest ID first, as in tiktoken. Unless the alphabet is that of bytes, merging starts from characters.
    """
    if merges is not None and memoryview(merges).nbytes // sizeof(Listed) > MAX_ID + 1:
        raise ValueError(f"a vocabulary may have at most {MAX_ID + 1:,} merges")
    cdef Compiler compiler = Compiler(table)
    compiler.add_first_symbols(byte_fallback)
    compiler.add_merges(compiler.last_merges(None if merges is None else bytes(merges)))
    return compiler.finish(missing, unknown)


cdef class Compiler:
    cdef dict sections
    cdef Tokens tokens
    cdef bint by_character
    cdef uint32_t byte_ids[BYTE_SYMBOLS]  # a byte that has no token gets `tokens.count` + its value
    cdef bytearray symbol_of              # for each of those IDs, NOTHING until it has a symbol
    cdef bytearray ids                    # for each symbol
    cdef bytearray parts                  # Parts, for each symbol
    cdef uint32_t symbol_count
    cdef Heap heap
    cdef Rules rules

    def __cinit__(self, TokenTable table):
        cdef uint32_t nothing = NOTHING, most = table.tokens.count + BYTE_SYMBOLS
        self.sections = dict(table.sections)
        self.tokens = table.tokens
        self.by_character = table.alphabet != BYTES
        self.symbol_of = bytearray((<char*>&nothing)[:sizeof(nothing)]) * most
        self.parts = self.symbol_of * 2
        self.ids = new_words(most)

    def __dealloc__(self):
        release_heap(&self.heap)
        free(self.rules.ranks.slots)

    cdef inline bint is_text(self, uint32_t token) noexcept:
        return TEXT <= self.tokens.kinds[token] <= WHOLE and token_size(&self.tokens, token) > 0

    cdef void add_symbol(self, uint32_t token) noexcept:
        words(self.symbol_of)[token] = self.symbol_count
        words(self.ids)[self.symbol_count] = token if token < self.tokens.count else NOTHING
        self.symbol_count += 1
        if token < self.tokens.count and self.tokens.kinds[token] == TEXT:
            (<uint8_t*>self.tokens.kinds)[token] = WHOLE

    cdef int add_first_symbols(self, bint byte_fallback) except -1:
        cdef uint32_t value, token, code_point
        cdef uint8_t byte
        cdef size_t size
        for value in range(<uint32_t>BYTE_SYMBOLS):
            byte = value
            token = find_token(&self.tokens, &byte, 1, TEXT)
            if token == NOTHING and byte_fallback:
                token = find_token(&self.tokens, &byte, 1, BYTE)
                if token == NOTHING and is_in_utf8(byte):
                    raise ValueError(f"byte fallback without the token <0x{value:02X}> is not supported")
            self.byte_ids[value] = token if token != NOTHING else self.tokens.count + value
            self.add_symbol(self.byte_ids[value])
        if self.by_character:
            for token in range(self.tokens.count):
                size = token_size(&self.tokens, token)
                if self.is_text(token) and 1 < size == <size_t>read_utf8(token_text(&self.tokens, token), &code_point):
                    self.add_symbol(token)
        return 0

    cdef int32_t spell(self, uint32_t token) except -1:
        """Put the IDs that the encoding of `token` starts from in the heap's window, and return how many."""
        cdef const uint8_t* text = token_text(&self.tokens, token)
        cdef size_t i = 0, width, size = token_size(&self.tokens, token)
        cdef int32_t count = 0
        cdef uint32_t code_point
        reserve(&self.heap.window, size * sizeof(uint32_t))
        cdef uint32_t* spelling = <uint32_t*>self.heap.window.data
        while i < size:
            width = read_utf8(text + i, &code_point) if self.by_character else 1
            spelling[count] = self.byte_ids[text[i]] if width == 1 else find_token(&self.tokens, text + i, width, TEXT)
            i += width
            count += 1
        return count

    cdef bytearray last_merges(self, bytes listed):
        """For each rank, the Listed merge that ends a token's own encoding; its product is NOTHING if none does."""
        cdef Rule rule = by_rank
        cdef uint32_t token, ranks = self.tokens.count
        self.rules.tokens = &self.tokens
        if listed is not None:
            rule = by_list
            ranks = len(listed) // sizeof(Listed)
            list_merges(&self.rules, <const Listed*><char*>listed, ranks)

        cdef Listed none = Listed(NOTHING, NOTHING, NOTHING)
        cdef bytearray last = bytearray((<char*>&none)[:sizeof(none)]) * ranks
        cdef uint32_t* window
        cdef int32_t count
        for token in range(self.tokens.count):
            if not self.is_text(token) or words(self.symbol_of)[token] != NOTHING:
                continue
            self.rules.text = token_text(&self.tokens, token)
            count = self.spell(token)
            if count > LONG_TOKEN or token % TOKENS_PER_CHECK == 0:
                check_interrupt()
            window = <uint32_t*>self.heap.window.data
            if count > 1 and merge_by_heap(&self.heap, window, count, rule, &self.rules) == 1 and window[0] == token:
                (<Listed*><char*>last)[self.heap.last_rank] = Listed(self.heap.last_left, self.heap.last_right, token)
        free(self.rules.ranks.slots)
        self.rules.ranks.slots = NULL
        return last

    cdef int add_merges(self, bytearray by_ranks) except -1:
        cdef const Listed* merges = <const Listed*><char*>by_ranks
        cdef const uint32_t* symbol_of = words(self.symbol_of)
        cdef size_t rank, ranks = len(by_ranks) // sizeof(Listed)
        cdef Parts parts
        for rank in range(ranks):
            if merges[rank].product != NOTHING:
                self.add_symbol(merges[rank].product)
        for rank in range(ranks):  # a part may be the product of a later merge
            if merges[rank].product != NOTHING:
                parts = Parts(symbol_of[merges[rank].left], symbol_of[merges[rank].right])
                if parts.left == NOTHING or parts.right == NOTHING:
                    raise ValueError(f"token {merges[rank].product} is not spelt as the two tokens that make it")
                (<Parts*><char*>self.parts)[symbol_of[merges[rank].product]] = parts
        return 0

    cdef dict finish(self, int missing, int unknown):
        cdef uint32_t count = self.symbol_count
        del self.ids[count * sizeof(uint32_t):]
        del self.parts[count * sizeof(Parts):]
        cdef const Parts* parts = <const Parts*><char*>self.parts
        cdef bytearray edge_section = bytearray(count * sizeof(Edges))
        cdef Edges* edges = <Edges*><char*>edge_section
        sizes = self.measure_symbols(edges)

        cdef Pairs pairs
        self.sections["pair_buckets"], self.sections["pair_slots"] = hash_pairs(parts, count, &pairs)
        self.hash_families()
        if self.by_character:
            self.sections.update(tabulate_characters(&self.tokens, words(self.ids), parts, count))
        else:
            self.sections.update(tabulate_bytes(&pairs, parts, edges, count))
        cdef list unreached = self.unreached_tokens()
        cdef Symbols symbols = Symbols(&self.tokens, words(self.ids), words(sizes), parts, count)
        self.sections.update(tabulate_joins(&symbols, unreached))
        cdef Numbers numbers = Numbers(pairs.multiplier, missing, unknown, first_in_order(words(self.ids), count))
        self.sections.update(
            symbol_ids=self.ids, symbol_parts=self.parts, symbol_sizes=sizes, whole_filter=whole_filter(unreached),
            numbers=bytearray((<char*>&numbers)[:sizeof(numbers)]),
        )
        return self.sections

    cdef int hash_families(self) except -1:
        """Make the table of pairs again for each family of scripts, with only the merges that its texts can meet."""
        cdef bytearray families = self.symbol_families(), kept
        cdef uint32_t symbol
        cdef int family
        cdef Pairs pairs
        for family in range(ANY_SCRIPT + 1, FAMILIES):
            kept = bytearray(self.parts)
            for symbol in range(self.symbol_count):
                if not families[symbol] >> family & 1:
                    (<Parts*><char*>kept)[symbol] = Parts(NOTHING, NOTHING)
            buckets, slots = hash_pairs(<const Parts*><char*>kept, self.symbol_count, &pairs)
            self.sections[f"pair_buckets_{family}"] = buckets
            self.sections[f"pair_slots_{family}"] = slots
            self.sections[f"multiplier_{family}"] = bytearray((<char*>&pairs.multiplier)[:sizeof(uint64_t)])
        return 0

    cdef bytearray symbol_families(self):
        """For each symbol past the bytes, the bits of the families that have all of its bytes."""
        cdef bytearray families = bytearray(self.symbol_count)
        cdef uint32_t symbol, token
        cdef uint8_t byte, bits
        for symbol in range(<uint32_t>BYTE_SYMBOLS, self.symbol_count):
            token = words(self.ids)[symbol]
            bits = (1 << FAMILIES) - 1
            for byte in token_text(&self.tokens, token)[:token_size(&self.tokens, token)]:
                bits &= families_of(byte)
            families[symbol] = bits
        return families

    cdef bytearray measure_symbols(self, Edges* edges):
        """Fill in the edges of each symbol, and return their sizes."""
        cdef bytearray sizes = new_words(self.symbol_count)
        cdef uint32_t symbol, size
        cdef const uint8_t* text
        for symbol in range(<uint32_t>BYTE_SYMBOLS):
            words(sizes)[symbol] = 1
            edges[symbol] = Edges(symbol, symbol)
        for symbol in range(<uint32_t>BYTE_SYMBOLS, self.symbol_count):
            text = token_text(&self.tokens, words(self.ids)[symbol])
            size = token_size(&self.tokens, words(self.ids)[symbol])
            words(sizes)[symbol] = size
            edges[symbol] = Edges(text[0], text[size - 1])
        return sizes

    cdef list unreached_tokens(self):
        """The bytes of those that a chunk equal to them gives, and no merge."""
        cdef uint32_t token
        return [
            token_text(&self.tokens, token)[:token_size(&self.tokens, token)]
            for token in range(self.tokens.count)
            if self.is_text(token) and self.tokens.kinds[token] == WHOLE and words(self.symbol_of)[token] == NOTHING
        ]


cdef bytearray whole_filter(list unreached):
    cdef bytearray bits = bytearray(FILTER_SIZE if unreached else 0)
    cdef bytes token
    for token in unreached:
        set_bit(bits, filter_bit(hash_bytes(token, len(token))))
    return bits


cdef uint32_t first_in_order(const uint32_t* ids, uint32_t count) noexcept:
    """The symbol from which on each has the next ID."""
    cdef uint32_t symbol = count - 1
    while symbol > BYTE_SYMBOLS and ids[symbol - 1] + 1 == ids[symbol]:
        symbol -= 1
    return symbol
