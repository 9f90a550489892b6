"""Counting the n-grams of every length, without hashing or comparing them.

Keep the text's positions sorted by the n-gram that starts there. Dealing them out to the words before them, in that
order, sorts them by (n+1)-gram. So each length costs a few linear sweeps, and an n-gram is just its first word and
the number of its suffix.

A sweep's results go to temporary files, and the next reads them a share at a time, so that only the arrays that are
being filled or looked up at random are ever in memory.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hiero.errors import HieroError
from hiero.lm._count import extend_left, link_contexts, look_left, scratch
from hiero.lm.ngrams import BEGIN, END, MARKERS, UNKNOWN
from hiero.memory import is_limited, release, spill
from hiero.parallel import ordered_map, thread_count
from hiero.text.corpus import Corpus, offsets_of

Integers = NDArray[np.int32]
Result = TypeVar("Result")
UNKNOWN_WORD, BEGIN_WORD, END_WORD = map(MARKERS.index, (UNKNOWN, BEGIN, END))

_MAX_TOKENS = 2**31 - 1
_SHARES_PER_THREAD = 4
_LARGEST_SHARE = 1 << 25  # of a sweep, so that no kernel call is long


@dataclass(eq=False)
class Level:
    """The n-grams of one length, sorted. A unigram's number is its word's."""

    starts: Integers  # for each word, the first n-gram that starts with it; then the number of n-grams
    suffixes: Integers  # the number, one level down, of all but the first word
    contexts: Integers  # the same for all but the last word
    counts: Integers
    adjusted: Integers  # how many different words come before; the count at the top level and after <s>

    def first_words(self) -> Integers:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


def in_shares(work: Callable[[int, int], None], offsets: Integers, threads: int | None) -> None:
    """Call `work(first, end)` on runs of rows of about equal size, on threads."""
    shares = list(_shares(offsets, threads))
    _for_each_share(lambda share: work(*shares[share]), len(shares), threads)


def _for_each_share(work: Callable[[int], Result], count: int, threads: int | None) -> list[Result]:
    def afresh(share: int) -> Result:
        release()
        return work(share)

    results = list(ordered_map(afresh, range(count), threads))
    release()
    return results


def share_count(size: int, threads: int | None) -> int:
    return max(_SHARES_PER_THREAD * thread_count(threads), size // _LARGEST_SHARE)


def _shares(offsets: Integers, threads: int | None) -> Iterable[tuple[int, int]]:
    count = share_count(int(offsets[-1]), threads)
    cuts = np.searchsorted(offsets, np.linspace(offsets[0], offsets[-1], count + 1).astype(offsets.dtype))
    return pairwise([*cuts[:-1].tolist(), len(offsets) - 1])


def count_ngrams(corpus: Corpus, order: int, threads: int | None = None) -> tuple[NDArray[np.intp], list[Level]]:
    """Return the words of the corpus that occur, which the levels number after the markers, and the levels."""
    if len(corpus.words) + 2 * len(corpus) >= _MAX_TOKENS:
        raise HieroError(f"the text has more than {_MAX_TOKENS:,} tokens, sentence boundaries included")
    occurs = np.zeros(len(corpus.vocabulary), bool)
    occurs[corpus.words] = True
    numbers = np.cumsum(occurs, dtype=np.int32) + (len(MARKERS) - 1)
    text = _set_aside(_with_markers(numbers, corpus))
    words = len(MARKERS) + int(occurs.sum())

    # The empty n-gram is found after every word.
    zero, everywhere = np.zeros(1, np.int32), np.array([len(text)], np.int32)
    levels = [Level(np.zeros(words + 1, np.int32), zero, zero, everywhere, everywhere)]
    positions = _set_aside(np.arange(1, len(text) + 1, dtype=np.int32))
    for length in range(1, order + 1):
        level, positions = _next_level(text, positions, levels[-1], threads)
        if length > 1:
            _link(level, levels[-1], threads)
        levels.append(level)
    levels[1].counts, levels[1].adjusted = levels[1].counts.copy(), levels[1].adjusted.copy()  # to be writable
    levels[1].adjusted[:END_WORD] = 0  # <unk> and <s> are never predicted
    return np.flatnonzero(occurs), levels[1:]


def _set_aside(array: Integers) -> Integers:
    """For what only the next sweep needs, which is not worth a file unless memory is short."""
    return spill(array) if is_limited() else array


def _with_markers(numbers: Integers, corpus: Corpus) -> Integers:
    """One <unk>, so that every word has a unigram, and then each sentence between <s> and </s>."""
    begins = 1 + corpus.offsets + 2 * np.arange(len(corpus.offsets))
    text = np.full(begins[-1], -1, np.int32)
    text[0], text[begins[:-1]], text[begins[1:] - 1] = UNKNOWN_WORD, BEGIN_WORD, END_WORD
    text[text < 0] = numbers[corpus.words]
    return text


def _link(level: Level, lower: Level, threads: int | None) -> None:
    in_shares(lambda first, end: link_contexts(level, lower, first, end), level.starts, threads)
    level.contexts = spill(level.contexts)


def _next_level(text: Integers, positions: Integers, lower: Level, threads: int | None) -> tuple[Level, Integers]:
    """Extend each n-gram to the left, which also gives `lower` its adjusted counts. Contexts are left at 0."""
    words = len(lower.starts) - 1
    skipped = int(lower.starts[END_WORD])  # nothing comes before <unk> or <s>
    offsets = scratch(len(lower.counts) + 1)
    np.cumsum(lower.counts, out=offsets[1:])
    shares = [(skipped + first, skipped + end) for first, end in _shares(offsets[skipped:], threads)]
    runs = [(slice(first, end), slice(offsets[first], offsets[end])) for first, end in shares]
    del offsets
    preceding = scratch(len(positions))
    lower.adjusted = scratch(len(lower.counts))
    lower.adjusted[:skipped] = lower.counts[:skipped]

    def tally(share: int) -> Integers:
        ngrams, places = runs[share]
        counts, extensions = lower.counts[ngrams], lower.adjusted[ngrams]
        return look_left(text, positions[places], counts, preceding[places], extensions, words)

    tallies = _for_each_share(tally, len(runs), threads)
    preceding, lower.adjusted = _set_aside(preceding), spill(lower.adjusted)
    occurrence_starts, ngram_starts = _lay_out(tallies, 0), _lay_out(tallies, 1)
    suffixes, contexts, counts = (scratch(ngram_starts[-1]) for _ in range(3))
    new_positions = scratch(occurrence_starts[-1])

    def deal(share: int) -> None:
        ngrams, places = runs[share]
        sources = positions[places], lower.counts[ngrams], preceding[places]
        tallies[share][:, 2] = -1
        extend_left(*sources, ngrams.start, tallies[share], new_positions, suffixes, counts)

    _for_each_share(deal, len(runs), threads)
    counts = spill(counts)
    return Level(ngram_starts, spill(suffixes), contexts, counts, counts), _set_aside(new_positions)


def _lay_out(tallies: list[Integers], column: int) -> Integers:
    """Turn sizes into places: by word, and within a word by share. Return where each word's results start."""
    starts = offsets_of(np.sum([tally[:, column] for tally in tallies], axis=0)).astype(np.int32)
    places = starts[:-1]
    for tally in tallies:
        tally[:, column], places = places, places + tally[:, column]
    return starts
