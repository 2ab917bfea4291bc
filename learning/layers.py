"""Pieces that several exported models share."""

import numpy as np
import torch
from torch import Tensor, nn


def constant(values: np.ndarray | Tensor) -> nn.Parameter:
    """Numbers that are exported with a model, and never trained."""
    return nn.Parameter(torch.tensor(np.ascontiguousarray(values), dtype=torch.float32), requires_grad=False)


def split_last(values: Tensor, size: int) -> Tensor:
    """The last axis as rows of this size. Unlike `unflatten`, it leaves an export's batch size open."""
    return values.reshape(*values.shape[:-1], -1, size)


def squared_distances(here: Tensor, points: Tensor) -> Tensor:
    """`[case, point]`, without the array of every difference."""
    return here.square().sum(1, keepdim=True) - 2 * here @ points.T + points.square().sum(1)
