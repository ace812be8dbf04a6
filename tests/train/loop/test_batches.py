import math

import numpy as np
import pytest

from leantok.corpus.token_files.reading import TokenFile
from leantok_train import TrainConfig
from leantok_train.loop.batches import TokenWindows, unigram_entropy


def token_file(folder, ids):
    np.array(ids, "<u2").tofile(folder / "tokens.bin")
    return TokenFile.open(folder / "tokens.bin", vocab_size=256)


def windows(folder, count, **settings):
    return TokenWindows(token_file(folder, range(count)), None, TrainConfig(**settings))


def test_a_batch_can_start_at_every_offset_that_reaches_no_held_out_token(tmp_path):
    source = windows(tmp_path, 40, seq_len=4, validation_fraction=0.25)
    parts = [part for step in range(50) for part in source.batch(step)]
    assert {int(row[0]) for ids, _ in parts for row in ids.tolist()} == set(range(26))
    assert all(np.array_equal(np.add(ids, 1), labels) for ids, labels in parts)
    held = [int(label) for _, labels in source.held_out() for label in np.ravel(labels)]
    assert len(held) == len(set(held)) == 8
    assert min(held) > 30


def test_exactly_one_window_of_data_trains_with_nothing_held_out(tmp_path):
    source = windows(tmp_path, 101, seq_len=100)
    assert all(row == list(range(100)) for ids, _ in source.batch(3) for row in ids.tolist())
    assert source.held_out() == []


def test_unigram_entropy(tmp_path):
    assert unigram_entropy(token_file(tmp_path, [7, 7, 9, 200] * 50_000), 256) == pytest.approx(1.5 * math.log(2))
