# The first pass: Viterbi inside-outside over a chart, each group scored by its best rule's estimate.
#
# The *slack* of a node or an edge is how far the best derivation through it falls short of the best of all.

from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from hiero._chart cimport Chart, ChartEdge
from hiero.search.ranking cimport RankedRules

cdef struct NodeOutlook:
    float inside
    float slack  # infinite if beyond the beam
    bint anchored  # it only ever begins the output

cdef struct EdgeOutlook:
    float input_score  # of its lattice arcs and its context features
    float shortfall  # from its node's best edge


cdef class Outlook:
    cdef vector[NodeOutlook] nodes
    cdef vector[EdgeOutlook] edges

    # The scores of the arcs, and those of the edges' contexts, are NULL if all are 0.
    cdef int find_insides(
        self, Chart chart, const RankedRules* rankings, const float* arc_scores, const float* context_scores
    ) except -1 nogil
    cdef void find_slacks(self, Chart chart, float beam) noexcept nogil
