"""The length of the output, which learning from pairs of translations sets badly."""

import numpy as np
from numpy.typing import NDArray

from hiero.tune._line_search import LineSearch
from hiero.tune.candidates import Candidates

_REACH = 1.0
_PULL = 1.0  # the points of the metric that a step of 1 costs


def fit_length(candidates: Candidates, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Normalised, after a line search for the whole corpus's score along the feature that counts words."""
    weights, direction = candidates.normalized(weights), np.zeros(len(weights))
    direction[candidates.length_feature()] = 1
    search = LineSearch(candidates, candidates.scores(weights), [1] * len(candidates))
    step, _ = search.best_step(candidates.scores(direction).astype(np.float32), _REACH, 0, _PULL)
    return weights + step * direction
