"""The runs of letters inside words, as hashes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class NGrams(NamedTuple):
    starts: NDArray[np.intp]  # in the text
    words: NDArray[np.intp]  # the number of the word that each is in
    hashes: NDArray[np.uint64]  # best mixed in their high bits


class Letters:
    """Words one after another, each with a space at both ends."""

    def __init__(self, words: Iterable[str]) -> None:
        padded = [f" {word} " for word in words]
        self.text = "".join(padded)
        self._codes = np.frombuffer(self.text.encode("utf-32-le"), np.uint32)
        self._words = np.repeat(np.arange(len(padded)), np.fromiter(map(len, padded), np.intp))

    def ngrams(self, size: int) -> NGrams:
        lasts = self._words[size - 1 :]
        starts = np.flatnonzero(self._words[: len(lasts)] == lasts)
        hashes = np.zeros(len(starts), np.uint64)
        for step in range(size):
            hashes = (hashes + self._codes[starts + step]) * _MULTIPLIER
        return NGrams(starts, self._words[starts], hashes)
