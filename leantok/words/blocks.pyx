"""The words of many documents in one block of UTF-8, with no str made and without the GIL.

A block is valid UTF-8, and an array of type "q" with the offset at which each of its documents ends.
"""

cimport cython
from cpython.array cimport array
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from leantok._native.bits cimport load32
from leantok._native.buffer cimport Buffer, append, release, reserve
from leantok._native.text cimport Text, read_utf8
from leantok.words.engine cimport (
    Engine, Trimming, Workspace, close_workspace, count_up_to, keep_tokens, open_workspace, token_count, token_ends,
)
from leantok.words.trimming cimport Span, trim

cdef enum:
    SHORT = 32                  # bytes of a token, or a separator, that are copied with no look at its size
    GROUP = 32                  # short documents that the engine is given together
    SHORT_DOCUMENT = 2048       # bytes
    LONGEST_ESCAPE = 6          # of a byte in JSON: \u001f
    THREE_BYTE_LEAD = 0xE0      # the top four bits of the first byte of a character of Thai or CJK
    FOUR_BYTE_LEAD = 0xF0

cdef const char* HEX_DIGITS = b"0123456789abcdef"
cdef const char* ESCAPE_LETTERS = b"uuuuuuuubtnufruuuuuuuuuuuuuuuuuu"  # after the backslash, for each control code


cdef struct Document:   # one that is being cut, and the room for that
    const uint8_t* utf8
    Text text           # its code points, as engines take them
    uint32_t* offsets   # in `utf8`, of each character and of the end
    Buffer text_room, offsets_room


cdef struct Stretch:    # of a document: all of it, or a stride of a long one
    const Document* document
    Span span
    const Py_ssize_t* ends  # of its tokens
    Py_ssize_t count


cdef struct Reader:     # gives a block's stretches in order
    const uint8_t* utf8
    const long long* ends   # of the block's documents
    Py_ssize_t count
    bint drops_line_ends
    Py_ssize_t decoded      # how many of them have been in `group`
    Document group[GROUP]   # short documents, which are cut already, or one long one
    size_t held, given      # how many `group` has, and how many of those are behind
    bint is_long
    Stretch last
    Workspace work


# From UTF-8 to code points

cdef int decode(Document* document, const uint8_t* utf8, size_t size) except -1 nogil:
    """Make `document` that of `utf8[:size]`: in two bytes a character, unless one needs four."""
    if size >> 32:
        with gil:
            raise ValueError(f"a line of {size:,} bytes is too long to cut into words; the limit is 4 GiB")
    reserve(&document.offsets_room, (size + 1) * sizeof(uint32_t))
    reserve(&document.text_room, (size + 1) * sizeof(uint16_t))
    document.utf8, document.offsets = utf8, <uint32_t*>document.offsets_room.data
    cdef int kind = sizeof(uint16_t)
    cdef Py_ssize_t length = decode_narrow(utf8, size, <uint16_t*>document.text_room.data, document.offsets)
    if length < 0:
        kind = sizeof(uint32_t)
        reserve(&document.text_room, size * sizeof(uint32_t))
        length = decode_wide(utf8, size, <uint32_t*>document.text_room.data, document.offsets)
    document.offsets[length] = size
    document.text = Text(document.text_room.data, length, kind)
    return 0


cdef inline bint begins_three_bytes(uint32_t window) noexcept nogil:
    return window & 0xF0 == THREE_BYTE_LEAD


cdef inline uint16_t from_three_bytes(uint32_t window) noexcept nogil:
    """The code point of the character in the low three bytes."""
    return (window & 0x0F) << 12 | (window >> 2) & 0xFC0 | (window >> 16) & 0x3F


cdef Py_ssize_t decode_narrow(const uint8_t* utf8, size_t size, uint16_t* text, uint32_t* offsets) noexcept nogil:
    """The number of characters, or -1 at one that does not fit."""
    cdef size_t at = 0, length = 0
    cdef uint32_t character
    while at < size:
        while at + sizeof(uint32_t) <= size and begins_three_bytes(load32(utf8 + at)):
            text[length] = from_three_bytes(load32(utf8 + at))
            offsets[length] = at
            length += 1
            at += 3
        if utf8[at] >= FOUR_BYTE_LEAD:
            return -1
        offsets[length] = at
        at += read_utf8(utf8 + at, &character)
        text[length] = character
        length += 1
    return length


cdef Py_ssize_t decode_wide(const uint8_t* utf8, size_t size, uint32_t* text, uint32_t* offsets) noexcept nogil:
    cdef size_t at = 0, length = 0
    while at < size:
        offsets[length] = at
        at += read_utf8(utf8 + at, text + length)
        length += 1
    return length


# From a block to its stretches

cdef int open_reader(Reader* reader, bytes data, array ends, bint drops_line_ends) except -1:
    check_block(data, ends)
    memset(reader, 0, sizeof(Reader))
    open_workspace(&reader.work)
    reserve(&reader.work.ends, sizeof(Py_ssize_t))  # so that even no tokens have an address
    reader.utf8, reader.ends, reader.count = data, ends.data.as_longlongs, len(ends)
    reader.drops_line_ends = drops_line_ends
    return 0


cdef void close_reader(Reader* reader) noexcept nogil:
    cdef size_t i
    for i in range(GROUP):
        release(&reader.group[i].text_room)
        release(&reader.group[i].offsets_room)
    close_workspace(&reader.work)


cdef inline bint has_more(const Reader* reader) noexcept nogil:
    return reader.given < reader.held or reader.decoded < reader.count


cdef inline const Stretch* next_stretch(Engine engine, Reader* reader) except NULL nogil:
    if reader.given == reader.held:
        read_group(engine, reader)
    cdef Stretch* stretch = &reader.last
    cdef const Document* document = &reader.group[reader.given]
    cdef Py_ssize_t start = stretch.span.end, length = document.text.length
    if reader.is_long:
        keep_tokens(&reader.work, 0)
        stretch.span = Span(start, engine.cut_next(document.text, start, length, &reader.work))
        stretch.ends, stretch.count = token_ends(&reader.work), token_count(&reader.work)
    else:
        stretch.span = Span(0, length)
        stretch.ends += stretch.count
        stretch.count = count_up_to(stretch.ends, length)
    stretch.document = document
    reader.given += stretch.span.end == length
    return stretch


cdef int read_group(Engine engine, Reader* reader) except -1 nogil:
    cdef Text[GROUP] texts
    cdef Py_ssize_t start, stop
    reader.held = reader.given = 0
    reader.is_long = False
    while reader.decoded < reader.count and reader.held < GROUP and not reader.is_long:
        start = reader.ends[reader.decoded - 1] if reader.decoded else 0
        stop = reader.ends[reader.decoded]
        while reader.drops_line_ends and stop > start and reader.utf8[stop - 1] in b"\r\n":
            stop -= 1
        if stop - start > SHORT_DOCUMENT and reader.held:
            break
        reader.is_long = stop - start > SHORT_DOCUMENT
        decode(&reader.group[reader.held], reader.utf8 + start, stop - start)
        texts[reader.held] = reader.group[reader.held].text
        reader.held += 1
        reader.decoded += 1
    keep_tokens(&reader.work, 0)
    if not reader.is_long:
        engine.cut_each(texts, reader.held, &reader.work)
    reader.last = Stretch(NULL, Span(0, 0), token_ends(&reader.work), 0)
    return 0


cdef int check_block(bytes data, array ends) except -1:
    cdef int64_t start = 0
    cdef Py_ssize_t i
    if ends.typecode != "q":
        raise TypeError(f'the ends of a block are an array of type "q", not "{ends.typecode}"')
    for i in range(len(ends)):
        if not start <= ends.data.as_longlongs[i] <= len(data):
            raise ValueError(f"a document ends at {ends[i]}, outside {start} to {len(data)}")
        start = ends.data.as_longlongs[i]
    return 0


# Lines of tokens

cdef struct Output:
    Buffer lines
    const uint8_t* readable  # the end of the block that is being read
    bint has_token           # the line so far
    Trimming trimming


@cython.final
cdef class LineWriter:
    """LineWriter(engine, keep_whitespace, separator)

    Gives a line for each document, less its line ends: its tokens with `separator` between them, or with None a JSON
    array of them. Threads can share one.
    """

    cdef Engine engine
    cdef bint keep_whitespace, as_json
    cdef bytes padded_separator  # SHORT bytes can be read
    cdef const char* separator
    cdef size_t separator_size

    def __cinit__(self, Engine engine not None, bint keep_whitespace, bytes separator):
        self.engine, self.keep_whitespace, self.as_json = engine, keep_whitespace, separator is None
        separator = b", " if separator is None else separator
        self.padded_separator = separator + bytes(SHORT)
        self.separator, self.separator_size = self.padded_separator, len(separator)

    def write(self, bytes data not None, array ends not None):
        """The lines of a block."""
        cdef Reader reader
        open_reader(&reader, data, ends, True)
        cdef Output out = Output(Buffer(NULL, 0, 0), reader.utf8 + len(data), False, Trimming(0, False))
        try:
            reserve(&out.lines, len(data) + len(data) // 2 + 1)
            if self.engine.needs_gil:
                self.write_lines(&reader, &out)
            else:
                with nogil:
                    self.write_lines(&reader, &out)
            return out.lines.data[:out.lines.size]
        finally:
            close_reader(&reader)
            release(&out.lines)

    cdef int write_lines(self, Reader* reader, Output* out) except -1 nogil:
        cdef const Stretch* stretch
        while has_more(reader):
            stretch = next_stretch(self.engine, reader)
            if stretch.span.start == 0:
                out.has_token, out.trimming.end = False, 0
                if self.as_json:
                    append(&out.lines, b"[", 1)
            self.write_tokens(stretch, out)
            if stretch.span.end == stretch.document.text.length:
                if self.as_json:
                    append(&out.lines, b"]", 1)
                append(&out.lines, b"\n", 1)
        return 0

    cdef int write_tokens(self, const Stretch* stretch, Output* out) except -1 nogil:
        """The fields are copied to locals, which the bytes that are written cannot change."""
        cdef const Py_ssize_t* ends = stretch.ends
        cdef const uint32_t* offsets = stretch.document.offsets
        cdef const uint8_t* utf8 = stretch.document.utf8
        cdef const uint8_t* readable = out.readable
        cdef const char* separator = self.separator
        cdef size_t size = offsets[stretch.span.end] - offsets[stretch.span.start]
        cdef size_t separator_size = self.separator_size
        cdef Py_ssize_t i, count = stretch.count, start = stretch.span.start
        cdef bint as_json = self.as_json, keep_whitespace = self.keep_whitespace, has_token = out.has_token
        reserve(&out.lines, size * (LONGEST_ESCAPE if as_json else 1) + count * (separator_size + 2) + SHORT)
        cdef char* at = out.lines.data + out.lines.size
        cdef Span token
        for i in range(count):
            token = Span(start, ends[i])
            start = token.end
            if not keep_whitespace and not trim(self.engine, stretch.document.text, &token, &out.trimming):
                continue
            if has_token:
                at = copy(at, separator, separator_size, True)
            has_token = True
            source, size = utf8 + offsets[token.start], offsets[token.end] - offsets[token.start]
            at = quote(at, source, size) if as_json else copy(at, source, size, readable - source >= SHORT)
        out.lines.size = at - out.lines.data
        out.has_token = has_token
        return 0


cdef inline char* copy(char* out, const void* source, size_t size, bint is_padded) noexcept nogil:
    """A copy of a fixed size is two instructions, where one of a token's own is a call and a guess at that size."""
    if size <= SHORT and is_padded:
        memcpy(out, source, SHORT)
    else:
        memcpy(out, source, size)
    return out + size


cdef inline char* quote(char* out, const uint8_t* source, size_t size) noexcept nogil:
    """Write a JSON string, as Python's `json` does without `ensure_ascii`."""
    cdef size_t i
    cdef uint8_t byte
    out[0] = c'"'
    out += 1
    for i in range(size):
        byte = source[i]
        if byte >= c" " and byte not in b'"\\':
            out[0] = byte
            out += 1
        else:
            out = escape(out, byte)
    out[0] = c'"'
    return out + 1


cdef char* escape(char* out, uint8_t byte) noexcept nogil:
    out[0] = c"\\"
    out[1] = ESCAPE_LETTERS[byte] if byte < c" " else <char>byte
    if out[1] != c"u":
        return out + 2
    out[2] = out[3] = c"0"
    out[4], out[5] = HEX_DIGITS[byte >> 4], HEX_DIGITS[byte & 0xF]
    return out + LONGEST_ESCAPE


# Offsets, for the trainers

def word_ends(Engine engine not None, bytes data not None, array passages not None):
    """The offsets at which `engine` cuts inside each passage of `data`; `passages` has their ends.

    A space is not cut from the word after it. If it were, every space would cost a subword token of its own.
    """
    cdef Buffer cuts = Buffer(NULL, 0, 0)
    cdef Reader reader
    open_reader(&reader, data, passages, False)
    try:
        if engine.needs_gil:
            find_cuts(engine, &reader, &cuts)
        else:
            with nogil:
                find_cuts(engine, &reader, &cuts)
        return array("q", cuts.data[:cuts.size] if cuts.size else b"")
    finally:
        close_reader(&reader)
        release(&cuts)


cdef int find_cuts(Engine engine, Reader* reader, Buffer* cuts) except -1 nogil:
    while has_more(reader):
        append_cuts(next_stretch(engine, reader), reader.utf8, cuts)
    return 0


cdef int append_cuts(const Stretch* stretch, const uint8_t* block, Buffer* cuts) except -1 nogil:
    cdef const Document* document = stretch.document
    cdef const uint8_t* after
    cdef Py_ssize_t i, kept = 0
    reserve(cuts, (stretch.count + 1) * sizeof(int64_t))
    cdef int64_t* out = <int64_t*>(cuts.data + cuts.size)
    for i in range(stretch.count):
        after = document.utf8 + document.offsets[stretch.ends[i]]
        out[kept] = after - block
        kept += stretch.ends[i] < document.text.length and (after - 1)[0] != c" "
    cuts.size += kept * sizeof(int64_t)
    return 0
