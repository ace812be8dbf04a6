"""Learning the weights: an averaged structured perceptron with a margin. It is all integers, so machines agree."""

from libc.stdint cimport INT8_MAX, int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from leantok._native.bits cimport GOLDEN_RATIO, mix
from leantok._native.buffer cimport Buffer, allocate_zeroed, append, free, release
from leantok._native.interrupt cimport check_interrupt
from leantok._native.text cimport Text, view
from leantok.words.engine cimport Workspace, close_workspace, open_workspace, scratch
from leantok.words.learned.features cimport (
    GAP_FEATURES, SHAPE_FEATURES, WordSlots, gap_slots, long_word_slot, score_unscaled, word_slots
)
from leantok.words.learned.gaps cimport CUT, PADDING, Gap, Gaps
from leantok.words.learned.reader cimport GapReader
from leantok.words.learned.search cimport SCORED, Step, search

cdef enum:
    STEPS = 0               # scratch buffers
    GUESS = 1
    INTERRUPT_EVERY = 256   # sentences
    RUNS = 4                # from the start, each in another order; their mean is steadier than one long run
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

    def fit(self, int bits, bytes base=None):
        """Learn, once, a table of 2 ** `bits` weights, as signed bytes. It starts from `base`, or from zero."""
        cdef size_t size = <size_t>1 << bits
        cdef const int8_t* start = NULL
        if base is not None:
            if <size_t>len(base) != size:
                raise ValueError(f"the base has {len(base)} weights, not {size}")
            start = <const int8_t*><const char*>base
        self.shift = 64 - bits
        self.weights = <int32_t*>allocate_zeroed(size, sizeof(int32_t))
        self.lags = <int64_t*>allocate_zeroed(size, sizeof(int64_t))
        with nogil:
            for _ in range(RUNS):
                self.run_from(start, size)
        return self.averages(size, CLIP if base is None else 1)  # a base is capped already

    cdef int run_from(self, const int8_t* start, size_t size) except -1 nogil:
        cdef size_t i
        for i in range(size):  # as changes, so that the mean keeps the earlier runs
            self.adjust(<uint32_t>i, (start[i] if start else 0) - self.weights[i])
        for _ in range(EPOCHS):
            self.run_epoch()
        return 0

    cdef int run_epoch(self) except -1 nogil:
        """Learn from each sentence once, shuffling them as it goes."""
        cdef Sentence* sentences = <Sentence*>self.sentences.data
        cdef size_t i, drawn, count = self.sentences.size // sizeof(Sentence)
        for i in range(count):
            self.tick += 1
            drawn = i + scramble(self.tick) % (count - i)
            sentences[i], sentences[drawn] = sentences[drawn], sentences[i]
            self.learn(sentences[i])
            if self.tick % INTERRUPT_EVERY == 0:
                check_interrupt()
        return 0

    cdef int learn(self, Sentence sentence) except -1 nogil:
        """Decode with a handicap on the gold cuts; move the weights toward the gold and away from what won."""
        cdef Gaps gaps = Gaps(<Gap*>self.gaps.data + sentence.first, sentence.count)
        cdef const uint8_t* gold = <const uint8_t*>self.gold.data + sentence.first
        cdef Step* steps = <Step*>scratch(&self.work, STEPS, (PADDING + gaps.count + 1) * sizeof(Step)) + PADDING
        cdef uint8_t* guess = <uint8_t*>scratch(&self.work, GUESS, gaps.count + 1)
        cdef int32_t long_word = score_unscaled(gaps, self.weights, self.shift, steps)
        cdef Py_ssize_t i
        for i in range(1, gaps.count):
            steps[i].cut += -MARGIN if gold[i] else MARGIN
            guess[i] = False
        search(gaps, long_word, steps)
        guess[0] = True
        i = gaps.count
        while i:
            guess[i] = True
            i = steps[i].start
        for i in range(1, gaps.count):
            if guess[i] != gold[i]:
                self.adjust_gap(gaps.at + i, gold[i] - guess[i])
        self.adjust_words(gaps, gold, guess, 1)
        self.adjust_words(gaps, guess, gold, -1)
        return 0

    cdef void adjust_gap(self, const Gap* gap, int32_t change) noexcept nogil:
        cdef uint32_t[GAP_FEATURES] slots
        cdef int i
        gap_slots(gap, self.shift, slots)
        for i in range(GAP_FEATURES):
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
                start = end
                differs = not other[end]

    cdef void adjust_word(self, const Gap* end, Py_ssize_t length, int32_t change) noexcept nogil:
        cdef int i
        if length > SCORED:
            self.adjust(long_word_slot(self.shift), change)
            return
        cdef WordSlots slots = word_slots(end, <int>length, self.shift)
        self.adjust(slots.spelling, WORD_STEP * change)
        for i in range(SHAPE_FEATURES):
            self.adjust(slots.shape[i], change)

    cdef inline void adjust(self, uint32_t slot, int32_t change) noexcept nogil:
        self.weights[slot] += change
        self.lags[slot] += change * self.tick

    cdef bytes averages(self, size_t size, int clip):
        """Each weight's mean over all ticks, scaled to a byte."""
        cdef bytearray table = bytearray(size)
        cdef int8_t* scaled = <int8_t*><char*>table
        cdef int64_t* sums = self.lags  # they take the place of the lags
        cdef int64_t largest = 1, magnitude
        cdef size_t i
        for i in range(size):
            sums[i] = self.weights[i] * (self.tick + 1) - self.lags[i]
            largest = max(largest, llabs(sums[i]))
        for i in range(size):
            magnitude = min(INT8_MAX, rounded_quotient(INT8_MAX * clip * llabs(sums[i]), largest))
            scaled[i] = <int8_t>(magnitude if sums[i] > 0 else -magnitude)
        return bytes(table)


cdef inline int64_t rounded_quotient(int64_t dividend, int64_t divisor) noexcept nogil:
    return (2 * dividend + divisor) // (2 * divisor)


cdef inline uint64_t scramble(uint64_t counter) noexcept nogil:
    """A number that looks random, and is the same on every machine."""
    return mix(mix(counter, GOLDEN_RATIO), 0xB7E151628AED2A6BULL)
