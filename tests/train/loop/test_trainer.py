from functools import partial

import numpy as np
import pytest
import torch
from torch.nn import functional

from leantok_train import Llama, LlamaConfig, TrainConfig
from leantok_train.loop.trainer import Job, Trainer
from leantok_train.loop.workers import Workers
from leantok_train.model.backend import open_backend
from leantok_train.model.draws import integers
from leantok_train.model.weights import first_weight
from tests.train.tiny import SHAPE


class EvenIds:
    """Three micro-batches of even IDs under 60, with some labels ignored."""

    def __init__(self, longest=10):
        self.longest = longest

    def batch(self, step):
        ids, labels = (
            (np.array(integers(step, "test", 12 * self.longest)) % 30 * 2).astype(np.int64).reshape(2, 3, 2, -1)
        )
        labels[0, :, :4] = -100
        return list(zip(ids, labels, strict=True))

    def held_out(self):
        return []

    def facts(self):
        return {}


def plain_loop(model, config, active):
    """The same training in ordinary torch, on whole batches."""
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": config.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(config.beta1, config.beta2))
    for step in range(config.steps):
        ids, labels = (torch.from_numpy(np.concatenate(side)) for side in zip(*EvenIds().batch(step), strict=True))
        logits = model(ids)
        if active:
            logits[..., 1::2] = -torch.inf
        loss = functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
        optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), config.max_grad_norm)
        for group in optimizer.param_groups:
            group["lr"] = config.learning_rate_at(step + 1)
        optimizer.step()
        yield pytest.approx((loss.item(), norm.item()), rel=1e-4)


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("active", [None, range(0, 60, 2)])
@pytest.mark.parametrize("max_grad_norm", [0.1, 100])
def test_steps_equal_a_plain_torch_loop(backend, tied, active, max_grad_norm):
    config = TrainConfig(steps=5, warmup_fraction=0.4, max_grad_norm=max_grad_norm, weight_decay=0 if active else 0.5)
    shape = LlamaConfig(60, tie_word_embeddings=tied, **SHAPE)
    reference = Llama(shape)
    with Workers(open_backend(backend), 2) as workers:
        trainer = Trainer(Job(shape, partial(first_weight, shape, 0), config, EvenIds(), active), workers)
        records = [trainer.step() for _ in range(config.steps)]
        assert [(record["loss"], record["grad_norm"]) for record in records] == [*plain_loop(reference, config, active)]
    weights = {name: torch.tensor(np.asarray(weight)) for name, weight in trainer.state()["model"].items()}
    torch.testing.assert_close(weights, dict(reference.state_dict()), rtol=0, atol=5e-5)


def test_a_model_wide_enough_for_torch_to_split_its_sums_has_the_same_bits_on_any_threads(backend):
    shape = LlamaConfig(1100, num_hidden_layers=1)

    def state(threads):
        with Workers(open_backend(backend), threads) as workers:
            trainer = Trainer(Job(shape, partial(first_weight, shape, 0), TrainConfig(), EvenIds(131)), workers)
            trainer.step(), trainer.step()
            return [tensor.tobytes() for part in trainer.state().values() for tensor in part.values()]

    assert state(1) == state(3)
