"""Minimum Bayes risk selection in linear time, by expected n-gram counts (DeNero, Chiang and Knight 2009)."""

import numpy as np

from hiero.errors import HieroError
from hiero.evaluate.bleu import consensus_statistics, sentence_bleus
from hiero.forest.nbest import NBest


def minimum_risk(nbest: NBest, scale: float = 1.0) -> int:
    """The position of the translation with the highest BLEU against the list as a whole.

    A translation's probability is proportional to exp(scale * score). Of equals, the earliest wins.
    """
    if not len(nbest):
        raise HieroError("there is no translation to choose from")
    if not 0 <= scale < np.inf:
        raise HieroError(f"the scale is {scale}; it must be a finite number, 0 or more")
    odds = np.exp(scale * (nbest.scores - nbest.scores.max()))
    return int(sentence_bleus(consensus_statistics(nbest.texts, odds / odds.sum())).argmax())
