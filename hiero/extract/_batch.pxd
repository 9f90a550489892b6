# Rules that are counted but not yet scored. The rules of a source side follow one another.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero.extract._text cimport MAX_GAPS

cdef struct SourceSide:
    size_t start  # in the batch's symbols
    size_t first_rule
    size_t end_rule
    uint64_t edge  # its `edge_bit`
    int32_t length
    int32_t gaps
    int32_t occurrences  # of its core, whether or not they yield a rule
    int32_t count  # the sum of its rules' counts, before any is pruned
    int32_t targets  # the number of its rules, likewise
    float scale  # how many occurrences in the corpus each one that was read stands for

cdef struct CountedRule:
    uint64_t target_key
    size_t start  # of the target side, in the batch's symbols
    size_t links_start  # in the batch's links
    uint32_t source
    int32_t count
    float source_score  # log10 of the lexical weights
    float target_score
    uint16_t links_size
    uint8_t length
    uint8_t unaligned_source
    uint8_t unaligned_target
    uint8_t swapped
    uint8_t added

cdef struct Labelling:
    int32_t labels[MAX_GAPS + 1]  # of the whole, then of the gaps in source order
    float score  # log10 of its share of its rule's instances


@cython.final
cdef class Batch:
    cdef vector[SourceSide] sources
    cdef vector[CountedRule] rules
    cdef vector[int32_t] symbols
    cdef string links
    cdef vector[Labelling] labellings
    cdef vector[size_t] labelling_ends  # of each rule; empty without trees
    # All that is kept when only counting:
    cdef vector[uint64_t] target_keys
    cdef vector[int32_t] counts

    cdef void clear(self) noexcept nogil

    cdef inline Text links_of(self, const CountedRule* rule) noexcept nogil:
        cdef const char* start = self.links.data() + rule.links_start
        return Text(start, start + rule.links_size)
