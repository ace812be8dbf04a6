"""A line with no space is encoded a batch at a time, and keeps its IDs."""

import functools
import random
import re
from array import array

import pytest

from leantok import Tokenizer
from leantok.subword.steps.splitters.patterns import PATTERNS
from tests import vocabularies
from tests.subword.oracles import random_merges

BATCH = 8000  # bytes


def in_batches(tok, text):
    """The IDs, and the size of the largest batch."""
    batches = list(tok.batches([text], BATCH, 4, None))
    ids = array("I", b"".join(tok.encode_block(batch, 4, None)[0] for batch in batches))
    return ids.tolist(), max(len(batch.data) for batch in batches)


@functools.cache
def published(name):
    return Tokenizer.load(vocabularies.hub_file(name, "tokenizer.json"))


@pytest.mark.parametrize("name", ["google-t5/t5-small", "google-bert/bert-base-uncased", "openai-community/gpt2"])
@pytest.mark.parametrize("letters", ["ก-ฮะ-ูเ-์", "一-龥"], ids=["Thai", "Han"])
def test_each_model_streams_it(name, letters, sample_lines):
    text = re.sub(f"[^{letters}]", "", "".join(sample_lines))
    text *= 15 * BATCH // len(text.encode()) + 1
    ids, largest = in_batches(published(name), text)
    assert ids == published(name).encode(text)
    assert largest < 4 * BATCH


@pytest.mark.parametrize("pattern", PATTERNS)
def test_no_pattern_lets_a_cut_change_the_ids(pattern):
    chance = random.Random(0)
    runs = ["ab", "AB", "中文", "กั้", "ก่aB'l", "12", "!?", "éa", "中カ"]
    merged = [left + right for left, right in random_merges("".join(runs), 120, seed=0)]
    tokens = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *merged])
    tok = Tokenizer.from_ranks({token: rank for rank, token in enumerate(tokens)}, pattern=pattern)
    lengths = 1, 2, 3, BATCH
    text = "".join("".join(chance.choices(chance.choice(runs), k=chance.choice(lengths))) for _ in range(100))
    assert in_batches(tok, text)[0] == tok.encode(text)
