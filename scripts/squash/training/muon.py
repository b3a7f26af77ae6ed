"""Muon: momentum whose singular values are all brought near 1.

PyTorch's own works in bfloat16, which takes longer than the rest of a step on a processor without it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
_ITERATIONS = 3
_POLYNOMIAL = 3.4445, -4.7750, 2.0315  # of x, x^3 and x^5, as Keller Jordan chose them


def orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz iteration. Rows come out about 1 long."""
    rows, columns = matrix.shape
    if rows > columns:
        return orthogonalised(matrix.T).T * (rows / columns) ** 0.5
    linear, cubic, quintic = _POLYNOMIAL
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = linear * x + (cubic * gram + quintic * gram @ gram) @ x
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
                mean.lerp_(matrix.grad, 1 - MOMENTUM)
                matrix.sub_(orthogonalised(matrix.grad.lerp(mean, MOMENTUM)), alpha=group["lr"])
