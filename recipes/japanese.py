"""Japanese learns from UD Japanese-GSD and from UniDic's cut of running text, which has nearly the same standard."""

import re

import unidic_lite

from leantok import Segmenter, SegmenterModel
from recipes.data import Data
from recipes.student import student

SENTENCE = re.compile(r"[^。]*。|[^。]+")
DOTTED = re.compile("・|[^・]+")  # MeCab keeps a name that it does not know whole, dots and all; the treebank does not
GOLD_REPEATS = 3


def labelled(data: Data) -> list[list[str]]:
    teacher = Segmenter("ja", dictionary=unidic_lite.DICDIR)
    sentences = dict.fromkeys(sentence for line in data.corpus("ja") for sentence in SENTENCE.findall(line))
    return [[part for word in teacher.segment(text) for part in DOTTED.findall(word)] for text in sentences]


def make(data: Data) -> SegmenterModel:
    return student("ja", data.gold("ja-gsd-train"), GOLD_REPEATS, labelled(data))
