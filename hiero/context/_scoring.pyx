# distutils: extra_compile_args = -ftree-vectorize
"""The models of _points.pxd applied to a chart."""

cimport cython
from libc.math cimport M_LOG10E, expf, fabsf, logf
from libc.stdint cimport int8_t, int32_t, uint32_t
from libcpp.vector cimport vector

from hiero.chart.chart cimport Chart, ChartEdge, ChartNode
from hiero.context._points cimport (
    CUT, EDGE, LONGEST, ROLES, TEMPLATES, Point, Terms, Token, Weights, Window, add_terms, find_rows, inversion_odds,
    phrase_odds, weights_in,
)

import numpy as np

LENGTHS_SHAPE = (<int>LONGEST + 1, <int>ROLES)

cdef enum:
    PHRASE_COLUMN, CUT_COLUMN, ORDER_COLUMN


@cython.final
cdef class Points:
    """The nodes of one input. A node of a lattice sees along the first arcs that lead to it and from it."""
    cdef Weights weights
    cdef object arrays
    cdef vector[Window] windows
    cdef vector[Point] points

    def __init__(
        self, rows, float step, const float[:, ::1] lengths, int32_t final, arcs, const int32_t[:, ::1] tokens
    ):
        """Rows of bytes count in steps. `tokens` has a row of word and class for each arc."""
        cdef vector[int32_t] starts = [arc.start for arc in arcs], ends = [arc.end for arc in arcs]
        cdef Token edge = Token(EDGE, EDGE), word
        cdef Window* start
        cdef Window* end
        cdef int32_t at
        cdef const int8_t[:, ::1] steps = rows if rows.dtype == np.int8 else None
        if steps is None:
            self.weights = weights_in(rows, lengths)
        else:
            self.weights = Weights(NULL, steps.shape[0], <Terms*>&lengths[0, 0])
        self.arrays = rows, lengths
        self.windows.assign(final + 1, Window(edge, edge, edge, edge, 0, 0))
        self.points.resize(final + 1)
        for at in range(<int32_t>starts.size()):
            start, end = &self.windows[starts[at]], &self.windows[ends[at]]
            word = Token(tokens[at, 0], tokens[at, 1])
            if not end.before:
                end.far_left, end.left, end.before = start.left, word, start.before + 1
        for at in range(<int32_t>starts.size() - 1, -1, -1):
            start, end = &self.windows[starts[at]], &self.windows[ends[at]]
            word = Token(tokens[at, 0], tokens[at, 1])
            start.far_right, start.right, start.after = end.right, word, end.after + 1
        for at in range(final + 1):
            find_rows(&self.weights, &self.windows[at], &self.points[at])
        for at in range(final + 1):
            if steps is None:
                add_terms(&self.weights, &self.points[at])
            else:
                add_steps(steps, step, &self.points[at])

    def edge_features(self, Chart chart, size_t columns, vector[int] orders):
        """`orders` has 1 for a grammar of an inverted join, -1 for one of a straight join, and 0 for the others."""
        result = np.zeros((len(chart), columns), np.float32)
        cdef float[:, ::1] values = result
        cdef int32_t node
        with nogil:
            for node in range(chart.node_count):
                self.score(chart, node, orders.data(), &values[0, 0], columns)
        return result

    cdef void score(self, Chart chart, int32_t node, const int* orders, float* values, size_t columns) noexcept nogil:
        cdef ChartNode span = chart.nodes[node]
        cdef const Point* start = &self.points[span.start]
        cdef const Point* end = &self.points[span.end]
        cdef float phrase = log_probability(phrase_odds(&self.weights, start, end, self.length(span.start, span.end)))
        cdef const ChartEdge* edge
        cdef uint32_t number
        cdef int32_t middle, left, right
        cdef float* row
        for number in range(span.first_edge, chart.nodes[node + 1].first_edge):
            edge, row = &chart.edges[number], values + number * columns
            if edge.grammar == 0 or (edge.arity < 2 and not edge.word_count):  # no span is made here
                continue
            if edge.grammar != chart.glue:
                row[PHRASE_COLUMN] = phrase
                if not orders[edge.grammar]:
                    continue
            middle = chart.nodes[chart.parts[edge.parts]].end
            if edge.grammar == chart.glue:
                row[CUT_COLUMN] = log_probability(self.points[middle].terms.of[CUT])
            else:
                left, right = self.length(span.start, middle), self.length(middle, span.end)
                row[ORDER_COLUMN] = log_probability(
                    orders[edge.grammar] * inversion_odds(&self.weights, start, &self.points[middle], end, left, right)
                )

    cdef inline int length(self, int32_t start, int32_t end) noexcept nogil:
        return max(1, min(self.windows[end].before - self.windows[start].before, <int>LONGEST))


cdef inline void add_steps(const int8_t[:, ::1] rows, float step, Point* point) noexcept nogil:
    cdef int i, role, total
    for role in range(ROLES):
        total = 0
        for i in range(TEMPLATES):
            total += rows[point.rows[i], role]
        point.terms.of[role] = step * total


cdef inline float log_probability(float odds) noexcept nogil:
    return (min(odds, <float>0) - logf(1 + expf(-fabsf(odds)))) * <float>M_LOG10E
