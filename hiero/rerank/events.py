"""Aligned sentence pairs as the networks see them. _events.pyx says what each predicts."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus, Alignment
from hiero.forest.candidates import Candidates
from hiero.rerank._events import EDGE, Walk
from hiero.text.corpus import Corpus
from hiero.text.lattice import EPSILON
from hiero.text.vocabulary import Vocabulary

Integers = NDArray[np.int32]

RARE = 0
_RESERVED = EDGE + 1  # the words of a side's vocabulary are numbered after those two

_LEAST_COUNT = 3  # rarer words teach the networks what to do with unknown ones
_MOST_WORDS = 12_000


def common_words(corpus: Corpus) -> Vocabulary:
    """Those that get a vector of their own."""
    counts = np.bincount(corpus.words, minlength=len(corpus.vocabulary))
    commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts >= _LEAST_COUNT), _MOST_WORDS)]
    return Vocabulary(corpus.vocabulary[word] for word in commonest.tolist())


class Side(NamedTuple):
    words: Integers
    starts: NDArray[np.int64]  # of each sentence, and of what would be the next
    size: int  # all words' numbers are below it

    @classmethod
    def of(cls, corpus: Corpus, vocabulary: Vocabulary) -> Self:
        numbers = corpus.vocabulary.numbers_in(vocabulary, RARE - _RESERVED) + np.int32(_RESERVED)
        return cls(numbers.take(corpus.words), corpus.offsets, len(vocabulary) + _RESERVED)


class Pairs(NamedTuple):
    source: Side
    target: Side
    alignment: Alignment

    @classmethod
    def of(cls, corpus: AlignedCorpus, source_words: Vocabulary, target_words: Vocabulary) -> Self:
        return cls(Side.of(corpus.source, source_words), Side.of(corpus.target, target_words), corpus.alignment)

    @classmethod
    def of_list(cls, candidates: Candidates, source_words: Vocabulary, target_words: Vocabulary) -> Self:
        """As for `candidates.pairs`, but with the source only once."""
        spellings = Vocabulary()
        words = np.array([spellings.add(word or EPSILON) for word in candidates.source], np.int32)
        source = Corpus(spellings, words, np.array([0, len(words)], np.int64))
        return cls(Side.of(source, source_words), Side.of(candidates.target, target_words), candidates.alignment)


class Events(NamedTuple):
    contexts: Integers  # a row for each event
    labels: Integers
    keys: Integers  # the network learns how a label's chance departs from its share among the events with this key
    # If repeated events were merged, the event and the pair of each occurrence:
    numbers: Integers
    pairs: Integers
    pair_count: int
    inputs: int  # the numbers in the contexts are below it
    outputs: int  # and the labels below this


# By the names of their features.
VIEWS: dict[str, Callable[[Walk], Events]] = {
    "Forward": lambda walk: Events(*walk.words(1)),
    "Backward": lambda walk: Events(*walk.words(-1)),
    "Choice": lambda walk: Events(*walk.choices()),
    "Jump": lambda walk: Events(*walk.jumps()),
    "Next": lambda walk: Events(*walk.sequels(1, history=4, ahead=4)),
    "Previous": lambda walk: Events(*walk.sequels(-1, history=6, ahead=0)),
}
