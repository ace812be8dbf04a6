import pytest

import leantok_train

torch = pytest.importorskip("torch")

ACTIVE = [40, 3, 7, 3, 12, 49]


def inputs():
    generator = torch.Generator().manual_seed(0)
    return [
        torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True)
        for shape in ((2, 3, 8), (50, 8))
    ]


def test_it_is_the_full_loss_with_the_other_logits_at_minus_infinity():
    hidden, weight = inputs()
    labels = torch.tensor([[3, -100, 49], [12, 12, -100]])
    barrier = torch.full((50,), -torch.inf, dtype=torch.float64).index_fill(0, torch.tensor(ACTIVE), 0)
    expected = torch.nn.functional.cross_entropy((hidden @ weight.T + barrier).flatten(0, 1), labels.flatten())
    loss = leantok_train.sliced_loss(hidden, weight, labels, ACTIVE)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, (hidden, weight)) for value in (loss, expected)))


def test_a_batch_without_targets_gives_zero_and_not_nan():
    hidden, weight = inputs()
    loss = leantok_train.sliced_loss(hidden, weight, torch.full((2, 3), -100), ACTIVE)
    assert loss == 0
    assert not any(gradient.any() for gradient in torch.autograd.grad(loss, (hidden, weight)))


def test_it_works_under_autocast():
    hidden, weight = (tensor.detach().float().requires_grad_() for tensor in inputs())
    labels = torch.full((2, 3), 7)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss = leantok_train.sliced_loss(hidden.bfloat16(), weight, labels, ACTIVE)
    loss.backward()
    assert weight.grad.dtype == torch.float32
    torch.testing.assert_close(loss, leantok_train.sliced_loss(hidden, weight, labels, ACTIVE), rtol=0.02, atol=0)


@pytest.mark.parametrize(("label", "active", "cause"), [(8, ACTIVE, "ID 8"), (3, [3, 50], "ID 50"), (3, [], "empty")])
def test_an_id_outside_the_slice_is_named(label, active, cause):
    with pytest.raises(ValueError, match=cause):
        leantok_train.sliced_loss(*inputs(), torch.full((2, 3), label), active)
