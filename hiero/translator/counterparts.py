"""For each source word, the target words that stand for it, and how surely a translation has one of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.extract.bitext import Bitext
from hiero.extract.index import Index
from hiero.store import Parts, narrowest
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.vocabulary import Vocabulary

MOST_WORDS = 1_000_000  # of source text to learn from

# A target word may be a source word's counterpart if their links reach one of these shares:
_OF_SOURCE_WORD = 0.1  # of the source word's occurrences
_OF_TARGET_WORD = 0.2  # of the target word's
_OF_BOTH = 0.04  # the geometric mean of the two
_MOST_ACCOMPANIED = 0.75  # a word that comes with the main counterpart more often than this is no substitute for it
_LEAST_LINKED = 0.5  # a word with fewer links, such as an article that the target lacks, merely has neighbours
_OCCURRENCES = 200  # of each source word, whose whole translations are read
_WORDS_AT_ONCE = 10_000
_CACHED_WORDS = 1 << 15
_VOCABULARIES = "source_words", "target_words"

Places = NDArray[np.intp]
Keys = NDArray[np.int64]  # a source word's number, and a target word's in the lower half


class Entry(NamedTuple):
    occurrences: int
    fidelity: float  # Cohen's kappa: 1 if its translation always has a counterpart, 0 if no more often than any other
    counterparts: dict[str, float]  # each with the share of the word's occurrences that are linked to it


@dataclass(frozen=True, eq=False)
class Counterparts:
    source_words: Vocabulary
    target_words: Vocabulary
    occurrences: NDArray[np.int32]  # for each source word
    fidelities: NDArray[np.float32]
    starts: NDArray[np.integer]  # of each source word's counterparts
    targets: NDArray[np.int32]
    shares: NDArray[np.float32]

    @classmethod
    def learn(cls, index: Index, most_words: int = MOST_WORDS) -> Self:
        """From the training pairs, or from an even sample of them."""
        bitext, words = index.trained.bitext, (index.trained.source_words, index.trained.target_words)
        pairs = even_sample(index, most_words)
        source, target = _tokens(bitext.source_starts, pairs), _tokens(bitext.target_starts, pairs)
        counts = np.bincount(bitext.source[source], minlength=len(words[0]))
        target_counts = np.bincount(bitext.target[target], minlength=len(words[1]))

        linked, borrowed = _links(bitext, source)
        keys, numbers = np.unique(np.concatenate([linked, borrowed]), return_inverse=True)
        own, every = (np.bincount(each, minlength=len(keys)) for each in (numbers[: len(linked)], numbers))
        shares, totals = own / counts[keys >> 32], target_counts[keys.astype(np.int32)]
        likely = (
            (shares >= _OF_SOURCE_WORD) | (every >= _OF_TARGET_WORD * totals) | (shares * own >= _OF_BOTH**2 * totals)
        )
        linked_shares = np.bincount(keys >> 32, shares, len(counts))
        keys, shares, every, totals = keys[likely], shares[likely], every[likely], totals[likely]

        sample = _sample(source, bitext.source[source], counts)
        places, found = _sightings(bitext, sample, keys)
        sources = keys >> 32
        is_kept = _substitutes(sources, places, found, totals / max(len(pairs), 1))
        # A counterpart that was met once says nothing of the next sentence.
        met = np.unique(places[(is_kept & (every > 1))[found]])
        met_counts, sampled = (np.bincount(bitext.source[each], minlength=len(counts)) for each in (met, sample))
        chance = -np.expm1(-np.bincount(sources[is_kept], totals[is_kept], len(counts)) / max(len(pairs), 1))
        fidelities = ((met_counts / (sampled + 1) - chance) / np.maximum(1 - chance, 1e-9)).clip(0)
        fidelities *= (linked_shares / _LEAST_LINKED).clip(max=1)

        starts = narrowest(offsets_of(np.bincount(sources[is_kept], minlength=len(counts))))
        table = keys[is_kept].astype(np.int32), shares[is_kept].astype(np.float32)
        return cls(*words, counts.astype(np.int32), fidelities.astype(np.float32), starts, *table)

    @cached_property
    def entry(self) -> Callable[[str], Entry]:
        return lru_cache(_CACHED_WORDS)(self._entry)

    def _entry(self, word: str) -> Entry:
        if (number := self.source_words.find(word)) < 0:
            return Entry(0, 0.0, {})
        shares = self.shares[self._rows(number)].tolist()
        counterparts = dict(zip(self.of(word), shares, strict=True))
        return Entry(int(self.occurrences[number]), self.fidelity(word), counterparts)

    def fidelity(self, word: str) -> float:
        return self.fidelities.item(number) if (number := self.source_words.find(word)) >= 0 else 0.0

    def of(self, word: str) -> Iterator[str]:
        """For a word that the text has."""
        return map(self.target_words.__getitem__, self.targets.data[self._rows(self.source_words.find(word))])

    def _rows(self, number: int) -> slice:
        return slice(self.starts.item(number), self.starts.item(number + 1))

    def to_parts(self) -> Parts:
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        return own | {name: own[name].to_parts() for name in _VOCABULARIES}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        vocabularies: Parts = {name: Vocabulary.from_parts(parts[name]) for name in _VOCABULARIES}
        return cls(**parts | vocabularies)


def even_sample(index: Index, most_words: int) -> Places:
    """The numbers of some training pairs."""
    return np.arange(0, len(index.trained.bitext), len(index.trained.bitext.source) // most_words + 1)


def sides_of(index: Index, pairs: Places) -> list[Corpus]:
    text, bitext = index.trained, index.trained.bitext
    sides = (
        (text.source_words, bitext.source, bitext.source_starts),
        (text.target_words, bitext.target, bitext.target_starts),
    )
    return [
        Corpus(vocabulary, words[_tokens(starts, pairs)], offsets_of(np.diff(starts)[pairs].astype(np.int64) - 1))
        for vocabulary, words, starts in sides
    ]


def _ranges(starts: NDArray[np.int32], lengths: NDArray[np.int32]) -> Places:
    offsets = offsets_of(lengths.astype(np.int64))
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def _tokens(starts: NDArray[np.int32], pairs: Places) -> Places:
    """The places of some pairs' words on one side. A boundary follows each sentence."""
    return _ranges(starts[pairs], starts[pairs + 1] - starts[pairs] - 1)


def _keys(bitext: Bitext, sources: Places, targets: Places) -> Keys:
    return bitext.source[sources].astype(np.int64) << 32 | bitext.target[targets]


def _links(bitext: Bitext, source: Places) -> tuple[Keys, Keys]:
    """The links of the words at these places; and those that a word without any borrows from its neighbours.

    Such a word often lives on in a neighbour's translation, as a suffix or as a part of a compound.
    """
    sources, targets = (each.astype(np.intp) for each in bitext.links_of(source))
    is_lone = np.zeros(len(bitext.source), bool)
    is_lone[source], is_lone[sources] = True, False
    lenders = ((step, is_lone[sources + step]) for step in (-1, 1))
    borrowed = [_keys(bitext, sources[lends] + step, targets[lends]) for step, lends in lenders]
    return _keys(bitext, sources, targets), np.concatenate(borrowed)


def _sample(places: Places, words: NDArray[np.int32], counts: Places) -> Places:
    """Evenly, up to `_OCCURRENCES` of each word."""
    order = np.argsort(words, kind="stable")
    ranks = np.arange(len(order)) - offsets_of(counts)[words[order]]
    return np.sort(places[order[ranks % (counts[words[order]] // _OCCURRENCES + 1) == 0]])


def _sightings(bitext: Bitext, places: Places, keys: Keys) -> tuple[Places, Places]:
    """Where a source word's translation has a word that makes one of the keys: its place, and that key's number."""
    sightings = []
    for batch in np.array_split(places, len(places) // _WORDS_AT_ONCE + 1):
        pairs = bitext.source_starts.searchsorted(batch, "right") - 1
        each = np.repeat(batch, bitext.target_starts[pairs + 1] - bitext.target_starts[pairs] - 1)
        made = _keys(bitext, each, _tokens(bitext.target_starts, pairs))
        numbers = keys.searchsorted(made)
        is_known = np.append(keys, -1)[numbers] == made
        sightings.append(np.unique(each[is_known] << 32 | numbers[is_known]))
    both = np.concatenate(sightings)
    return both >> 32, both & 0xFFFFFFFF


def _substitutes(sources: Keys, places: Places, found: Places, rates: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Each word's main counterpart, and those that take its place. Of `cannot`, `nicht` is one and `kann` is not.

    `rates` are the target words' occurrences in an average sentence.
    """
    seen = np.bincount(found, minlength=len(sources))
    order = np.lexsort((-seen * np.exp(-rates), sources))
    is_main = np.zeros(len(sources), bool)
    is_main[order[np.unique(sources[order], return_index=True)[1]]] = True
    accompanied = np.bincount(found[np.isin(places, places[is_main[found]])], minlength=len(sources))
    return is_main | (accompanied <= _MOST_ACCOMPANIED * seen)
