"""How well each training pair suits the development text.

The measure is the difference in cross-entropy (Moore and Lewis 2010), on both sides (Axelrod, He and Gao 2011). The
models are of character n-grams, which see a spelling or a style in words that the development text lacks.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hiero.text.clean import select
from hiero.text.corpus import Corpus, offsets_of, sentence_sums
from hiero.text.letter_ngrams import Letters

Floats = NDArray[np.float64]

SUITED = 0.5  # the least weight of a pair that suits

_ORDER = 3
_BUCKET_BITS = 18
_TRAINING_SHARE = 0.3  # of the development text's model, which alone has too few n-grams
_NEIGHBOURS = 25  # on each side. Corpora are made by joining texts, so a pair is like those beside it.
_NEIGHBOURS_WORTH = 200  # in n-grams of the pair's own
_HALF_WIDTH = 0.5  # in standard deviations of the scores; a weight's odds grow by e over it


class _NGrams:
    """The hashed character n-grams of a text's words."""

    def __init__(self, text: Corpus) -> None:
        _, self.owners, hashes = Letters(text.vocabulary).ngrams(_ORDER)
        self.text, self.buckets = text, (hashes >> np.uint64(64 - _BUCKET_BITS)).astype(np.intp)

    def shares(self) -> Floats:
        counts = np.bincount(self.text.words, minlength=len(self.text.vocabulary))[self.owners]
        return np.bincount(self.buckets, counts, 1 << _BUCKET_BITS) / max(counts.sum(), 1)

    def sums(self, values: Floats) -> Floats:
        """Over the n-grams of each sentence."""
        return sentence_sums(self.text, np.bincount(self.owners, values[self.buckets], len(self.text.vocabulary)))

    @property
    def sizes(self) -> Floats:
        return self.sums(np.ones(1 << _BUCKET_BITS))


def _log_ratios(wanted: Floats, usual: Floats) -> Floats:
    """0 for an n-gram that training lacks, which tells no two pairs apart."""
    ratios = np.divide(wanted, usual, out=np.ones(len(usual)), where=usual > 0)
    return np.log(_TRAINING_SHARE + (1 - _TRAINING_SHARE) * ratios)


def mismatch(training: Corpus, development: Corpus) -> float:
    """What one half of the development text tells of the other that training does not, in nats an n-gram."""
    halves = (_NGrams(select(development, half)) for half in np.array_split(np.arange(len(development)), 2))
    first, second = halves
    gains = second.sums(_log_ratios(first.shares(), _NGrams(training).shares()))
    return float(gains.sum() / max(second.sizes.sum(), 1))


def pair_weights(training: Sequence[Corpus], development: Sequence[Corpus], corpora: NDArray[np.intp]) -> Floats:
    """From 0 to 1, given the same sides of both texts, and the number of the corpus that each pair is from."""
    sums, sizes = np.zeros((2, len(corpora)))
    for side, wanted in zip(map(_NGrams, training), map(_NGrams, development), strict=True):
        sums += side.sums(_log_ratios(wanted.shares(), side.shares()))
        sizes += side.sizes
    around = _window_sums(sums, corpora) / np.maximum(_window_sums(sizes, corpora), 1)
    scores = (sums + _NEIGHBOURS_WORTH * around) / (sizes + _NEIGHBOURS_WORTH)
    distances = (scores - _otsu_threshold(scores)) / (_HALF_WIDTH * scores.std() or 1)
    return np.asarray(0.5 + 0.5 * np.tanh(distances / 2))


def _window_sums(values: Floats, corpora: NDArray[np.intp]) -> Floats:
    places, edges = np.arange(len(values)), offsets_of(np.bincount(corpora))
    starts = np.maximum(places - _NEIGHBOURS, edges[corpora])
    ends = np.minimum(places + _NEIGHBOURS + 1, edges[corpora + 1])
    totals = np.concatenate([[0], np.cumsum(values)])
    return np.asarray(totals[ends] - totals[starts])


def _otsu_threshold(scores: Floats) -> float:
    """The cut into two groups with the greatest variance between them (Otsu 1979)."""
    rising, below = np.sort(scores), np.arange(1, len(scores))
    if not len(below):
        return float(scores.sum())
    excess = np.cumsum(rising - rising.mean())[:-1]
    cut = int(np.argmax(excess**2 / (below * (len(scores) - below))))
    return float(rising[cut : cut + 2].mean())
