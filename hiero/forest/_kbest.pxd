from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.forest.graph cimport Graph

cdef struct Word:
    int32_t grammar, number

cdef struct Path:
    vector[int32_t] edges  # children before their parent, in target order
    vector[Word] words


# Derivations of a graph, best first.
cdef class Paths:
    cdef readonly Graph graph
    cdef vector[Path] paths
