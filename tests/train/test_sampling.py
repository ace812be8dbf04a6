from collections import Counter

import pytest
import torch

from leantok_train import Llama, LlamaConfig, generate
from leantok_train.sampling import Sampler, sample
from tests.train.tiny import SHAPE

LOGITS = torch.tensor([0.1, 0.5, 0.15, 0.25]).log()


@pytest.fixture(scope="module")
def model():
    model = Llama(LlamaConfig(40, max_position_embeddings=16, tie_word_embeddings=False, **SHAPE))
    for parameter in model.parameters():
        parameter.data *= 5  # so that the context decides
    return model


@pytest.mark.parametrize(
    ("sampler", "shares"),
    [
        (Sampler(1), {0: 0.1, 1: 0.5, 2: 0.15, 3: 0.25}),
        (Sampler(0), {1: 1}),
        (Sampler(1e-300), {1: 1}),
        (Sampler(0.5, top_k=2), {1: 0.8, 3: 0.2}),
        (Sampler(1, top_p=0.7), {1: 2 / 3, 3: 1 / 3}),
        (Sampler(1, top_p=0.01), {1: 1}),
    ],
)
def test_tokens_are_drawn_in_their_shares(sampler, shares):
    counts = Counter(sampler.pick(LOGITS, position) for position in range(1000))
    assert {token: count / 1000 for token, count in counts.items()} == pytest.approx(shares, abs=0.04)


def test_greedy_sampling_with_the_cache_equals_recomputing_every_position(model):
    ids = [3, 1, 4]
    for _ in range(12):
        ids.append(int(model(torch.tensor([ids]))[0, -1].argmax()))
    assert list(sample(model, ids[:3], Sampler(0), max_tokens=12, context=16, active_ids=range(40))) == ids[3:]


def test_sampling_keeps_to_the_active_ids_past_the_context_and_ends_at_a_stop_id(model):
    options = {"max_tokens": 60, "context": 16, "active_ids": [2, 11, 39]}
    tokens = list(sample(model, [1] * 30, Sampler(5), **options))
    assert len(tokens) == 60 and set(tokens) == {2, 11, 39}
    assert list(sample(model, [1] * 30, Sampler(5), stop_ids=[11], **options)) == tokens[: tokens.index(11)]


def test_the_seed_decides_the_text(fitted):
    first, again, other = ("".join(generate(fitted.folder, "ภาษา", max_tokens=20, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_callers_settings_hold_between_pieces(fitted):
    threads = torch.get_num_threads()
    pieces = generate(fitted.folder)
    assert next(pieces)
    assert torch.is_grad_enabled() and torch.get_num_threads() == threads


@pytest.mark.parametrize("mistake", [{"temperature": -1}, {"top_p": 0}, {"top_k": -1}, {"chat": True}, {"mode": "x"}])
def test_a_mistake_is_refused_at_the_call(fitted, mistake):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        generate(fitted.folder, "a", **mistake)
