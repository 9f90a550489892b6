"""What each network predicts, and from which words: the events of aligned sentence pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.vocabulary import Vocabulary

Integers = NDArray[np.int32]
Places = NDArray[np.int64]

# The words of a side's vocabulary are numbered after these two.
RARE, EDGE = 0, 1
_RESERVED = 2

_LEAST_COUNT = 2  # words seen once teach the networks what to do with unknown ones
_MOST_WORDS = 12_000
_MARGIN = 4  # edges between sentences; no context reaches further
_JUMP_SIZES = (1, 2, 3, 4, 6, 9)  # the least in each class of jumps, either way


def common_words(corpus: Corpus) -> Vocabulary:
    """Those that get a vector of their own."""
    counts = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts >= _LEAST_COUNT), _MOST_WORDS)]
    return Vocabulary(corpus.vocabulary[word] for word in commonest.tolist())


class Side(NamedTuple):
    """Sentences in one row, between margins."""

    words: Integers
    starts: Places  # of each sentence, and of what would be the next
    size: int  # all words' numbers are below it

    @classmethod
    def of(cls, corpus: Corpus, vocabulary: Vocabulary) -> Self:
        starts = offsets_of(corpus.lengths + _MARGIN) + _MARGIN
        words = np.full(starts[-1], EDGE, np.int32)
        places = np.arange(len(corpus.words)) + np.repeat(starts[:-1] - corpus.offsets[:-1], corpus.lengths)
        words[places] = corpus.vocabulary.numbers_in(vocabulary, RARE - _RESERVED)[corpus.words] + _RESERVED
        return cls(words, starts, len(vocabulary) + _RESERVED)

    @property
    def ends(self) -> Places:
        return self.starts[1:] - _MARGIN

    def places(self) -> Places:
        return np.flatnonzero(self.words != EDGE)


@dataclass(frozen=True, eq=False)
class Pairs:
    source: Side
    target: Side
    links: tuple[Places, Places]  # on each side; the edges of a pair's sentences are linked too

    @classmethod
    def of(cls, corpus: AlignedCorpus, source_words: Vocabulary, target_words: Vocabulary) -> Self:
        sides = Side.of(corpus.source, source_words), Side.of(corpus.target, target_words)
        counts = np.diff(corpus.alignment.offsets)
        sources, targets = (
            np.concatenate([positions + np.repeat(side.starts[:-1], counts), side.starts[:-1] - 1, side.ends])
            for positions, side in zip(corpus.alignment.links.T, sides, strict=True)
        )
        return cls(*sides, (sources, targets))

    @cached_property
    def sources(self) -> Places:
        """For each target place, the last source place that it is linked to, or 0."""
        return _partners(len(self.target.words), *self.links[::-1])

    @cached_property
    def linked(self) -> Places:
        """The target places that have a link."""
        return np.flatnonzero(self.sources)


def _partners(size: int, places: Places, others: Places) -> Places:
    partners = np.zeros(size, np.int64)
    np.maximum.at(partners, places, others)
    return partners


class Events(NamedTuple):
    contexts: Integers  # a row for each event
    labels: Integers
    keys: Integers  # the network learns how a label's chance departs from its share among the events with this key
    places: Places  # on the side that `starts` belongs to
    starts: Places
    inputs: int  # the numbers in the contexts are below it
    outputs: int  # and the labels below this

    def sum_by_pair(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        pairs = np.searchsorted(self.starts - 1, self.places, "right") - 1
        return np.bincount(pairs, values, len(self.starts) - 1).astype(np.float64)


def _contexts(*windows: tuple[Side, Places, tuple[int, ...]]) -> tuple[Integers, int]:
    """The words at some distances from some places, with numbers of their own for each window; and how many."""
    columns, size = [], 0
    for side, places, distances in windows:
        columns.append(side.words[places[:, None] + distances] + np.int32(size))
        size += side.size
    return np.hstack(columns), size


def _target_words(pairs: Pairs, way: int) -> Events:
    """Each target word, from those before it and the source words around its link (Devlin et al. 2014).

    The text is read forwards if `way` is 1 and backwards if it is -1. A word without a link takes that of the next.
    """
    source, target = pairs.source, pairs.target
    places = np.concatenate([target.places(), target.ends if way > 0 else target.starts[:-1] - 1])
    nearest = np.searchsorted(pairs.linked, places, "left" if way > 0 else "right") - (way < 0)
    centres = pairs.sources[pairs.linked[nearest]]
    history = tuple(-way * distance for distance in (1, 2, 3, 4))
    windows = (source, centres, (0,)), (source, centres, (-3, -2, -1, 1, 2, 3)), (target, places, history)
    contexts, inputs = _contexts(*windows)
    return Events(contexts, target.words[places], source.words[centres], places, target.starts, inputs, target.size)


def _choices(pairs: Pairs) -> Events:
    """What each source word is linked to, if anything, from the source words around it."""
    source, target = pairs.source, pairs.target
    places = source.places()
    labels = target.words[_partners(len(source.words), *pairs.links)[places]]  # place 0 holds an edge
    contexts, inputs = _contexts((source, places, (0,)), (source, places, (-4, -3, -2, -1, 1, 2, 3, 4)))
    return Events(contexts, labels, source.words[places], places, source.starts, inputs, target.size)


def _jumps(pairs: Pairs) -> Events:
    """How far each link lies in the source from the link before, from the words around that one."""
    source, target, linked = pairs.source, pairs.target, pairs.linked
    numbers = np.delete(np.arange(len(linked)), np.searchsorted(linked, target.starts[:-1] - 1))
    here, last = pairs.sources[linked[numbers]], pairs.sources[linked[numbers - 1]]
    earlier = np.where(source.words[last] == EDGE, last, pairs.sources[linked[numbers - 2]])
    places, sizes = linked[numbers], len(_JUMP_SIZES)
    labels = (np.sign(here - last) * np.searchsorted(_JUMP_SIZES, abs(here - last), "right") + sizes).astype(np.int32)
    windows = (source, last, (0,)), (source, last, (-2, -1, 1, 2, 3)), (source, earlier, (0,))
    contexts, inputs = _contexts(*windows, (target, places, (-1, -2, -3)))
    return Events(contexts, labels, np.zeros_like(labels), places, target.starts, inputs, 2 * sizes + 1)


# By the names of their features.
VIEWS: dict[str, Callable[[Pairs], Events]] = {
    "Forward": lambda pairs: _target_words(pairs, 1),
    "Backward": lambda pairs: _target_words(pairs, -1),
    "Choice": _choices,
    "Jump": _jumps,
}
