"""Choosing the sentence pairs that are fit to train on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiero.errors import HieroError
from hiero.text.corpus import Corpus, select_rows

MAX_LENGTH = 100
MAX_RATIO = 9.0

_EXAMPLES = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Cleaning:
    """Pairs by their numbers, from 0."""

    kept: NDArray[np.intp]
    dropped: dict[str, NDArray[np.intp]]  # by reason


def clean(
    source_lengths: NDArray[np.int64],
    target_lengths: NDArray[np.int64],
    max_length: int = MAX_LENGTH,
    max_ratio: float = MAX_RATIO,
) -> Cleaning:
    """Judge pairs by their lengths in tokens, and log what is dropped and why. To keep nothing is an error."""
    shorter, longer = np.minimum(source_lengths, target_lengths), np.maximum(source_lengths, target_lengths)
    faults = {
        "an empty side": shorter == 0,
        f"more than {max_length} tokens on a side": longer > max_length,
        f"one side more than {max_ratio:g} times as long as the other": longer / max_ratio > shorter,
    }
    fit, dropped = np.ones(len(shorter), bool), {}
    for reason, faulty in faults.items():
        if len(pairs := np.flatnonzero(faulty & fit)):
            dropped[reason] = pairs
            fit[pairs] = False
            examples = ", ".join(map(str, pairs[:_EXAMPLES] + 1)) + (", ..." if len(pairs) > _EXAMPLES else "")
            logger.info("dropped %d of %d pairs for %s (pair %s)", len(pairs), len(fit), reason, examples)
    if not fit.any():
        cause = f"each has {' or '.join(dropped)}" if dropped else "the corpus is empty"
        raise HieroError(f"there are no sentence pairs to use: {cause}")
    return Cleaning(np.flatnonzero(fit), dropped)


def select(corpus: Corpus, sentences: NDArray[np.intp] | NDArray[np.int32]) -> Corpus:
    """These sentences, in this order, over the same vocabulary."""
    return Corpus(corpus.vocabulary, *select_rows(corpus.words, corpus.offsets, sentences))


def clean_lines(
    source: Sequence[str], target: Sequence[str], max_length: int = MAX_LENGTH, max_ratio: float = MAX_RATIO
) -> Cleaning:
    """`clean` for tokenised lines."""
    return clean(Corpus.from_lines(source).lengths, Corpus.from_lines(target).lengths, max_length, max_ratio)
