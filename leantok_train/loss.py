"""Cross-entropy through the output matrix, a slice of positions at a time, so that the logits never exist whole."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

IGNORED = -100  # the label of a position that the loss leaves out
_SLICE_LOGITS = 2**22
_FEWEST_ROWS = 64  # thinner slices spend their time reading the output matrix


def summed_loss(hidden: Tensor, weight: Tensor, labels: Tensor) -> Tensor:
    """The cross-entropy of the logits `hidden @ weight.T`, summed over the labels that aren't `IGNORED`."""
    hidden, labels = hidden.reshape(-1, hidden.shape[-1]), labels.reshape(-1)
    kept = labels != IGNORED
    if not kept.all():
        hidden, labels = hidden[kept], labels[kept]
    wanted = torch.is_grad_enabled() and (hidden.requires_grad or weight.requires_grad)
    return _SummedLoss.apply(hidden, weight, labels, wanted)


class _SummedLoss(torch.autograd.Function):
    """Takes the gradients in the forward pass, while each slice's logits are at hand: nothing is computed twice."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, labels: Tensor, with_gradients: bool) -> Tensor:
        rows = max(_FEWEST_ROWS, _SLICE_LOGITS // len(weight))
        scratch = hidden.new_empty(min(rows, len(hidden)), len(weight))
        wide = torch.promote_types(hidden.dtype, torch.float32)
        total = hidden.new_zeros((), dtype=wide)
        if with_gradients:
            hidden_gradient = hidden.new_empty(hidden.shape)
            weight_gradient = torch.empty_like(weight) if len(hidden) else torch.zeros_like(weight)
        for start in range(0, len(hidden), rows):
            x, targets = hidden[start : start + rows], labels[start : start + rows, None]
            logits = torch.mm(x, weight.T, out=scratch[: len(x)]).to(wide)
            margins = logits.amax(1, keepdim=True) - logits.gather(1, targets)
            chances = torch.softmax(logits, 1, out=logits)
            # The target's chance may underflow; the likeliest token's cannot, and the two differ by the margin.
            total += (margins - chances.amax(1, keepdim=True).log()).sum()
            if with_gradients:
                errors = chances.scatter_(1, targets, chances.gather(1, targets) - 1).to(hidden.dtype)
                torch.mm(errors, weight, out=hidden_gradient[start : start + rows])
                weight_gradient.addmm_(errors.T, x, beta=1 if start else 0)
        if with_gradients:
            ctx.save_for_backward(hidden_gradient, weight_gradient)
        return total

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        gradients = ctx.saved_tensors if scale == 1 else [gradient * scale for gradient in ctx.saved_tensors]
        return *gradients, None, None
