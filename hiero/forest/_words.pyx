"""The output words of some derivations, as numbers, and the input arcs that they are linked to."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport sort, unique
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hiero._core.arrays cimport as_array
from hiero._core.scan cimport Text, next_token, parse_index, text_string
from hiero._core.table cimport Slot, Table, pair_key, table_claim, table_reset
from hiero.forest._kbest cimport Path, Paths, Word
from hiero.forest.graph cimport Edge, Graph, Symbols, target_of
from hiero.grammar.grammar cimport Grammar
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

ctypedef pair[int32_t, int32_t] Link  # an arc of the input, and a place in a target side or in the output


def linked_words(Paths paths, size_t rank):
    """One path's words and its sorted links, as lists."""
    cdef const Path* path = &paths.paths.at(rank)
    cdef _Linker linker = _Linker(paths.graph)
    cdef Word word
    linker.add_path(path)
    words = []
    for word in paths.paths[rank].words:
        words.append(text_string((<Grammar>paths.graph.grammars[word.grammar]).words.text(word.number)))
    return words, linker.links


def path_words(Paths paths, ranks):
    """A vocabulary, the words of the paths of these ranks end to end, and where each path starts."""
    cdef Vocabulary spellings = Vocabulary()
    cdef vector[int32_t] words
    cdef vector[int64_t] offsets = [0]
    cdef Table numbers
    cdef Slot* slot
    cdef Word word
    table_reset(&numbers, 64)
    for rank in ranks:
        for word in paths.paths.at(rank).words:
            slot = table_claim(&numbers, pair_key(word.grammar, word.number), -1)
            if slot.value.integer < 0:
                slot.value.integer = spellings.add_text(
                    (<Grammar>paths.graph.grammars[word.grammar]).words.text(word.number)
                )
            words.push_back(slot.value.integer)
        offsets.push_back(words.size())
    return spellings, as_array(words.data(), words.size(), np.int32, None), _offset_array(offsets)


def path_links(Paths paths, ranks):
    """The sorted links of the paths of these ranks end to end, and where each path starts."""
    cdef _Linker linker = _Linker(paths.graph)
    cdef vector[int64_t] offsets = [0]
    for rank in ranks:
        linker.add_path(&paths.paths.at(rank))
        offsets.push_back(linker.links.size())
    return as_array(linker.links.data(), 2 * linker.links.size(), np.int32, None).reshape(-1, 2), _offset_array(offsets)


cdef object _offset_array(const vector[int64_t]& offsets):
    return as_array(offsets.const_data(), offsets.size(), np.int64, None)


@cython.final
cdef class _Linker:
    cdef Graph graph
    cdef vector[Link] links
    cdef Table known  # an edge's number, to its place in `edge_links`
    cdef vector[vector[Link]] edge_links
    cdef const int32_t* next_edge  # a path is read from its end, where a parent comes before its children
    cdef int32_t words_left

    def __init__(self, Graph graph):
        self.graph = graph
        table_reset(&self.known, 64)

    cdef int add_path(self, const Path* path) except -1:
        cdef size_t first = self.links.size()
        self.next_edge, self.words_left = path.edges.const_data() + path.edges.size(), path.words.size()
        self.add_tree()
        sort(self.links.begin() + first, self.links.end())
        self.links.erase(unique(self.links.begin() + first, self.links.end()), self.links.end())
        return 0

    cdef int add_tree(self) except -1:
        self.next_edge -= 1
        cdef const Edge* edge = &self.graph.edges[self.next_edge[0]]
        cdef Symbols target = target_of(&self.graph.targets[edge.grammar], edge.rule)
        cdef int32_t own = self.links_of(self.next_edge[0]), place
        cdef Link link
        for place in reversed(range(target.end - target.start)):
            if target.start[place] < 0:
                self.add_tree()
                continue
            self.words_left -= 1
            for link in self.edge_links[own]:
                if link.second == place:
                    self.links.push_back(Link(link.first, self.words_left))
        return 0

    cdef int32_t links_of(self, int32_t number) except -1:
        """A rule without links of its own links all its words to all."""
        cdef size_t own = table_claim(&self.known, pair_key(1, number), self.edge_links.size()).value.integer
        if own < self.edge_links.size():
            return own
        self.edge_links.resize(own + 1)
        cdef const Edge* edge = &self.graph.edges[number]
        cdef Grammar grammar = self.graph.grammars[edge.grammar]
        cdef Symbols target = target_of(&self.graph.targets[edge.grammar], edge.rule)
        cdef Text rest = grammar.alignments.text(grammar.rules[edge.rule].alignment), link
        cdef vector[int32_t] arcs = self.arcs_by_place(grammar, edge)
        cdef const char* dash
        cdef int32_t arc, place
        if rest.start == rest.end:
            for arc in arcs:
                for place in range(target.end - target.start if arc >= 0 else 0):
                    self.edge_links[own].push_back(Link(arc, place))
        while next_token(&rest, &link):
            dash = link.start
            while dash < link.end - 1 and dash[0] != c'-':
                dash += 1
            arc = arcs.at(parse_index(Text(link.start, dash)))
            if arc >= 0:
                self.edge_links[own].push_back(Link(arc, parse_index(Text(dash + 1, link.end))))
        return own

    cdef vector[int32_t] arcs_by_place(self, Grammar grammar, const Edge* edge) except *:
        """For each symbol of the rule's source side, its arc, or -1 for a gap."""
        cdef vector[int32_t] arcs = vector[int32_t](edge.arity + edge.word_count, -1)
        cdef int32_t node = grammar.groups[grammar.rules[edge.rule].group].node, word = edge.word_count, place
        for place in reversed(range(<int32_t>arcs.size())):
            if grammar.nodes[node].symbol >= 0 and word:
                word -= 1
                arcs[place] = self.graph.arcs[edge.arcs + word]
            node = grammar.nodes[node].parent
        return arcs
