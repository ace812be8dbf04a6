import math
from array import array
from collections import Counter
from itertools import accumulate

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import leantok
from leantok_train import Llama, LlamaConfig, fit, generate
from leantok_train.infer.picking import drawn
from leantok_train.infer.sampling import Sampler, sample
from leantok_train.model.backend import open_backend
from tests.train.tiny import SHAPE, TINY

LOGITS = memoryview(array("f", map(math.log, [0.1, 0.5, 0.15, 0.25])))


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


@given(st.lists(st.sampled_from([0, 0, -100]), min_size=1, max_size=40), st.integers(0, 9), st.data())
def test_selecting_gives_what_sorting_gives(logits, top_k, data):
    order = sorted(range(len(logits)), key=lambda index: -logits[index])[: top_k or None]
    reached = list(accumulate(logits[index] == max(logits) for index in order))
    place = data.draw(st.integers(1, reached[-1]))
    assert drawn(memoryview(array("f", logits)), 1, top_k, 1, (place - 0.5) / reached[-1]) == order[place - 1]


def sampled(backend, model, prompt, sampler, active_ids, **options):
    weights = {name: weight.numpy().data for name, weight in model.state_dict().items()}
    predictor = open_backend(backend).predictor(model.config, weights, 16, active_ids)
    return list(sample(predictor, prompt, sampler, context=16, active_ids=active_ids, **options))


def test_greedy_sampling_with_the_cache_equals_recomputing_every_position(backend, model):
    ids = [3, 1, 4]
    for _ in range(12):
        ids.append(int(model(torch.tensor([ids]))[0, -1].argmax()))
    assert sampled(backend, model, ids[:3], Sampler(0), range(40), max_tokens=12) == ids[3:]


def test_sampling_keeps_to_the_active_ids_past_the_context_and_ends_at_a_stop_id(backend, model):
    options = {"max_tokens": 60, "active_ids": [2, 11, 39]}
    tokens = sampled(backend, model, [1] * 30, Sampler(5), **options)
    assert len(tokens) == 60 and set(tokens) == {2, 11, 39}
    assert sampled(backend, model, [1] * 30, Sampler(5), stop_ids=[11], **options) == tokens[: tokens.index(11)]


def test_the_seed_decides_the_text(fitted):
    first, again, other = ("".join(generate(fitted.folder, "ภาษา", max_tokens=20, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_either_back_end_samples_the_others_run(unbroken):
    ours, theirs = (
        list(generate(unbroken.folder, "ภาษา", max_tokens=30, backend=name)) for name in ("native", "torch")
    )
    assert ours == theirs


def test_the_callers_settings_hold_between_pieces(fitted):
    threads = torch.get_num_threads()
    pieces = generate(fitted.folder, backend="torch")
    assert next(pieces)
    assert torch.is_grad_enabled() and torch.get_num_threads() == threads


@pytest.mark.parametrize("mistake", [{"temperature": -1}, {"top_p": 0}, {"top_k": -1}, {"chat": True}, {"mode": "x"}])
def test_a_mistake_is_refused_at_the_call(fitted, mistake):
    with pytest.raises(ValueError, match=next(iter(mistake))):
        generate(fitted.folder, "a", **mistake)


def test_a_continuation_keeps_its_first_space(tmp_path):
    texts = ["one two three four"] * 200
    tokenizer = leantok.train_unigram(texts, 18, byte_fallback=False)
    leantok.encode_texts(tokenizer, texts, tmp_path / "tokens.bin")
    fit(tmp_path / "tokens.bin", tokenizer, tmp_path / "run", config=TINY | {"steps": 40}, threads=1)
    assert "".join(generate(tmp_path / "run", "one two", max_tokens=1, temperature=0)).startswith(" ")
