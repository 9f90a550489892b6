"""Rules that are counted but not yet scored; see _batch.pxd."""

cimport cython

from hiero._core.arrays cimport as_array

import numpy as np


@cython.final
cdef class Batch:
    cdef void clear(self) noexcept nogil:
        self.sources.clear()
        self.rules.clear()
        self.symbols.clear()
        self.links.clear()

    def targets(self):
        """The key of each rule's target side."""
        cdef vector[uint64_t] keys
        cdef size_t i
        for i in range(self.rules.size()):
            keys.push_back(self.rules[i].target_key)
        return as_array(keys.data(), keys.size(), np.uint64, None)

    def census(self):
        """The target key and the count of each rule, from a collector that was only counting."""
        return (
            as_array(self.target_keys.data(), self.target_keys.size(), np.uint64, self),
            as_array(self.counts.data(), self.counts.size(), np.int32, self),
        )
