"""The kernels beside `oracle.py`. Random weights make every feature count, as a trained model's zeros would not."""

import random
from array import array

from hypothesis import given
from hypothesis import strategies as st

from leantok import Dictionary, Segmenter
from leantok.words.learned.engine import LearnedEngine
from leantok.words.learned.features import Weights
from leantok.words.learned.reader import GapReader
from leantok.words.learned.trainer import Trainer
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.tokens import Cutter
from tests.words.learned import oracle

WORDS = {"ตา": 1, "ตาก": 9, "กลม": 70, "ลม": 10**9, "มาก": 600, "มากกว่า": 2, "北京": 5000, "北京大学": 3, "กม" * 5: 80}
PIECES = [*WORDS, *"กมเาิ่์ๆ฿ຂເ中三あア𠮷aZ1๒.,🙂 \t", "กม" * 4]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def reader(words, engine=None):
    return GapReader(Lexicon(Dictionary.build(words)), engine, False)


def random_weights(seed, spread=127):
    return array("b", random.Random(seed).choices(range(-spread, spread + 1), k=1 << 12))


@given(TEXTS, st.integers(0, 9), st.sampled_from([0, 1, 127]))
def test_cuts_equal_the_oracles_with_any_weights(text, seed, spread):
    weights = random_weights(seed, spread)  # a narrow spread makes ties
    assert Cutter(LearnedEngine(reader(WORDS), Weights(weights))).segment(text) == oracle.segment(text, WORDS, weights)


@given(TEXTS)
def test_cuts_equal_the_oracles_over_another_engines_tokens(text):
    weights, jieba = random_weights(0), Segmenter("zh", dictionary=WORDS)
    found = Cutter(LearnedEngine(reader(WORDS, jieba.engine), Weights(weights))).segment(text)
    assert found == oracle.segment(text, WORDS, weights, jieba.segment(text))


def test_cuts_equal_the_oracles_on_real_text(corpus_lines):
    lines = [line.strip()[:150] for line in corpus_lines("th", 8000)]
    words = dict.fromkeys({word for line in lines[::2] for word in Segmenter("th").segment(line)}, 1)
    weights = random_weights(0)
    cut = Cutter(LearnedEngine(reader(words), Weights(weights))).segment
    assert [cut(line) for line in lines] == [oracle.segment(line, words, weights) for line in lines]


def test_training_gives_the_oracles_weights():
    gold = [["ตาก", "ลม", " ", "มาก"], ["ตา", "กลม", "12", "กม" * 4], ["北京", "大学"]]
    trainer = Trainer(reader(WORDS))
    for tokens in gold:
        trainer.add("".join(tokens), {len("".join(tokens[: i + 1])) for i in range(len(tokens))})
    assert array("b", trainer.fit(12)).tolist() == oracle.train(gold, WORDS, 12)
