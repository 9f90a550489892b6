"""Word translation probabilities in both directions, backing off from words to stems to word frequencies.

A score is t(f | e) / p(f): the divisor is the same for every explanation of f, so it changes no posterior, and an
unknown word needs no probability of its own.

    score(f | e) = word_scores[e, f] + backoff[e] * (stem_scores[stem e, stem f] + stem_backoff[stem e])
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align._pairs import PairCounts, PairScores
from hiero.align.language import Language
from hiero.store import Parts
from hiero.text.vocabulary import Vocabulary

# Source and target words, and a value for each direction: two arrays of shape (2, n).
Entries = tuple[NDArray[np.int32], NDArray[np.float32]]

_LEAST = 1e-7  # keeps every sentence pair possible


@dataclass(frozen=True)
class Smoothing:
    """All zeros give maximum likelihood."""

    discount: float = 0.1  # taken from every count, so that a rare word cannot collect links by chance
    word_prior: float = 20  # the weight of a word's stem, in counts
    stem_prior: float = 1  # the weight of word frequencies, in counts
    null_prior: float = 2  # the weight of the share of all words that have no link, in occurrences
    same_stem: float = 1  # the count that two stems get for being spelt alike
    cutoff: float = 0.01  # posteriors below this are not counted
    listed: float = 2  # the count that two words get for being in a dictionary


@dataclass(frozen=True, eq=False)
class Level:
    """Scores between words, or between stems, and the share of each one's probability that they leave over."""

    stored: Parts  # the scores' `Entries`, which take less room than their table; format 1 has the table
    backoffs: list[NDArray[np.float32]]

    @cached_property
    def scores(self) -> PairScores:
        stored = self.stored
        return PairScores.from_entries(*stored["entries"]) if "entries" in stored else PairScores.from_parts(stored)

    @classmethod
    def estimate(cls, counts: Entries, occurrences: list[NDArray[np.float64]], prior: float, discount: float) -> Self:
        pairs, values = counts
        totals = [np.bincount(pairs[side], values[side], len(occurrences[side])) + prior + _LEAST for side in (0, 1)]
        kept = np.flatnonzero(np.maximum(*values) > discount)
        pairs, values = pairs.take(kept, 1), np.maximum(values.take(kept, 1) - np.float32(discount), 0)
        backoffs = []
        for side, other in (0, 1), (1, 0):
            values[side] /= totals[side][pairs[side]]
            spent = np.bincount(pairs[side], values[side], len(totals[side]))
            backoffs.append(np.maximum(1 - spent, _LEAST).astype(np.float32))
            values[side] *= (occurrences[other].sum() / np.maximum(occurrences[other], 1))[pairs[other]]
        return cls({"entries": [pairs, values]}, backoffs)

    def to_parts(self) -> Parts:
        return {"scores": self.stored, "backoffs": self.backoffs}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(parts["scores"], parts["backoffs"])


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Lists have an item for the source and one for the target."""

    words: Level
    stems: Level
    nulls: list[NDArray[np.float32]]  # each word's score given the null word

    @classmethod
    def uniform(cls, languages: list[Language]) -> Self:
        def ones(vocabularies: Iterable[Vocabulary]) -> list[NDArray[np.float32]]:
            return [np.ones(len(vocabulary) + 1, np.float32) for vocabulary in vocabularies]

        nothing = {"entries": list(PairCounts().entries())}
        words, stems = ones(side.words for side in languages), ones(side.stems for side in languages)
        return cls(Level(nothing, words), Level(nothing, stems), words)

    @classmethod
    def estimate(
        cls,
        counts: Entries,
        occurrences: list[NDArray[np.float64]],
        languages: list[Language],
        stems: list[NDArray[np.int32]],
        smoothing: Smoothing,
    ) -> Self:
        """The M-step, from the links between words, how often each word was seen, and the stem of each."""
        pairs, values = counts
        stem_counts = PairCounts()
        stem_counts.add(np.stack([stems[side][pairs[side]] for side in (0, 1)]), values)
        twins = languages[0].stems.numbers_in(languages[1].stems)
        alike = np.stack([np.flatnonzero(twins >= 0), twins[twins >= 0]], dtype=np.int32)
        stem_counts.add(alike, np.full(alike.shape, smoothing.same_stem, np.float32))
        stem_entries = stem_counts.entries()
        del stem_counts
        stem_occurrences, nulls = [], []
        for side, seen in enumerate(occurrences):
            stem_occurrences.append(np.bincount(stems[side], seen[:-1], len(languages[side].stems) + 1).astype(float))
            unlinked = np.maximum(seen - np.bincount(pairs[side], values[1 - side], len(seen)), 0)
            rate = (unlinked.sum() + _LEAST) / (seen.sum() + _LEAST)
            prior = smoothing.null_prior + _LEAST
            nulls.append(((unlinked / rate + prior) / (seen + prior)).astype(np.float32))
        return cls(
            Level.estimate(counts, occurrences, smoothing.word_prior, smoothing.discount),
            Level.estimate(stem_entries, stem_occurrences, smoothing.stem_prior, smoothing.discount),
            nulls,
        )

    def scored(self, side: int, described: NDArray[np.void]) -> NDArray[np.void]:
        """A copy of what `Language.describe` gave, with the lexicon's fields filled."""
        words = described.copy()
        words["backoff"] = self.words.backoffs[side][words["number"]]
        words["floor"] = words["backoff"] * self.stems.backoffs[side][words["stem"]]
        words["null"] = self.nulls[side][words["number"]]
        return words

    def to_parts(self) -> Parts:
        return {"words": self.words.to_parts(), "stems": self.stems.to_parts(), "nulls": self.nulls}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(Level.from_parts(parts["words"]), Level.from_parts(parts["stems"]), parts["nulls"])
