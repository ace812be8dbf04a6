import pytest
import torch
from torch.nn import functional

from leantok_train.model.pytorch.loss import IGNORED, summed_loss


def example(positions, vocabulary, scale=1.0):
    generator = torch.Generator().manual_seed(0)
    hidden = (torch.randn(positions, 8, generator=generator) * scale).requires_grad_()
    weight = torch.randn(vocabulary, 8, generator=generator).requires_grad_()
    return hidden, weight, torch.randint(vocabulary, (positions,), generator=generator)


@pytest.mark.parametrize(("positions", "vocabulary", "scale"), [(3, 5, 1), (700, 1300, 1), (40, 1300, 100)])
@pytest.mark.parametrize("ignored", [slice(0), slice(None, None, 3), slice(None)], ids=["none", "some", "all"])
@pytest.mark.parametrize("factor", [1, 0.25])
def test_the_loss_and_its_gradients_are_those_of_cross_entropy(positions, vocabulary, scale, ignored, factor):
    hidden, weight, labels = example(positions, vocabulary, scale)
    labels[ignored] = IGNORED
    ours = summed_loss(hidden, weight, labels) * factor
    theirs = functional.cross_entropy(hidden.double() @ weight.double().T, labels, reduction="sum").float() * factor
    torch.testing.assert_close(
        (ours, *torch.autograd.grad(ours, (hidden, weight))),
        (theirs, *torch.autograd.grad(theirs, (hidden, weight))),
        rtol=1e-4,
        atol=1e-4 * scale,
    )


def test_half_precision_gets_a_float32_loss_and_gradients_of_its_own_type():
    hidden, weight, labels = example(20, 600)
    half = hidden.detach().bfloat16().requires_grad_()
    with torch.autocast("cpu"):
        loss = summed_loss(half, weight, labels)
    torch.testing.assert_close(loss, functional.cross_entropy(half.float() @ weight.T, labels, reduction="sum"))
    assert torch.autograd.grad(loss, half)[0].dtype == torch.bfloat16
