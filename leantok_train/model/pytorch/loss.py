"""Cross-entropy through the output matrix, a slice of positions at a time, so that the logits never exist whole."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from leantok_train.model.backend import IGNORED

# The positions in a slice and the tokens in a tile. A CPU's tile of logits fits its cache; a GPU wants few, large ones.
_CPU_TILE = (256, 512)
_GPU_TILE = (1024, 32768)
_LOG2_E = math.log2(math.e)


def summed_loss(hidden: Tensor, weight: Tensor, labels: Tensor) -> Tensor:
    """The cross-entropy of the logits `hidden @ weight.T`, summed over the labels that aren't `IGNORED`.

    It is computed in float32, or in float64 if `hidden` is.
    """
    hidden, labels = hidden.reshape(-1, hidden.shape[-1]), labels.reshape(-1)
    kept = labels != IGNORED
    if not kept.all():
        hidden, labels = hidden[kept], labels[kept]
    wide = torch.promote_types(hidden.dtype, torch.float32)
    with_gradients = torch.is_grad_enabled() and (hidden.requires_grad or weight.requires_grad)
    with torch.autocast(hidden.device.type, enabled=False):
        return _SummedLoss.apply(hidden.to(wide), weight.to(wide), labels, with_gradients)


class _SummedLoss(torch.autograd.Function):
    """Takes the gradients in the forward pass, while each slice's logits are at hand: nothing is computed twice."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, labels: Tensor, with_gradients: bool) -> Tensor:
        rows, columns = _CPU_TILE if hidden.is_cpu else _GPU_TILE
        tiles = weight.split(columns)
        # A position's loss is logsumexp(logits) - logits[label]. The second term and its gradients need one row each.
        wanted = weight.index_select(0, labels)
        losses = -(hidden * wanted).sum(1)
        if with_gradients:
            hidden_gradient = -wanted
            weight_gradient = weight.new_zeros(weight.shape).index_add_(0, labels, hidden, alpha=-1)
        for start in range(0, len(hidden), rows):
            x = hidden[start : start + rows]
            scaled = x * _LOG2_E  # logits to base 2, because exp2 is about twice as fast as exp
            powers, peaks, sums = zip(*(_exponentials(scaled, tile) for tile in tiles), strict=True)
            peak = torch.stack(peaks).amax(0)
            scales = (torch.stack(peaks) - peak).exp2_()  # from each tile's own peak to the common one
            total = (scales * torch.stack(sums)).sum(0)
            losses[start : start + rows] += (peak + total.log2()).squeeze(1) / _LOG2_E
            if with_gradients:
                for i, tile_gradient in enumerate(weight_gradient.split(columns)):
                    chances = powers[i].mul_(scales[i] / total)
                    hidden_gradient[start : start + rows].addmm_(chances, tiles[i])
                    tile_gradient.addmm_(chances.T, x)
            del powers
        if with_gradients:
            ctx.save_for_backward(hidden_gradient, weight_gradient)
        return losses.sum()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        gradients = ctx.saved_tensors if scale == 1 else [gradient * scale for gradient in ctx.saved_tensors]
        return *gradients, None, None


def _exponentials(x: Tensor, tile: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For a tile's logits: 2 ** (logit - peak), each row's peak, and each row's sum of those powers."""
    logits = x @ tile.T
    peak = logits.amax(1, keepdim=True)
    powers = logits.sub_(peak).exp2_()
    return powers, peak, powers.sum(1, keepdim=True)
