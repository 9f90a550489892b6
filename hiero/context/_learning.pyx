# distutils: extra_compile_args = -ftree-vectorize
"""Stochastic gradient descent for the models of _points.pxd, a sentence pair at a step."""

cimport cython
from libc.math cimport expf, sqrtf
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset
from libcpp.vector cimport vector

from hiero._core.arrays cimport address, lowest_bit
from hiero._core.table cimport hash_next
from hiero.context._points cimport (
    CLUES, CUT, EDGE, JOIN_AFTER_WORD, JOIN_END, JOIN_MIDDLE, JOIN_START, LONGEST, PHRASE_END, PHRASE_START, ROLES,
    WORD_START, Point, Terms, Token, Weights, Window, add_terms, find_rows, inversion_odds, phrase_odds, weights_in,
)

import numpy as np

cdef float RATE = 0.2, LENGTH_RATE = 0.002
cdef float SPAN_SHARE = 0.5  # a point takes part in many spans at once, whose errors go together
cdef float PRIOR_VISITS = 20  # a row's steps shrink as the root of its visits, counted from here

# The first and last target words that some source words are linked to, and by how many links.
cdef struct Reach:
    int32_t first, last, links


@cython.final
cdef class Learner:
    cdef readonly object rows, lengths
    cdef Weights weights
    cdef vector[float] visits
    cdef object corpus, token_array
    cdef const Token* tokens
    cdef const int64_t* offsets
    cdef const int32_t* links
    cdef const int64_t* link_offsets
    cdef uint64_t random

    # The pair being learned from.
    cdef int size
    cdef vector[Point] points
    cdef vector[Terms] errors
    cdef vector[Reach] reaches  # of each word
    cdef vector[int32_t] links_before  # each target word
    cdef vector[uint32_t] phrases_from, phrases_to  # for each point, a bit for each length
    cdef vector[int32_t] first_targets  # of the first linked word from each point on

    def __init__(self, corpus, tokens, uint32_t row_count, uint64_t seed):
        """`tokens` has a row of word and class for each word of the corpus's source text."""
        self.corpus, self.token_array, self.random = corpus, tokens, seed
        self.rows, self.lengths = np.zeros((row_count, ROLES), np.float32), np.zeros((LONGEST + 1, ROLES), np.float32)
        self.weights = weights_in(self.rows, self.lengths)
        self.visits.assign(row_count, PRIOR_VISITS)
        self.tokens = <const Token*>address(tokens, np.int32)
        self.offsets = <const int64_t*>address(corpus.source.offsets, np.int64)
        self.links = <const int32_t*>address(corpus.alignment.links, np.int32)
        self.link_offsets = <const int64_t*>address(corpus.alignment.offsets, np.int64)

    def learn(self, pairs):
        """Each of these pairs has a link."""
        cdef const int64_t* numbers = <const int64_t*>address(pairs, np.int64)
        cdef size_t count = len(pairs)
        cdef int64_t pair
        with nogil:
            for pair in numbers[:count]:
                self.read_words(pair)
                self.read_links(pair)
                self.judge_phrases()
                self.judge_cuts()
                self.judge_joins()
                self.step()

    cdef int read_words(self, int64_t pair) except -1 nogil:
        cdef const Token* tokens = self.tokens + self.offsets[pair]
        cdef int size = self.offsets[pair + 1] - self.offsets[pair], at
        cdef Token edge = Token(EDGE, EDGE)
        cdef Window window = Window(edge, edge, edge, tokens[0], 0, 0)
        self.size = size
        self.points.resize(size + 1)
        self.errors.resize(size + 1)
        memset(self.errors.data(), 0, (size + 1) * sizeof(Terms))
        for at in range(size + 1):
            window = Window(
                window.left, window.right, window.far_right, tokens[at + 1] if at + 1 < size else edge, at, size - at
            )
            find_rows(&self.weights, &window, &self.points[at])
        for at in range(size + 1):
            add_terms(&self.weights, &self.points[at])
        return 0

    cdef int read_links(self, int64_t pair) except -1 nogil:
        cdef int64_t link
        cdef int32_t source, target, at
        self.reaches.assign(self.size, Reach(INT32_MAX, -1, 0))
        self.links_before.clear()
        for link in range(self.link_offsets[pair], self.link_offsets[pair + 1]):
            source, target = self.links[2 * link], self.links[2 * link + 1]
            widen(&self.reaches[source], Reach(target, target, 1))
            if self.links_before.size() < <size_t>target + 2:
                self.links_before.resize(target + 2)
            self.links_before[target + 1] += 1
        for at in range(1, <int32_t>self.links_before.size()):
            self.links_before[at] += self.links_before[at - 1]
        self.first_targets.assign(self.size + 1, INT32_MAX)
        for at in range(self.size - 1, -1, -1):
            self.first_targets[at] = self.reaches[at].first if self.reaches[at].links else self.first_targets[at + 1]
        return 0

    cdef int judge_phrases(self) except -1 nogil:
        """A phrase has a link, and no word within the reach of its links is linked outside it."""
        cdef int start, end, length
        cdef Reach reach
        cdef bint is_phrase
        cdef float miss
        self.phrases_from.assign(self.size + 1, 0)
        self.phrases_to.assign(self.size + 1, 0)
        for start in range(self.size):
            reach = Reach(INT32_MAX, -1, 0)
            for end in range(start + 1, min(start + LONGEST, self.size) + 1):
                length = end - start
                widen(&reach, self.reaches[end - 1])
                is_phrase = reach.links and (
                    reach.links == self.links_before[reach.last + 1] - self.links_before[reach.first]
                )
                self.phrases_from[start] |= is_phrase << length
                self.phrases_to[end] |= is_phrase << length
                miss = error(is_phrase, phrase_odds(&self.weights, &self.points[start], &self.points[end], length))
                if length == 1:
                    self.errors[start].of[WORD_START] = miss
                else:
                    self.errors[start].of[PHRASE_START] += SPAN_SHARE * miss
                    self.errors[end].of[PHRASE_END] += SPAN_SHARE * miss
                    self.weights.lengths[length].of[PHRASE_START] += LENGTH_RATE * miss
        return 0

    cdef void judge_cuts(self) noexcept nogil:
        cdef Reach reach = Reach(INT32_MAX, -1, 0)
        cdef bint is_cut
        cdef int at
        for at in range(1, self.size):
            widen(&reach, self.reaches[at - 1])
            is_cut = reach.links == self.links_before[reach.last + 1]
            self.errors[at].of[CUT] = error(is_cut, self.points[at].terms.of[CUT])

    cdef void judge_joins(self) noexcept nogil:
        """Draw one join at each point, since a stretch in the same order has far more joins than an inverted one."""
        cdef const Point* points = self.points.data()
        cdef uint32_t lefts, rights
        cdef int middle, length, left = 0, right = 0, start, end
        cdef uint64_t seen
        cdef float miss
        for middle in range(1, self.size):
            lefts, seen = self.phrases_to[middle], 0
            while lefts:
                length = lowest_bit(lefts)
                rights = self.phrases_from[middle] & self.phrases_from[middle - length] >> length
                while rights:
                    seen += 1
                    self.random = hash_next(self.random, seen)
                    if (self.random >> 32) * seen >> 32 == 0:
                        left, right = length, lowest_bit(rights)
                    rights &= rights - 1
                lefts &= lefts - 1
            if not seen:
                continue
            start, end = middle - left, middle + right
            miss = error(
                self.first_targets[start] > self.first_targets[middle],
                inversion_odds(&self.weights, points + start, points + middle, points + end, left, right),
            )
            self.errors[start].of[JOIN_START] += miss
            self.errors[middle].of[JOIN_MIDDLE] += miss
            self.errors[middle].of[JOIN_AFTER_WORD] += miss * (left == 1)
            self.errors[end].of[JOIN_END] += miss
            self.weights.lengths[left].of[JOIN_START] += LENGTH_RATE * miss
            self.weights.lengths[right].of[JOIN_MIDDLE] += LENGTH_RATE * miss

    cdef void step(self) noexcept nogil:
        cdef int at, role
        cdef uint32_t row
        cdef float rate
        cdef Terms errors
        for at in range(self.size + 1):
            errors = self.errors[at]
            for row in self.points[at].rows[:CLUES]:
                self.visits[row] += 1
                rate = RATE / sqrtf(self.visits[row])
                for role in range(ROLES):
                    self.weights.rows[row].of[role] += rate * errors.of[role]


cdef inline void widen(Reach* reach, Reach more) noexcept nogil:
    reach[0] = Reach(min(reach.first, more.first), max(reach.last, more.last), reach.links + more.links)


cdef inline float error(bint truth, float odds) noexcept nogil:
    return truth - <float>1 / (1 + expf(-odds))
