"""A tokenizer's stages, run without the GIL. Each hands passages to the next; the last gives chunks to the model.

A stage that changes nothing copies nothing, so most text is encoded where the caller left it.
"""

from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdint cimport int64_t, uint16_t
from libc.string cimport memchr

from leantok._native.bitset cimport byte_pair, has_bit
from leantok._native.buffer cimport append, release, reserve
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation, read_utf8, utf8_width
from leantok._native.unicode cimport is_space
from leantok.subword.cache cimport Window
from leantok.subword.models.letter_pairs cimport LETTER_LEAD, LETTER_SIZE, begins_with_letter, letter_of, letter_pair
from leantok.subword.models.model cimport Chunk, Extent
from leantok.subword.steps.added cimport Match, Matcher
from leantok.subword.steps.passage cimport NO_WIDTH, part, release_draft
from leantok.subword.steps.stage cimport WINDOW, Divider, Rewriter
from leantok.subword.vocab.tokens cimport BYTE, LITERAL, NOTHING, Tokens, token_size, token_text

from leantok.subword.steps.description import BYTES, KEEP_SPACES, MARKS, TRIM_BUT_PREFIX

cdef enum:
    BYTES_PER_CHECK = 1 << 22
    KEPT_SCRATCH = 1 << 22  # bytes of a buffer that a worker may keep between calls
    LONGEST_CACHED = 15     # bytes of a chunk
    SPELT_SPACE = 0x120     # Ġ, which tokenizers trims as it does a space

cdef int KEEPS_SPACES = KEEP_SPACES, KEEPS_PREFIX = TRIM_BUT_PREFIX


cdef class Worker:
    def __dealloc__(self):
        release_buffers(self)

    cdef void reset(self) noexcept nogil:
        """Get ready for another call."""
        if self.source.text.capacity + self.out.capacity > KEPT_SCRATCH:
            release_buffers(self)
            self.cache.shrink(KEPT_SCRATCH)
        self.out.size = self.notes.size = self.words = 0


cdef void release_buffers(Worker worker) noexcept nogil:
    cdef int stage
    for stage in range(MAX_STAGES):
        release_draft(&worker.spaces[stage].draft)
        release(&worker.spaces[stage].scratch)
    release_draft(&worker.source)
    release(&worker.out)
    release(&worker.notes)
    release(&worker.wide_ids)
    release(&worker.extents)


cdef class Seams(Divider):
    """Divides text before the spaces, and after the line ends, that no token of a model spans."""

    cdef Model model

    def __init__(self, Model model):
        self.model = model

    cdef Py_ssize_t divide(self, Passage passage, Py_ssize_t* position, Py_ssize_t* starts, Py_ssize_t* ends,
                           Workspace* space) except -1 nogil:
        cdef const uint8_t* joined = self.model.joined
        cdef const uint8_t* text = passage.text
        cdef Py_ssize_t i, count = 0
        cdef bint between_words
        for i in range(position[0] + 1, passage.size):
            between_words = (text[i] == c" ") | (text[i - 1] == c"\n")
            ends[count] = i  # kept only if the count moves on: a branch at each space would be a guess
            count += between_words & (not has_bit(joined, byte_pair(text[i - 1], text[i])))
            if count == WINDOW:
                position[0] = i
                return count
        ends[count] = position[0] = passage.size
        return count + 1


cdef class Pipeline:
    """Each of `stages` is a Matcher, a Rewriter or a Divider. `itemsize` holds every ID."""

    def __cinit__(self, Model model not None, stages, int trim, int itemsize, *_):
        self.model, self.trim, self.itemsize = model, trim, itemsize
        self.verbatim_token = NOTHING if model.verbatim_token is None else model.verbatim_token
        self.byte_level = model.vocabulary.alphabet == BYTES
        self.marked = model.vocabulary.alphabet == MARKS
        if model.joined_letters is not None:  # a section, which its vocabulary keeps alive
            self.joined_letters = <const uint8_t*>PyMemoryView_GET_BUFFER(<memoryview?>model.joined_letters).buf
        self.owned = list(stages)
        if model.joined != NULL and not (self.owned and isinstance(self.owned[len(self.owned) - 1], Divider)):
            self.owned.append(Seams(model))
        if len(self.owned) > MAX_STAGES:
            raise ValueError(f"a pipeline has at most {MAX_STAGES} stages")
        for stage in self.owned:
            self.roles[self.count] = role_of(stage)
            self.stages[self.count] = <PyObject*>stage
            self.count += 1

    cdef int run(self, Worker worker, int stage, Passage passage) except -1 nogil:
        """Take `passage` through the stages from `stage` on."""
        while stage < self.count and passage.size:
            if self.roles[stage] == MATCHER:
                return find_tokens(self, worker, stage, passage)
            if self.roles[stage] != REWRITER:
                return divide(self, worker, stage, passage)
            (<Rewriter>self.stages[stage]).rewrite(&passage, worker.spaces + stage)
            stage += 1
        cdef Py_ssize_t start = 0
        cdef Window whole = Window(passage.text, passage.size, &start, &passage.size, 1)
        if passage.size:
            take_chunks(self, worker, passage, &whole)
            worker.words += 1
        return 0


cdef Role role_of(stage) except *:
    if isinstance(stage, Matcher):
        return MATCHER
    if isinstance(stage, Rewriter):
        return REWRITER
    if isinstance(stage, Divider):
        return SEAMS if isinstance(stage, Seams) else DIVIDER
    raise TypeError(f"a stage is a Rewriter or a Divider, not {type(stage).__name__}")


cdef int find_tokens(Pipeline pipeline, Worker worker, int stage, Passage passage) except -1 nogil:
    cdef Match match = Match(0, 0, 0, 0)
    cdef Py_ssize_t done = 0
    while (<Matcher>pipeline.stages[stage]).find(passage.text, passage.size, &match):
        if done < match.start:
            pipeline.run(worker, stage + 1, part(passage, done, match.start))
        if match.start < match.stop:
            take_token(pipeline, worker, part(passage, match.start, match.stop), match.token)
        done = match.stop
    return pipeline.run(worker, stage + 1, part(passage, done, passage.size))


cdef int divide(Pipeline pipeline, Worker worker, int stage, Passage passage) except -1 nogil:
    cdef Py_ssize_t starts[WINDOW]
    cdef Py_ssize_t bounds[1 + WINDOW]  # where the search began, then the ends: without gaps, these are the starts too
    cdef Window window = Window(passage.text, passage.size, NULL, NULL, 0)
    window.starts = bounds
    window.ends = bounds + 1
    if (<Divider>pipeline.stages[stage]).leaves_gaps:
        window.starts = starts
    cdef bint at_seams = pipeline.roles[stage] == SEAMS
    cdef bint together = stage + 1 == pipeline.count and (worker.product != ALIGNED_IDS or at_seams)
    cdef Py_ssize_t i, position = 0
    while position < passage.size:
        bounds[0] = position
        window.count = (<Divider>pipeline.stages[stage]).divide(
            passage, &position, starts, bounds + 1, worker.spaces + stage
        )
        if together and window.count:
            take_chunks(pipeline, worker, passage, &window)
        else:
            for i in range(window.count):
                pipeline.run(worker, stage + 1, part(passage, window.starts[i], window.ends[i]))
    worker.words += at_seams
    return 0


cdef int take_chunks(Pipeline pipeline, Worker worker, Passage passage, const Window* window) except -1 nogil:
    cdef Py_ssize_t first_id = worker.out.size, start = window.starts[0], stop = window.ends[window.count - 1]
    if worker.product == CHUNKS:
        list_chunks(worker, window)
    else:
        if pipeline.joined_letters != NULL and memchr(window.text + start, LETTER_LEAD, stop - start) != NULL:
            encode_between_seams(pipeline.joined_letters, worker, window)
        else:
            worker.cache.encode(window, &worker.out)
        if worker.product == ALIGNED_IDS:
            align_tokens(pipeline, worker, part(passage, start, stop), first_id)
    worker.unchecked += stop - start
    if worker.unchecked > BYTES_PER_CHECK:
        worker.unchecked = 0
        check_interrupt()
    return 0


cdef int list_chunks(Worker worker, const Window* window) except -1 nogil:
    cdef Py_ssize_t i, run = window.starts[0]  # chunks that touch are copied together, from here
    cdef int64_t end = worker.out.size
    for i in range(window.count):
        if i and window.starts[i] != window.ends[i - 1]:
            append(&worker.out, window.text + run, window.ends[i - 1] - run)
            run = window.starts[i]
        end += window.ends[i] - window.starts[i]
        append(&worker.notes, &end, sizeof(end))
    return append(&worker.out, window.text + run, window.ends[window.count - 1] - run)


cdef int take_token(Pipeline pipeline, Worker worker, Passage passage, uint32_t token) except -1 nogil:
    cdef uint16_t narrow = token
    if worker.product == CHUNKS:
        return 0
    append(&worker.out, <void*>&narrow if pipeline.itemsize == 2 else <void*>&token, pipeline.itemsize)
    if worker.product == ALIGNED_IDS:
        align(pipeline, worker, passage, white_space_margins(passage, False))
        worker.words += 1
    return 0


# Seams between letters


cdef struct Parts:  # of chunks
    Py_ssize_t starts[WINDOW + 1]
    Py_ssize_t ends[WINDOW]
    Py_ssize_t count


cdef int encode_between_seams(const uint8_t* joined, Worker worker, const Window* window) except -1 nogil:
    """Cut each long chunk between the letters that no token spans. A run of Thai seldom comes again; its parts do."""
    cdef Parts parts
    cdef Window of_parts = Window(window.text, window.size, &parts.starts[0], &parts.ends[0], 0)
    cdef Py_ssize_t i, at, end = window.ends[window.count - 1]
    parts.count = 0
    for i in range(window.count):
        at = window.starts[i]
        while at < window.ends[i]:
            at = add_parts(&parts, joined, window.text, at, window.ends[i])
            if parts.count == WINDOW or at == end:
                of_parts.count = parts.count
                parts.count = 0
                worker.cache.encode(&of_parts, &worker.out)
                if at - window.starts[i] > BYTES_PER_CHECK:
                    check_interrupt()
    return 0


cdef inline Py_ssize_t add_parts(Parts* parts, const uint8_t* joined, const uint8_t* text,
                                 Py_ssize_t at, Py_ssize_t stop) noexcept nogil:
    """Add the parts of `text[at:stop]`, as many as there is room for, and return the end of the last."""
    cdef Py_ssize_t count = parts.count, last_letter = stop - LETTER_SIZE
    cdef size_t letter, previous
    parts.starts[count] = at
    if stop - at <= LONGEST_CACHED:
        at = stop
    while at <= last_letter:
        if not begins_with_letter(text + at):
            at += 1
            continue
        letter = letter_of(text[at + 1], text[at + 2])
        at += LETTER_SIZE
        while at <= last_letter and begins_with_letter(text + at):
            previous = letter
            letter = letter_of(text[at + 1], text[at + 2])
            parts.ends[count] = parts.starts[count + 1] = at  # kept only if the count moves on, which saves a guess
            count += not has_bit(joined, letter_pair(previous, letter))
            if count == WINDOW:
                parts.count = count
                return at
            at += LETTER_SIZE
    parts.ends[count] = stop
    parts.count = count + 1
    return stop


# Offsets


cdef struct Margins:  # the spaces at the two ends of a token, which its span may leave out
    Py_ssize_t leading
    Py_ssize_t trailing


cdef int align_tokens(Pipeline pipeline, Worker worker, Passage passage, Py_ssize_t first) except -1 nogil:
    """Note where each ID that was written past the offset `first` lies in `passage`."""
    cdef const char* written = worker.out.data + first
    cdef Py_ssize_t i, start, count = (worker.out.size - first) // pipeline.itemsize
    cdef Py_ssize_t room = max(count, passage.size) + 1  # a model may search again, and a damaged one find more
    reserve(&worker.wide_ids, room * sizeof(uint32_t))
    reserve(&worker.extents, room * sizeof(Extent))
    cdef uint32_t* ids = <uint32_t*>worker.wide_ids.data
    cdef Extent* extents = <Extent*>worker.extents.data
    for i in range(count):
        ids[i] = (<const uint16_t*>written)[i] if pipeline.itemsize == 2 else (<const uint32_t*>written)[i]
    cdef Chunk chunk = Chunk(passage.text, passage.size, passage.text + passage.size, ids, count, 0)
    if pipeline.model.locate(worker.cache.scratch, &chunk, extents) != count:
        with gil:
            raise ValueError("the tokenizer's file is damaged: two searches of one text found different tokens")

    cdef Passage token
    cdef Margins margins = Margins(0, 0)
    for i in range(count):
        start = min(extents[i].start, passage.size - 1)  # a damaged table may give any size
        token = part(passage, start, min(max(extents[i].stop, start + 1), passage.size))
        if pipeline.trim != KEEPS_SPACES:
            margins = token_margins(pipeline, ids[i], token)
        align(pipeline, worker, token, margins)
    return 0


cdef Margins token_margins(Pipeline pipeline, uint32_t number, Passage token) noexcept nogil:
    """tokenizers trims by a token's spelling, so `[UNK]` and `<0x0A>` keep the spaces that they stand for."""
    cdef const Tokens* tokens = &pipeline.model.vocabulary.tokens
    if number != pipeline.verbatim_token:
        if number >= tokens.count or tokens.kinds[number] == BYTE:
            return Margins(0, 0)
        token = Passage(token_text(tokens, number), token_size(tokens, number), NULL, token.opening)
        if tokens.kinds[number] == LITERAL:
            return white_space_margins(token, False)
    return space_margins(token) if pipeline.byte_level else white_space_margins(token, pipeline.marked)


cdef inline Margins space_margins(Passage token) noexcept nogil:
    cdef Margins margins = Margins(0, 0)
    while margins.leading < token.size and token.text[margins.leading] == c" ":
        margins.leading += 1
    while margins.trailing < token.size and token.text[token.size - 1 - margins.trailing] == c" ":
        margins.trailing += 1
    return margins


cdef Margins white_space_margins(Passage token, bint marked) noexcept nogil:
    """In characters. If the text is `marked`, its spaces stand for marks, which are not white space."""
    cdef Margins margins = Margins(0, 0)
    cdef Py_ssize_t i, characters = 0
    cdef uint32_t code_point
    cdef bint white
    for i in range(token.size):
        if not is_continuation(token.text[i]) and i + utf8_width(token.text[i]) <= token.size:
            read_utf8(token.text + i, &code_point)
            white = (is_space(code_point) or code_point == SPELT_SPACE) and not (marked and code_point == c" ")
            characters += 1
            margins.trailing = margins.trailing + 1 if white else 0
            margins.leading += margins.trailing == characters
    return margins


cdef inline int align(Pipeline pipeline, Worker worker, Passage token, Margins margins) except -1 nogil:
    """Note the span of a token."""
    cdef uint32_t last = token.origins[token.size - 1]
    cdef Py_ssize_t start = token.origins[0] % NO_WIDTH, stop = last % NO_WIDTH + (last < NO_WIDTH)
    if pipeline.trim != KEEPS_SPACES:
        if pipeline.trim == KEEPS_PREFIX and margins.leading == 1 and (start == 0 or worker.notes.size == 0):
            margins.leading = 0
        start = min(start + margins.leading, stop)
        if stop >= margins.trailing:
            stop = max(stop - margins.trailing, start)
    cdef Alignment alignment = Alignment(start, stop, worker.words)
    return append(&worker.notes, &alignment, sizeof(alignment))
