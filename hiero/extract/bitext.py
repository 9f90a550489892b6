"""An aligned corpus, laid out for extraction. _text.pxd says what the arrays hold."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus
from hiero.errors import HieroError
from hiero.extract._counts import Counts
from hiero.extract._text import MARGIN, project
from hiero.store import Parts
from hiero.text.corpus import Corpus, offsets_of

logger = logging.getLogger(__name__)

Integers = NDArray[np.int32]

_BOUNDARY = -1
_MOST_POSITIONS = 2**31 - 1
# In the lexicon, beside the words' numbers:
_NULL = 2**31 - 1  # what an unaligned word is linked to
_ANY = 2**31 - 2


@dataclass(frozen=True, eq=False)
class Bitext:
    source: Integers
    target: Integers
    source_starts: Integers  # of each sentence, and of what would be the next
    target_starts: Integers
    projections: NDArray[np.uint64]
    link_starts: Integers
    links: Integers
    source_scores: NDArray[np.float32]
    target_scores: NDArray[np.float32]
    lexicon: Counts  # how often two words are linked
    span_labels: Integers | None = None

    @classmethod
    def build(cls, corpus: AlignedCorpus, max_span: int, earlier: Counts | None = None) -> Self:
        """Word probabilities also count the links of an `earlier` lexicon. Pairs without links are left empty."""
        link_counts = np.diff(corpus.alignment.offsets)
        source, source_starts = _lay_out(corpus.source, link_counts > 0)
        target, target_starts = _lay_out(corpus.target, link_counts > 0)
        keys = _keys(
            corpus.alignment.links[:, 1] + np.repeat(target_starts[:-1], link_counts),
            corpus.alignment.links[:, 0] + np.repeat(source_starts[:-1], link_counts),
        )
        keys.sort()
        links, link_targets = keys.astype(np.int32), (keys >> 32).astype(np.int32)
        link_starts = offsets_of(np.bincount(link_targets, minlength=len(target))).astype(np.int32)
        projections = project(source, links, link_starts, max_span)
        scores = _score_words(source, target, links, link_targets, earlier)
        return cls(source, target, source_starts, target_starts, projections, link_starts, links, *scores)

    def __len__(self) -> int:
        return len(self.source_starts) - 1

    def pair(self, sentence: int) -> tuple[Integers, Integers]:
        return (
            self.source[self.source_starts[sentence] : self.source_starts[sentence + 1] - 1],
            self.target[self.target_starts[sentence] : self.target_starts[sentence + 1] - 1],
        )

    def to_parts(self) -> Parts:
        return vars(self) | {"lexicon": self.lexicon.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return replace(cls(**parts), lexicon=Counts.from_parts(parts["lexicon"]))


def log_summary(corpus: AlignedCorpus) -> None:
    empty = (corpus.source.lengths == 0) | (corpus.target.lengths == 0)
    unlinked = (np.diff(corpus.alignment.offsets) == 0) & ~empty
    logger.info(
        "%d sentence pairs; %d with an empty side and %d with no links yield no rules",
        *(len(empty), empty.sum(), unlinked.sum()),
    )


def _lay_out(corpus: Corpus, kept: NDArray[np.bool_]) -> tuple[Integers, Integers]:
    """The words between boundaries, and where each sentence starts."""
    lengths = corpus.lengths * kept
    starts = offsets_of(lengths + 1) + MARGIN
    if starts[-1] + MARGIN > _MOST_POSITIONS:
        raise HieroError("rules can be extracted from at most 2^31 words a side")
    words = np.insert(corpus.words[np.repeat(kept, corpus.lengths)], np.cumsum(lengths), _BOUNDARY)
    return np.pad(words, MARGIN, constant_values=_BOUNDARY), starts.astype(np.int32)


def _keys(high: Integers | int, low: Integers | int) -> NDArray[np.uint64]:
    keys: NDArray[np.uint64] = np.asarray(high, np.uint64) << np.uint64(32) | np.asarray(low, np.uint64)
    return keys


def _score_words(
    source: Integers, target: Integers, sources: Integers, targets: Integers, earlier: Counts | None
) -> tuple[NDArray[np.float32], NDArray[np.float32], Counts]:
    """Each word's factor in the lexical weight (Koehn et al. 2003), given the positions at the ends of each link.

    A rule holds all of a word's links, so the factor is the same in every rule that the word is part of.
    """
    lone_sources, lone_targets = _unaligned(source, sources), _unaligned(target, targets)
    # An unaligned word is linked to position 0, which is in the margin.
    sources = np.concatenate([sources, lone_sources, np.zeros_like(lone_targets)])
    targets = np.concatenate([targets, np.zeros_like(lone_sources), lone_targets])
    source_words, target_words = np.where(sources, source[sources], _NULL), np.where(targets, target[targets], _NULL)
    lexicon = Counts()

    def count(keys: NDArray[np.uint64]) -> Integers:
        lexicon.add(keys, 1)
        return lexicon.totals(keys) + (earlier.totals(keys) if earlier else 0)

    def score(size: int, positions: Integers, given: Integers) -> NDArray[np.float32]:
        sums, links = np.bincount(positions, together / given, size), np.bincount(positions, minlength=size)
        return np.log10(np.divide(sums, links, out=np.ones(size), where=links > 0)).astype(np.float32)

    together = count(_keys(source_words, target_words))
    return (
        score(len(source), sources, count(_keys(_ANY, target_words))),
        score(len(target), targets, count(_keys(source_words, _ANY))),
        lexicon,
    )


def _unaligned(words: Integers, linked: Integers) -> Integers:
    lone = words != _BOUNDARY
    lone[linked] = False
    return np.flatnonzero(lone).astype(np.int32)
