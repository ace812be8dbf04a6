"""Random text that tries a splitter hard."""

import random

# Some of every class that a pattern tells apart, in every UTF-8 width.
PIECES = [
    *"abzAZstmdSlLvrReEſ'''   \n\n\r\t\v\x85\xa0\u1680\u3000\u2028//.,!_$(|…。\x1c\0\x7f\u200b\u200d▁▁",
    *"01239٣๓½Ⅷ𝟘éÉǅʰกขเาั้ิ่๏฿中一䷀한가ぁ，\u0301ाक🙂𐐀𐐨𠀀〇々⺀\U00016ff0龙龥龦・゛ー\u3099\u3040\u088f\u2e4f",
    *["'ll", "'VE", "'re", "\r\n", "12345", "word", "ภาษาไทย", "汉字" * 12, " " * 70],
]


def random_texts(seed, count, sizes=(0, 4, 12, 40, 90)):
    """Few pieces at a time make the long runs and repeated neighbours that reach every rule of the SIMD path."""
    rng = random.Random(seed)
    return ["".join(rng.choices(rng.sample(PIECES, rng.randint(1, 7)), k=rng.choice(sizes))) for _ in range(count)]
