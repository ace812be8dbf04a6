"""Blocks of records of valid UTF-8, as characters: for the models whose smallest tokens are those, and not bytes."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from leantok._native.buffer cimport Buffer, allocate_zeroed, release
from leantok._native.pages cimport give_back
from leantok._native.text cimport read_utf8
from leantok.subword.training.counting.records cimport (
    Reader,
    Record,
    add_count,
    flush_record,
    read_record,
    reader,
    take_block,
    write_varint,
)

cdef enum:
    CODE_POINTS = 0x110000  # a table of them all costs only the pages that are written
    LONGEST_CHUNK = 4096    # characters that `Alphabet.encode` leaves in one record


def count_characters(blocks):
    """How often each character occurs, with every occurrence of a chunk counted."""
    cdef uint64_t* counts = <uint64_t*>allocate_zeroed(CODE_POINTS, sizeof(uint64_t))
    cdef Reader source
    cdef Record record
    cdef uint32_t character, highest = 0
    cdef size_t at
    try:
        for block in blocks:
            source = reader(block)
            with nogil:
                while read_record(&source, &record):
                    at = 0
                    while at < record.size:
                        at += read_utf8(record.chunk + at, &character)
                        add_count(&counts[character], record.count)
                        highest = max(highest, character)
        return {chr(character): counts[character] for character in range(highest + 1) if counts[character]}
    finally:
        give_back(counts, CODE_POINTS * sizeof(uint64_t))


@cython.final
cdef class Alphabet:
    """`Alphabet(characters)`: each character's ID is its place in the string."""

    cdef uint32_t* numbers  # by code point: the ID plus one, or 0

    def __cinit__(self, str characters not None):
        self.numbers = <uint32_t*>allocate_zeroed(CODE_POINTS, sizeof(uint32_t))
        for number, character in enumerate(characters, 1):
            self.numbers[ord(character)] = number

    def __dealloc__(self):
        give_back(self.numbers, CODE_POINTS * sizeof(uint32_t))

    def spell(self, pieces):
        """A block with a record for each of `pieces`, strings of these characters, however long they are."""
        cdef Buffer out = Buffer(NULL, 0, 0), ids = Buffer(NULL, 0, 0)
        try:
            for piece in pieces:
                for character in piece:
                    if not self.numbers[ord(character)]:
                        raise ValueError(f"{character!r} is not in the alphabet")
                    write_varint(&ids, self.numbers[ord(character)] - 1)
                flush_record(&out, &ids, 1)
            return take_block(&out)
        finally:
            release(&out)
            release(&ids)

    def encode(self, bytes block not None):
        """The records with IDs, as varints, for chunks. A chunk is cut where it has any other character.

        A very long one is also cut into lengths, so that whatever works on a chunk needs little memory.
        """
        cdef Reader source = reader(block)
        cdef Record record
        cdef Buffer out = Buffer(NULL, 0, 0), ids = Buffer(NULL, 0, 0)
        cdef uint32_t character
        cdef size_t at, length
        try:
            with nogil:
                while read_record(&source, &record):
                    at = length = 0
                    while at < record.size:
                        at += read_utf8(record.chunk + at, &character)
                        if self.numbers[character]:
                            write_varint(&ids, self.numbers[character] - 1)
                            length += 1
                        if length == LONGEST_CHUNK or not self.numbers[character]:
                            flush_record(&out, &ids, record.count)
                            length = 0
                    flush_record(&out, &ids, record.count)
            return take_block(&out)
        finally:
            release(&out)
            release(&ids)
