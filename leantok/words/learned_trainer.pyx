"""Learning the weights: an averaged structured perceptron with a margin. It is all integers, so machines agree."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from leantok._native.bits cimport mix
from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, view
from leantok.words.engine cimport Workspace, close_workspace, open_workspace, scratch
from leantok.words.learned_features cimport (
    RARE_FEATURES, ROW_FEATURES, SHAPE_FEATURES, cluster_row, long_word_slot, rare_slots, row_slots, score, shape_slots,
    spelling_slots,
)
from leantok.words.learned_gaps cimport CUT, PADDING, Gap, GapReader, Gaps
from leantok.words.learned_search cimport SCORED, Step, search

cdef enum:
    STEPS = 0               # scratch buffers
    GUESS = 1
    INTERRUPT_EVERY = 256   # sentences
    RUNS = 4                # from zero, each in another order; their mean is steadier than one long run
    EPOCHS = 10             # in each
    MARGIN = 60             # what the gold cuts must win by, for each gap
    WORD_STEP = 4           # a word's own weight learns this much faster than the others
    CLIP = 2                # weights above the largest's 1 / CLIP are capped, to leave the many small ones more steps


cdef struct Sentence:
    size_t first        # the index of its gap 0
    Py_ssize_t count    # its other gaps


cdef class Trainer:
    """Takes gold sentences with `add`, then learns from them with `fit`."""

    cdef GapReader reader
    cdef Workspace work
    cdef Buffer gaps        # Gap: those of every sentence, padding too
    cdef Buffer gold        # uint8_t: for each of them, whether a word ends there
    cdef Buffer sentences   # Sentence
    cdef int32_t* weights
    cdef int64_t* lags      # for each weight, the sum of its changes times the ticks at which they were made
    cdef int64_t tick       # sentences seen
    cdef int shift

    def __cinit__(self, GapReader reader not None):
        self.reader = reader
        open_workspace(&self.work)

    def __dealloc__(self):
        close_workspace(&self.work)
        release(&self.gaps)
        release(&self.gold)
        release(&self.sentences)
        free(self.weights)
        free(self.lags)

    def __len__(self):
        """The number of gaps taken, counting three for the ends of each sentence."""
        return self.gold.size - (PADDING - 1) * (self.sentences.size // sizeof(Sentence))

    def add(self, str text not None, set ends not None):
        """Take a sentence that is not empty, and the offsets at which its words end."""
        cdef Text sentence = view(text)
        cdef Gaps gaps
        cdef Py_ssize_t i
        cdef uint8_t is_end
        self.reader.read(sentence, &self.work, &gaps)
        cdef Sentence entry = Sentence(self.gold.size + PADDING, gaps.count)
        for i in range(-PADDING, gaps.count + 2):
            is_end = i == 0 or gaps.at[i].verdict == CUT or gaps.at[i].offset in ends
            append(&self.gaps, gaps.at + i, sizeof(Gap))
            append(&self.gold, &is_end, 1)
        append(&self.sentences, &entry, sizeof(Sentence))

    def fit(self, int bits):
        """Learn, once, a table of 2 ** `bits` weights, and return it as signed bytes."""
        cdef size_t size = <size_t>1 << bits, i, count = self.sentences.size // sizeof(Sentence)
        cdef Sentence* sentences = <Sentence*>self.sentences.data
        cdef size_t other, epoch
        self.shift = 64 - bits
        self.weights = <int32_t*>allocate_zeroed(size, sizeof(int32_t))
        self.lags = <int64_t*>allocate_zeroed(size, sizeof(int64_t))
        with nogil:
            for epoch in range(<size_t>RUNS * EPOCHS):
                if epoch % EPOCHS == 0:
                    for i in range(size):
                        self.adjust(<uint32_t>i, -self.weights[i])
                for i in range(count):
                    self.tick += 1
                    other = i + scramble(self.tick) % (count - i)  # a shuffle, done as it goes
                    sentences[i], sentences[other] = sentences[other], sentences[i]
                    self.learn(sentences[i])
                    if self.tick % INTERRUPT_EVERY == 0:
                        check_interrupt()
        return self.averages(size)

    cdef int learn(self, Sentence sentence) except -1 nogil:
        """Decode with a handicap on the gold cuts; move the weights toward the gold and away from what won."""
        cdef Gaps gaps = Gaps(<Gap*>self.gaps.data + sentence.first, sentence.count)
        cdef const uint8_t* gold = <const uint8_t*>self.gold.data + sentence.first
        cdef Step* steps = <Step*>scratch(&self.work, STEPS, (PADDING + gaps.count + 1) * sizeof(Step)) + PADDING
        cdef uint8_t* guess = <uint8_t*>scratch(&self.work, GUESS, gaps.count + 1)
        cdef int32_t long_word = score(gaps, self.weights, self.shift, steps)
        cdef Py_ssize_t i
        for i in range(1, gaps.count):
            steps[i].cut += -MARGIN if gold[i] else MARGIN
            guess[i] = False
        search(gaps, long_word, steps)
        guess[0], i = True, gaps.count
        while i:
            guess[i], i = True, steps[i].start
        for i in range(1, gaps.count):
            if guess[i] != gold[i]:
                self.adjust_gap(gaps.at + i, gold[i] - guess[i])
        self.adjust_words(gaps, gold, guess, 1)
        self.adjust_words(gaps, guess, gold, -1)
        return 0

    cdef void adjust_gap(self, const Gap* gap, int32_t change) noexcept nogil:
        cdef uint32_t[RARE_FEATURES + ROW_FEATURES] slots
        cdef uint32_t before = cluster_row(gap, self.shift), after = cluster_row(gap + 1, self.shift)
        cdef int i
        rare_slots(gap, self.shift, slots)
        row_slots(gap, before, after, self.shift, slots + RARE_FEATURES)
        for i in range(RARE_FEATURES + ROW_FEATURES):
            self.adjust(slots[i], change)

    cdef void adjust_words(self, Gaps gaps, const uint8_t* ends, const uint8_t* other, int32_t change) noexcept nogil:
        """Change the weights of the words that `ends` makes and `other` does not."""
        cdef Py_ssize_t end, start = 0
        cdef bint differs = False
        for end in range(1, gaps.count + 1):
            differs |= ends[end] != other[end]
            if ends[end]:
                if differs:
                    self.adjust_word(gaps.at + end, end - start, change)
                start, differs = end, not other[end]

    cdef void adjust_word(self, const Gap* end, Py_ssize_t length, int32_t change) noexcept nogil:
        cdef uint32_t[SCORED] slots
        cdef uint32_t inner_cuts = 0
        cdef Py_ssize_t i
        if length > SCORED:
            self.adjust(long_word_slot(self.shift), change)
            return
        spelling_slots(end, length, self.shift, slots)
        self.adjust(slots[length - 1], WORD_STEP * change)
        for i in range(1, length):
            inner_cuts += (end - i).cut
        cdef uint32_t first = cluster_row(end - length + 1, self.shift), last = cluster_row(end, self.shift)
        shape_slots(end, length, first, last, inner_cuts, self.shift, slots)
        for i in range(SHAPE_FEATURES):
            self.adjust(slots[i], change)

    cdef inline void adjust(self, uint32_t slot, int32_t change) noexcept nogil:
        self.weights[slot] += change
        self.lags[slot] += change * self.tick

    cdef bytes averages(self, size_t size):
        """Each weight's mean over all ticks, scaled to a byte."""
        cdef bytearray table = bytearray(size)
        cdef int8_t* scaled = <int8_t*><char*>table
        cdef int64_t* sums = self.lags
        cdef int64_t largest = 1, magnitude
        cdef size_t i
        for i in range(size):
            sums[i] = self.weights[i] * (self.tick + 1) - self.lags[i]
            largest = max(largest, llabs(sums[i]))
        for i in range(size):
            magnitude = min(127, (254 * CLIP * llabs(sums[i]) + largest) // (2 * largest))
            scaled[i] = <int8_t>(magnitude if sums[i] > 0 else -magnitude)
        return bytes(table)


cdef inline uint64_t scramble(uint64_t counter) noexcept nogil:
    return mix(mix(counter, 0x9E3779B97F4A7C15ULL), 0xB7E151628AED2A6BULL)
