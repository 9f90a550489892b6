"""A small learned yes-or-no decision, stored as arrays that need no loading."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.text.words._weights import Weights

_SMOOTHING = 0.15
_LEAST_WEIGHT = 0.2


class Odds:
    """Log odds, as a prior plus one weight for the value of each of a few features."""

    def __init__(self, tables: list[list[NDArray[Any]]]) -> None:
        self.tables = tables  # for each feature, its sorted values and their weights
        self._weights = Weights(tables)

    @classmethod
    def learn(
        cls, features: Sequence[NDArray[np.int64]], answers: NDArray[np.bool_], priors: NDArray[np.float64] | float = 0
    ) -> Self:
        """Each feature in turn corrects what the earlier ones expect."""
        odds = np.zeros(len(answers)) + priors
        tables: list[list[NDArray[Any]]] = []
        for feature in features:
            values, which = np.unique(feature, return_inverse=True)
            chances = 1 / (1 + np.exp(-odds))
            total, yes, expected = (np.bincount(which, amounts, len(values)) for amounts in (None, answers, chances))
            weights = np.log((yes + _SMOOTHING) / (expected + _SMOOTHING))
            weights -= np.log((total - yes + _SMOOTHING) / (total - expected + _SMOOTHING))
            odds += weights[which]
            matters = abs(weights) > _LEAST_WEIGHT
            tables.append([values[matters].astype(np.int64), weights[matters].astype(np.float32)])
        return cls(tables)

    def favour(self, features: Sequence[int], prior: float = 0) -> bool:
        return self._weights.total(features, prior) > 0
