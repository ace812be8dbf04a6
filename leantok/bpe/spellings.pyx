"""How a `tokenizer.json` spells tokens.

A byte-level vocabulary writes each byte as a visible character: the printable ones of Latin-1 as themselves, and the
others as the code points from U+0100 up. A SentencePiece-style one writes text, with a mark for the space.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int16_t, uint32_t
from libc.string cimport memset

from leantok._native.text cimport Text, char_at, view
from leantok.bpe.model cimport BYTE, LITERAL, TEXT, Kind

from leantok.bpe.steps import MARK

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


cdef bytes read(spelling, bint sentencepiece, Kind* kind):
    cdef Text text = view(spelling)
    if sentencepiece:
        kind[0] = BYTE if spelling in FALLBACK_BYTES else LITERAL if " " in spelling else TEXT
        if kind[0] == BYTE:
            return FALLBACK_BYTES[spelling]
        return (spelling.replace(MARK, " ") if kind[0] == TEXT else spelling).encode()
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


def read_spelling(spelling, bint sentencepiece):
    """The bytes of a token, and its TokenKind."""
    cdef Kind kind = TEXT
    token = read(spelling, sentencepiece, &kind)
    return token, kind


def spelling_bytes(spelling):
    """The bytes of a token of a byte-level vocabulary."""
    return read_spelling(spelling, False)[0]


def spell(bytes token not None, int kind, bint sentencepiece):
    if kind == LITERAL:
        return token.decode()
    if kind == BYTE:
        return f"<0x{token.hex().upper()}>"
    return token.decode().replace(" ", MARK) if sentencepiece else token.decode("latin-1").translate(STAND_INS)
