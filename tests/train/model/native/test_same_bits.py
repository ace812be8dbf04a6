"""The hashes here are part of the format: every processor must give them, in every later version."""

import hashlib
import math
import sys
from array import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import leantok
from leantok_train import TrainConfig, fit, verify
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import Load, Update, open_backend
from leantok_train.model.draws import integers
from leantok_train.model.native import arena, elementary
from tests.conftest import ROOT
from tests.train.model.native.shapes import CASES, example
from tests.train.tiny import TINY

KERNELS_SHA256 = "ea3aff514b6c42078dcaac8f622ed1f776d54d3a8efc50d1c1357959d12fa24c"
RUN_SHA256 = "77d033863d52538913cd4200b0424e42bcc4ece2c9e273734bf9339c11d95035"


def learner_for(shape, weights, length):
    learner = open_backend("native").learner(shape, TrainConfig(), Load(length, 1, 1))
    for name, weight in weights.items():
        learner.write(name, weight)
    return learner


def apart(groups):
    """A block for each part of the arena, so that AddressSanitizer sees a step past the end of any."""
    return [{name: np.zeros(count, np.float32).data for name, count in group.items()} for group in groups], 0


def test_odd_shapes_give_the_kept_gradients_updates_and_logits(simd, monkeypatch):
    monkeypatch.setattr(arena, "allocate", apart)
    state = hashlib.sha256()
    for case in CASES:
        shape, weights, (ids, labels) = example(case)
        learner = learner_for(shape, weights, ids.shape[1])
        term = learner.gradients((ids, labels))
        for name in weights:
            learner.update(term, Update(3, 0.01, 7.0), name)
            state.update(learner.read(name).tobytes() + array("d", [learner.squared_norm(term, name)]).tobytes())
        predictor = open_backend("native").predictor(shape, weights, 20, range(shape.vocab_size))
        state.update(b"".join(term) + predictor.logits_after(ids[0, :20].tolist()))
    assert state.hexdigest() == KERNELS_SHA256


@pytest.mark.usefixtures("no_plot")
@pytest.mark.parametrize("threads", [1, 3])
def test_a_short_run_gives_the_kept_weights(simd, threads, tmp_path):
    (tmp_path / "tokens.bin").write_bytes(array("H", [draw % 97 for draw in integers(0, "tokens", 999)]))
    tokenizer = leantok.train_bpe(["a"], 256)
    assert (
        fit(tmp_path / "tokens.bin", tokenizer, tmp_path / "run", config=TINY, steps=8, threads=threads).sha256
        == RUN_SHA256
    )


def test_a_kept_run_replays(simd):
    verdict = verify(ROOT / "tests/formats/run-v1-native", replay=True)
    assert verdict and "steps 0 to 2" in verdict.message


def test_a_caller_that_takes_subnormal_numbers_for_zero_changes_nothing():
    torch = pytest.importorskip("torch")

    def halved(number):
        return array("d", [number / 2]).tobytes()

    expected = halved(sys.float_info.min)
    torch.set_flush_denormal(True)
    try:
        with Workers(open_backend("native"), 1) as workers:
            assert [halved(sys.float_info.min), *workers.each(halved, [sys.float_info.min])] == [expected] * 2
        assert halved(sys.float_info.min) == bytes(8)
    finally:
        torch.set_flush_denormal(False)


@given(st.floats(-600, 600), st.floats(1e-300, 1e300))
def test_our_elementary_functions_are_near_the_maths_librarys(x, positive):
    ours = elementary.exp(x), elementary.log(positive), elementary.power(positive, x / 600)
    assert ours == pytest.approx((math.exp(x), math.log(positive), positive ** (x / 600)), rel=1e-12, abs=0)
    assert (elementary.sin(x), elementary.cos(x)) == pytest.approx((math.sin(x), math.cos(x)), abs=1e-12)


@pytest.mark.parametrize(
    ("ids", "labels", "cause"),
    [
        ([[37]], [[0]], "ID 37"),
        ([[-1]], [[0]], "ID -1"),
        ([[0]], [[37]], "ID 37"),
        ([[0] * 17], [[0] * 17], "17 tokens"),
        ([[0, 0]], [[0]], "one shape"),
    ],
)
def test_the_kernels_refuse_what_they_have_no_room_for(ids, labels, cause):
    shape, weights, _ = example("odd")
    with pytest.raises(ValueError, match=cause):
        learner_for(shape, weights, 16).loss((np.array(ids, np.int64), np.array(labels, np.int64)))


@pytest.mark.parametrize(("ids", "cause"), [([37], "ID 37"), ([], "0 tokens"), ([0] * 5, "context of 4")])
def test_so_does_the_decoder(ids, cause):
    shape, weights, _ = example("odd")
    with pytest.raises(ValueError, match=cause):
        open_backend("native").predictor(shape, weights, 4, range(37)).logits_after(ids)
