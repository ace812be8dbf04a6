"""Unigram encoding. Short chunks are searched many to a window, and a long one through a window that slides along it.

Under sentencepiece's rules a chunk is a whole text: one sum runs through it, and its rounding can turn a near tie. So
the encoder's cache is of no use, and the model remembers words itself, each with the range of sums in which it is safe.
"""

from libc.math cimport fabs
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from leantok._native.bits cimport GOLDEN_RATIO, load64, mix, prefetch
from leantok._native.buffer cimport allocate_zeroed, free
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation
from leantok.subword.models.model cimport SMALL_CACHE, Chunk, Extent, Model, Scratch
from leantok.subword.models.token_search cimport open_automaton, read_label
from leantok.subword.models.unigram.lattice cimport (
    MAX_PIECE, STRIDE, TOTAL_LIMIT, WINDOW, Lattice, Link, Pieces, find_edges, float_score, id_of, lead_of_path,
    make_link, meeting_place, read_text, relax, release_lattice, row_of, slide, window_links,
)
from leantok.subword.models.unigram.writer cimport Writer, write_path, write_unknown_run
from leantok.subword.vocab.tokens cimport BYTE, NOTHING
from leantok.subword.vocab.vocabulary cimport Vocabulary
from leantok.words.lexicon.automaton cimport NO_WORD, RANK_BITS, Arc, checked_rank, follow

cdef enum:
    SHORT_CHUNK = WINDOW - STRIDE - 1  # bytes that fit in a window which has less than STRIDE, with the 0 after them
    STRIDES_PER_CHECK = 1 << 11
    WORDS = 128            # that are taken at a time, under sentencepiece's rules
    KEY_BYTES = 16         # a word that is remembered, and its size
    SIZE_SHIFT = 56        # the size is a key's last byte
    MEMO_LINKS = 5
    MEMOS = 1 << 16        # for each thread
    FLOAT_PRECISION = 24   # bits; a sum of floats is off by at most its size over two to this

cdef uint64_t LOW_SALT = GOLDEN_RATIO  # these make each half of a key a good multiplier
cdef uint64_t HIGH_SALT = 0xE8FEB86659FD93ULL

LONGEST_PIECE = MAX_PIECE


cdef struct Numbers:  # the section "unigram_numbers"
    uint32_t as_sentencepiece  # whose rules apply: sentencepiece's, or those of tokenizers
    uint32_t byte_fallback
    uint32_t longest           # piece, in characters
    uint32_t root_base
    uint32_t plain_ranks       # the special tokens have the ranks from here on
    float largest_score        # in size


cdef struct Key:  # a word's bytes, zeros, and its size; all zeros for a word that is too long
    uint64_t low
    uint64_t high


cdef struct Memo:  # the best path through a word
    Key key
    float safe_total         # it is the best after any sum that is smaller in size
    Link links[MEMO_LINKS]   # then 0


cdef struct Word:
    const uint8_t* text
    Py_ssize_t size
    Key key
    Memo* home         # where it is remembered, if it is
    Memo memo          # a copy, since an earlier word may take its home
    Py_ssize_t place   # in the window; -1 if it is not there
    Py_ssize_t length


cdef class UnigramScratch(Scratch):
    cdef Lattice shared  # for short chunks
    cdef Lattice own     # for one that is searched alone
    cdef Py_ssize_t places[STRIDE + 1]  # of the short chunks, and one past the last
    cdef Word words[WORDS]
    cdef Memo* memos

    def __dealloc__(self):
        self.shrink(0)
        free(self.memos)

    cdef void shrink(self, size_t limit) noexcept nogil:
        if self.own.links.capacity + self.own.found.capacity + self.shared.found.capacity >= limit:
            release_lattice(&self.shared)
            release_lattice(&self.own)


cdef class Unigram(Model):
    name = "unigram"

    cdef Pieces tables
    cdef size_t rank_count
    cdef const uint8_t* joins_space  # for each byte, whether a word may go on from it to a space
    cdef float word_reach            # the most that a word which is remembered can move a sum by
    cdef readonly bint byte_fallback

    def __cinit__(self, Vocabulary vocabulary):
        cdef Pieces* pieces = &self.tables
        cdef size_t count, byte_sets, space_sets
        cdef const Numbers* numbers = <const Numbers*>vocabulary.section("unigram_numbers", sizeof(Numbers), &count)
        vocabulary.require(count == 1 and 0 < numbers.longest <= MAX_PIECE, "numbers")
        self.byte_fallback = numbers.byte_fallback
        self.word_reach = KEY_BYTES * numbers.largest_score
        self.cache_entries = SMALL_CACHE if numbers.as_sentencepiece else MEMOS
        pieces.as_sentencepiece = numbers.as_sentencepiece
        pieces.longest = numbers.longest
        pieces.by_byte = vocabulary.alphabet == "bytes"
        pieces.token_count = vocabulary.tokens.count

        pieces.row_size = sizeof(uint32_t) + (sizeof(float) if pieces.as_sentencepiece else sizeof(double))
        pieces.rows = <const uint8_t*>vocabulary.section("rank_rows", pieces.row_size, &self.rank_count)
        pieces.byte_ids = <const uint32_t*>vocabulary.section("byte_ids", 256 * sizeof(uint32_t), &byte_sets)
        self.joins_space = <const uint8_t*>vocabulary.section("joins_space", 256, &space_sets)
        vocabulary.require(0 < numbers.plain_ranks <= self.rank_count <= 1 << RANK_BITS, "pieces")
        vocabulary.require(byte_sets == space_sets == 1, "bytes")
        pieces.unknown = id_of(pieces, make_link(NO_WORD, 1))
        vocabulary.require(pieces.unknown < pieces.token_count or pieces.unknown == NOTHING, "pieces")
        open_automaton(vocabulary, numbers.root_base, numbers.plain_ranks, &pieces.automaton)

    @property
    def rules(self):
        """The library whose IDs it gives: "sentencepiece" or "tokenizers"."""
        return "sentencepiece" if self.tables.as_sentencepiece else "tokenizers"

    @property
    def unknown(self):
        """The ID of the unknown token, or None."""
        return None if self.tables.unknown == NOTHING else self.tables.unknown

    @property
    def verbatim_token(self):
        return self.unknown

    def with_special_tokens(self):
        if self.tables.automaton.rank_count == self.rank_count:
            return self
        cdef Unigram model = Unigram(self.vocabulary)
        model.tables.automaton.rank_count = self.rank_count
        return model

    def content(self):
        names = ["token_bytes", "token_starts", "token_kinds", "piece_scores", "byte_ids"]
        if self.tables.as_sentencepiece:
            names.append("piece_roles")
        return [f"{self.rules} {self.unknown}".encode(), *map(self.vocabulary.view, names)]

    @property
    def reach(self):
        return 2 * self.tables.longest + 1

    def shared_ids(self, str left not None, str right not None):
        """No piece may span the place. A run of unknown characters may, if it is too long to be looked up whole."""
        cdef Py_ssize_t reach = self.reach
        if min(len(left), len(right)) < reach:
            return None
        cdef bytes before = left[len(left) - reach:].encode(), both = before + right[:reach].encode()
        cdef const uint8_t* text = both
        cdef Py_ssize_t start, furthest = 0, cut = len(before), size = len(both)
        cdef bint ends_unknown = False, all_unknown = True
        cdef Walk walk
        for start in range(size):
            if self.tables.by_byte or not is_continuation(text[start]):
                walk = walk_from(&self.tables, text, start, size, cut)
                all_unknown &= walk.end == start
                if start < cut:
                    furthest = max(furthest, walk.end)
                    ends_unknown |= walk.unknown_at_cut
        if all_unknown:
            return ids_of_one_unknown_run(&self.tables)
        return None if ends_unknown or furthest > cut else 0

    cdef Scratch new_scratch(self):
        cdef UnigramScratch scratch = UnigramScratch()
        if self.tables.as_sentencepiece:
            scratch.memos = <Memo*>allocate_zeroed(MEMOS, sizeof(Memo))
        return scratch

    cdef int encode(self, Scratch scratch, Chunk* chunks, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t done = 0
        while done < count:
            if self.tables.as_sentencepiece:
                encode_words(self, <UnigramScratch>scratch, chunks + done, open_total(scratch))
                done += 1
            elif chunks[done].size > SHORT_CHUNK:
                search_alone(&self.tables, &(<UnigramScratch>scratch).own, chunks + done, NULL, open_total(scratch))
                done += 1
            else:
                done += encode_short_chunks(&self.tables, <UnigramScratch>scratch, chunks + done, count - done)
        return 0

    cdef Py_ssize_t locate(self, Scratch scratch, const Chunk* chunk, Extent* extents) except -1 nogil:
        """Only the search knows how much text an unknown token or a byte stands for."""
        cdef Chunk again = Chunk(chunk.text, chunk.size, chunk.readable, chunk.ids, 0, 0)
        cdef Py_ssize_t i
        for i in range(chunk.count):
            if chunk.ids[i] == self.tables.unknown or self.vocabulary.tokens.kinds[chunk.ids[i]] == BYTE:
                search_alone(&self.tables, &(<UnigramScratch>scratch).own, &again, extents, open_total(scratch))
                return again.count
        return Model.locate(self, scratch, chunk, extents)


cdef inline double* open_total(Scratch scratch) noexcept nogil:
    """The sum of a chunk that is about to be searched. Only the first after a cut starts from anything but 0."""
    scratch.carried_out = scratch.carried_in
    scratch.carried_in = 0
    return &scratch.carried_out


# Cutting a chunk


cdef struct Walk:
    Py_ssize_t end       # of the longest piece; the start, if there is none
    bint unknown_at_cut  # an edge of the unknown token ends at the cut


cdef Walk walk_from(const Pieces* pieces, const uint8_t* text, Py_ssize_t start, Py_ssize_t size,
                    Py_ssize_t cut) noexcept nogil:
    cdef Walk walk = Walk(start, False)
    cdef Py_ssize_t end = start
    cdef Arc arc = pieces.automaton.root
    cdef uint32_t label, rank
    cdef bint single = True
    while end < size and arc:
        end = read_label(&pieces.automaton, pieces.by_byte, text + end, text + size, &label) - text
        arc = follow(&pieces.automaton, arc, label)
        rank = checked_rank(&pieces.automaton, arc)
        if rank != NO_WORD:
            walk.end = end
        if end == cut and (single or rank != NO_WORD):
            walk.unknown_at_cut = id_of(pieces, make_link(rank, 1)) == pieces.unknown
        single = False
    return walk


cdef object ids_of_one_unknown_run(const Pieces* pieces):
    """How many its two parts share. None where only some bytes have IDs, since any byte may then decide its form."""
    cdef int byte, with_ids = 0
    for byte in range(256):
        with_ids += pieces.byte_ids[byte] != NOTHING
    return 1 if with_ids == 0 else 0 if with_ids == 256 else None


# Searching


cdef int search_alone(const Pieces* pieces, Lattice* lattice, Chunk* chunk, Extent* extents,
                      double* total) except -1 nogil:
    """A chunk of any size. What all paths agree on is written at each stride, so memory does not grow with it."""
    cdef Writer writer = Writer(chunk, extents, 0, 0, 0, 0)
    cdef const uint8_t* text = chunk.text
    cdef const uint8_t* stop = text + chunk.size
    cdef Py_ssize_t reached, starts, settled, strides = 0
    lattice.length = lattice.unsettled = 0
    while True:
        reached = lattice.length
        text = read_text(pieces, lattice, text, stop, STRIDE + pieces.longest)
        starts = lattice.length if text == stop else STRIDE
        find_edges(pieces, lattice, starts, reached)
        relax(pieces, lattice, 0, starts, total)
        settled = starts if text == stop else meeting_place(lattice)
        if settled:
            write_path(pieces, <Link*>lattice.links.data, lattice.unsettled + settled, &writer)
        if text == stop:
            return write_unknown_run(pieces, &writer)
        slide(pieces, lattice, settled)
        strides += 1
        if strides % STRIDES_PER_CHECK == 0:
            check_interrupt()


cdef inline void add_to_window(const Pieces* pieces, Lattice* lattice, const uint8_t* text,
                               Py_ssize_t size) noexcept nogil:
    """Add a short chunk, and the 0 after it, which ends every walk."""
    read_text(pieces, lattice, text, text + size, WINDOW)
    lattice.length += 1
    lattice.labels[lattice.length] = 0


cdef inline Py_ssize_t write_chunk(const Pieces* pieces, Lattice* lattice, Py_ssize_t place, Py_ssize_t length,
                                   Chunk* chunk) except -1 nogil:
    """Write the IDs of a short chunk that has been relaxed. Returns the number of its links."""
    cdef Writer writer = Writer(chunk, NULL, 0, 0, 0, 0)
    cdef Py_ssize_t count = write_path(pieces, window_links(lattice) + place, length, &writer)
    if writer.unknown_run:
        write_unknown_run(pieces, &writer)
    return count


cdef Py_ssize_t encode_short_chunks(const Pieces* pieces, UnigramScratch scratch, Chunk* chunks,
                                    Py_ssize_t count) except -1 nogil:
    """Encode the first chunk, and as many more as one window holds. Returns how many that is."""
    cdef Lattice* lattice = &scratch.shared
    cdef Py_ssize_t* places = scratch.places
    cdef Py_ssize_t i, taken = 0
    lattice.length = 0
    while taken < count and lattice.length < STRIDE and chunks[taken].size <= SHORT_CHUNK:
        add_to_window(pieces, lattice, chunks[taken].text, chunks[taken].size)
        taken += 1
        places[taken] = lattice.length
    find_edges(pieces, lattice, lattice.length, 0)
    for i in range(taken):
        relax(pieces, lattice, places[i], places[i + 1] - 1, open_total(scratch))
    for i in range(taken):
        write_chunk(pieces, lattice, places[i], places[i + 1] - 1 - places[i], chunks + i)
    return taken


# Word by word, under sentencepiece's rules


cdef int encode_words(Unigram model, UnigramScratch scratch, Chunk* chunk, double* total) except -1 nogil:
    cdef const uint8_t* text = chunk.text
    cdef const uint8_t* stop = text + chunk.size
    cdef Py_ssize_t i, count, rounds = 0
    while text < stop:
        count = 0
        while text < stop and count < WORDS:
            text = read_word(model, scratch, text, stop, scratch.words + count)
            count += 1
        i = 0
        while i < count:
            i += encode_some_words(model, scratch, scratch.words + i, count - i, chunk, total)
        rounds += 1
        if rounds % STRIDES_PER_CHECK == 0:
            check_interrupt()
    return 0


cdef uint8_t KEY_MASKS[2 * KEY_BYTES]  # ones, then zeros: a mask for any size starts somewhere in it
memset(KEY_MASKS, 0xFF, KEY_BYTES)


cdef inline const uint8_t* read_word(Unigram model, UnigramScratch scratch, const uint8_t* text, const uint8_t* stop,
                                     Word* word) noexcept nogil:
    """A word goes on to the next space that no piece spans. Asks memory for its memo, and returns its end."""
    cdef const uint8_t* end = <const uint8_t*>memchr(text + 1, c" ", stop - text - 1)
    while end != NULL and model.joins_space[(end - 1)[0]]:
        end = <const uint8_t*>memchr(end + 1, c" ", stop - end - 1)
    word.text = text
    word.size = (stop if end == NULL else end) - text
    word.key = make_key(text, word.size, stop) if word.size < KEY_BYTES else Key(0, 0)
    word.home = scratch.memos + mix(word.key.low ^ LOW_SALT, word.key.high ^ HIGH_SALT) % MEMOS
    prefetch(word.home)
    prefetch(<char*>(word.home + 1) - 1)  # a memo may lie across two cache lines
    return text + word.size


cdef inline Key make_key(const uint8_t* text, Py_ssize_t size, const uint8_t* stop) noexcept nogil:
    cdef const uint8_t* mask = KEY_MASKS + KEY_BYTES - size
    cdef uint8_t padded[KEY_BYTES]
    if stop - text < KEY_BYTES:
        memset(padded, 0, KEY_BYTES)
        memcpy(padded, text, size)
        text = padded
    cdef Key key
    key.low = load64(text) & load64(mask)
    key.high = load64(text + sizeof(key.low)) & load64(mask + sizeof(key.low))
    key.high |= <uint64_t>size << SIZE_SHIFT
    return key


cdef Py_ssize_t encode_some_words(Unigram model, UnigramScratch scratch, Word* words, Py_ssize_t count, Chunk* chunk,
                                  double* total) except -1 nogil:
    """Encode the first word, and more until the new ones fill a window. Returns how many that is."""
    cdef const Pieces* pieces = &model.tables
    cdef Lattice* lattice = &scratch.shared
    cdef Py_ssize_t i, taken = 0
    cdef Word* word
    lattice.length = 0
    while taken < count and lattice.length < STRIDE:
        word = words + taken
        word.memo = word.home[0]
        word.place = -1
        if is_remembered(word):
            prefetch(row_of(pieces, word.memo.links[0]))
            prefetch(row_of(pieces, word.memo.links[1]))
        elif word.size <= SHORT_CHUNK:
            word.place = lattice.length
            add_to_window(pieces, lattice, word.text, word.size)
            word.length = lattice.length - 1 - word.place
        taken += 1
    if lattice.length:
        find_edges(pieces, lattice, lattice.length, 0)

    cdef Chunk part
    for i in range(taken):
        word = words + i
        part = Chunk(word.text, word.size, chunk.readable, chunk.ids + chunk.count, 0, 0)
        if word.place >= 0:
            search_word(model, lattice, word, &part, total)
        elif is_remembered(word) and fabs(total[0]) < word.memo.safe_total:
            replay(pieces, &word.memo, &part, total)
        else:
            search_alone(pieces, &scratch.own, &part, NULL, total)
        chunk.count += part.count
    return taken


cdef inline bint is_remembered(const Word* word) noexcept nogil:
    return (word.memo.key.low == word.key.low) & (word.memo.key.high == word.key.high) & (word.size < KEY_BYTES)


cdef inline void replay(const Pieces* pieces, const Memo* memo, Chunk* chunk, double* total) noexcept nogil:
    cdef float running = <float>total[0]
    cdef Py_ssize_t count = 0
    while count < MEMO_LINKS and memo.links[count]:
        chunk.ids[count] = id_of(pieces, memo.links[count])
        running += float_score(pieces, memo.links[count])
        count += 1
    chunk.count = count
    total[0] = running


cdef inline int search_word(Unigram model, Lattice* lattice, const Word* word, Chunk* chunk,
                            double* total) except -1 nogil:
    """Encode a word that is in the window, and remember it.

    Each of two rival sums is rounded at most once for each character, now and when it is replayed. The path stays the
    best as long as all those errors together are less than its lead.
    """
    cdef const Pieces* pieces = &model.tables
    cdef Py_ssize_t i, end = word.place + word.length
    cdef double largest_now = fabs(total[0]) + model.word_reach, largest_safe = 0
    relax(pieces, lattice, word.place, end, total)
    if word.size < KEY_BYTES and largest_now < TOTAL_LIMIT:
        largest_safe = lead_of_path(pieces, lattice, word.place, end) * <double>(1 << FLOAT_PRECISION)
        largest_safe = min(largest_safe / (2 * (word.length + 1)) - largest_now, <double>TOTAL_LIMIT)
    cdef Py_ssize_t count = write_chunk(pieces, lattice, word.place, word.length, chunk)
    if not largest_safe > model.word_reach or count > MEMO_LINKS:
        return 0

    cdef const Link* path = window_links(lattice) + end + 1 - count
    cdef Memo memo = Memo(word.key, largest_safe - model.word_reach, [0, 0, 0, 0, 0])
    for i in range(count):
        if id_of(pieces, path[i]) == pieces.unknown:
            return 0
        memo.links[i] = path[i]
    word.home[0] = memo
    return 0
