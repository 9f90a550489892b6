"""The pooled translations as the optimisers see them."""

from hiero._core.arrays cimport address
from hiero.evaluate.bleu cimport LENGTH, STATISTICS

import numpy as np

from hiero.evaluate.bleu import corpus_bleu

cdef int64_t SAMPLED_ROWS = 5000


cdef class Candidates:
    """A sparse matrix with a row for each translation, and each row's BLEU statistics.

    Sentence `i` has the rows from `offsets[i]` up to `offsets[i + 1]`, and at least one. Values are differences
    from the sentence's first row. `shares` says for each feature in what part of the rows it is not 0; there, its
    mean square is 1.
    """

    def __init__(self, offsets, row_offsets, features, values, statistics, shares):
        self.offsets, self.statistics, self.shares = offsets, statistics, shares
        self.arrays = row_offsets, features, values
        self.sentences = len(offsets) - 1
        self.first_row = <const int64_t*>address(offsets, np.int64)
        self.first_entry = <const int64_t*>address(row_offsets, np.int64)
        self.features = <const int32_t*>address(features, np.int32)
        self.values = <const float*>address(values, np.float32)
        self.bleu_rows = <const float*>address(statistics, np.float32)

    def __len__(self):
        """The number of sentences."""
        return self.sentences

    def scores(self, weights):
        cdef const double* factors = self.factors_of(weights)
        cdef int64_t rows = self.first_row[self.sentences], row
        scores = np.empty(rows)
        cdef double* out = <double*>address(scores, np.float64)
        with nogil:
            for row in range(rows):
                out[row] = row_score(self, row, factors)
        return scores

    def chosen(self, weights):
        """The best row of each sentence; of equals, the first."""
        scores = self.scores(weights)
        starts = self.offsets[:self.sentences]
        tops = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), np.diff(self.offsets)))
        return tops[np.searchsorted(tops, starts)]

    def bleu(self, weights):
        return corpus_bleu(self.statistics[self.chosen(weights)])

    def length_feature(self):
        """The feature that goes most closely with the number of words."""
        products = np.zeros(len(self.shares))
        cdef double* out = <double*>address(products, np.float64)
        cdef int64_t sentence, first, row, entry
        cdef double longer
        with nogil:
            for sentence in range(self.sentences):
                first = self.first_row[sentence]
                for row in range(first, self.first_row[sentence + 1]):
                    longer = self.bleu_rows[row * STATISTICS + LENGTH] - self.bleu_rows[first * STATISTICS + LENGTH]
                    for entry in range(self.first_entry[row], self.first_entry[row + 1]):
                        out[self.features[entry]] += longer * self.values[entry]
        return int(np.argmax(products**2 / np.where(self.shares, self.shares, 1)))

    def size_of(self, weights):
        """The median, over a sample of rows, of the norm of the terms that make up a row's score.

        Unlike a norm of the weights, it is swayed neither by many rare features nor by one with a huge weight.
        """
        cdef const double* factors = self.factors_of(weights)
        cdef int64_t rows = self.first_row[self.sentences], stride = 1 + rows // SAMPLED_ROWS, sample, row, entry
        squares = np.zeros(rows // stride)
        cdef double* out = <double*>address(squares, np.float64)
        with nogil:
            for sample in range(rows // stride):
                row = sample * stride
                for entry in range(self.first_entry[row], self.first_entry[row + 1]):
                    out[sample] += (factors[self.features[entry]] * self.values[entry]) ** 2
        return float(np.sqrt(np.median(squares[squares > 0]))) if squares.any() else 0.0

    def normalized(self, weights):
        return weights / (self.size_of(weights) or 1)

    cdef const double* factors_of(self, weights) except? NULL:
        if weights.shape != self.shares.shape:
            raise ValueError("each feature needs one weight")
        return <const double*>address(weights, np.float64)
