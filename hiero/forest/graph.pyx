"""The hypergraph, and sums over its derivations; graph.pxd describes its layout."""

cimport cython
from libc.math cimport INFINITY, exp, fabs, log1p

from hiero.grammar.grammar cimport Grammar

import numpy as np


@cython.final
cdef class Graph:
    def __init__(self, lattice, tuple grammars):
        cdef Grammar grammar
        self.lattice, self.grammars, self.context_names, self.rule_names = lattice, grammars, (), ()
        for grammar in grammars:
            self.targets.push_back(Targets(grammar.rules, grammar.targets, grammar.words.all_hashes()))

    def __len__(self):
        """The number of nodes."""
        return self.first_edges.size()

    def edges_of(self, size_t node):
        cdef int32_t edge = self.first_edges.at(node)
        found = []
        while edge >= 0:
            found.append(edge)
            edge = self.edges[edge].next
        return found

    def edge(self, size_t number):
        """Its grammar, rule, tails, arcs and score."""
        cdef const Edge* edge = &self.edges.at(number)
        tails = [self.tails[edge.tails + i] for i in range(edge.arity)]
        arcs = [self.arcs[edge.arcs + i] for i in range(edge.word_count)]
        return edge.grammar, edge.rule, tails, arcs, edge.score

    def count_derivations(self):
        cdef list counts = []
        cdef int32_t number, i
        for number in self.first_edges:
            total = 0
            while number >= 0:
                ways = 1
                for i in range(self.edges[number].arity):
                    ways *= counts[self.tails[self.edges[number].tails + i]]
                total += ways
                number = self.edges[number].next
            counts.append(total)
        return counts.pop() if counts else 0

    def inside_outside(self, double scale):
        """With p(derivation) in proportion to exp(scale * score): the log of the total, and each edge's posterior."""
        posterior_array = np.zeros(self.edges.size())
        if self.first_edges.empty():
            return -INFINITY, posterior_array
        cdef double[::1] posteriors = posterior_array
        cdef vector[double] inside = vector[double](self.first_edges.size(), -INFINITY)
        cdef vector[double] node_posteriors = vector[double](self.first_edges.size(), 0)
        cdef int32_t goal = self.first_edges.size() - 1, node, number, i
        with nogil:
            for node in range(goal + 1):
                number = self.first_edges[node]
                while number >= 0:
                    posteriors[number] = scale * self.edges[number].score  # for now, the edge's inside score
                    for i in range(self.edges[number].arity):
                        posteriors[number] += inside[self.tails[self.edges[number].tails + i]]
                    inside[node] = _log_add(inside[node], posteriors[number])
                    number = self.edges[number].next
            node_posteriors[goal] = 1
            for node in range(goal, -1, -1):
                number = self.first_edges[node]
                while number >= 0:
                    posteriors[number] = node_posteriors[node] * exp(posteriors[number] - inside[node])
                    for i in range(self.edges[number].arity):
                        node_posteriors[self.tails[self.edges[number].tails + i]] += posteriors[number]
                    number = self.edges[number].next
        return inside[goal], posterior_array


cdef inline double _log_add(double first, double second) noexcept nogil:
    return max(first, second) + log1p(exp(-fabs(first - second)))
