"""Tables of rows beside `row_oracle.py`. Random weights make every feature count."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from leantok import Dictionary
from leantok.words.learned.ngrams.engine import RowEngine
from leantok.words.learned.ngrams.learning import Examples
from leantok.words.learned.ngrams.perceptron import Perceptron
from leantok.words.learned.ngrams.table import ROW, WAYS, Rows, keys_of, pack, ways_of
from leantok.words.lexicon.lexicon import Lexicon
from leantok.words.tokens import Cutter
from tests.words.learned import row_oracle as oracle

WORDS = {
    "北京": 5000,
    "北京大学": 3,
    "大学": 70,
    "大": 10**9,
    "大学生": 600,
    "学生": 1,
    "京大学生北京": 9,
    "大" * 7: 80,
}
PIECES = [*WORDS, *"北京学生三あアー𠮷。「", "a", "Zoo", "1", "3.14159", " "]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
BUCKETS = 101


def random_table(features, seed, spread):
    """A table with most of `features`."""
    rng = np.random.default_rng(seed)
    keys = np.unique(keys_of(np.array(list(features)).ravel(), BUCKETS))
    keys = keys[(ways_of(keys) < WAYS) & (rng.random(len(keys)) < 0.9)]
    return pack(Rows(keys, rng.integers(-spread, spread + 1, (len(keys), ROW))), BUCKETS)


@given(TEXTS, st.sampled_from([None, WORDS]), st.integers(0, 9), st.sampled_from([0, 1, 63]))
def test_cuts_equal_the_oracles_with_any_weights(text, words, seed, spread):
    table = random_table(oracle.features_of(oracle.UNIT.findall(text), words), seed, spread)
    engine = RowEngine(table, words and Lexicon(Dictionary.build(words)))
    assert Cutter(engine).segment(text) == oracle.segment(text, words, table)


def test_a_feature_whose_check_is_zero_is_found_in_a_bucket_with_room():
    features = np.array(list(oracle.features_of(["北", "京"], None)))[1].tolist()
    feature, buckets = next((f, n) for n in range(1, 2**17) for f in features if (f * n >> 17) % 2**15 == 0)
    table = pack(Rows(keys_of(np.array([feature]), buckets), np.full((1, ROW), 9)), buckets)
    assert Cutter(RowEngine(table, None)).segment("北京") == ["北", "京"]
    assert Cutter(RowEngine(bytes(32), None)).segment("北京") == ["北京"]


def test_the_perceptron_gives_the_oracles_weights():
    rng = random.Random(0)
    sentences = [rng.choices(PIECES, k=6) for _ in range(20)]
    examples = Examples(sentences, None, BUCKETS)
    weights = np.zeros((len(examples.keys) + 1, ROW), np.int32)
    lags = np.zeros(weights.shape, np.int64)
    Perceptron(examples.units, examples.rows, examples.gold, examples.starts, weights, lags).learn([*range(20)], 2, 9)
    rows = oracle.train(sentences, lambda feature: feature * BUCKETS >> 17, 2, 9)
    assert weights.any()
    assert weights[1:].tolist() == [rows[key] for key in examples.keys.tolist()]
