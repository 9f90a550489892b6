"""Monotone alignment in which each source token gives a chunk: a run of target tokens, perhaps of none.

A pair's alignments are the paths through a grid whose cell (i, j) means that i source tokens gave j target tokens.
Training is by expectation maximisation over them (Ristad and Yianilos 1998; Jiampojamarn, Kondrak and Sherif 2007).
"""

cimport cython
from libc.math cimport INFINITY, log10, pow
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.table cimport Slot, Table, hash_next, table_claim, table_find, table_intern, table_reset

import numpy as np

cdef enum:
    BAND = 12  # how far from the diagonal a path may stray, so that time grows with the length and not its square

cdef double FIRST_ODDS = 0.1  # at the start, for each token by which a chunk is longer or shorter than one
cdef double UNSEEN = -7, UNSEEN_TOKEN = -2  # log10 probability of a link that training lacks, and of each token in it


cdef struct Step:
    int32_t before, after  # cells
    int32_t length
    uint64_t chunk


cdef inline uint64_t link_key(uint64_t chunk, int32_t token) noexcept nogil:
    return hash_next(chunk, token) >> 1


@cython.final
cdef class Grid:
    """Sentence pairs, whose tokens are numbers; -1 is a token that training lacks."""
    cdef const int32_t[::1] source, target
    cdef const int64_t[::1] source_offsets, target_offsets
    cdef int longest
    cdef vector[Step] steps  # of the pair at hand, in the order of the source
    cdef vector[size_t] first_steps  # of each of its source tokens

    def __init__(self, source, source_offsets, target, target_offsets, int longest):
        self.source, self.target, self.longest = source, target, longest
        self.source_offsets, self.target_offsets = source_offsets, target_offsets
        if len(source_offsets) != len(target_offsets):
            raise ValueError("the sides must have equally many sentences")

    cdef int32_t lay_out(self, int64_t pair) except -1 nogil:
        """List the pair's steps and count its cells. The last is reached unless the target is too long."""
        cdef int64_t start = self.target_offsets[pair], m = self.target_offsets[pair + 1] - start
        cdef int64_t n = self.source_offsets[pair + 1] - self.source_offsets[pair]
        cdef int64_t low = 0, high = 0, next_low, next_high, i, j, end
        cdef int32_t row = 0, next_row
        cdef uint64_t chunk
        self.steps.clear()
        self.first_steps.assign(1, 0)
        for i in range(1, n + 1):
            next_low = max(0, m - (n - i) * self.longest, i * m // n - BAND)
            next_high = max(next_low, min(m, i * self.longest, i * m // n + BAND))
            next_row = row + high - low + 1
            for j in range(low, high + 1):
                chunk = 0
                for end in range(j, min(j + self.longest, next_high) + 1):
                    if end > j:
                        chunk = hash_next(chunk, self.target[start + end - 1])
                    if end >= next_low:
                        self.steps.push_back(Step(row + j - low, next_row + end - next_low, end - j, chunk))
            self.first_steps.push_back(self.steps.size())
            row, low, high = next_row, next_low, next_high
        return row + high - low + 1

    def estimate(self, int iterations):
        """The keys of the links, their probabilities given their source tokens, and their expected counts."""
        cdef Table numbers
        cdef vector[int32_t] tokens, links
        cdef vector[double] chances, counts, totals
        cdef int64_t pair, link
        cdef size_t place, step
        cdef int32_t cells, token
        cdef vector[uint64_t] keys
        table_reset(&numbers, 1 << 12)
        totals.resize(np.max(self.source, initial=0) + 1)
        with nogil:
            for _ in range(iterations):
                counts.assign(chances.size(), 0)
                for pair in range(self.source_offsets.shape[0] - 1):
                    cells = self.lay_out(pair)
                    links.clear()
                    for place in range(self.first_steps.size() - 1):
                        token = self.source[self.source_offsets[pair] + place]
                        for step in range(self.first_steps[place], self.first_steps[place + 1]):
                            link = table_intern(&numbers, link_key(self.steps[step].chunk, token))
                            if <size_t>link == keys.size():
                                keys.push_back(link_key(self.steps[step].chunk, token))
                                tokens.push_back(token)
                                chances.push_back(pow(FIRST_ODDS, abs(self.steps[step].length - 1)))
                                counts.push_back(0)
                            links.push_back(link)
                    self.expect(cells, links.data(), chances.data(), counts.data())
                totals.assign(totals.size(), 1e-9)
                for link in range(<int64_t>keys.size()):
                    totals[tokens[link]] += counts[link]
                for link in range(<int64_t>keys.size()):
                    chances[link] = counts[link] / totals[tokens[link]]
        return np.array(keys, np.uint64), np.array(chances), np.array(counts)

    cdef int expect(self, int32_t cells, const int32_t* links, const double* chances, double* counts) except -1 nogil:
        """Forward-backward. A pair whose probability is too small for a double teaches nothing."""
        cdef vector[double] forward = vector[double](cells), backward = vector[double](cells)
        cdef const Step* step
        cdef Py_ssize_t number
        cdef double onward
        forward[0] = 1
        for number in range(<Py_ssize_t>self.steps.size()):
            step = &self.steps[number]
            forward[step.after] += forward[step.before] * chances[links[number]]
        if not 1e-290 < forward.back() < 1e290:
            return 0
        backward[cells - 1] = 1 / forward.back()
        for number in range(<Py_ssize_t>self.steps.size() - 1, -1, -1):
            step = &self.steps[number]
            onward = chances[links[number]] * backward[step.after]
            backward[step.before] += onward
            counts[links[number]] += forward[step.before] * onward
        return 0

    def best_paths(self, Links links):
        """For each source token, the keys of its chunk and link, the link's log10 probability, and the chunk's length.

        The tokens of a pair that has no path give nothing, each as a link that training lacks.
        """
        cdef size_t size = self.source.shape[0]
        arrays = np.zeros(size, np.uint64), np.zeros(size, np.uint64), np.full(size, UNSEEN), np.zeros(size, np.int32)
        cdef uint64_t[::1] chunks = arrays[0], keys = arrays[1]
        cdef double[::1] scores = arrays[2]
        cdef int32_t[::1] lengths = arrays[3]
        cdef vector[double] best
        cdef vector[size_t] last_steps
        cdef const Step* step
        cdef const Slot* slot
        cdef int64_t pair, first, place
        cdef size_t number
        cdef int32_t cell
        cdef double score
        with nogil:
            for pair in range(self.source_offsets.shape[0] - 1):
                first, cell = self.source_offsets[pair], self.lay_out(pair) - 1
                best.assign(cell + 1, -INFINITY)
                last_steps.resize(cell + 1)
                best[0] = 0
                for place in range(self.source_offsets[pair + 1] - first):
                    for number in range(self.first_steps[place], self.first_steps[place + 1]):
                        step = &self.steps[number]
                        slot = table_find(&links.table, link_key(step.chunk, self.source[first + place]))
                        score = best[step.before] + (slot.value.real if slot else UNSEEN + UNSEEN_TOKEN * step.length)
                        if score > best[step.after] + 1e-9:  # so that rounding does not settle ties
                            best[step.after], last_steps[step.after] = score, number
                if best[cell] == -INFINITY:
                    continue
                for place in range(self.source_offsets[pair + 1] - 1, first - 1, -1):
                    step = &self.steps[last_steps[cell]]
                    chunks[place], keys[place] = step.chunk, link_key(step.chunk, self.source[place])
                    scores[place], lengths[place], cell = best[cell] - best[step.before], step.length, step.before
        return arrays


@cython.final
cdef class Links:
    """The probability of a chunk given its source token, by the link's key."""
    cdef Table table

    def __init__(self, const uint64_t[::1] keys, const double[::1] probabilities):
        cdef Py_ssize_t link
        if len(keys) != len(probabilities) or np.any(np.right_shift(keys, np.uint64(63))):
            raise ValueError("each link needs a key of 63 bits and a probability")
        table_reset(&self.table, 2 * len(keys))
        for link in range(len(keys)):
            table_claim(&self.table, keys[link], 0).value.real = log10(probabilities[link])
