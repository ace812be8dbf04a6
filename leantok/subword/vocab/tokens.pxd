# The tokens of a vocabulary, as the kernels see them. Looking one up is inline: it is on the path of every cache miss.
# The tables may come from a damaged file: whatever is read from one is bounded before it indexes another.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from leantok._native.bits cimport hash_bytes

cdef enum:
    ID_BITS = 21
    NOTHING = (1 << ID_BITS) - 1  # no ID; above every real one
    MAX_PROBES = 512              # the index is at most half full, so only damage makes a run this long


cdef enum Kind:  # of an ID
    ABSENT   # a gap in the numbering
    TEXT     # an ordinary token
    WHOLE    # one of those, of which BPE knows that a chunk equal to it has its ID
    LITERAL  # spelt outside the vocabulary's alphabet, as added tokens often are
    BYTE     # a fallback byte, such as <0x0A>


cdef struct Tokens:
    const uint8_t* data     # every token's bytes, back to back
    size_t size
    const uint32_t* starts  # count + 1 offsets into `data`
    const uint8_t* kinds
    uint32_t count
    const uint32_t* index   # open addressing by hash_bytes: an index_item, or 0
    uint32_t index_mask


cdef inline size_t token_size(const Tokens* tokens, uint32_t token) noexcept nogil:
    """The length of a token whose ID is under `count`; 0 if its offsets are damaged."""
    cdef uint32_t start = tokens.starts[token], stop = tokens.starts[token + 1]
    return stop - start if start <= stop <= tokens.size else 0


cdef inline const uint8_t* token_text(const Tokens* tokens, uint32_t token) noexcept nogil:
    """The bytes of a token whose token_size is not 0."""
    return tokens.data + tokens.starts[token]


cdef inline uint32_t index_tag(uint64_t hashed) noexcept nogil:
    """The top bits of an item of the index, which rule out most tokens unread."""
    return <uint32_t>(hashed >> 32) & ~<uint32_t>NOTHING


cdef inline uint32_t index_item(uint64_t hashed, uint32_t token) noexcept nogil:
    return index_tag(hashed) | (token + 1)


cdef inline uint32_t item_token(uint32_t item, uint64_t hashed) noexcept nogil:
    """The ID in an item of the index; above every ID if the item is empty or has another tag."""
    return (item ^ index_tag(hashed)) - 1


cdef inline uint32_t find_hashed(const Tokens* tokens, const uint8_t* text, size_t size, uint64_t hashed,
                                 Kind kind) noexcept nogil:
    cdef uint32_t probe, item, token
    for probe in range(<uint32_t>MAX_PROBES):
        item = tokens.index[(hashed + probe) & tokens.index_mask]
        if not item:
            break
        token = item_token(item, hashed)
        if token < tokens.count and 0 < size == token_size(tokens, token):
            if tokens.kinds[token] == kind or (kind == TEXT and tokens.kinds[token] == WHOLE):
                if memcmp(token_text(tokens, token), text, size) == 0:
                    return token
    return NOTHING


cdef inline uint32_t find_token(const Tokens* tokens, const uint8_t* text, size_t size, Kind kind) noexcept nogil:
    """The ID of the token of this kind that has these bytes, or NOTHING. TEXT finds a WHOLE token too."""
    return find_hashed(tokens, text, size, hash_bytes(text, size), kind)
