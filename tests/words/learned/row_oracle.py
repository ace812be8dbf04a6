"""A table of rows and its training in plain Python, for the characters of the tests."""

import struct
from collections import Counter, defaultdict, namedtuple
from itertools import accumulate, pairwise

import regex

UNIT = regex.compile(r"[A-Za-z]+|\d+(?:[.,]\d+)*| +|.\p{M}*")
KINDS = {  # a character has the highest that it matches
    0: ".",
    1: " ",
    2: r"[\p{Ps}\p{Pe}]",
    4: r"\d",
    5: r"\p{L}",
    6: r"\p{Latin}",
    8: r"\p{Han}",
    9: r"\p{Hiragana}",
    10: r"\p{Katakana}",
    12: "[零一二两三四五六七八九十百千万亿億兆]",
}
Unit = namedtuple("Unit", "code kind ranks starting ending")
NOTHING = Unit(0, 0, (0, 0, 0, 0), 0, 0)


def kind_of(text):
    return max(kind for kind, letters in KINDS.items() if regex.match(letters, text))


def code_of(text):
    if text[0].isdecimal():
        return ord("0") + min(len(text), 5)
    if text.isascii() and text.isalpha():
        return ord("A" if text[0].isupper() else "a") + (len(text) > 1)
    return ord(text[0])


def units_of(texts, dictionary):
    """`dictionary` is {word: frequency}, of words with no Latin letter, digit, space or mark."""
    firsts = "".join(text[0] for text in texts)
    ranks = {
        (start, end): min(1 + (frequency.bit_length() - 1) // 3, 7)
        for start in range(len(texts))
        for end in range(start + 1, min(start + 6, len(texts)) + 1)
        if (frequency := (dictionary or {}).get(firsts[start:end]))
    }
    return [
        Unit(
            code_of(text),
            kind_of(text[0]),
            [ranks.get((i, i + length), 0) for length in range(1, 5)],
            max((end - start for start, end in ranks if start == i), default=0),
            max((end - start for start, end in ranks if end == i + 1), default=0),
        )
        for i, text in enumerate(texts)
    ]


def features_of(texts, dictionary):
    """For each unit from -1 to their count, its features."""

    def packed(bits, *values):
        return sum(value << bits * place for place, value in enumerate(values))

    units = [NOTHING] * 3 + units_of(texts, dictionary) + [NOTHING] * 3
    for i in range(2, len(units) - 2):
        far, before, unit, after, _ = around = units[i - 2 : i + 3]
        keys = [
            unit.code,
            packed(21, after.code, unit.code),
            packed(21, after.code, unit.code, before.code),
            packed(4, *(each.kind for each in around)),
        ]
        if dictionary is not None:
            lengths = packed(4, before.ending > 1, min(unit.ending, 3), min(unit.starting, 3), after.starting > 1)
            keys += [
                packed(4, before.ranks[1], unit.ranks[0], unit.ranks[1], before.ranks[2] != 0),
                packed(4, *before.ranks[1:], before.starting, after.starting),
                packed(4, unit.ranks[1], before.ranks[2], far.ranks[3], after.ending, before.ending),
                packed(21, unit.code, lengths),
            ]
        yield [
            (key + 1) * (0x9E3779B97F4A7C15 ^ template * 0xC2B2AE3D27D4EB4E) % 2**64 >> 32
            for template, key in enumerate(keys)
        ]


def row_in(table, feature):
    bucket, check = divmod(feature * (len(table) // 32) >> 17, 2**15)
    for entry in struct.unpack_from("<4Q", table, 32 * bucket):
        if entry >> 49 == check:
            return [((entry >> shift) + 64) % 128 - 64 for shift in range(0, 49, 7)]
    return [0] * 7


def scores_of(features, row_of):
    """Score 2i is for a cut before unit i, and score 2i + 1 for unit i as a word by itself."""
    scores = Counter()
    for i, unit in enumerate(features, -1):
        for feature in unit:
            scores.update(dict(enumerate(row_of(feature), 2 * i - 2)))
    return scores


def forced_cuts(texts):
    return {0, len(texts)} | {i + side for i, text in enumerate(texts) if text.isspace() for side in (0, 1)}


def best_cuts(texts, scores):
    """Of two equal paths, the one that leaves the last gap uncut wins."""
    paths = [(0, [0])]  # the best that leaves the gap uncut, if that is allowed, and then the best that cuts it
    for gap in range(1, len(texts) + 1):
        joined = max(paths, key=lambda path: path[0])
        paths = [(score + scores[2 * gap - 1] * (cuts[-1] == gap - 1), cuts) for score, cuts in paths]
        score, cuts = max(paths, key=lambda path: path[0])
        paths = [joined, (score + scores[2 * gap], [*cuts, gap])][gap in forced_cuts(texts) :]
    return paths[-1][1]


def segment(text, dictionary, table):
    texts = UNIT.findall(text)
    cuts = best_cuts(texts, scores_of(features_of(texts, dictionary), lambda feature: row_in(table, feature)))
    return ["".join(texts[start:end]) for start, end in pairwise(cuts)]


def train(sentences, key_of, step, handicap):
    """A structured perceptron with a margin, once through `sentences`. Returns the last row of each key."""
    rows = defaultdict(lambda: [0] * 7)
    for tokens in sentences:
        texts, ends = UNIT.findall("".join(tokens)), set(accumulate(map(len, tokens)))
        gold = {gap for gap, end in enumerate(accumulate(map(len, texts)), 1) if end in ends} | forced_cuts(texts)
        keys = [list(map(key_of, unit)) for unit in features_of(texts, None)]
        scores = scores_of(keys, rows.__getitem__)
        scores.update({2 * gap: -handicap if gap in gold else handicap for gap in range(len(texts))})
        for cuts, change in (gold, step), (set(best_cuts(texts, scores)), -step):
            earned = {2 * gap for gap in cuts} | {2 * gap + 1 for gap in cuts if gap + 1 in cuts}
            for i, unit in enumerate(keys, -1):
                for key in unit:
                    for column in range(7):
                        rows[key][column] += change * (2 * i - 2 + column in earned)
    return rows
