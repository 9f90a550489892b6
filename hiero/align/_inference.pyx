# distutils: extra_compile_args = -ftree-vectorize
"""A lexicon and a model applied to sentence pairs: the E-step, and the links that follow from its posteriors."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hiero._core.arrays cimport address, as_array
from hiero._core.table cimport Slot, pair_key, table_claim, table_find, table_prefetch
from hiero.align._links cimport link_array
from hiero.align._pairs cimport PairCounts, PairScores, sieve_bit
from hiero.align.models cimport LONGEST, Direction, Grid, Model

import numpy as np

# What the lexicon knows of a word; the same layout as lexicon.WORD.
cdef struct Word:
    int32_t number
    int32_t stem
    float backoff
    float floor
    float null

cdef struct Cell:
    int32_t source
    int32_t target

cdef struct Workspace:
    Grid grid
    Word words[2][LONGEST]  # source, target
    float nulls[2][LONGEST]
    vector[float] cells
    vector[Cell] chosen


@cython.final
cdef class Inference:
    """Methods take the numbers of the pairs to work on; threads may call them at once."""
    cdef Model model
    cdef PairScores word_scores, stem_scores
    cdef const int32_t* tokens[2]
    cdef const int64_t* offsets[2]
    cdef const Word* words[2]
    cdef object arrays

    def __init__(self, Model model, PairScores word_scores, PairScores stem_scores, corpora, words):
        self.model, self.word_scores, self.stem_scores = model, word_scores, stem_scores
        self.arrays = corpora, words
        for side in range(2):
            self.tokens[side] = <const int32_t*>address(corpora[side].words, np.int32)
            self.offsets[side] = <const int64_t*>address(corpora[side].offsets, np.int64)
            self.words[side] = <const Word*>address(words[side].view(np.int32), np.int32)

    def expect(self, pairs, bint agree, float cutoff):
        """The expected counts of word pairs, as entries, and of the model's events. Tiny counts are left out.

        To `agree` is to count, in both directions, the product of their posteriors.
        """
        cdef const int64_t* numbers = <const int64_t*>address(pairs, np.int64)
        cdef size_t count = len(pairs), at
        cdef PairCounts counts = PairCounts(16 * count)
        cdef Workspace work
        events = self.model.no_events()
        cdef double* event_counts = <double*>address(events, np.float64)
        with nogil:
            for at in range(count):
                if self.infer(numbers[at], &work, event_counts):
                    count_links(&work, agree, cutoff, counts)
        return counts.entries(), events

    def decode(self, pairs, float threshold):
        """For each direction, the links and how many each pair has."""
        cdef const int64_t* numbers = <const int64_t*>address(pairs, np.int64)
        cdef size_t count = len(pairs), at, start
        cdef vector[uint64_t] links[2]
        cdef vector[int64_t] lengths[2]
        cdef Workspace work
        cdef int side
        events = self.model.no_events()
        cdef double* event_counts = <double*>address(events, np.float64)
        with nogil:
            lengths[0].resize(count)
            lengths[1].resize(count)
            for at in range(count):
                if self.infer(numbers[at], &work, event_counts):
                    for side in range(2):
                        start = links[side].size()
                        choose_links(&work.grid.sides[side], side, threshold, &links[side])
                        sort(links[side].begin() + start, links[side].end())
                        lengths[side][at] = links[side].size() - start
        return (
            (link_array(links[0]), as_array(lengths[0].data(), count, np.int64, None)),
            (link_array(links[1]), as_array(lengths[1].data(), count, np.int64, None)),
        )

    cdef int infer(self, int64_t pair, Workspace* work, double* events) except -1 nogil:
        """Leave the pair's posteriors in the grid; false if a side is empty or too long."""
        cdef int64_t sizes[2]
        cdef int side, i
        for side in range(2):
            sizes[side] = self.offsets[side][pair + 1] - self.offsets[side][pair]
            if not 0 < sizes[side] <= LONGEST:
                return False
            for i in range(sizes[side]):
                work.words[side][i] = self.words[side][self.tokens[side][self.offsets[side][pair] + i]]
                work.nulls[side][i] = work.words[side][i].null
        cdef size_t area = sizes[0] * sizes[1]
        if work.chosen.size() < area:
            work.chosen.resize(area)
            work.cells.resize(2 * area)
        for side in range(2):
            work.grid.sides[side] = Direction(
                sizes[1 - side], sizes[side], work.cells.data() + side * area, &work.nulls[1 - side][0]
            )
            fill_with_floors(&work.grid.sides[side], work.words[side])
        self.add_scores(work)
        self.model.infer(&work.grid, events)
        return True

    cdef void add_scores(self, Workspace* work) noexcept nogil:
        cdef const Word* source = work.words[0]
        cdef const Word* target = work.words[1]
        cdef int sources = work.grid.sides[0].given, targets = work.grid.sides[1].given, count = 0, i, j
        cdef float* forward = work.grid.sides[0].cells
        cdef float* backward = work.grid.sides[1].cells
        cdef const uint64_t* sieve = self.stem_scores.sieve
        cdef uint64_t bits = self.stem_scores.sieve_bits, bit
        cdef Cell* chosen = work.chosen.data()
        cdef Cell cell
        cdef const Slot* slot
        for i in range(sources):
            for j in range(targets):
                bit = sieve_bit(pair_key(source[i].stem, target[j].stem), bits)
                chosen[count] = Cell(i, j)
                count += (sieve[bit >> 6] >> (bit & 63)) & 1
        for cell in chosen[:count]:
            table_prefetch(&self.stem_scores.table, pair_key(source[cell.source].stem, target[cell.target].stem))
            table_prefetch(&self.word_scores.table, pair_key(source[cell.source].number, target[cell.target].number))
        for cell in chosen[:count]:
            i, j = cell.source, cell.target
            slot = table_find(&self.stem_scores.table, pair_key(source[i].stem, target[j].stem))
            if not slot:
                continue
            forward[j * sources + i] += source[i].backoff * slot.value.reals[0]
            backward[i * targets + j] += target[j].backoff * slot.value.reals[1]
            slot = table_find(&self.word_scores.table, pair_key(source[i].number, target[j].number))
            if slot:
                forward[j * sources + i] += slot.value.reals[0]
                backward[i * targets + j] += slot.value.reals[1]


cdef void fill_with_floors(Direction* side, const Word* given) noexcept nogil:
    cdef float floors[LONGEST]
    cdef int i, j
    for i in range(side.given):
        floors[i] = given[i].floor
    for j in range(side.generated):
        for i in range(side.given):
            side.cells[j * side.given + i] = floors[i]


cdef int count_links(Workspace* work, bint agree, float cutoff, PairCounts counts) except -1 nogil:
    cdef int sources = work.grid.sides[0].given, targets = work.grid.sides[1].given, count = 0, i, j
    cdef const float* forward = work.grid.sides[0].cells
    cdef const float* backward = work.grid.sides[1].cells
    cdef Cell* chosen = work.chosen.data()
    cdef Cell cell
    cdef Slot* slot
    cdef float one, other
    for i in range(sources):
        for j in range(targets):
            one, other = forward[j * sources + i], backward[i * targets + j]
            chosen[count] = Cell(i, j)
            count += (one * other if agree else one + other) > cutoff
    for cell in chosen[:count]:
        table_prefetch(&counts.table, pair_key(work.words[0][cell.source].number, work.words[1][cell.target].number))
    for cell in chosen[:count]:
        i, j = cell.source, cell.target
        one, other = forward[j * sources + i], backward[i * targets + j]
        slot = table_claim(&counts.table, pair_key(work.words[0][i].number, work.words[1][j].number), 0)
        slot.value.reals[0] += one * other if agree else one
        slot.value.reals[1] += one * other if agree else other
    return 0


cdef int choose_links(const Direction* side, bint backward, float threshold, vector[uint64_t]* links) except -1 nogil:
    """Take the links above the threshold or, if that is 0, each word's likeliest link unless it likelier has none."""
    cdef const float* row
    cdef float unlinked
    cdef int i, j, best
    for j in range(side.generated):
        row = side.cells + j * side.given
        if threshold > 0:
            for i in range(side.given):
                if row[i] > threshold:
                    links.push_back(pair_key(j, i) if backward else pair_key(i, j))
            continue
        best, unlinked = 0, 1
        for i in range(side.given):
            unlinked -= row[i]
            if row[i] >= row[best]:
                best = i
        if row[best] >= unlinked:
            links.push_back(pair_key(j, best) if backward else pair_key(best, j))
    return 0
