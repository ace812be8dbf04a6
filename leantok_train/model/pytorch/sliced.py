"""The loss over the active vocabulary alone."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from leantok_train.model.backend import IGNORED
from leantok_train.model.pytorch.loss import summed_loss


def sliced_loss(
    hidden: torch.Tensor, output_weight: torch.Tensor, labels: torch.Tensor, active_ids: Sequence[int] | torch.Tensor
) -> torch.Tensor:
    """The mean cross-entropy with every logit outside `active_ids` at minus infinity, without computing those.

    `labels[i]` is the original ID that `hidden[i]` should predict (nothing is shifted here), or -100 to leave it out.
    With no label left, the loss and its gradients are zero. A label that is not active is a ValueError.
    """
    active = torch.as_tensor(active_ids, dtype=torch.int64, device=output_weight.device).unique()
    if len(active) == 0:
        raise ValueError("active_ids is empty")
    if active[0] < 0 or active[-1] >= len(output_weight):
        outside = int(active[0] if active[0] < 0 else active[-1])
        raise ValueError(f"the active ID {outside} is outside the {len(output_weight)} rows of the output matrix")
    if labels.shape != hidden.shape[:-1]:
        raise ValueError(f"labels of shape {list(labels.shape)} do not fit hidden states of shape {list(hidden.shape)}")
    weight = output_weight.index_select(0, active).to(hidden.dtype)
    with torch.autocast(hidden.device.type, enabled=False):
        total = summed_loss(hidden, weight, _active_rows(active, labels))
    return total / (labels != IGNORED).sum().clamp(min=1)


def _active_rows(active: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
    """The place of each of `ids` in `active`, which is sorted. An ignored label stays as it is."""
    rows = torch.searchsorted(active, ids.contiguous()).clamp_(max=len(active) - 1)
    inactive = ids[(active[rows] != ids) & (ids != IGNORED)]
    if len(inactive):
        raise ValueError(f"ID {int(inactive[0])} is not in the active vocabulary")
    return rows.masked_fill_(ids == IGNORED, IGNORED)
