"""Seeded random texts from the characters and words at which the engines' rules branch."""

import random

THAI_LETTERS = [*"กขรวยอหเแโใไะัาำิีึืุู็่้์ๆฯๅํ|"]
THAI_PIECES = [*THAI_LETTERS, "ตา", "ตาก", "กลม", "ลม", "การ", "มา", "มาก", "กว่า", "เรียน", "ก.", "พ.ศ.", "ต่าง ๆ"]
THAI_PIECES += [*"  \t\r\n\r\n-aZ@.,:.,:0129๑๒٣５é中\0\ud800\ufeff\u3000\u00a0😀\U0001d7ce", "1,2", "3:4", "5.6"]
CHINESE_PIECES = [
    *"的了是在中国人大学生上一不我他北京杭研丂龥鿕鿖㐀囧龘",
    "中国",
    "大学",
    "研究生",
    "生命",
    "长江大桥",
    "T恤",
    "C++",
]
CHINESE_PIECES += [*" \t\r\n\r\n+#&._%-..aZ0129５，。é\0\ud800\ufeff\u3000😀", "3.14", "AT&T"]


def texts(pieces, count, longest=24, seed=0):
    """Each text draws on a few of `pieces`, so that rare neighbours meet often."""
    generator = random.Random(seed)
    for _ in range(count):
        few = generator.sample(pieces, generator.randint(1, min(len(pieces), 12)))
        yield "".join(generator.choices(few, k=generator.randint(1, longest)))
