"""The learned engine and its training in plain Python: slow, with no packed record, prefetch or lookahead.

It knows the characters of the tests, not all of Unicode: of grapheme clusters, only that marks join.
"""

import unicodedata
from itertools import accumulate, pairwise

import regex

MASK, GOLDEN, EULER = 2**64 - 1, 0x9E3779B97F4A7C15, 0xB7E151628AED2A6B
CLASSES = [  # a class's number is its place here; a character has the last one that it matches
    r"[\s\0]",
    r"[^\p{L}\p{M}\s\0]",
    r"\p{Emoji_Presentation}",
    r"\d",
    r"\p{Lu}",
    r"\p{Ll}",
    r"[\p{Lo}\p{Lm}]",
    r"\p{M}",
    r"[่-๋່-໋]",
    r"[ก-ฮກ-ຮ]",
    r"[เ-ไເ-ໄ]",
    r"[ะาำๅະາຳ]",
    r"[ฯๆຯໆ]",
    r"[〇零一二两兩三四五六七八九十百千万萬亿億]",
    r"\p{Hiragana}",
    r"\p{Katakana}",
]
BLANK, FIGURE, WESTERN, THAI = 0, 3, {3, 4, 5}, {9, 10, 11, 12}
CONSONANT, VOWEL_BEFORE, VOWEL_AFTER = CLASSES[9:12]
CLUSTER = regex.compile(
    rf"(?:{CONSONANT}|{VOWEL_BEFORE}|{VOWEL_AFTER})"
    rf"(?:\p{{M}}|{VOWEL_AFTER}|(?<={VOWEL_BEFORE}){CONSONANT}|{CONSONANT}(?=์))*"
    r"|(?:\p{Latin}\p{M}*)+|\d\p{M}*(?:[.,:]?\d\p{M}*)*|\s\p{M}*\s*|.\p{M}*"
)
SCORED = 6


def class_of(character):
    if unicodedata.category(character) == "Cc" and character not in "\0\t":
        raise ValueError(f"the oracle does not know {character!r}")
    return max(number for number, pattern in enumerate(CLASSES) if regex.match(pattern, character))


def code_of(character):
    return {BLANK: 0, FIGURE: ord("0")}.get(class_of(character), (ord(character) ^ ord(character) >> 16 << 11) & 0xFFFF)


def mix(a, b):
    return (a * b >> 64) ^ (a * b & MASK)


def cluster_hash(cluster):
    total = 0
    for character in cluster:
        total = (total + code_of(character)) * GOLDEN & MASK
    return mix(total, EULER)


def pair(first, second):
    return (first * 0xA0761D6478BD642F + second) & MASK


def packed(values, bits):
    return sum(value << bits * place for place, value in enumerate(values))


class Line:
    """A line under a dictionary of {word: frequency}. Gap i follows cluster i, and a stretch is (start, end) in gaps.

    `tokens` is the dictionary engine's cut, if there is one, and `bits` the size of a slot.
    """

    def __init__(self, text, dictionary, bits, tokens=None):
        self.text, self.shift = text, 64 - bits
        self.clusters = CLUSTER.findall(text)
        self.hashes = [cluster_hash(cluster) for cluster in self.clusters]
        self.offsets = [0, *accumulate(map(len, self.clusters))]
        self.count = len(self.clusters)
        self.ranks = {
            (start, end): min(1 + (frequency.bit_length() - 1) // 3, 7)
            for start in range(self.count)
            for end in range(start + 1, self.count + 1)
            if (frequency := dictionary.get(text[self.offsets[start] : self.offsets[end]]))
        }
        if tokens is None:
            self.cuts = self.fewest_words()
        else:
            ends = {0, *accumulate(map(len, tokens))}
            self.cuts = {gap for gap, offset in enumerate(self.offsets) if offset in ends}
        self.forced = {self.count}
        for gap, kinds in enumerate(pairwise(class_of(cluster[0]) for cluster in self.clusters), 1):
            if BLANK in kinds or (WESTERN & {*kinds} and THAI & {*kinds}):
                self.forced.add(gap)

    def fewest_words(self):
        """Of the words past 8 clusters, only the longest that ends at a gap takes part."""
        best = [(0, 0, 0)]  # cost, minus the length of the last word, start
        for end in range(1, self.count + 1):
            starts = [start for start in range(end) if self.rank(start, end)]
            words = [(best[start][0] + 2, start - end, start) for start in starts]
            best.append(min([(best[-1][0] + 5, 0, end - 1), *words]))
        cuts = [self.count]
        while cuts[-1]:
            cuts.append(best[cuts[-1]][2])
        return set(cuts)

    def rank(self, start, end):
        if end - start <= 8:
            return self.ranks.get((start, end), 0)
        return int(start == min((first for first, last in self.ranks if last == end), default=None))

    def hash(self, start, end):
        total = 0
        for cluster in self.hashes[start:end]:
            total = (total * 0xD6E8FEB86659FD93 + cluster) & MASK
        return total

    def slot(self, template, key=0):
        return ((key + 1) * (GOLDEN ^ template * 0xC2B2AE3D27D4EB4E) & MASK) >> self.shift

    def row(self, start, end):
        return self.hash(start, end) >> self.shift

    def cluster_row(self, start):
        return self.slot(5, self.hashes[start])

    def left(self, gap):
        return max((cut for cut in self.cuts if cut < gap), default=gap), gap

    def right(self, gap):
        return gap, min((cut for cut in self.cuts if cut > gap), default=gap)

    def gap_slots(self, gap):
        """The 28 features of a cut at `gap`."""
        slot, row, cut = self.slot, self.row, int(gap in self.cuts)

        def length(stretch):
            return min(stretch[1] - stretch[0], 6)

        def lengths(before, after):
            return cut + 2 * length(before) + 16 * length(after)

        around = f"  {self.text}  "[self.offsets[gap] :][:4]
        codes, classes = [code_of(letter) for letter in around], [class_of(letter) for letter in around]
        inner = packed(classes[1:3], 4)
        before, after = self.cluster_row(gap - 1), self.cluster_row(gap)
        ending = min((word for word in self.ranks if word[1] == gap), default=(gap, gap))
        starting = max((word for word in self.ranks if word[0] == gap), default=(gap, gap))
        spanning = min(
            (word for word in self.ranks if word[0] < gap < word[1]),
            key=lambda word: (self.offsets[word[1]] - self.offsets[word[0]], word[0]),
            default=(gap, gap),
        )
        left, right = self.left(gap), self.right(gap)
        far_left, far_right = self.left(left[0]), self.right(right[1])
        return [
            slot(2, packed(codes[1:3], 16)),
            slot(3, packed(codes[:3], 16)),
            slot(4, packed(codes[1:], 16)),
            slot(7, pair(self.hashes[gap - 1], self.hashes[gap])),
            slot(13, packed([self.hash(*starting) >> 32, self.hash(*ending) >> 32], 32)),
            slot(18, pair(self.hash(*left), self.hash(*right))) ^ cut,
            slot(25, pair(self.hash(*far_left), self.hash(*left))) ^ cut,
            slot(26, pair(self.hash(*right), self.hash(*far_right))) ^ cut,
            slot(0) ^ 2 * inner + cut,
            slot(1, packed([classes[0], 0, 0, classes[3]], 4)) ^ inner,
            slot(27, packed([a == b for a, b in pairwise(codes)], 1)) ^ 2 * inner + cut,
            before,
            after ^ 16,
            slot(8) ^ lengths(ending, starting),
            slot(9) ^ lengths((spanning[0], gap), (gap, spanning[1])),
            row(*ending) ^ 28,
            row(*starting) ^ 29,
            row(*spanning) ^ 59 + length((spanning[0], gap)),
            slot(14, self.rank(*left) + 8 * self.rank(*right)) ^ lengths(left, right),
            slot(15, 0 if cut else self.rank(left[0], right[1])) ^ lengths(left, right),
            row(*left) ^ cut,
            row(*right) ^ 32 + cut,
            before ^ 2 * length(left) + cut,
            after ^ 16 + 2 * length(right) + cut,
            row(*left) ^ 4 * length(right) + 2 * bool(self.rank(*right)) + cut,
            row(*right) ^ 32 + 4 * length(left) + 2 * bool(self.rank(*left)) + cut,
            row(*far_left) ^ 2 + cut,
            row(*far_right) ^ 34 + cut,
        ]

    def word_slots(self, start, end):
        """The features of a word. Of four, the first is its spelling."""
        if end - start > SCORED:
            return [self.slot(36)]
        shape = 2 * (end - start) + 16 * self.rank(start, end)
        inner = sum(gap in self.cuts for gap in range(start + 1, end))
        return [
            self.row(start, end) ^ 30,
            self.slot(33) ^ 16 * shape + 4 * inner + 2 * (end in self.cuts) + (start in self.cuts),
            self.cluster_row(start) ^ 32 + shape,
            self.cluster_row(end - 1) ^ 33 + shape,
        ]

    def best_cuts(self, weights, handicap=lambda gap: 0):
        """The gaps of the highest-scoring segmentation. Of equal last words a long one wins, then the shortest."""
        best = [(0, [0])]
        for end in range(1, self.count + 1):
            floor = max((gap for gap in self.forced if gap < end), default=0)
            cut = 0 if end in self.forced else sum(weights[slot] for slot in self.gap_slots(end)) + handicap(end)
            starts = [*range(floor, end - SCORED), *reversed(range(max(floor, end - SCORED), end))]
            scores = [best[start][0] + sum(weights[slot] for slot in self.word_slots(start, end)) for start in starts]
            best.append((max(scores) + cut, [*best[starts[scores.index(max(scores))]][1], end]))
        return best[-1][1]


def segment(text, dictionary, weights, tokens=None):
    line = Line(text, dictionary, len(weights).bit_length() - 1, tokens)
    return [text[line.offsets[start] : line.offsets[end]] for start, end in pairwise(line.best_cuts(weights))]


def train(gold, dictionary, bits):
    """An averaged structured perceptron with a margin: four runs of ten epochs. Returns signed bytes."""
    examples = []
    for tokens in gold:
        line, ends = Line("".join(tokens), dictionary, bits), {0, *accumulate(map(len, tokens))}
        examples.append((line, {gap for gap, offset in enumerate(line.offsets) if offset in ends} | line.forced))
    sums, tick = [0] * 2**bits, 0
    for run in range(4):
        weights = [0] * 2**bits
        for step in range(10 * len(examples)):
            tick, i = tick + 1, step % len(examples)
            drawn = i + mix(mix(tick, GOLDEN), EULER) % (len(examples) - i)
            examples[i], examples[drawn] = examples[drawn], examples[i]
            learn(weights, *examples[i])
            if run == 3 or step < 10 * len(examples) - 1:  # a run's last tick counts for the zeros that follow it
                sums = [total + weight for total, weight in zip(sums, weights, strict=True)]
    largest = max(1, *map(abs, sums))
    return [(1 if total > 0 else -1) * min(127, (4 * 127 * abs(total) + largest) // (2 * largest)) for total in sums]


def learn(weights, line, gold):
    guess = set(line.best_cuts(weights, lambda gap: -60 if gap in gold else 60))
    for cuts, other, change in (gold, guess, 1), (guess, gold, -1):
        for gap in cuts - other:
            for slot in line.gap_slots(gap):
                weights[slot] += change
        for start, end in set(pairwise(sorted(cuts))) - set(pairwise(sorted(other))):
            for place, slot in enumerate(line.word_slots(start, end)):
                weights[slot] += 4 * change if place == 0 and end - start <= SCORED else change
