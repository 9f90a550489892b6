"""Tables of features' values. Each input brings a few small ones, for which NumPy's calls cost more than the work."""

from libc.math cimport fabs
from libcpp.vector cimport vector

import numpy as np

ctypedef fused Real:
    float
    double


def is_within(const Real[:, :] table, double largest):
    """Whether no value is NaN or beyond ±`largest`."""
    cdef Py_ssize_t row, column
    cdef bint within = True
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            within &= fabs(table[row, column]) <= largest
    return within


def weighted_sums(const float[:, :] table, vector[float] weights):
    """One for each row. A matrix product's rounding would depend on the processor and on its threads."""
    if weights.size() != <size_t>table.shape[1]:
        raise ValueError(f"{weights.size()} weights for {table.shape[1]} columns")
    result = np.empty(table.shape[0], np.float32)
    cdef float[::1] sums = result
    cdef Py_ssize_t row, column
    for row in range(table.shape[0]):
        sums[row] = 0
        for column in range(table.shape[1]):
            sums[row] += weights[column] * table[row, column]
    return result
