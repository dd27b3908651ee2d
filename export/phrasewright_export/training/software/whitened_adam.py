"""Adam on whitened inputs.

A few directions carry most of each matrix's input, whatever the text. Plain Adam's steps along them change every
translation, which caps its rate and makes the model forget. Here they are damped to the level of the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from phrasewright_export.families.update import NEW_ROWS
from phrasewright_export.training.software.packed_t5 import PackedT5, Tokens

_DIRECTIONS = 48
_FLOOR = 0.1  # of the mean square, so that an input which is nearly always zero gets no giant step
_BETAS = 0.8, 0.99
_NEW_ROW_PACE = 8  # a new token has far to go, and its row is all that it has


class Whitening(NamedTuple):
    scales: Tensor  # [inputs]
    directions: Tensor  # [inputs, few]
    cuts: Tensor  # [few, inputs]: the directions, each times the share that is taken off it


def measure_inputs(model: PackedT5, batches: Sequence[Sequence[Tokens]]) -> dict[str, Whitening]:
    seen: dict[str, list[Tensor]] = {}
    model.observe = lambda name, x: seen.setdefault(name, []).append(x)
    for batch in batches:
        model.loss(batch)
    model.observe = None
    return {name: _whitening(torch.cat(inputs)) for name, inputs in seen.items()}


def _whitening(inputs: Tensor) -> Whitening:
    squares = inputs.square().mean(dim=0)
    scales = (squares + _FLOOR * squares[squares > 0].median()).rsqrt()
    _, sizes, directions = torch.svd_lowrank(inputs * scales, _DIRECTIONS + 16, niter=3)
    directions = directions[:, :_DIRECTIONS].contiguous()
    return Whitening(scales, directions, ((1 - sizes[_DIRECTIONS] / sizes[:_DIRECTIONS]) * directions).T.contiguous())


class WhitenedAdam:
    """A rate is relative to each tensor's own size, since T5's differ a thousandfold."""

    def __init__(self, weights: dict[str, Tensor], whitenings: dict[str, Whitening]) -> None:
        self._weights = {name: tensor for name, tensor in weights.items() if tensor.requires_grad}
        self._whitenings = whitenings
        self._moments = {name: (torch.zeros_like(w), torch.zeros_like(w)) for name, w in self._weights.items()}
        self._sizes = {
            name: (tensor.detach() / whitenings[name].scales if name in whitenings else tensor.detach()).abs().mean()
            for name, tensor in self._weights.items()
        }
        self._sizes[NEW_ROWS] *= _NEW_ROW_PACE
        self._steps = 0

    @torch.no_grad()
    def step(self, rate: float, other_rate: float) -> None:
        """`rate` is for the matrices."""
        self._steps += 1
        unbiased = (1 - _BETAS[1] ** self._steps) ** 0.5 / (1 - _BETAS[0] ** self._steps)
        for name, tensor in self._weights.items():
            gradient, whitening, (mean, square) = tensor.grad, self._whitenings.get(name), self._moments[name]
            assert gradient is not None
            if whitening:
                gradient.mul_(whitening.scales).addmm_(gradient @ whitening.directions, whitening.cuts, alpha=-1)
            mean.lerp_(gradient, 1 - _BETAS[0])
            square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
            # Weights that are hardly ever used get a smaller step than the others.
            torch.sqrt(square, out=gradient)
            change = torch.div(mean, gradient.add_(0.05 * gradient.mean() + 1e-20), out=gradient)
            size = -unbiased * self._sizes[name].item()
            if whitening:
                change.addmm_(change @ whitening.directions, whitening.cuts, alpha=-1)
                tensor.addcmul_(change, whitening.scales, value=rate * size)
            else:
                tensor.add_(change, alpha=other_rate * size)
            tensor.grad = None
