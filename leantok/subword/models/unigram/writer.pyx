"""From the links of a best path to IDs, and to the text that each stands for."""

from libc.stdint cimport uint8_t, uint32_t

from leantok.subword.models.token_search cimport read_label
from leantok.subword.models.unigram.lattice cimport id_of, link_length, make_link
from leantok.subword.vocab.tokens cimport NOTHING
from leantok.words.lexicon.automaton cimport NO_WORD, Arc, checked_rank, follow


cdef Py_ssize_t write_path(const Pieces* pieces, Link* links, Py_ssize_t end, Writer* writer) except -1 nogil:
    """Write the best path from place 0 to `end`. Returns the number of its links, which now end at `end`."""
    cdef Py_ssize_t i, length, place = end, first = end + 1
    while place > 0:
        first -= 1
        links[first] = links[place]
        place -= link_length(links[first])

    cdef uint32_t token
    for i in range(first, end + 1):
        token = id_of(pieces, links[i])
        length = link_length(links[i])
        if token == pieces.unknown:
            writer.unknown_run += length
        else:
            if writer.unknown_run:
                write_unknown_run(pieces, writer)
            if writer.extents != NULL:
                writer.extents[writer.chunk.count] = extent_of(pieces, writer, writer.characters, length)
            write_id(pieces, writer.chunk, token)
        writer.characters += length
    return end + 1 - first


cdef inline int write_id(const Pieces* pieces, Chunk* chunk, uint32_t token) except -1 nogil:
    if token >= pieces.token_count:
        with gil:
            raise ValueError("the tokenizer's file is damaged: a piece has an ID that it does not have")
    chunk.ids[chunk.count] = token
    chunk.count += 1
    return 0


cdef Extent extent_of(const Pieces* pieces, Writer* writer, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    """The bytes of `length` characters. They come after those of the call before."""
    cdef Extent extent
    extent.start = move_mark(pieces, writer, start)
    extent.stop = move_mark(pieces, writer, start + length)
    return extent


cdef inline Py_ssize_t move_mark(const Pieces* pieces, Writer* writer, Py_ssize_t place) noexcept nogil:
    cdef const uint8_t* text = writer.chunk.text
    cdef const uint8_t* stop = text + writer.chunk.size
    cdef const uint8_t* at = text + writer.mark_offset
    cdef uint32_t label
    while writer.mark < place:
        at = read_label(&pieces.automaton, pieces.by_byte, at, stop, &label)
        writer.mark += 1
    writer.mark_offset = at - text
    return writer.mark_offset


cdef int write_unknown_run(const Pieces* pieces, Writer* writer) except -1 nogil:
    """Unknown characters that stand together become their bytes, or else one token."""
    if not writer.unknown_run:
        return 0
    cdef Chunk* chunk = writer.chunk
    cdef Extent run = extent_of(pieces, writer, writer.characters - writer.unknown_run, writer.unknown_run)
    writer.unknown_run = 0
    cdef uint32_t token = NOTHING if pieces.as_sentencepiece else find_piece(pieces, chunk.text, run)
    if token != NOTHING or not has_byte_ids(pieces, chunk.text, run):
        if writer.extents != NULL:
            writer.extents[chunk.count] = run
        return write_id(pieces, chunk, pieces.unknown if token == NOTHING else token)
    cdef Py_ssize_t offset
    for offset in range(run.start, run.stop):
        if writer.extents != NULL:  # tokenizers gives each byte the whole run
            writer.extents[chunk.count] = Extent(offset, offset + 1) if pieces.as_sentencepiece else run
        write_id(pieces, chunk, pieces.byte_ids[chunk.text[offset]])
    return 0


cdef uint32_t find_piece(const Pieces* pieces, const uint8_t* text, Extent extent) noexcept nogil:
    """The ID of the piece that has these bytes, or NOTHING. tokenizers looks a run of unknown characters up so."""
    cdef const uint8_t* stop = text + extent.stop
    cdef Arc arc = pieces.automaton.root
    cdef uint32_t label
    text += extent.start
    while text < stop and arc:
        text = read_label(&pieces.automaton, pieces.by_byte, text, stop, &label)
        arc = follow(&pieces.automaton, arc, label)
    cdef size_t rank = checked_rank(&pieces.automaton, arc)
    return NOTHING if rank == NO_WORD else id_of(pieces, make_link(rank, 1))


cdef bint has_byte_ids(const Pieces* pieces, const uint8_t* text, Extent extent) noexcept nogil:
    cdef Py_ssize_t offset
    for offset in range(extent.start, extent.stop):
        if pieces.byte_ids[text[offset]] == NOTHING:
            return False
    return True
