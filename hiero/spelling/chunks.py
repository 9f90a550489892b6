"""Cutting a target into one chunk for each source token, in order."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.forest.candidates import Candidates
from hiero.spelling._chunks import Grid, Links
from hiero.store import Parts, check_array
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary

Keys = NDArray[np.uint64]

_ITERATIONS = 8
_LEAST_COUNT = 0.05  # expected, of a link that is kept
_SPARE_TOKENS = 2  # that a chunk may have beyond the mean
_LONGEST_CHUNK = 16


class Chunks(NamedTuple):
    """All but the last have an entry for each source token of each pair."""

    tokens: NDArray[np.int32]  # -1 for one that training lacks
    chunks: Keys
    links: Keys  # of the token together with its chunk
    scores: NDArray[np.float64]  # log10 probability of the chunk, given the token alone
    lengths: NDArray[np.int32]
    offsets: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Chunker:
    source_tokens: Vocabulary
    target_tokens: Vocabulary
    longest: int
    keys: Keys
    probabilities: NDArray[np.float64]

    @classmethod
    def train(cls, source: Corpus, target: Corpus) -> Self:
        mean = -(-len(target.words) // max(len(source.words), 1))
        longest = min(mean + _SPARE_TOKENS, _LONGEST_CHUNK)
        grid = Grid(source.words, source.offsets, target.words, target.offsets, longest)
        keys, probabilities, counts = grid.estimate(_ITERATIONS)
        kept = counts >= _LEAST_COUNT
        return cls(source.vocabulary, target.vocabulary, longest, keys[kept], probabilities[kept])

    def cut(self, source: Corpus, target: Corpus) -> Chunks:
        return self._cut(source.vocabulary.numbers_in(self.source_tokens)[source.words], source.offsets, target)

    def cut_candidates(self, candidates: Candidates) -> Chunks:
        tokens, count = (
            np.array([self.source_tokens.find(token) for token in candidates.source], np.int32),
            len(candidates),
        )
        return self._cut(np.tile(tokens, count), np.arange(count + 1) * len(tokens), candidates.target)

    def _cut(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64], target: Corpus) -> Chunks:
        words = target.vocabulary.numbers_in(self.target_tokens)[target.words]
        return Chunks(
            tokens, *Grid(tokens, offsets, words, target.offsets, self.longest).best_paths(self._links), offsets
        )

    @cached_property
    def _links(self) -> Links:
        return Links(self.keys, self.probabilities)

    def to_parts(self) -> Parts:
        tokens = [self.source_tokens.to_parts(), self.target_tokens.to_parts()]
        return {"tokens": tokens, "longest": self.longest, "keys": self.keys, "probabilities": self.probabilities}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        check_array("the links' keys", parts["keys"], np.uint64, None)
        check_array("the links' probabilities", parts["probabilities"], np.float64, len(parts["keys"]))
        source, target = map(Vocabulary.from_parts, parts["tokens"])
        return cls(source, target, min(parts["longest"], _LONGEST_CHUNK), parts["keys"], parts["probabilities"])


def numbers_of(keys: Keys, known: Keys) -> NDArray[np.intp]:
    """Each key's place in `known`, which is sorted, from 1; 0 if it is not there."""
    places = np.searchsorted(known, keys, "right")
    return np.where(known[places - 1] == keys, places, 0) if len(known) else places
