"""torch's autograd, in float64, is the oracle."""

import numpy as np
import pytest

from leantok_train import TrainConfig
from leantok_train.model.backend import Load, open_backend
from leantok_train.model.native import arena
from leantok_train.model.native.passes import Passes
from tests.train.model.native.shapes import CASES, example

torch = pytest.importorskip("torch")


def module_with(shape, weights):
    from leantok_train.model.pytorch.backend import llama_with

    return llama_with(shape, weights).double()


def assert_near(ours, theirs, name):
    theirs = theirs.detach().numpy()
    assert np.abs(np.reshape(ours, theirs.shape) - theirs).max() <= 3e-5 * np.abs(theirs).max() + 1e-7, name


@pytest.mark.parametrize("case", CASES)
def test_what_each_layer_keeps_is_what_torchs_modules_take_and_give(case):
    shape, weights, (ids, labels) = example(case)
    length = ids.shape[1]
    (room,), _ = arena.allocate([Passes.sizes(shape, length)])
    Passes(shape, length, np.concatenate([np.ravel(weight) for weight in weights.values()]).data, room).run(
        ids[:1], labels[:1], None
    )
    model, seen = module_with(shape, weights), {}
    for name, module in model.named_modules():
        module.register_forward_hook(lambda _, given, made, name=name: seen.update({name: (given[0], made)}))
    model(torch.from_numpy(ids[:1]))

    taken, made = 0, 1
    kept = [("input_layernorm", taken), ("self_attn.q_proj", None), ("self_attn.k_proj", None)]  # those two are rotated
    kept += [("self_attn.v_proj", made), ("self_attn.o_proj", taken), ("post_attention_layernorm", taken)]
    kept += [("mlp.gate_proj", made), ("mlp.up_proj", made)]
    order = [(f"layers.{layer}.{name}", side) for layer in range(shape.num_hidden_layers) for name, side in kept]
    floats, columns = np.asarray(room["kept"]), length + -length % 16
    for name, side in [*order, ("norm", taken)]:
        theirs = seen[name][made if side is None else side][0].T
        ours, floats = np.split(floats, [len(theirs) * columns])
        if side is not None:
            assert_near(ours.reshape(-1, columns)[:, :length], theirs, name)


@pytest.mark.parametrize("case", CASES)
def test_the_loss_and_every_weights_gradient_are_autograds(case):
    shape, weights, (ids, labels) = example(case)
    learner = open_backend("native").learner(shape, TrainConfig(), Load(ids.shape[1], 1, 1))
    for name, weight in weights.items():
        learner.write(name, weight)
    loss, gradients = learner.gradients((ids, labels))
    assert learner.loss((ids, labels)) == [loss]

    model = module_with(shape, weights)
    logits = model(torch.from_numpy(ids)).flatten(0, 1)
    expected = torch.nn.functional.cross_entropy(logits, torch.from_numpy(labels).flatten(), reduction="sum")
    expected.backward()
    assert_near(loss, expected, "loss")
    parameters = dict(model.named_parameters())
    ends = np.cumsum([parameters[name].numel() for name in weights])
    for name, gradient in zip(weights, np.split(np.asarray(gradients), ends[:-1]), strict=True):
        assert_near(gradient, parameters[name].grad, name)


@pytest.mark.parametrize("case", CASES)
def test_each_positions_logits_are_torchs_however_the_tokens_are_fed(case):
    shape, weights, (ids, _) = example(case)
    tokens, active = ids[0].tolist(), [token for token in range(shape.vocab_size) if token % 5 != 3]
    predictor = open_backend("native").predictor(shape, weights, len(tokens), active)
    one_by_one = [predictor.logits_after([token]).tolist() for token in tokens]
    assert_near(one_by_one, module_with(shape, weights)(torch.tensor([tokens]))[0, :, active], "logits")
    predictor.forget()
    assert predictor.logits_after(tokens).tolist() == one_by_one[-1]
