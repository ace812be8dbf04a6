"""The files of a compiled MeCab dictionary: mapped, checked for shape, and shared by the engines that use them."""

import mmap
import os

from libc.string cimport memchr

from leantok._native.bits cimport load16, load32
from leantok._native.buffer cimport allocate_zeroed, free

cdef enum:
    FORMAT = 102
    HEADER_SIZE = 72
    CHARSET_AT = 40
    CLASS_NAME_SIZE = 32

cdef uint32_t SIZE_MASK = 0xEF718F77U  # a word file begins with its size, xored with this


cdef class MecabDictionary:
    """The dictionary in `folder`. `space_penalties` maps a part-of-speech ID to its extra cost after whitespace."""

    def __cinit__(self, str folder not None, dict space_penalties not None, Py_ssize_t max_group):
        self.folder = folder
        self.mappings = []
        self.max_group = max_group
        self.read_matrix()
        self.known = self.read_words("sys.dic")
        self.unknown = self.read_words("unk.dic")
        self.read_characters()
        self.penalty_count = max(space_penalties, default=0) + 1
        self.space_penalties = <int32_t*>allocate_zeroed(self.penalty_count, sizeof(int32_t))
        for part_of_speech, penalty in space_penalties.items():
            self.space_penalties[<uint16_t>part_of_speech] = penalty

    def __dealloc__(self):
        free(self.space_penalties)

    def damaged(self, name, reason):
        """The error to raise when the file `name` makes no sense."""
        return ValueError(f"{os.path.join(self.folder, name)}: the MeCab dictionary is damaged: {reason}")

    cdef const uint8_t[::1] map_file(self, str name, size_t least):
        with open(os.path.join(self.folder, name), "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size < least:
                raise self.damaged(name, "the file is truncated")
            self.mappings.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return self.mappings[len(self.mappings) - 1]

    cdef read_matrix(self):
        cdef const uint8_t[::1] data = self.map_file("matrix.bin", 6)
        self.right_ids, self.left_ids = load16(&data[0]), load16(&data[2])
        if <size_t>len(data) != 4 + self.left_ids * self.right_ids * sizeof(int16_t):
            raise self.damaged("matrix.bin", "its header does not match its size")
        self.matrix = <const int16_t*>&data[4]

    cdef WordTable read_words(self, str name) except *:
        cdef const uint8_t[::1] data = self.map_file(name, HEADER_SIZE + sizeof(Unit))
        cdef const uint8_t* header = &data[0]
        cdef size_t units = load32(header + 24), entries = load32(header + 28), features = load32(header + 32)
        cdef size_t size = len(data)
        if load32(header) ^ SIZE_MASK != size or HEADER_SIZE + units + entries + features != size:
            raise self.damaged(name, "its header does not match its size")
        if load32(header + 4) != FORMAT:
            raise self.damaged(name, f"it has format {load32(header + 4)}, not {FORMAT}")
        if not units or units % sizeof(Unit) or entries % sizeof(Entry):
            raise self.damaged(name, "a table ends inside an item")
        if load32(header + 16) != self.right_ids or load32(header + 20) != self.left_ids:
            raise self.damaged(name, "it was not compiled with this matrix.bin")
        charset = header[CHARSET_AT:HEADER_SIZE].partition(b"\0")[0].decode("latin-1")
        if charset.lower() not in ("utf8", "utf-8", "utf_8"):
            raise ValueError(
                f"{os.path.join(self.folder, name)}: the dictionary is compiled for {charset!r}, but UTF-8 is needed; "
                "compile it with `mecab-dict-index -t utf-8`"
            )
        return WordTable(
            <const Unit*>(header + HEADER_SIZE),
            units // sizeof(Unit),
            Entries(<const Entry*>(header + HEADER_SIZE + units), entries // sizeof(Entry)),
            <const char*>(header + HEADER_SIZE + units + entries),
            features,
        )

    cdef read_characters(self):
        cdef const uint8_t[::1] data = self.map_file("char.bin", 4)
        cdef size_t i, classes = load32(&data[0])
        cdef size_t traits_at = 4 + classes * CLASS_NAME_SIZE
        if not 0 < classes <= CLASSES or <size_t>len(data) != traits_at + CHARACTERS * sizeof(uint32_t):
            raise self.damaged("char.bin", "its header does not match its size")
        self.traits = <const uint32_t*>&data[traits_at]
        for i in range(classes):
            name = (&data[4 + i * CLASS_NAME_SIZE])[:CLASS_NAME_SIZE].partition(b"\0")[0]
            self.guesses[i] = look_up(&self.unknown, name)
            if not self.guesses[i].count:
                raise self.damaged("unk.dic", f"it has no entry for the character class {name.decode('latin-1')!r}")

    cdef tuple features_of(self, const Entry* entry):
        cdef bint is_known = self.known.entries.first <= entry < self.known.entries.first + self.known.entries.count
        cdef const WordTable* table = &self.known if is_known else &self.unknown
        cdef const char* end = NULL
        if entry.features < table.features_size:
            end = <const char*>memchr(table.features + entry.features, 0, table.features_size - entry.features)
        if end == NULL:
            raise self.damaged("sys.dic" if is_known else "unk.dic", "the features of a word are out of place")
        line = table.features[entry.features : end - table.features].decode("utf-8", "replace")
        if '"' not in line:
            return tuple(line.split(","))
        import csv

        try:
            return tuple(next(csv.reader([line])))
        except csv.Error as error:
            raise self.damaged("sys.dic" if is_known else "unk.dic", f"unreadable features: {error}") from None


cdef Entries look_up(const WordTable* table, bytes word) noexcept:
    """The entries of exactly `word`."""
    cdef size_t slot, state = <uint32_t>table.units[0].base
    cdef uint8_t byte
    for byte in word:
        slot = state + byte + 1
        if slot >= table.unit_count or table.units[slot].check != state:
            return Entries(NULL, 0)
        state = <uint32_t>table.units[slot].base
    if state >= table.unit_count or table.units[state].check != state or table.units[state].base >= 0:
        return Entries(NULL, 0)
    return unpack_entries(table, ~<uint32_t>table.units[state].base)
