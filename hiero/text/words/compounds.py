"""Splitting compounds where their parts are commoner than the whole (Koehn and Knight 2003)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hiero.text.vocabulary import Vocabulary

COMPOUNDING_LANGUAGES = frozenset(["af", "da", "de", "et", "fi", "fo", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv"])

_LINKS = ("", "s", "es", "n", "en", "e")  # what may stand between two parts
_SHORTEST_PART = 4
_MOST_PARTS = 4
_LONGEST_WORD = 64
_LEAST_PART_COUNT = 2
_TRUSTED_COUNT = 5  # a hyphenated word seen this often stays whole
_COMPOUNDING_SHARE = 0.2  # of the long words seen once


def hyphens_stay(word: str, count: int) -> bool:
    return "-" not in word or count >= _TRUSTED_COUNT


@dataclass(frozen=True, eq=False)
class Splitter:
    words: Vocabulary
    counts: NDArray[np.int64]
    closed: bool  # whether to split compounds that have no hyphen too

    def split(self, word: str) -> list[str]:
        """Parts that were all seen in training, or else the word itself."""
        if len(word) > _LONGEST_WORD or (len(word) < 2 * _SHORTEST_PART and "-" not in word):
            return [word]
        if "-" in word and not hyphens_stay(word, self._count(word)):
            parts = [part for section in word.split("-") for part in self.split(section)]
            if all(part.isalpha() and self._count(part) >= _LEAST_PART_COUNT for part in parts):
                return parts
        elif self.closed and word.isalpha():
            cuts = list(self._cuts(word, _MOST_PARTS)) or [[word]]
            if len(best := max(cuts, key=self._mean_log_count) if len(cuts) > 1 else cuts[0]) > 1:
                return [part for section in best for part in self.split(section)]
        return [word]

    def is_common(self, word: str) -> bool:
        return self._count(word) >= _TRUSTED_COUNT

    def finds_many(self) -> bool:
        """Whether the text looks like a language that compounds."""
        rare = [
            word for word in map(self.words.__getitem__, np.flatnonzero(self.counts == 1).tolist()) if len(word) > 7
        ]
        sample = [word for word in rare[:: len(rare) // 2000 + 1] if word.isalpha()]
        return sum(len(self.split(word)) > 1 for word in sample) > _COMPOUNDING_SHARE * max(len(sample), 100)

    def _cuts(self, word: str, most: int) -> Iterator[list[str]]:
        if self._count(word) >= (1 if most == _MOST_PARTS else _LEAST_PART_COUNT):
            yield [word]
        if most == 1:
            return
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            if word[:cut] in self.words and self._count(word[:cut]) >= _LEAST_PART_COUNT:
                for link in _LINKS:
                    if word.startswith(link, cut) and len(rest := word[cut + len(link) :]) >= _SHORTEST_PART:
                        yield from ([word[:cut], *parts] for parts in self._cuts(rest, most - 1))

    def _mean_log_count(self, parts: list[str]) -> float:
        return sum(math.log(self._count(part)) for part in parts) / len(parts)

    def _count(self, word: str) -> int:
        number = self.words.find(word)
        return self.counts.item(number) if number >= 0 else 0
