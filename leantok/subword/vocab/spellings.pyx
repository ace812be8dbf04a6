"""How files spell tokens, in each alphabet.

A byte-level vocabulary writes each byte as a visible character: the printable ones of Latin-1 as themselves, and the
others as the code points from U+0100 up. The other two write text, and `<0x0A>` for a fallback byte.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int16_t, uint32_t
from libc.string cimport memset

from leantok._native.text cimport Text, char_at, view
from leantok.subword.vocab.tokens cimport BYTE, LITERAL, TEXT, Kind

from leantok.subword.steps.description import BYTES, MARK, MARKS

cdef enum:
    ALPHABET_END = 0x144

cdef dict STAND_INS = {byte: 0x100 + i for i, byte in enumerate([*range(0x21), *range(0x7F, 0xA1), 0xAD])}
cdef dict FALLBACK_BYTES = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}
cdef int16_t BYTE_OF[ALPHABET_END]  # -1 for a character outside the alphabet


cdef int fill_alphabet() except -1:
    memset(BYTE_OF, -1, sizeof(BYTE_OF))
    for byte in range(256):
        BYTE_OF[STAND_INS.get(byte, byte)] = byte
    return 0


fill_alphabet()


cdef bytes read(spelling, str alphabet, Kind* kind):
    cdef Text text = view(spelling)
    if alphabet == BYTES:
        return read_stand_ins(spelling, text, kind)
    if spelling in FALLBACK_BYTES:
        kind[0] = BYTE
        return FALLBACK_BYTES[spelling]
    kind[0] = LITERAL if alphabet == MARKS and " " in spelling else TEXT
    return (spelling.replace(MARK, " ") if alphabet == MARKS and kind[0] == TEXT else spelling).encode()


cdef bytes read_stand_ins(spelling, Text text, Kind* kind):
    cdef bytes token = PyBytes_FromStringAndSize(NULL, text.length)
    cdef char* out = token
    cdef Py_ssize_t i
    cdef uint32_t character
    for i in range(text.length):
        character = char_at(text, i)
        if character >= ALPHABET_END or BYTE_OF[character] < 0:
            kind[0] = LITERAL
            return spelling.encode()
        out[i] = <char>BYTE_OF[character]
    kind[0] = TEXT
    return token


def read_spelling(spelling, str alphabet not None):
    """The bytes of a token, and its TokenKind."""
    cdef Kind kind = TEXT
    token = read(spelling, alphabet, &kind)
    return token, kind


def spell(bytes token not None, int kind, str alphabet):
    if kind == BYTE:
        return f"<0x{token.hex().upper()}>"
    if kind != LITERAL and alphabet == BYTES:
        return token.decode("latin-1").translate(STAND_INS)
    return token.decode().replace(" ", MARK) if kind != LITERAL and alphabet == MARKS else token.decode()
