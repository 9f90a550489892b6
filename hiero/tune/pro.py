"""Pairwise ranking optimisation (Hopkins and May 2011)."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hiero.evaluate.formula import checked_scores
from hiero.parallel import ordered_map
from hiero.tune._online import OnlineLearner
from hiero.tune.candidates import Candidates
from hiero.tune.length import fit_length
from hiero.tune.settings import TuningSettings

_RUNS = 4
_DRAWN, _KEPT = 500, 50  # pairs for each sentence; those kept differ most by the metric
_PASSES = 2
_SIZE = 2.0  # of the starting weights, against margins that are log odds
_RATE = 2.0  # shared among the sentences, so that a few move the weights as far as many do


def pro(
    candidates: Candidates, start: NDArray[np.float64], settings: TuningSettings, random: np.random.Generator
) -> NDArray[np.float64]:
    """The mean of several logistic regressions, each on a sample of pairs of its own."""
    # A typical sentence smooths each one's score. Adding 1 to the n-gram counts alone would favour short output.
    typical = candidates.statistics[candidates.chosen(start)].mean(axis=0, dtype=np.float64)
    qualities = checked_scores(candidates.metric, candidates.statistics + (1 + typical))
    rate = _RATE / len(candidates) / settings.regularization

    def run(random: np.random.Generator) -> NDArray[np.float64]:
        pairs = np.concatenate([_sample(qualities, *rows, random) for rows in pairwise(candidates.offsets.tolist())])
        learner = OnlineLearner(candidates, _SIZE * start)
        for _ in range(_PASSES):
            learner.logistic_pass(pairs[random.permutation(len(pairs))], rate)
        return learner.average()

    mean = np.mean(list(ordered_map(run, random.spawn(_RUNS), settings.threads)), axis=0)
    return fit_length(candidates, mean)  # pairs know nothing of the corpus's brevity penalty


def _sample(qualities: NDArray[np.float64], first: int, end: int, random: np.random.Generator) -> NDArray[np.int64]:
    """Pairs (better, worse) of the rows from `first` up to `end`."""
    pairs = random.integers(first, end, size=(_DRAWN, 2))
    leads = qualities[pairs[:, 0]] - qualities[pairs[:, 1]]
    pairs[leads < 0] = pairs[leads < 0, ::-1]
    widest = np.argsort(-np.abs(leads), kind="stable")[:_KEPT]
    kept: NDArray[np.int64] = pairs[widest[leads[widest] != 0]]
    return kept
