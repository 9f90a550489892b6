# What a stack search leaves behind, and its translation into a Graph.

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from hiero._core.table cimport Table
from hiero.forest.graph cimport Edge, Graph
from hiero.reordering.model cimport ORIENTATIONS
from hiero.search._phrases cimport Phrases

cdef struct Hypothesis:
    # The best way here depends on how the next phrase will lie, so there is a score for each orientation.
    float scores[ORIENTATIONS]
    float best  # of those
    float outlook  # with the future cost
    int32_t coverage
    int32_t first_step
    int32_t next  # the next best with the same coverage, or -1

cdef struct Step:
    int32_t earlier  # the hypothesis that it extends
    int32_t next  # another step to the same hypothesis, or -1
    uint32_t phrase, rank
    float score  # of the jump, the glue and the join
    uint8_t jump, orientation

cdef struct Ending:
    int32_t hypothesis, orientation  # to the end of the input


cdef class Trellis:
    cdef vector[Hypothesis] hypotheses  # the first is empty, and steps lead to later ones
    cdef vector[Step] steps
    cdef vector[Ending] endings

    cdef Graph graph
    cdef Phrases phrases
    cdef vector[int32_t] nodes  # for each hypothesis, one for each orientation
    cdef Table phrase_nodes
    cdef size_t width
    cdef vector[float] values  # rows of `width`: distortion, then any orientations
    cdef vector[int32_t] origins  # of each row: its chart edge, or -1

    # Fill `graph`. `empty_score` is the language models' for an empty output.
    cdef int write(self, int32_t limit, float empty_score) except -1 nogil
    cdef int mark_needed(self) except -1 nogil
    cdef int32_t hypothesis_node(self, int32_t hypothesis, int32_t orientation) except -1 nogil
    cdef int32_t phrase_node(self, const Step* step, int32_t next_orientation) except -1 nogil
    cdef int add_goal(self, float empty_score) except -1 nogil
    cdef int32_t add_row(self, int32_t origin) except -1 nogil
    cdef int32_t add_edge(self, Edge edge) except -1 nogil
    cdef int32_t add_node(self, int32_t first_edge) except -1 nogil
