# The gaps that continue each prefix in a grammar's trie. Under many labels they are far fewer than a chart's nodes.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.grammar.grammar cimport Grammar
from hiero.text.vocabulary cimport Vocabulary

cdef struct NextGap:
    int32_t label
    int32_t longer  # the trie node that it leads to

cdef struct GapLists:
    vector[int32_t] starts  # by trie node
    vector[NextGap] gaps


cdef inline int list_gaps(Grammar grammar, Vocabulary labels, GapLists* lists) except -1:
    """The gaps' labels are numbered as in `labels`, which has them all."""
    cdef vector[int32_t] numbers = grammar.labels.numbers_in(labels)
    cdef int32_t count = grammar.node_count, node, parent
    lists.starts.assign(count + 1, 0)
    for node in range(count):
        lists.starts[grammar.nodes[node].parent] += grammar.nodes[node].symbol < 0
    for node in range(count):
        lists.starts[node + 1] += lists.starts[node]
    lists.gaps.resize(lists.starts[count])
    for node in range(count):  # each list is filled from its end
        if grammar.nodes[node].symbol < 0:
            parent = grammar.nodes[node].parent
            lists.starts[parent] -= 1
            lists.gaps[lists.starts[parent]] = NextGap(numbers[~grammar.nodes[node].symbol], node)
    return 0
