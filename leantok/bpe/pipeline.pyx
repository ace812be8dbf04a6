"""A tokenizer's steps, run without the GIL. Each stage hands passages to the next; the last gives chunks.

A stage that changes nothing copies nothing, so most text is merged where the caller left it.
"""

from libc.stdint cimport int64_t, uint16_t
from libc.string cimport memchr, memcmp

from leantok._native.buffer cimport append, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport is_continuation, read_utf8
from leantok._native.unicode cimport is_space
from leantok.bpe.added cimport Match
from leantok.bpe.cache cimport WINDOW
from leantok.bpe.model cimport UNKNOWN, Model, token_size
from leantok.bpe.nfc cimport normalize
from leantok.bpe.passage cimport CUT, DOCUMENT_START, clear, copy, insert, part, release_draft, rewritten
from leantok.bpe.scanner cimport scan
from leantok.bpe.separators cimport split_digits, split_words

from leantok.bpe.patterns import Splitter
from leantok.bpe.steps import KEEP_SPACES, MAX_STEPS, TRIM_BUT_PREFIX, Step, pieces

cdef enum:
    BYTES_PER_CHECK = 1 << 22
    KEPT_SCRATCH = 1 << 22  # bytes of a buffer that a worker may keep between calls

cdef int KEEPS_SPACES = KEEP_SPACES, KEEPS_PREFIX = TRIM_BUT_PREFIX
cdef dict ACTIONS = {
    "nfc": NFC, "prepend": PREPEND, "marks": MARKS, "prefix": PREFIX, "prefix_first": PREFIX_FIRST,
    "digits": DIGITS, "numbers": NUMBERS, "words": WORDS,
}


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
        release_draft(worker.drafts + stage)
    release_draft(&worker.source)
    release(&worker.letters)
    release(&worker.out)
    release(&worker.notes)


cdef class Pipeline:
    """`tokens` are the added tokens to look for, and `itemsize` holds every ID."""

    def __cinit__(self, Vocabulary vocabulary not None, steps, tokens, int itemsize, *_):
        if len(steps.normalizers) + len(steps.splitters) > MAX_STEPS:
            raise ValueError(f"a tokenizer may have at most {MAX_STEPS} steps")
        self.vocabulary, self.itemsize, self.trim, self.expressions = vocabulary, itemsize, steps.trim, {}
        raw = {token.content.encode(): token for token in tokens if not token.normalized}
        normalized = {steps.normalize(token.content): token for token in tokens if token.normalized}
        if raw:
            self.raw_tokens = Matcher(raw, False)
            self.add(RAW_TOKENS)
        for step in steps.normalizers:
            self.add(ACTIONS[step.action])
        if normalized:
            self.normalized_tokens = Matcher(normalized, Step("marks") in steps.normalizers)
            self.add(NORMALIZED_TOKENS)
        for step in steps.splitters:
            if step.action != "split":
                self.add(ACTIONS[step.action])
                continue
            splitter = Splitter(step.expression)
            if splitter.scanner is not None and step.behavior in ("Matches", "Isolated"):  # a scanner leaves no gaps
                self.scanners[self.count] = splitter.scanner
                self.add(SCAN)
            else:
                self.expressions[self.count] = splitter, step.behavior
                self.add(EXPRESSION)
        if (self.count == 0 or self.actions[self.count - 1] < SCAN) and vocabulary.model.whole_filter == NULL:
            self.add(SEAMS)

    cdef int add(self, Action action) except -1:
        self.actions[self.count] = action
        self.count += 1
        return 0

    cdef int run(self, Worker worker, int stage, Passage passage) except -1 nogil:
        """Take `passage` through the stages from `stage` on."""
        cdef Action action
        while stage < self.count and passage.size:
            action = self.actions[stage]
            if action == RAW_TOKENS:
                return find_tokens(self, worker, stage, passage, self.raw_tokens)
            if action == NORMALIZED_TOKENS:
                return find_tokens(self, worker, stage, passage, self.normalized_tokens)
            if action == EXPRESSION:
                with gil:
                    return split_by_expression(self, worker, stage, passage)
            if action >= SCAN:
                return split(self, worker, stage, passage)
            if action == NFC:
                normalize(&passage, worker.drafts + stage, &worker.letters)
            elif action == MARKS:
                replace_marks(&passage, worker.drafts + stage)
            elif wants_space(action, passage):
                clear(worker.drafts + stage)
                insert(worker.drafts + stage, passage, 0, b" ", 1)
                copy(worker.drafts + stage, passage, 0, passage.size)
                passage = rewritten(worker.drafts + stage, passage)
            stage += 1
        if passage.size:
            take_chunks(self, worker, passage, 0, &passage.size, 1)
            worker.words += 1
        return 0


cdef inline bint wants_space(Action action, Passage passage) noexcept nogil:
    if passage.opening == CUT or (action == PREFIX_FIRST and passage.opening != DOCUMENT_START):
        return False
    return action == PREPEND or passage.text[0] != 0x20


cdef int replace_marks(Passage* passage, Draft* draft) except -1 nogil:
    cdef const uint8_t* found
    cdef Py_ssize_t i = 0, copied = 0
    clear(draft)
    while True:
        found = <const uint8_t*>memchr(passage.text + i, 0xE2, passage.size - i)
        if found == NULL:
            break
        i = found - passage.text + 3
        if memcmp(found, b"\xe2\x96\x81", 3) == 0:
            copy(draft, passage[0], copied, i - 3)
            insert(draft, passage[0], i - 3, b" ", 1)
            copied = i
    if copied:
        copy(draft, passage[0], copied, passage.size)
        passage[0] = rewritten(draft, passage[0])
    return 0


cdef int find_tokens(Pipeline pipeline, Worker worker, int stage, Passage passage, Matcher matcher) except -1 nogil:
    cdef Match match = Match(0, 0, 0, 0)
    cdef Py_ssize_t done = 0
    while matcher.find(passage.text, passage.size, &match):
        if done < match.start:
            pipeline.run(worker, stage + 1, part(passage, done, match.start))
        if match.start < match.stop:
            take_token(pipeline, worker, part(passage, match.start, match.stop), match.token)
        done = match.stop
    return pipeline.run(worker, stage + 1, part(passage, done, passage.size))


cdef int split(Pipeline pipeline, Worker worker, int stage, Passage passage) except -1 nogil:
    cdef Action action = pipeline.actions[stage]
    cdef const uint8_t* joined = pipeline.vocabulary.model.joined if action == SEAMS else NULL
    cdef Py_ssize_t ends[WINDOW]
    cdef Py_ssize_t i, count, start = 0
    while start < passage.size:
        if action == SCAN:
            count = scan(pipeline.scanners[stage], passage.text, start, passage.size, ends, WINDOW)
        elif action == DIGITS or action == NUMBERS:
            count = split_digits(action == NUMBERS, passage.text, start, passage.size, ends, WINDOW)
        else:
            count = split_words(joined, passage.text, start, passage.size, ends, WINDOW)
        if stage + 1 == pipeline.count and (worker.product != ALIGNED_IDS or action == SEAMS):
            take_chunks(pipeline, worker, passage, start, ends, count)
        else:
            for i in range(count):
                pipeline.run(worker, stage + 1, part(passage, ends[i - 1] if i else start, ends[i]))
        start = ends[count - 1]
    worker.words += action == SEAMS
    return 0


cdef int split_by_expression(Pipeline pipeline, Worker worker, int stage, Passage passage) except -1:
    cdef Py_ssize_t start, stop, first, position = 0, offset = 0
    splitter, behavior = pipeline.expressions[stage]
    for start, stop in pieces(splitter, behavior, passage.text[:passage.size].decode()):
        if start < position:  # a reverse search, or \K in a lookbehind
            raise ValueError(f"the matches of the pattern {splitter.expression!r} overlap or run backwards")
        first = skip_characters(passage, offset, start - position)
        offset, position = skip_characters(passage, first, stop - start), stop
        pipeline.run(worker, stage + 1, part(passage, first, offset))
    return 0


cdef inline Py_ssize_t skip_characters(Passage passage, Py_ssize_t offset, Py_ssize_t count) noexcept nogil:
    while count > 0 and offset < passage.size:
        offset += 1
        count -= offset == passage.size or not is_continuation(passage.text[offset])
    return offset


cdef int take_chunks(Pipeline pipeline, Worker worker, Passage passage, Py_ssize_t start,
                     const Py_ssize_t* ends, Py_ssize_t count) except -1 nogil:
    cdef Py_ssize_t i, first = worker.out.size
    cdef int64_t end
    if worker.product == CHUNKS:
        append(&worker.out, passage.text + start, ends[count - 1] - start)
        for i in range(count):
            end = first + ends[i] - start
            append(&worker.notes, &end, sizeof(end))
    else:
        worker.cache.encode(passage.text, passage.size, start, ends, count, &worker.out)
        if worker.product == ALIGNED_IDS:
            align_tokens(pipeline, worker, part(passage, start, ends[count - 1]), first)
    worker.unchecked += ends[count - 1] - start
    if worker.unchecked > BYTES_PER_CHECK:
        worker.unchecked = 0
        check_interrupt()
    return 0


cdef int take_token(Pipeline pipeline, Worker worker, Passage passage, uint32_t token) except -1 nogil:
    cdef uint16_t narrow = token
    if worker.product == CHUNKS:
        return 0
    append(&worker.out, <void*>&narrow if pipeline.itemsize == 2 else <void*>&token, pipeline.itemsize)
    if worker.product == IDS:
        return 0
    cdef Py_ssize_t i = 0, leading = 0, trailing = 0, characters = 0
    cdef uint32_t code_point
    while i < passage.size:
        i += read_utf8(passage.text + i, &code_point)
        trailing = trailing + 1 if is_space(code_point) or code_point == 0x120 else 0  # or Ġ, as in tokenizers
        characters += 1
        leading += trailing == characters
    align(pipeline, worker, passage, leading, trailing)
    worker.words += 1
    return 0


cdef int align_tokens(Pipeline pipeline, Worker worker, Passage passage, Py_ssize_t first) except -1 nogil:
    """Note where each ID that was written past the offset `first` lies in `passage`."""
    cdef const Model* model = &pipeline.vocabulary.model
    cdef Py_ssize_t size, leading, trailing, start = 0
    cdef const uint8_t* text
    cdef const char* ids = worker.out.data + first
    cdef uint32_t token
    while ids < worker.out.data + worker.out.size:
        token = (<const uint16_t*>ids)[0] if pipeline.itemsize == 2 else (<const uint32_t*>ids)[0]
        ids += pipeline.itemsize
        start = min(start, passage.size - 1)
        size = 1 if model.missing >= UNKNOWN and token == model.unknown else token_size(&model.tokens, token)
        size = max(min(size, passage.size - start), 1)
        text, leading, trailing = passage.text + start, 0, 0
        while leading < size and text[leading] == 0x20:
            leading += 1
        while trailing < size and text[size - 1 - trailing] == 0x20:
            trailing += 1
        align(pipeline, worker, part(passage, start, start + size), leading, trailing)
        start += size
    return 0


cdef int align(Pipeline pipeline, Worker worker, Passage token,
               Py_ssize_t leading, Py_ssize_t trailing) except -1 nogil:
    """Note the span of a token that has so many spaces at its two ends."""
    cdef Py_ssize_t start = token.origins[0], stop = token.origins[token.size - 1] + 1
    if pipeline.trim != KEEPS_SPACES:
        if pipeline.trim == KEEPS_PREFIX and leading == 1 and (start == 0 or worker.notes.size == 0):
            leading = 0
        start = min(start + leading, stop)
        if stop >= trailing:
            stop = max(stop - trailing, start)
    cdef Alignment alignment = Alignment(start, stop, worker.words)
    return append(&worker.notes, &alignment, sizeof(alignment))
