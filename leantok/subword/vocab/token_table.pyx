"""The tokens of a vocabulary, as they are read: flat bytes and an index, with no Python object kept for any."""

from cpython.number cimport PyIndex_Check
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport hash_bytes
from leantok._native.buffer cimport append, release, reserve
from leantok.subword.vocab.sections cimport new_words, table_size, words
from leantok.subword.vocab.spellings cimport read
from leantok.subword.vocab.tokens cimport (
    ABSENT, MAX_PROBES, NOTHING, TEXT, WHOLE, Kind, find_token, index_item, token_size, token_text,
)

from leantok.subword.steps.description import BYTES, MAX_ID

cdef size_t MAX_TOKEN_BYTES = 1 << 30


cdef struct Place:
    uint32_t start
    uint32_t size


cdef class TokenTable:
    """Add the tokens in any order, then seal it."""

    def __cinit__(self, str alphabet not None=BYTES):
        self.alphabet = alphabet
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

    def add_spellings(self, ids, bint whole=False, special=()):
        """`ids` gives spellings and their IDs. With `whole`, those that are not `special` are of the kind WHOLE."""
        cdef Kind kind = TEXT
        for spelling, number in ids:
            token = read(spelling, self.alphabet, &kind)
            self.add(token, WHOLE if whole and kind == TEXT and spelling not in special else kind, number)

    def seal(self, str of_equals=None):
        """Order and index the tokens. Equal tokens are refused, unless `of_equals` picks the "first" or "last"."""
        cdef uint32_t token, count = len(self.kinds)
        if not count or self.sections is not None:
            raise ValueError("the vocabulary is empty")
        cdef size_t slots = table_size(2 * count)
        cdef bytearray data = bytearray(self.arrivals.size), starts = new_words(count + 1), index = new_words(slots)
        cdef Place place
        for token in range(count):
            place = (<Place*>self.places.data)[token]
            if place.size:
                memcpy(<char*>data + words(starts)[token], self.arrivals.data + place.start, place.size)
            words(starts)[token + 1] = words(starts)[token] + place.size
        release(&self.arrivals)
        release(&self.places)
        self.sections = {"token_bytes": data, "token_starts": starts, "token_kinds": self.kinds, "token_index": index}
        self.tokens = Tokens(data, len(data), words(starts), self.kinds, count, words(index), slots - 1)
        cdef bint backwards = of_equals == "last"
        for token in range(count):
            index_token(&self.tokens, count - 1 - token if backwards else token, of_equals is None)

    def find_spelling(self, spelling):
        cdef uint32_t token = self.find_spelt(spelling)
        return None if token == NOTHING else token

    cdef uint32_t find_spelt(self, spelling) except? 0:
        cdef Kind kind = TEXT
        cdef bytes token = read(spelling, self.alphabet, &kind)
        return find_token(&self.tokens, token, len(token), kind) if self.tokens.count else NOTHING


cdef int index_token(const Tokens* tokens, uint32_t token, bint unique) except -1:
    cdef const uint8_t* text = token_text(tokens, token)
    cdef size_t size = token_size(tokens, token)
    if not size:
        return 0
    if find_token(tokens, text, size, TEXT if tokens.kinds[token] == WHOLE else <Kind>tokens.kinds[token]) != NOTHING:
        if unique:
            raise ValueError(f"the token {text[:size]!r} is listed twice, the second time with the ID {token}")
        return 0
    cdef uint64_t hashed = hash_bytes(text, size)
    cdef uint32_t* slot
    cdef uint32_t probe
    for probe in range(<uint32_t>MAX_PROBES):
        slot = <uint32_t*>tokens.index + ((hashed + probe) & tokens.index_mask)
        if not slot[0]:
            slot[0] = index_item(hashed, token)
            return 0
    raise ValueError(f"token {token} has the same hash as hundreds of others")
