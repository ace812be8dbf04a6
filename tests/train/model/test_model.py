import hashlib
from functools import partial

import numpy as np
import pytest
import torch

from leantok_train import Llama, LlamaConfig
from leantok_train.model.draws import bell_curve, integers
from leantok_train.model.pytorch.llama import RMSNorm, for_each_query_head
from tests.train.tiny import SHAPE

CONFIG = LlamaConfig(50, max_position_embeddings=16, tie_word_embeddings=False, **SHAPE)
IDS = torch.arange(24).view(2, 12) * 7 % 50


def test_initialising_again_resets_every_parameter_in_place():
    model = Llama(CONFIG, seed=1)
    before = list(model.parameters())
    for parameter in before:
        parameter.data.add_(1)
    model.initialize(2)
    assert all(old is new for old, new in zip(before, model.parameters(), strict=True))
    torch.testing.assert_close(model.state_dict(), Llama(CONFIG, seed=2).state_dict(), rtol=0, atol=0)
    assert not torch.equal(model.output_weight, Llama(CONFIG, seed=1).output_weight)


def test_a_stream_can_be_entered_anywhere():
    whole = integers(5, "batches", 20)
    assert all(np.array_equal(integers(5, "batches", 7, start), whole[start : start + 7]) for start in range(13))


def test_draws_are_numpys_philox():
    key = int.from_bytes(hashlib.sha256(b"5:batches").digest()[:16], "little")
    assert integers(5, "batches", 99).tolist() == np.random.Philox(key=key).random_raw(99).tolist()


def test_draws_never_change():
    assert integers(0, "batches", 2).tolist() == [673544009681290096, 13194648575296379030]


def test_initial_weights_have_the_spread_asked_for():
    values = np.asarray(bell_curve(0, "weight", 100_000, 0.02))
    assert (values.mean(), values.std()) == pytest.approx((0, 0.02), abs=2e-4)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_norm_computes_in_float32_and_returns_the_input_dtype(dtype):
    x = torch.tensor([[3000.0, -4000.0]], dtype=dtype)  # the squares overflow float16
    expected = x.double() / x.double().square().mean().sqrt()
    torch.testing.assert_close(RMSNorm(2)(x), expected.to(dtype))


def test_the_cache_gives_the_logits_of_one_pass():
    model, cache = Llama(CONFIG), {}
    pieces = [model(piece, cache) for piece in IDS.split([5, 1, 4, 1, 1], dim=1)]
    torch.testing.assert_close(torch.cat(pieces, dim=1), model(IDS))


def test_a_copy_of_the_keys_for_each_query_head_is_grouped_attention():
    q, k, v = torch.randn(2, 6, 5, 4), torch.randn(2, 2, 5, 4), torch.randn(2, 2, 5, 4)
    attend = partial(torch.nn.functional.scaled_dot_product_attention, is_causal=True)
    copied = attend(q, for_each_query_head(k, 3), for_each_query_head(v, 3))
    torch.testing.assert_close(copied, attend(q, k, v, enable_gqa=True))


def test_a_sequence_past_the_maximum_is_refused_with_or_without_a_cache():
    model, cache = Llama(CONFIG), {}
    with pytest.raises(ValueError, match="24 tokens"):
        model(IDS.view(1, -1))
    model(IDS, cache)
    with pytest.raises(ValueError, match="17 tokens"):
        model(IDS[:, :5], cache)


@pytest.mark.parametrize("bad", [-1, 50])
def test_an_id_outside_the_vocabulary_is_named(bad):
    with pytest.raises(ValueError, match=f"ID {bad} "):
        Llama(CONFIG)(torch.tensor([[1, bad]]))
