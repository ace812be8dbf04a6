"""A tiny compiled MeCab dictionary, for tests and fuzzing that change its files."""

import struct
from pathlib import Path

CONTEXTS = 2
WORDS = {"猫": "名詞,cat", "子猫": '名詞,"kitten, young"', "が": "助詞,*", "だ": "助動詞,*"}
CLASSES = {"DEFAULT": "名詞,*", "SPACE": "記号,*"}


def word_file(words):
    """sys.dic or unk.dic: a double array in which each state has 257 slots to itself, the entries, the features."""
    slots, states, entries, features = {0: (1, 0)}, {b"": 1}, b"", b""
    for number, (word, description) in enumerate(words.items()):
        key = word.encode()
        for i, byte in enumerate(key):
            state = states[key[:i]]
            slots[state + byte + 1] = states.setdefault(key[: i + 1], 1 + 257 * len(states)), state
        slots[states[key]] = ~(number << 8 | 1), states[key]
        entries += struct.pack("<HHHhII", 1, 1, number, 100, len(features), 0)
        features += description.encode() + b"\0"
    units = b"".join(struct.pack("<iI", *slots.get(i, (0, 0))) for i in range(max(slots) + 1))
    size = 72 + len(units) + len(entries) + len(features)
    shape = len(words), CONTEXTS, CONTEXTS, len(units), len(entries), len(features)
    return struct.pack("<10I32s", size ^ 0xEF718F77, 102, 0, *shape, 0, b"utf8") + units + entries + features


def dictionary_files(settings=b""):
    grouped = 1 << 30
    other, space = struct.pack("<I", grouped | 1), struct.pack("<I", grouped | 1 << 18 | 2)
    return {
        "sys.dic": word_file(WORDS),
        "unk.dic": word_file(CLASSES),
        "matrix.bin": struct.pack("<HH", CONTEXTS, CONTEXTS) + bytes(2 * CONTEXTS**2),
        "char.bin": struct.pack("<I32s32s", 2, *map(str.encode, CLASSES)) + other * 32 + space + other * (0xFFFF - 33),
        "dicrc": settings,
    }


def write_dictionary(folder, settings=b""):
    Path(folder).mkdir(exist_ok=True)
    for name, content in dictionary_files(settings).items():
        Path(folder, name).write_bytes(content)
