"""Estimating a back-off language model from tokenised text."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from hiero.errors import HieroError
from hiero.lm._count import interpolate, scratch, spell
from hiero.lm.counts import END_WORD, UNKNOWN_WORD, Integers, Level, count_ngrams, in_shares, share_count
from hiero.lm.model import LanguageModel
from hiero.lm.ngrams import MARKERS, MAX_ORDER, NGrams, NGramTables, model_spelling
from hiero.memory import Number, release, require, spill, spill_joined
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary

Reals = NDArray[np.float32]

SMOOTHINGS = ("kneser-ney", "stupid-backoff")
STUPID_BACKOFF = 0.4  # Brants et al. 2007
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

_BYTES_TO_COMPACT = 56  # for each n-gram, as measured
_ROWS_AT_ONCE = 1 << 16
_RUNS_BETWEEN_RELEASES = 8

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
    require(_memory_needed(corpus, order, threads), "estimating the language model")
    thresholds = [min(threshold, len(corpus.words) + len(corpus)) for threshold in prune] or [0]
    thresholds += thresholds[-1:] * (order - len(thresholds))
    words, levels = count_ngrams(corpus, order, threads)
    if smoothing == "kneser-ney":
        probabilities, backoffs = _kneser_ney(levels, thresholds, threads)
    else:
        probabilities, backoffs = _stupid_backoff(levels)
    known = levels[0].counts > thresholds[0]
    known[: len(MARKERS)] = True
    spellings = (model_spelling(corpus.vocabulary[word]) for word in words[known[len(MARKERS) :]].tolist())
    orders = _orders(levels, known, thresholds, list(zip(probabilities, backoffs, strict=True)))
    return NGramTables(Vocabulary(chain(MARKERS, spellings)), orders)


def compact_model(tables: NGramTables) -> LanguageModel:
    """Within the limit on memory."""
    count = sum(len(ngrams.words) for ngrams in tables.orders)
    require(_BYTES_TO_COMPACT * count, "compacting the language model")
    model = LanguageModel.from_tables(tables)
    del tables
    return model.compacted()


def _memory_needed(corpus: Corpus, order: int, threads: int | None) -> int:
    """At worst, each token starts an n-gram of its own at each length."""
    tokens = len(corpus.words) + 2 * len(corpus)
    per_word = 16 * share_count(tokens, threads) + 4 * order + 100
    return 4 * max(order - 1, 4) * tokens + per_word * len(corpus.vocabulary)


def _kneser_ney(levels: list[Level], thresholds: list[int], threads: int | None) -> tuple[list[Reals], list[Reals]]:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998), down to a uniform choice of word."""
    levels[0].counts[: len(MARKERS)] = thresholds[0] + 1  # the markers are never pruned
    choices = np.count_nonzero(levels[0].counts > thresholds[0]) - 1  # all but <s>
    probabilities = [np.array([1 / choices], np.float32)]
    backoffs: list[Reals] = []

    def smooth(length: int, level: Level) -> None:
        discounts = _discounts(level.adjusted, length)
        result, lower = (scratch(len(each)).view(np.float32) for each in (level.counts, probabilities[-1]))
        lower[:] = 1
        # All unigrams have one context, so they cannot be shared out.
        starts = level.starts if length > 1 else level.starts[[0, -1]]

        def work(first_word: int, end_word: int) -> None:
            first, end = int(starts[first_word]), int(starts[end_word])
            result[first:end] = probabilities[-1][level.suffixes[first:end]]
            interpolate(level, first, end, discounts, thresholds[length - 1], result, lower)

        in_shares(work, starts, threads)
        probabilities.append(spill(result))
        backoffs.append(spill(lower))

    for length, level in enumerate(levels, 1):
        smooth(length, level)
    return probabilities[1:], [*backoffs[1:], np.broadcast_to(np.float32(1), len(levels[-1].counts))]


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
    scores = []
    for level, total in zip(levels, totals, strict=True):
        parts = (np.divide(level.counts[rows], total[level.contexts[rows]], dtype=np.float32) for rows in _runs(level))
        scores.append(spill_joined(parts, np.float32))
    scores[0] = scores[0].copy()
    scores[0][UNKNOWN_WORD] *= STUPID_BACKOFF
    return scores, [np.broadcast_to(np.float32(STUPID_BACKOFF), len(level.counts)) for level in levels]


def _runs(level: Level) -> Iterator[slice]:
    """A level's rows, a few at a time."""
    for number, first in enumerate(range(0, len(level.counts), _ROWS_AT_ONCE)):
        if number % _RUNS_BETWEEN_RELEASES == 0:
            release()
        yield slice(first, first + _ROWS_AT_ONCE)


def _orders(
    levels: list[Level], known: NDArray[np.bool_], thresholds: list[int], values: list[tuple[Reals, Reals]]
) -> list[NGrams]:
    """Spell out the n-grams that are kept. The lists are emptied as it goes, which frees their files."""
    orders: list[NGrams] = []
    words, lower_kept = np.empty((1, 0), np.int32), np.ones(1, bool)
    for threshold in thresholds:
        level = levels.pop(0)
        kept = level.counts > threshold if orders else known
        if not kept.any():
            break
        words, lower_kept = _spell(level, kept, known, lower_kept, words), kept
        orders.append(NGrams(words, *(_logarithms(column, level, kept) for column in values.pop(0))))
    orders[-1] = replace(orders[-1], backoffs=scratch(len(words)).view(np.float32))
    return orders


def _chosen(column: NDArray[Number], kept: NDArray[np.bool_], rows: slice) -> NDArray[Number]:
    return column[rows] if kept[rows].all() else column[rows][kept[rows]]


def _logarithms(values: Reals, level: Level, kept: NDArray[np.bool_]) -> Reals:
    return spill_joined((np.log10(_chosen(values, kept, rows)) for rows in _runs(level)), np.float32)


def _spell(
    level: Level, kept: NDArray[np.bool_], known: NDArray[np.bool_], lower_kept: NDArray[np.bool_], lower: Integers
) -> Integers:
    """The words of the n-grams that are kept, given those of the lower level's."""
    word_numbers = np.cumsum(known, dtype=np.int32) - 1
    first_words = spill(np.repeat(word_numbers, np.diff(level.starts)))
    suffixes = level.suffixes
    if not lower_kept.all():
        numbers = np.cumsum(lower_kept, dtype=np.int32)
        suffixes = spill_joined((numbers[suffixes[rows]] - 1 for rows in _runs(level)), np.int32)
        del numbers

    def spelt(rows: slice) -> Integers:
        words = np.empty((np.count_nonzero(kept[rows]), lower.shape[1] + 1), np.int32)
        spell(_chosen(first_words, kept, rows), _chosen(suffixes, kept, rows), lower, words)
        return words

    return spill_joined(map(spelt, _runs(level)), np.int32).reshape(-1, lower.shape[1] + 1)
