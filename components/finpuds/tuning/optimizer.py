"""Adam in one pass over the memory of each parameter, where Thinc's own makes about ten."""

from typing import Any

import spacy
import torch
from thinc.api import Optimizer, xp2torch
from torch.optim.adamw import adamw


@spacy.registry.optimizers("finpuds.FusedAdam.v1")
def fused_adam(
    learn_rate: Any, L2: float = 0.01, beta1: float = 0.9, beta2: float = 0.999, grad_clip: float = 1.0
) -> Optimizer:
    """Thinc's `Adam.v1` on torch's fused kernel, for every parameter of the pipeline.

    learn_rate: a number or a schedule.
    L2: the weight decay.
    beta1, beta2: how slowly the means of the gradient and of its square change.
    grad_clip: the greatest norm of each parameter's gradient, or 0 for no limit.

    >>> import numpy as np
    >>> weights, gradient = np.ones(2, "float32"), np.array([3, -3], "float32")
    >>> fused_adam(0.5, L2=0)((0, "W"), weights, gradient)[0].round(2).tolist()
    [0.5, 1.5]
    """
    return FusedAdam(learn_rate, L2=L2, beta1=beta1, beta2=beta2, grad_clip=grad_clip, use_averages=False)


class FusedAdam(Optimizer):
    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        """Update `weights` in place, and return them with a gradient of zeros."""
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = weights * 0, weights * 0
        values, slope, mean, square = map(xp2torch, (weights, gradient, self.mom1[key], self.mom2[key]))
        if self.grad_clip and (norm := torch.linalg.vector_norm(slope)) > self.grad_clip:
            slope *= self.grad_clip / norm
        adamw(
            [values],
            [slope],
            [mean],
            [square],
            [],
            [values.new_tensor(self.nr_update[key])],
            fused=True,
            amsgrad=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=self.learn_rate * lr_scale,
            weight_decay=self.L2,
            eps=self.eps,
            maximize=False,
        )
        self.nr_update[key] += 1
        slope.zero_()
        return weights, gradient
