"""Learning from one pair of translations at a time, at a cost that does not grow with the number of features."""

cimport cython
from libc.math cimport INFINITY, exp
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport address, as_array
from hiero.evaluate.bleu cimport REFERENCE_LENGTH, STATISTICS, bleu_with
from hiero.tune.candidates cimport Candidates, row_score

import numpy as np


@cython.final
cdef class OnlineLearner:
    """Weights, and their average over all the steps taken."""
    cdef Candidates candidates
    cdef vector[double] weights
    cdef vector[double] dated_changes  # each change times the step it came at, from which the average follows
    cdef vector[double] difference  # all 0 between uses
    cdef double steps

    def __init__(self, Candidates candidates, weights):
        self.candidates = candidates
        self.weights = weights
        self.dated_changes.resize(len(weights))
        self.difference.resize(len(weights))

    def average(self):
        weights = as_array(self.weights.data(), self.weights.size(), np.float64, None)
        return weights - as_array(self.dated_changes.data(), len(weights), np.float64, None) / max(self.steps, 1)

    def mira_pass(self, order, background, double largest_step, double decay):
        """Part hope from fear in each sentence of `order`, and fold the model's own choice into `background`."""
        cdef const int64_t* sentences = <const int64_t*>address(order, np.int64)
        cdef double* sums = <double*>address(background, np.float64)
        cdef int64_t count = len(order), i, choice
        cdef int column
        with nogil:
            for i in range(count):
                choice = self.mira_step(sentences[i], sums, largest_step)
                for column in range(STATISTICS):
                    sums[column] = decay * sums[column] + self.candidates.bleu_rows[choice * STATISTICS + column]
                self.steps += 1

    def logistic_pass(self, pairs, double rate):
        """A step of logistic regression for each pair of rows (better, worse)."""
        cdef const int64_t* rows = <const int64_t*>address(pairs, np.int64)
        cdef int64_t count = len(pairs), i
        cdef double margin
        with nogil:
            for i in range(count):
                margin = row_score(self.candidates, rows[2 * i], self.weights.data())
                margin -= row_score(self.candidates, rows[2 * i + 1], self.weights.data())
                self.prefer(rows[2 * i], rows[2 * i + 1], rate / (1 + exp(margin)))
                self.steps += 1

    cdef int64_t mira_step(self, int64_t sentence, const double* background, double largest_step) noexcept nogil:
        cdef int64_t row, choice = self.candidates.first_row[sentence], hope = choice, fear = choice
        cdef double top = -INFINITY, hope_top = -INFINITY, fear_top = -INFINITY, hope_gain = 0, fear_gain = 0
        cdef double hope_score = 0, fear_score = 0, score, gain, loss, distance
        # Times the length of the background, a difference in BLEU is about a number of words.
        cdef double words = background[REFERENCE_LENGTH] / 100
        for row in range(choice, self.candidates.first_row[sentence + 1]):
            score = row_score(self.candidates, row, self.weights.data())
            gain = words * bleu_with(background, self.candidates.bleu_rows + row * STATISTICS)
            if score > top:
                top, choice = score, row
            if score + gain > hope_top:
                hope_top, hope, hope_score, hope_gain = score + gain, row, score, gain
            if score - gain > fear_top:
                fear_top, fear, fear_score, fear_gain = score - gain, row, score, gain
        loss = (hope_gain - fear_gain) - (hope_score - fear_score)
        distance = self.squared_distance(hope, fear)
        if loss > 0 and distance > 0:
            self.prefer(hope, fear, min(largest_step, loss / distance))
        return choice

    cdef void add_row(self, double* into, int64_t row, double times) noexcept nogil:
        cdef int64_t entry
        for entry in range(self.candidates.first_entry[row], self.candidates.first_entry[row + 1]):
            into[self.candidates.features[entry]] += times * self.candidates.values[entry]

    cdef void prefer(self, int64_t better, int64_t worse, double step) noexcept nogil:
        self.add_row(self.weights.data(), better, step)
        self.add_row(self.weights.data(), worse, -step)
        self.add_row(self.dated_changes.data(), better, step * self.steps)
        self.add_row(self.dated_changes.data(), worse, -step * self.steps)

    cdef double squared_distance(self, int64_t one, int64_t other) noexcept nogil:
        cdef double* difference = self.difference.data()
        self.add_row(difference, one, 1)
        self.add_row(difference, other, -1)
        cdef double total = row_score(self.candidates, one, difference) - row_score(self.candidates, other, difference)
        self.add_row(difference, one, -1)
        self.add_row(difference, other, 1)
        return total
