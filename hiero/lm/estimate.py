"""Estimating a back-off language model from tokenised text."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hiero.errors import HieroError
from hiero.lm._count import interpolate, spell
from hiero.lm.counts import END_WORD, UNKNOWN_WORD, Integers, Level, count_ngrams, in_shares
from hiero.lm.ngrams import MARKERS, MAX_ORDER, NGrams, NGramTables, model_spelling
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary

Reals = NDArray[np.float32]

SMOOTHINGS = ("kneser-ney", "stupid-backoff")
STUPID_BACKOFF = 0.4  # Brants et al. 2007
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

logger = logging.getLogger(__name__)


def check_settings(order: int, smoothing: str, prune: Sequence[int]) -> None:
    if not 1 <= order <= MAX_ORDER:
        raise HieroError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    if smoothing not in SMOOTHINGS:
        raise HieroError(f"the smoothing must be {' or '.join(SMOOTHINGS)}, not '{smoothing}'")
    if len(prune) > order:
        raise HieroError(f"there are {len(prune)} pruning thresholds for a model of order {order}")
    if any(low > high for low, high in pairwise([0, *prune])):
        raise HieroError("pruning thresholds must be 0 or more, and must not fall from one order to the next")


def estimate(
    corpus: Corpus,
    order: int = 5,
    *,
    smoothing: str = "kneser-ney",
    prune: Sequence[int] = (),
    threads: int | None = None,
) -> NGramTables:
    """Estimate a model. Its order is lower than asked if no n-gram is that long.

    An n-gram of length i + 1 is dropped if it occurs at most `prune[i]` times. The last threshold holds for the
    remaining lengths.
    """
    check_settings(order, smoothing, prune)
    if not len(corpus.words):
        raise HieroError("the text has no words to estimate a language model from")
    thresholds = [min(threshold, len(corpus.words) + len(corpus)) for threshold in prune] or [0]
    thresholds += thresholds[-1:] * (order - len(thresholds))
    words, levels = count_ngrams(corpus, order, threads)
    if smoothing == "kneser-ney":
        probabilities, backoffs = _kneser_ney(levels, thresholds, threads)
    else:
        probabilities, backoffs = _stupid_backoff(levels)
    kept = [level.counts > threshold for level, threshold in zip(levels, thresholds, strict=True)]
    kept[0][: len(MARKERS)] = True
    spellings = (model_spelling(corpus.vocabulary[word]) for word in words[kept[0][len(MARKERS) :]].tolist())
    return NGramTables(Vocabulary([*MARKERS, *spellings]), _orders(levels, kept, probabilities, backoffs, threads))


def _kneser_ney(levels: list[Level], thresholds: list[int], threads: int | None) -> tuple[list[Reals], list[Reals]]:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998), down to a uniform choice of word."""
    levels[0].counts[: len(MARKERS)] = thresholds[0] + 1  # the markers are never pruned
    choices = np.count_nonzero(levels[0].counts > thresholds[0]) - 1  # all but <s>
    probabilities = [np.array([1 / choices], np.float32)]
    backoffs = [np.ones(size, np.float32) for size in (1, *(len(level.counts) for level in levels))]

    def smooth(length: int, level: Level) -> Reals:
        discounts = _discounts(level.adjusted, length)
        result = np.empty(len(level.counts), np.float32)
        # All unigrams have one context, so they cannot be shared out.
        starts = level.starts if length > 1 else level.starts[[0, -1]]

        def work(first_word: int, end_word: int) -> None:
            first, end = int(starts[first_word]), int(starts[end_word])
            result[first:end] = probabilities[-1][level.suffixes[first:end]]
            interpolate(level, first, end, discounts, thresholds[length - 1], result, backoffs[length - 1])

        in_shares(work, starts, threads)
        return result

    for length, level in enumerate(levels, 1):
        probabilities.append(smooth(length, level))
    return probabilities[1:], backoffs[1:]


def _discounts(adjusted: Integers, length: int) -> NDArray[np.float64]:
    """What is taken from counts of 0, 1, 2, and 3 or more."""
    seen = np.array([np.count_nonzero(adjusted == count) for count in (1, 2, 3, 4)])
    if seen[:3].all():
        counts = np.arange(1, 4)
        discounts = counts - (counts + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
        if (discounts > 1e-6).all():
            return np.array([0, *discounts])
    logger.debug("the counts give no discounts for %d-grams; using %s", length, FALLBACK_DISCOUNTS)
    return np.array([0, *FALLBACK_DISCOUNTS])


def _stupid_backoff(levels: list[Level]) -> tuple[list[Reals], list[Reals]]:
    """Relative frequencies. An unknown word scores as one more back-off from a word seen once."""
    counts = levels[0].counts
    totals = [counts[END_WORD:].sum(keepdims=True), *(level.counts for level in levels[:-1])]
    scores = [
        np.divide(level.counts, total[level.contexts], dtype=np.float32)
        for level, total in zip(levels, totals, strict=True)
    ]
    scores[0][UNKNOWN_WORD] *= STUPID_BACKOFF
    return scores, [np.full(len(level.counts), STUPID_BACKOFF, np.float32) for level in levels]


def _orders(
    levels: list[Level],
    kept: list[NDArray[np.bool_]],
    probabilities: list[Reals],
    backoffs: list[Reals],
    threads: int | None,
) -> list[NGrams]:
    """Spell out the n-grams that are kept. The lists are emptied as it goes, to keep the peak of memory low."""
    links = [(level.first_words(), level.suffixes) for level in levels]
    levels.clear()
    orders: list[NGrams] = []
    words, lower_keep = np.empty((1, 0), np.int32), np.ones(1, bool)
    for keep in kept:
        if not keep.any():
            break
        rows = slice(None) if keep.all() else keep
        first_words, suffixes = (column[rows] for column in links.pop(0))
        if not kept[0].all():
            first_words = _renumber(first_words, kept[0])
        if not lower_keep.all():
            suffixes = _renumber(suffixes, lower_keep)
        words, lower_keep = _spell(first_words, suffixes, words, threads), keep
        values = probabilities.pop(0)[rows], backoffs.pop(0)[rows]
        orders.append(NGrams(words, *(np.log10(column, out=column) for column in values)))
    orders[-1] = replace(orders[-1], backoffs=np.zeros(len(words), np.float32))
    return orders


def _renumber(numbers: Integers, kept: NDArray[np.bool_]) -> Integers:
    return np.cumsum(kept, dtype=np.int32)[numbers] - 1


def _spell(first_words: Integers, suffixes: Integers, lower_words: Integers, threads: int | None) -> Integers:
    words = np.empty((len(suffixes), lower_words.shape[1] + 1), np.int32)
    cuts = np.linspace(0, len(words), 256).astype(np.int32)

    def work(first: int, end: int) -> None:
        rows = slice(cuts[first], cuts[end])
        spell(first_words[rows], suffixes[rows], lower_words, words[rows])

    in_shares(work, cuts, threads)
    return words
