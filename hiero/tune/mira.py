"""Batch MIRA on k-best lists (Cherry and Foster 2012)."""

import numpy as np
from numpy.typing import NDArray

from hiero.parallel import ordered_map
from hiero.tune._online import OnlineLearner
from hiero.tune.candidates import Candidates
from hiero.tune.length import fit_length
from hiero.tune.settings import TuningSettings

_RUNS = 4
_PASSES = 8
_LEAST_STEPS = 1000  # so that a handful of sentences still moves the weights
_SIZE = 3.0  # of the starting weights, against margins that are counted in words
_LARGEST_STEP = 0.01
_MEMORY = 1000  # the most sentences in the decaying background against which a sentence is scored


def mira(
    candidates: Candidates, start: NDArray[np.float64], settings: TuningSettings, random: np.random.Generator
) -> NDArray[np.float64]:
    """The mean of several runs, each through the sentences in orders of its own."""
    typical = candidates.statistics[candidates.chosen(start)].mean(axis=0, dtype=np.float64)
    memory = min(_MEMORY, 2 * len(candidates))
    # Times the background's length, a difference in the score is about a number of words.
    scale = memory * candidates.words_per_sentence / 100

    def run(random: np.random.Generator) -> NDArray[np.float64]:
        learner = OnlineLearner(candidates, _SIZE * start)
        background = 1 + memory * typical
        for _ in range(max(_PASSES, _LEAST_STEPS // len(candidates))):
            order = random.permutation(len(candidates))
            learner.mira_pass(order, background, scale, _LARGEST_STEP / settings.regularization, 1 - 1 / memory)
        return learner.average()

    mean = np.mean(list(ordered_map(run, random.spawn(_RUNS), settings.threads)), axis=0)
    return fit_length(candidates, mean)  # a margin against very long translations leaves the best ones too short
