# The hypotheses of a chart search, which are the nodes of its forest. One chart node is filled at a time.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hiero._core.heap cimport key_index, key_score, rank_key
from hiero._core.table cimport Table, pair_key, table_claim, table_reset
from hiero.features.stateful cimport State
from hiero.forest.graph cimport Edge
from hiero.lm.scorer cimport Fragment, Scorer
from hiero.search._joins cimport Joiner

cdef enum:
    GROUP_BITS = 10

cdef struct Ranked:
    float score, promise  # which is the score less any penalty, and sets the order
    int32_t hypothesis

cdef struct Stretch:
    uint32_t first, last

cdef struct Hypotheses:
    vector[float] scores
    vector[Fragment] states  # one for each language model
    vector[State] feature_states  # one for each stateful feature
    vector[int32_t] first_edges, tails
    vector[Edge] edges
    vector[Ranked] ranked
    vector[Stretch] stretches  # each chart node's hypotheses in `ranked`, best first

    # Of the chart node being filled.
    size_t first
    Table by_state
    vector[uint64_t] order
    vector[uint32_t] groups
    float group_scores[1 << GROUP_BITS]


cdef inline int hypotheses_clear(Hypotheses* found, size_t chart_nodes) except -1 nogil:
    found.scores.clear()
    found.states.clear()
    found.feature_states.clear()
    found.first_edges.clear()
    found.tails.clear()
    found.edges.clear()
    found.ranked.clear()
    found.stretches.resize(chart_nodes)
    return 0


cdef inline int open_node(Hypotheses* found, size_t pop_limit) except -1 nogil:
    found.first = found.scores.size()
    return table_reset(&found.by_state, min(pop_limit, <size_t>256))


cdef inline int add_edge(
    Hypotheses* found, uint64_t state, float score, Edge* edge, const int32_t* tails
) except -1 nogil:
    """Return whether its hypothesis is new, in which case the caller adds the states that hash to `state`."""
    cdef size_t hypothesis = table_claim(&found.by_state, state, found.scores.size()).value.integer
    cdef bint is_new = hypothesis == found.scores.size()
    cdef int32_t tail
    if is_new:
        found.scores.push_back(score)
        found.first_edges.push_back(-1)
    found.scores[hypothesis] = max(found.scores[hypothesis], score)
    edge.next, edge.tails = found.first_edges[hypothesis], found.tails.size()
    found.first_edges[hypothesis] = found.edges.size()
    found.edges.push_back(edge[0])
    for tail in tails[:edge.arity]:
        found.tails.push_back(tail)
    return is_new


cdef inline int keep_feature_states(Hypotheses* found, vector[State]& states) except -1 nogil:
    found.feature_states.insert(found.feature_states.end(), states.begin(), states.end())
    return 0


cdef inline int close_node(
    Hypotheses* found, int32_t node, float floor, vector[Joiner]& joiners, float lookalike_penalty
) except -1 nogil:
    """Rank the hypotheses that reach the floor, and return whether there are any.

    A *lookalike* has the first and last words of a better one. It gains about as much from any join, so it seldom
    overtakes, and it ranks lower than its score says.
    """
    cdef size_t models = joiners.size(), number
    cdef uint64_t key
    cdef float score
    found.groups.clear()
    for number in range(found.first, found.scores.size()):
        found.groups.push_back(_group_of(&joiners[0].scorer, found.states[number * models]) if models else 0)
        found.group_scores[found.groups.back()] = -INFINITY
    for number in range(found.first, found.scores.size()):
        key = found.groups[number - found.first]
        found.group_scores[key] = max(found.group_scores[key], found.scores[number])
    found.order.clear()
    for number in range(found.first, found.scores.size()):
        score = found.scores[number]
        if score >= floor:
            score -= lookalike_penalty * (score < found.group_scores[found.groups[number - found.first]])
            found.order.push_back(~rank_key(score, number))
    sort(found.order.begin(), found.order.end())
    found.stretches[node] = Stretch(found.ranked.size(), found.ranked.size() + found.order.size())
    for key in found.order:
        found.ranked.push_back(Ranked(found.scores[key_index(~key)], key_score(~key), key_index(~key)))
    return not found.order.empty()


cdef inline uint32_t _group_of(const Scorer* scorer, Fragment state) noexcept nogil:
    """A hash of the first word and the last."""
    cdef int32_t first = scorer.grams[max(state.left, ~state.left)].first_word
    return (pair_key(first, scorer.grams[state.right].last_word) * 0x9E3779B97F4A7C15ULL) >> (64 - GROUP_BITS)


cdef inline float best_score(const Hypotheses* found, int32_t node) noexcept nogil:
    return found.ranked[found.stretches[node].first].score
