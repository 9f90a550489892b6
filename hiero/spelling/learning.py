"""Training the tagger's network, by Adam with decoupled weight decay (Loshchilov and Hutter 2019)."""

import math

import numpy as np
from numpy.typing import NDArray

from hiero.spelling.network import Network, Numbers

Batch = tuple[NDArray[np.int64], int]  # where some words start, and their one length

_TOKENS_PER_STEP = 400
_LONGEST_WORD = 32  # a longer one is learned in pieces, so that a step still has several
_RATE = 0.01
_WARM_UP = 0.05  # the share of the steps over which the rate rises; then it falls to 0
_DECAY = 0.05
_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.98  # Adam's betas
_EPSILON = 1e-4
# The sums of an unused weight would decay into subnormal numbers, on which arithmetic is very slow.
_NEGLIGIBLE, _STEPS_PER_FLUSH = 1e-20, 200


def learn(
    network: Network,
    tokens: Numbers,
    labels: Numbers,
    offsets: NDArray[np.int64],
    passes: float,
    random: np.random.Generator,
) -> None:
    """Word `i` has the tokens and labels from `offsets[i]` up to `offsets[i + 1]`."""
    batches = [batch for _ in range(math.ceil(passes)) for batch in _batches(offsets, random)]
    del batches[math.ceil(len(batches) * passes / math.ceil(passes)) :]
    # Both are kept as decaying sums, which spares two products a step.
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in network.weights]
    for step, (starts, length) in enumerate(batches, 1):
        places, done = starts + np.arange(length)[:, None], step / (len(batches) + 1)
        rate = _RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        size = rate * (1 - _MEAN_MEMORY) * math.sqrt((1 - _SQUARE_MEMORY**step) / (1 - _SQUARE_MEMORY))
        gradients = network.gradient(tokens[places], labels[places], random)
        for array, gradient, (mean, square) in zip(network.weights, gradients, moments, strict=True):
            mean *= _MEAN_MEMORY
            mean += gradient
            square *= _SQUARE_MEMORY
            square += np.square(gradient, out=gradient)
            change = np.sqrt(square, out=gradient)
            change += _EPSILON
            np.divide(mean, change, out=change)
            change *= size
            array *= 1 - rate * _DECAY
            array -= change
            if not step % _STEPS_PER_FLUSH:
                mean[np.abs(mean) < _NEGLIGIBLE] = square[square < _NEGLIGIBLE] = 0


def _batches(offsets: NDArray[np.int64], random: np.random.Generator) -> list[Batch]:
    """One pass, in random order."""
    long = np.flatnonzero(np.diff(offsets) > _LONGEST_WORD).tolist()
    cuts = [np.arange(offsets[word], offsets[word + 1], _LONGEST_WORD) for word in long]
    offsets = np.unique(np.concatenate([offsets, *cuts]))
    lengths, batches = np.diff(offsets), list[Batch]()
    for length in np.unique(lengths).tolist():
        starts = random.permutation(offsets[:-1][lengths == length])
        parts = max(1, round(len(starts) * length / _TOKENS_PER_STEP))
        batches += [(part, length) for part in np.array_split(starts, parts)]
    return [batches[number] for number in random.permutation(len(batches)).tolist()]
