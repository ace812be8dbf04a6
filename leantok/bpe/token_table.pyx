"""The tokens of a vocabulary, as they are read: flat bytes and an index, with no Python object kept for any."""

from cpython.number cimport PyIndex_Check
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport hash_bytes
from leantok._native.buffer cimport append, release, reserve
from leantok.bpe.model cimport ABSENT, BYTE, MAX_PROBES, NOTHING, TEXT, WHOLE, Kind, find_token, index_tag, token_size
from leantok.bpe.pairs cimport bits_for, words
from leantok.bpe.spellings cimport read

from leantok.bpe.steps import MAX_ID

cdef size_t MAX_TOKEN_BYTES = 1 << 30


cdef struct Place:
    uint32_t start
    uint32_t size


cdef class TokenTable:
    """Add the tokens in any order, then seal it."""

    def __cinit__(self):
        self.kinds = bytearray()

    def __dealloc__(self):
        release(&self.arrivals)
        release(&self.places)

    cpdef int add(self, bytes token, int kind, number) except -1:
        if self.sections is not None:
            raise ValueError("the table is sealed")
        if not (PyIndex_Check(number) and 0 <= number <= MAX_ID):
            raise ValueError(f"the token {token!r} has the ID {number!r}; IDs are whole numbers from 0 to {MAX_ID:,}")
        if self.arrivals.size + len(token) > MAX_TOKEN_BYTES:
            raise ValueError(f"a vocabulary's tokens may have at most {MAX_TOKEN_BYTES:,} bytes in all")
        cdef Py_ssize_t i = number, new = i + 1 - len(self.kinds)
        if new > 0:
            reserve(&self.places, new * sizeof(Place))
            memset(self.places.data + self.places.size, 0, new * sizeof(Place))
            self.places.size += new * sizeof(Place)
            self.kinds += bytes(new)
        if self.kinds[i] != ABSENT:
            raise ValueError(f"the token {token!r} and another both have the ID {number}")
        self.kinds[i] = kind
        (<Place*>self.places.data)[i] = Place(self.arrivals.size, len(token))
        return append(&self.arrivals, <char*>token, len(token))

    def add_spellings(self, ids, bint sentencepiece, bint whole, special):
        """With `whole`, a chunk that equals a token is given its ID, unless the token is `special`."""
        cdef Kind kind = TEXT
        for spelling, number in ids.items():
            token = read(spelling, sentencepiece, &kind)
            self.add(token, WHOLE if whole and kind == TEXT and spelling not in special else kind, number)

    def seal(self, bint unique=True):
        """Order and index the tokens. Unless they must be `unique`, the first of equal tokens is the one found."""
        cdef uint32_t token, count = len(self.kinds)
        if not count or self.sections is not None:
            raise ValueError("the vocabulary is empty")
        cdef bytearray data = bytearray(self.arrivals.size), starts = bytearray(4 * (count + 1))
        cdef bytearray index = bytearray(4 << bits_for(2 * count))
        cdef Place place
        for token in range(count):
            place = (<Place*>self.places.data)[token]
            if place.size:
                memcpy(<char*>data + words(starts)[token], self.arrivals.data + place.start, place.size)
            words(starts)[token + 1] = words(starts)[token] + place.size
        release(&self.arrivals)
        release(&self.places)
        self.sections = {"token_bytes": data, "token_starts": starts, "token_kinds": self.kinds, "token_index": index}
        self.tokens = Tokens(data, len(data), words(starts), self.kinds, count, words(index), len(index) // 4 - 1)
        for token in range(count):
            if token_size(&self.tokens, token):
                index_token(&self.tokens, token, unique)

    def find_spelling(self, spelling, bint sentencepiece):
        cdef uint32_t token = find_spelt(self, spelling, sentencepiece)
        return None if token == NOTHING else token

    def number_merges(self, merges, bint sentencepiece):
        """The left, right and product IDs of merges that are spelt as pairs, or as "left right"."""
        cdef bytearray numbered = bytearray()
        cdef uint32_t ids[3]
        for merge in merges:
            if isinstance(merge, str) and merge.startswith("#version"):
                continue
            parts = merge.split(" ") if isinstance(merge, str) else merge
            ids[0] = NOTHING
            if len(parts) == 2:
                left, right = parts
                ids[0], ids[1] = find_spelt(self, left, sentencepiece), find_spelt(self, right, sentencepiece)
                ids[2] = find_spelt(self, left + right, sentencepiece)
            if ids[0] == NOTHING or ids[1] == NOTHING or ids[2] == NOTHING:
                raise ValueError(f"the merge {merge!r} is not two tokens of the vocabulary that make a third")
            if <int>BYTE in (self.kinds[ids[0]], self.kinds[ids[1]], self.kinds[ids[2]]):
                raise ValueError(f"the merge {merge!r}, of a fallback byte, is not supported")
            numbered += (<char*>ids)[:sizeof(ids)]
        return numbered


cdef uint32_t find_spelt(TokenTable table, spelling, bint sentencepiece) except? 0:
    cdef Kind kind = TEXT
    cdef bytes token = read(spelling, sentencepiece, &kind)
    return find_token(&table.tokens, token, len(token), kind) if table.tokens.count else NOTHING


cdef int index_token(const Tokens* tokens, uint32_t token, bint unique) except -1:
    cdef const uint8_t* text = tokens.data + tokens.starts[token]
    cdef size_t size = token_size(tokens, token)
    if find_token(tokens, text, size, TEXT if tokens.kinds[token] == WHOLE else <Kind>tokens.kinds[token]) != NOTHING:
        if unique:
            raise ValueError(f"the token {text[:size]!r} is listed twice, the second time with the ID {token}")
        return 0
    cdef uint64_t hashed = hash_bytes(text, size)
    cdef uint32_t* index = <uint32_t*>tokens.index
    cdef uint32_t probe
    for probe in range(<uint32_t>MAX_PROBES):
        if not index[(hashed + probe) & tokens.index_mask]:
            index[(hashed + probe) & tokens.index_mask] = index_tag(hashed) | token + 1
            return 0
    raise ValueError(f"token {token} has the same hash as hundreds of others")
