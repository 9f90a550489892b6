# A grammar's rules under one set of weights, sorted within each group.

from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from hiero.grammar.grammar cimport Grammar
from hiero.search._estimates cimport Estimates

cdef struct RankedRule:
    float estimate  # `score`, and what the language models make of the rule's words on their own
    float score
    int32_t rule

cdef struct RankedGroup:
    float estimate  # of its best rule
    uint32_t first  # in `rules`; it ends where the next group starts, and a sentinel follows the last

cdef struct RankedRules:
    const RankedGroup* groups
    const RankedRule* rules
    const int32_t** model_words  # for each language model, its numbers for the grammar's words


cdef class Ranking:
    cdef readonly Grammar grammar
    cdef RankedRules view
    cdef Estimates estimates
    cdef vector[RankedGroup] groups  # these two are empty if it was stored
    cdef vector[RankedRule] rules
    cdef object stored
