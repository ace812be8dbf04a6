"""The pairs of bytes, and of letters, that some merge joins. Between any other two lies a seam: a cut changes no ID."""

from libc.stdint cimport uint8_t

from leantok._native.bitset cimport BYTE_PAIRS_SIZE, byte_pair, set_bit
from leantok._native.text cimport is_continuation
from leantok.subword.models.bpe.layout cimport BYTE_SYMBOLS
from leantok.subword.models.letter_pairs cimport (
    LETTER_LEAD, LETTER_PAIRS_SIZE, LETTER_SIZE, LETTERS, SCRIPT_LETTERS, letter_of, letter_pair,
)
from leantok.subword.vocab.tokens cimport NOTHING, token_text

cdef enum:
    FEW_JOINS = 100        # with fewer, there is so little to merge that cutting at seams would cost more
    LAST_BYTES = 1 << 6    # the values of a letter's last byte


cdef struct Letters:  # the letters `range(first, stop, step)`
    size_t first
    size_t stop
    size_t step


cdef dict tabulate_joins(const Symbols* symbols, list unreached):
    cdef bytearray joined_bytes = bytearray(BYTE_PAIRS_SIZE), joined_letters = bytearray(LETTER_PAIRS_SIZE)
    cdef const uint8_t* text
    cdef uint32_t symbol
    cdef Py_ssize_t cut, joins = 0
    for symbol in range(<uint32_t>BYTE_SYMBOLS, symbols.count):
        if symbols.parts[symbol].left != NOTHING:
            text = token_text(symbols.tokens, symbols.ids[symbol])
            cut = symbols.sizes[symbols.parts[symbol].left]
            set_bit(joined_bytes, byte_pair(text[cut - 1], text[cut]))
            joins += join_letters(joined_letters, text, cut, symbols.sizes[symbol])

    # Such a token must not be cut, and must not be cut out of a longer chunk, where it would not be found.
    cdef bytes token
    for token in unreached:
        for cut in range(len(token) + 1):
            join_letters(joined_letters, token, cut, len(token))
    return {"joined_bytes": joined_bytes, "joined_letters": joined_letters if joins >= FEW_JOINS else bytearray()}


cdef bint join_letters(uint8_t* joined, const uint8_t* text, Py_ssize_t cut, Py_ssize_t size) noexcept:
    """Add the pairs of letters that may meet at `cut`, wherever the token `text` stands. Say if there are any."""
    cdef Letters before = letters_that_end(text, cut), after = letters_that_begin(text + cut, size - cut)
    cdef size_t second, first = before.first
    while first < before.stop:
        for second in range(after.first, after.stop):
            set_bit(joined, letter_pair(first, second))
        first += before.step
    return before.stop and after.stop


cdef Letters letters_that_end(const uint8_t* text, Py_ssize_t size) noexcept:
    """Those in which a text may end that ends in `text`, and perhaps a few more."""
    if size == 0:
        return Letters(0, LETTERS, 1)
    cdef uint8_t last = text[size - 1]
    if not is_continuation(last) or (size >= LETTER_SIZE and text[size - LETTER_SIZE] != LETTER_LEAD):
        return Letters(0, 0, 1)
    if size == 1:
        return Letters(last % LAST_BYTES, LETTERS, LAST_BYTES)
    cdef size_t letter = letter_of(text[size - 2], last)
    return Letters(letter, letter + 1, 1)


cdef Letters letters_that_begin(const uint8_t* text, Py_ssize_t size) noexcept:
    """Those with which a text may begin that begins with `text`. One script stands for all."""
    if size and text[0] != LETTER_LEAD:
        return Letters(0, 0, 1)
    if size <= 1:
        return Letters(0, SCRIPT_LETTERS, 1)
    cdef bint is_whole = size >= LETTER_SIZE
    cdef size_t letter = letter_of(text[1], text[2] if is_whole else 0)
    return Letters(letter, letter + (1 if is_whole else LAST_BYTES), 1)
