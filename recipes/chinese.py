"""Chinese learns from UD Chinese-GSD in both scripts, and from a transformer's cut of running text."""

import random

from leantok import SegmenterModel
from recipes.chinese_teacher import Teacher, sentences
from recipes.data import Data
from recipes.student import student

GOLD_REPEATS = 3
LABELLED = 73_728  # sentences, about half of the corpus: the teacher's time sets this, not the table's size


def make(data: Data) -> SegmenterModel:
    scripts = [data.gold("zh-gsd-train"), data.gold("zh-hant-gsd-train")]
    teacher = Teacher()
    teacher.learn(scripts)
    texts = sentences(data.corpus("zh"))
    random.Random(0).shuffle(texts)
    return student("zh", [*scripts[0], *scripts[1]], GOLD_REPEATS, list(teacher.cut(texts[:LABELLED])))
