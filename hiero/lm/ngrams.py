"""A back-off model as plain arrays: what the estimator makes, and what an ARPA file holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiero.text.vocabulary import Vocabulary

# The model's own symbols, which are words 0, 1 and 2 of its vocabulary.
UNKNOWN, BEGIN, END = MARKERS = ("<unk>", "<s>", "</s>")
MAX_ORDER = 32


def model_spelling(word: str) -> str:
    """A word of the text that looks like a marker, after any number of backslashes, gets one more backslash."""
    return "\\" + word if word.lstrip("\\") in MARKERS else word


@dataclass(frozen=True, eq=False)
class NGrams:
    """The n-grams of one length, with log10 values."""

    words: NDArray[np.int32]  # one n-gram a row, in reading order
    probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32]  # all 0 at the highest order


@dataclass(frozen=True, eq=False)
class NGramTables:
    vocabulary: Vocabulary  # MARKERS, then the words in their `model_spelling`
    orders: Sequence[NGrams]  # unigrams first; every word of the vocabulary has one
