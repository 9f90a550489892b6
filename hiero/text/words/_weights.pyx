"""Looking up the weights of `Odds`."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

cdef struct Column:
    const int64_t* values
    const float* weights
    size_t size


@cython.final
cdef class Weights:
    cdef object tables
    cdef vector[Column] columns

    def __init__(self, tables):
        """For each feature, its sorted values and their weights."""
        cdef const int64_t[::1] values
        cdef const float[::1] weights
        self.tables = tables
        for values, weights in tables:
            if len(values) != len(weights):
                raise ValueError(f"{len(weights)} weights for {len(values)} values")
            self.columns.push_back(Column(NULL, NULL, 0))
            if len(values):
                self.columns[self.columns.size() - 1] = Column(&values[0], &weights[0], len(values))

    def total(self, vector[int64_t] features, double prior):
        """The prior and the weight of each feature's value, if it has one."""
        cdef const Column* column
        cdef size_t feature, at
        for feature in range(features.size()):
            column = &self.columns.at(feature)
            at = lower_bound(column.values, column.values + column.size, features[feature]) - column.values
            if at < column.size and column.values[at] == features[feature]:
                prior += column.weights[at]
        return prior
