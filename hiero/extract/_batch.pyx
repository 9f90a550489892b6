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

    cdef int copy_from(self, Batch other, size_t first_source, size_t end_source, uint64_t edges) except -1 nogil:
        """Add those of a range of the other's source sides that have one of the set of `edges`, with their rules."""
        cdef SourceSide source
        cdef CountedRule rule
        cdef size_t first_rule
        for source in other.sources.data()[first_source:end_source]:
            if not source.edge & edges:
                continue
            first_rule, source.start = self.rules.size(), copy_symbols(other, source.start, source.length, self)
            for rule in other.rules.data()[source.first_rule:source.end_rule]:
                rule.source, rule.start = self.sources.size(), copy_symbols(other, rule.start, rule.length, self)
                self.links.append(other.links.data() + rule.links_start, rule.links_size)
                rule.links_start = self.links.size() - rule.links_size
                self.rules.push_back(rule)
            source.first_rule, source.end_rule = first_rule, self.rules.size()
            self.sources.push_back(source)
        return 0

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


cdef inline Py_ssize_t copy_symbols(Batch origin, size_t start, size_t length, Batch copy) except -1 nogil:
    copy.symbols.insert(copy.symbols.end(), origin.symbols.data() + start, origin.symbols.data() + start + length)
    return copy.symbols.size() - length
