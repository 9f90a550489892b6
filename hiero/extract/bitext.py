"""An aligned corpus, laid out for extraction. _text.pxd says what the arrays hold."""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus, Alignment
from hiero.errors import HieroError
from hiero.extract._counts import Counts
from hiero.extract._text import MARGIN, fold_links, in_steps, links_of, narrowed, project
from hiero.store import Parts, check_array
from hiero.text.corpus import Corpus, offsets_of

logger = logging.getLogger(__name__)

Integers = NDArray[np.int32]

_BOUNDARY = -1
_PAIRS_AT_ONCE = 2_000
_LEXICON_BYTES_PER_WORD = 400  # with the word's spelling for a grammar file
_MOST_POSITIONS = 2**31 - 1
# In the lexicon, beside the words' numbers:
NULL = 2**31 - 1  # what an unaligned word is linked to
_ANY = 2**31 - 2


@dataclass(frozen=True, eq=False)
class Bitext:
    source: Integers
    target: Integers
    source_starts: Integers  # of each sentence, and of what would be the next
    target_starts: Integers
    projections: Integers
    long_phrases: NDArray[np.uint64] | None
    far_links: NDArray[np.uint64]
    linked_targets: NDArray[np.uint8]
    source_scores: NDArray[np.float32 | np.uint8]
    target_scores: NDArray[np.float32 | np.uint8]
    lexicon: Counts  # how often two words are linked
    span_labels: Integers | None = None

    @classmethod
    def build(cls, corpus: AlignedCorpus, max_span: int, earlier: Counts | None = None) -> Self:
        """Word probabilities also count the links of an `earlier` lexicon. Pairs without links are left empty."""
        link_counts = np.diff(corpus.alignment.offsets)
        source, source_starts = _lay_out(corpus.source, link_counts > 0)
        target, target_starts = _lay_out(corpus.target, link_counts > 0)
        runs = list(pairwise([*range(0, len(corpus), _PAIRS_AT_ONCE), len(corpus)]))
        links = _by_target(corpus.alignment, runs, source_starts, target_starts)
        projections, long_phrases = project(source, *links, max_span)
        sides, folded = (source, target, source_starts, target_starts), fold_links(projections, *links)
        del links
        scores = np.zeros(len(source), np.float32), np.zeros(len(target), np.float32)
        bitext = cls(*sides, projections, long_phrases, *folded, *scores, Counts())
        for run in runs:
            for keys in bitext._lexicon_keys(*bitext._linked(*run)):
                bitext.lexicon.add(keys, 1)
        for run in runs:
            bitext._score_words(*run, earlier)
        return bitext

    @staticmethod
    def memory_needed(corpus: AlignedCorpus, afterwards: int = 0) -> int:
        """To build it and sort its suffixes, and then to take some more bytes."""
        source, target = (len(side.words) + len(side) for side in (corpus.source, corpus.target))
        lexicon = _LEXICON_BYTES_PER_WORD * (len(corpus.source.vocabulary) + len(corpus.target.vocabulary))
        return 20 * source + 12 * target + 4 * len(corpus.alignment.links) + lexicon + max(24 * source, afterwards)

    def links_of(self, positions: NDArray[np.int64]) -> tuple[Integers, Integers]:
        """The positions at both ends of the links of these source positions, each one's in order."""
        return links_of(self, positions)

    def _linked(self, first: int, end: int) -> tuple[Integers, Integers]:
        """The positions at the ends of some pairs' links. An unaligned word is linked to 0, which is in the margin."""
        sources, targets = self.links_of(np.arange(self.source_starts[first], self.source_starts[end], dtype=np.int64))
        lone_sources = _unaligned(self.source, self.source_starts[first], self.source_starts[end], sources)
        lone_targets = _unaligned(self.target, self.target_starts[first], self.target_starts[end], targets)
        return (
            np.concatenate([sources, lone_sources, np.zeros_like(lone_targets)]),
            np.concatenate([targets, np.zeros_like(lone_sources), lone_targets]),
        )

    def _lexicon_keys(self, sources: Integers, targets: Integers) -> list[NDArray[np.uint64]]:
        """For each link, those of its two words together, of its target word, and of its source word."""
        source_words = np.where(sources, self.source[sources], NULL)
        target_words = np.where(targets, self.target[targets], NULL)
        return _link_keys(source_words, target_words)

    def link_counts(self, source_words: Integers | int, target_words: Integers | int) -> list[Integers]:
        """How often each two words are linked, and the links of the target word and of the source word in all."""
        keys = _link_keys(*np.broadcast_arrays(source_words, target_words))
        return [self.lexicon.totals(each.ravel()) for each in keys]

    def _score_words(self, first: int, end: int, earlier: Counts | None) -> None:
        """Fill in each word's factor in the lexical weight (Koehn et al. 2003), for some pairs.

        A rule holds all of a word's links, so the factor is the same in every rule that the word is part of.
        """
        linked = self._linked(first, end)
        together, *givens = (
            self.lexicon.totals(keys) + (earlier.totals(keys) if earlier else 0) for keys in self._lexicon_keys(*linked)
        )
        sides = (self.source_scores, self.source_starts), (self.target_scores, self.target_starts)
        for (scores, starts), positions, given in zip(sides, linked, givens, strict=True):
            # Place 0 collects the links to no word.
            places, size = np.maximum(positions - (starts[first] - 1), 0), starts[end] - starts[first] + 1
            sums, links = np.bincount(places, together / given, size), np.bincount(places, minlength=size)
            means = np.divide(sums, links, out=np.ones(size), where=links > 0)
            scores[starts[first] : starts[end]] = np.log10(means[1:])

    def compacted(self) -> Self:
        source, target = in_steps(self.source_scores), in_steps(self.target_scores)
        return replace(self, source_scores=source, target_scores=target, lexicon=self.lexicon.compacted())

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
        fields = parts | {"lexicon": Counts.from_parts(parts["lexicon"])}
        check_array("source_starts", parts["source_starts"], np.int32, None)
        check_array("target_starts", parts["target_starts"], np.int32, len(parts["source_starts"]))
        for side in "source", "target":
            positions = int(parts[f"{side}_starts"][-1:].sum()) + MARGIN
            check_array(side, parts[side], np.int32, positions)
            is_compact = getattr(parts[f"{side}_scores"], "dtype", None) == np.uint8
            check_array(f"{side}_scores", parts[f"{side}_scores"], np.uint8 if is_compact else np.float32, positions)
        bitext = cls(**(_from_format_1(fields) if "links" in fields else fields))
        check_array("projections", bitext.projections, np.int32, len(bitext.source), 2)
        check_array("far_links", bitext.far_links, np.uint64, None)
        check_array("linked_targets", bitext.linked_targets, np.uint8, len(bitext.target) // 8 + 1)
        if bitext.long_phrases is not None:
            check_array("long_phrases", bitext.long_phrases, np.uint64, len(bitext.source))
        return bitext


def _from_format_1(fields: Parts) -> Parts:
    """It has wider projections, and all links in a list by target position."""
    links, link_starts = fields.pop("links"), fields.pop("link_starts")
    check_array("link_starts", link_starts, np.int32, len(fields["target"]) + 1)
    check_array("links", links, np.int32, int(link_starts[-1]))
    check_array("projections", fields["projections"], np.uint64, len(fields["source"]), 2)
    fields["projections"], fields["long_phrases"] = narrowed(fields["projections"])
    fields["far_links"], fields["linked_targets"] = fold_links(fields["projections"], links, link_starts)
    return fields


def _by_target(
    alignment: Alignment, runs: list[tuple[int, int]], source_starts: Integers, target_starts: Integers
) -> tuple[Integers, Integers]:
    """The links' source positions in the order of their targets, and where each target position's start."""
    links, starts = np.empty(len(alignment.links), np.int32), np.zeros(target_starts[-1] + MARGIN + 1, np.int32)
    for first, end in runs:
        rows, counts = slice(*alignment.offsets[[first, end]]), np.diff(alignment.offsets[first : end + 1])
        keys = _keys(
            alignment.links[rows, 1] + np.repeat(target_starts[first:end], counts),
            alignment.links[rows, 0] + np.repeat(source_starts[first:end], counts),
        )
        keys.sort()
        links[rows] = keys
        np.add.at(starts, (keys >> 32).view(np.int64) + 1, np.int32(1))
    return links, np.cumsum(starts, out=starts)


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


def _link_keys(source_words: Integers, target_words: Integers) -> list[NDArray[np.uint64]]:
    return [_keys(source_words, target_words), _keys(_ANY, target_words), _keys(source_words, _ANY)]


def _keys(high: Integers | int, low: Integers | int) -> NDArray[np.uint64]:
    keys: NDArray[np.uint64] = np.asarray(high, np.uint64) << np.uint64(32) | np.asarray(low, np.uint64)
    return keys


def _unaligned(words: Integers, start: int, end: int, linked: Integers) -> Integers:
    lone = words[start:end] != _BOUNDARY
    lone[linked - start] = False
    return (np.flatnonzero(lone) + start).astype(np.int32)
