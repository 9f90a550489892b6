"""Counting how phrase pairs lie to their neighbours.

A pair is monotone to the phrase before it if some phrase pair ends just where it starts on both sides, and swapped if
one ends there in the target but starts at its end in the source (Galley and Manning 2008, phrase-based orientation).
An *event* is a pair's key with both of its orientations in the lowest bits.
"""

cimport cython
from libc.math cimport log10, lround
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport as_array
from hiero._core.table cimport (
    Slot, Table, hash_next, pair_key, table_array, table_claim, table_find, table_prefetch, table_reset
)
from hiero.reordering.model cimport (
    DISCONTINUOUS, MONOTONE, NEXT, ORIENTATIONS, PREVIOUS, STEPS_PER_DECADE, SWAP, Costs, ReorderingModel,
    phrase_pair_key,
)
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

cdef enum:
    # The corners of a phrase pair, by its source edge and then its target edge.
    START_START = 1
    START_END = 2
    END_START = 4
    END_END = 8
    AHEAD = 16  # events between a prefetch and its use

cdef struct Reach:
    int32_t low, high  # the first and last places linked to a word; low > high if there is none

cdef struct PhrasePair:
    int32_t source_start, source_end, target_start, target_end
    uint64_t key


def find_events(corpus, size_t first, size_t last, int max_span):
    """The events of all phrase pairs, unaligned words at their edges allowed, in a run of an AlignedCorpus's pairs."""
    cdef const int32_t[::1] sources = corpus.source.words, targets = corpus.target.words
    cdef const int32_t[:, ::1] links = corpus.alignment.links
    cdef const int64_t[::1] source_starts = corpus.source.offsets, target_starts = corpus.target.offsets
    cdef const int64_t[::1] link_starts = corpus.alignment.offsets
    cdef Vocabulary source_words = corpus.source.vocabulary, target_words = corpus.target.vocabulary
    cdef _Finder finder = _Finder(max_span)
    cdef size_t pair
    with nogil:
        for pair in range(first, last):
            _hash_words(finder.source, source_words, sources[source_starts[pair]:source_starts[pair + 1]])
            _hash_words(finder.target, target_words, targets[target_starts[pair]:target_starts[pair + 1]])
            finder.take_links(links[link_starts[pair]:link_starts[pair + 1]])
            finder.find_pairs()
            finder.add_events()
    return as_array(finder.events.data(), finder.events.size(), np.uint64, finder)


cdef int _hash_words(vector[uint64_t]& hashes, Vocabulary words, const int32_t[::1] sentence) except -1 nogil:
    cdef Py_ssize_t at
    hashes.clear()
    for at in range(sentence.shape[0]):
        hashes.push_back(words.hash_of(sentence[at]))
    return 0


@cython.final
cdef class _Finder:
    cdef int max_span
    cdef vector[uint64_t] source, target, events
    cdef vector[Reach] from_source, from_target
    cdef vector[PhrasePair] pairs
    cdef Table corners

    def __init__(self, int max_span):
        self.max_span = max_span

    cdef int take_links(self, const int32_t[:, ::1] links) except -1 nogil:
        cdef Py_ssize_t i
        self.from_source.assign(self.source.size(), Reach(INT32_MAX, -1))
        self.from_target.assign(self.target.size(), Reach(INT32_MAX, -1))
        for i in range(links.shape[0]):
            _widen(&self.from_source[links[i, 0]], Reach(links[i, 1], links[i, 1]))
            _widen(&self.from_target[links[i, 1]], Reach(links[i, 0], links[i, 0]))
        return 0

    cdef int find_pairs(self) except -1 nogil:
        cdef int32_t length = self.source.size(), start, end, place
        cdef uint64_t words
        cdef Reach there, back
        self.pairs.clear()
        for start in range(length):
            there, words = Reach(INT32_MAX, -1), 0
            for end in range(start + 1, min(start + self.max_span, length) + 1):
                _widen(&there, self.from_source[end - 1])
                words, back = hash_next(words, self.source[end - 1]), Reach(INT32_MAX, -1)
                if there.high < 0 or there.high - there.low >= self.max_span:
                    continue
                for place in range(there.low, there.high + 1):
                    _widen(&back, self.from_target[place])
                if start <= back.low and back.high < end:
                    self.add_targets(start, end, words, there)
        return 0

    cdef int add_targets(self, int32_t start, int32_t end, uint64_t source, Reach linked) except -1 nogil:
        """Add a source phrase with its linked words, and with each run of unaligned words on either side of them."""
        cdef int32_t low, high
        cdef uint64_t words
        for low in range(linked.low, max(linked.high - self.max_span, -1), -1):
            if low < linked.low and self.from_target[low].high >= 0:
                break
            words = 0
            for high in range(low, min(low + self.max_span, <int32_t>self.target.size())):
                if high > linked.high and self.from_target[high].high >= 0:
                    break
                words = hash_next(words, self.target[high])
                if high >= linked.high:
                    self.pairs.push_back(PhrasePair(start, end, low, high + 1, phrase_pair_key(source, words)))
        return 0

    cdef int add_events(self) except -1 nogil:
        cdef PhrasePair pair
        cdef int previous, following
        table_reset(&self.corners, 4 * self.source.size())
        self.mark(0, 0, END_END)
        self.mark(self.source.size(), self.target.size(), START_START)
        for pair in self.pairs:
            self.mark(pair.source_start, pair.target_start, START_START)
            self.mark(pair.source_start, pair.target_end, START_END)
            self.mark(pair.source_end, pair.target_start, END_START)
            self.mark(pair.source_end, pair.target_end, END_END)
        for pair in self.pairs:
            previous = _orientation(
                self.corners_at(pair.source_start, pair.target_start) & END_END,
                self.corners_at(pair.source_end, pair.target_start) & START_END,
            )
            following = _orientation(
                self.corners_at(pair.source_end, pair.target_end) & START_START,
                self.corners_at(pair.source_start, pair.target_end) & END_START,
            )
            self.events.push_back(pair.key | previous << 2 | following)
        return 0

    cdef inline int mark(self, int32_t source, int32_t target, int corner) except -1 nogil:
        cdef Slot* slot = table_claim(&self.corners, pair_key(source, target), 0)
        slot.value.integer |= corner
        return 0

    cdef inline int corners_at(self, int32_t source, int32_t target) noexcept nogil:
        return table_find(&self.corners, pair_key(source, target)).value.integer


cdef inline void _widen(Reach* reach, Reach other) noexcept nogil:
    reach.low, reach.high = min(reach.low, other.low), max(reach.high, other.high)


cdef inline int _orientation(bint monotone, bint swapped) noexcept nogil:
    return MONOTONE if monotone else SWAP if swapped else DISCONTINUOUS


cdef class _TableOwner:
    cdef Table table


def estimate(const uint64_t[::1] events, double smoothing):
    """The model of sorted events. A Dirichlet prior of `smoothing` counts is shared out as those of all pairs are."""
    cdef size_t count = events.shape[0], pairs = 0, first = 0, last
    cdef double[2 * ORIENTATIONS] prior, counts
    cdef _TableOwner owner = _TableOwner()
    cdef int value
    with nogil:
        for last in range(count):
            pairs += last == 0 or events[last] >> 4 != events[last - 1] >> 4
        table_reset(&owner.table, pairs)
        for value in range(2 * ORIENTATIONS):
            prior[value] = 1
        _tally(events, 0, count, prior)
        for last in range(1, count + 1):
            if last + AHEAD < count:
                table_prefetch(&owner.table, events[last + AHEAD] >> 4 << 4)
            if last == count or events[last] >> 4 != events[first] >> 4:
                for value in range(2 * ORIENTATIONS):
                    counts[value] = smoothing * prior[value] / (count + ORIENTATIONS)
                _tally(events, first, last, counts)
                table_claim(&owner.table, events[first] >> 4 << 4, _costs(counts))
                first = last
    return ReorderingModel(table_array(&owner.table, owner), _costs(prior))


cdef inline void _tally(const uint64_t[::1] events, size_t first, size_t last, double* counts) noexcept nogil:
    cdef size_t at
    for at in range(first, last):
        counts[<int>PREVIOUS + (events[at] >> 2 & 3)] += 1
        counts[<int>NEXT + (events[at] & 3)] += 1


cdef inline uint64_t _costs(const double* counts) noexcept nogil:
    cdef double total = counts[0] + counts[1] + counts[2]
    cdef Costs costs
    cdef int value
    costs.packed = 0
    for value in range(2 * ORIENTATIONS):
        costs.steps[value] = min(lround(<int>STEPS_PER_DECADE * log10(total / counts[value])), 255)
    return costs.packed
