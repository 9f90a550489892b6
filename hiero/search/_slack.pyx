"""Which parts of a chart are worth a search; _slack.pxd has the terms."""

cimport cython
from libc.math cimport INFINITY


@cython.final
cdef class Outlook:
    cdef int find_insides(
        self, Chart chart, const RankedRules* rankings, const float* arc_scores, const float* context_scores
    ) except -1 nogil:
        self.nodes.resize(chart.node_count)
        self.edges.resize(chart.edges.size())
        cdef NodeOutlook* nodes = self.nodes.data()
        cdef EdgeOutlook* edges = self.edges.data()
        cdef const ChartEdge* edge
        cdef const int32_t* parts
        cdef int32_t node, i
        cdef uint32_t number, first, last
        cdef float best, inside, input_score
        for node in range(chart.node_count):
            first, last, best = chart.nodes[node].first_edge, chart.nodes[node + 1].first_edge, -INFINITY
            for number in range(first, last):
                edge = &chart.edges[number]
                parts = chart.parts.data() + edge.parts
                input_score = context_scores[number] if context_scores else 0
                for i in range(edge.word_count if arc_scores else 0):
                    input_score += arc_scores[parts[edge.arity + i]]
                inside = rankings[edge.grammar].groups[edge.group].estimate + input_score
                for i in range(edge.arity):
                    inside += nodes[parts[i]].inside
                edges[number] = EdgeOutlook(input_score, inside)
                best = max(best, inside)
            for number in range(first, last):
                edges[number].shortfall = best - edges[number].shortfall
            nodes[node] = NodeOutlook(best, INFINITY, True)
        return 0

    cdef void find_slacks(self, Chart chart, float beam) noexcept nogil:
        cdef const ChartEdge* edge
        cdef NodeOutlook* tail
        cdef NodeOutlook head
        cdef int32_t node, i
        cdef uint32_t number
        cdef float slack
        self.nodes[chart.node_count - 1].slack = 0
        for node in range(chart.node_count - 1, -1, -1):
            head = self.nodes[node]
            if head.slack == INFINITY:
                continue
            for number in range(chart.nodes[node].first_edge, chart.nodes[node + 1].first_edge):
                slack = head.slack + self.edges[number].shortfall
                if slack > beam:
                    continue
                edge = &chart.edges[number]
                for i in range(edge.arity):
                    tail = &self.nodes[chart.parts[edge.parts + i]]
                    tail.slack = min(tail.slack, slack)
                    # The first gap of a glue or structure rule is first in its target too.
                    tail.anchored &= head.anchored and i == 0 and (edge.grammar == chart.glue or edge.grammar == 0)
