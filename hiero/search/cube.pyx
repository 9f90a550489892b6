"""Cube pruning (Chiang 2007), best first and one axis at a time, with each node's effort set by its slack.

An edge's cube has an axis for its rules and one for each tail's hypotheses, all sorted. A *cursor* moves along one
axis, for fixed choices on those before it in target order, so the joins of a prefix are scored once for all its
endings. A *pop* makes one cursor's next choice and the best one on each later axis. What its joins then gain or lose
against their estimates is the *surprise*, and a share of that is expected of the choices that follow it.
"""

cimport cython
from libc.math cimport INFINITY, exp2, sqrt
from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport prefetch
from hiero._core.table cimport pair_key
from hiero.chart.chart cimport Chart, ChartEdge
from hiero.forest.graph cimport Edge, Graph, Targets
from hiero.lm.scorer cimport Fragment, empty_fragment, sentence_start
from hiero.search._agenda cimport agenda_open
from hiero.search._beam cimport Beam, beam_admits, beam_excludes, beam_open
from hiero.search._cursors cimport (
    NO_CURSOR, Cursor, Cursors, Partial, add_cursor, pop_cursor, prefix_of, schedule, trace
)
from hiero.search._estimates cimport join_gain
from hiero.search._hypotheses cimport (
    Hypotheses, Ranked, Stretch, add_edge, best_score, close_node, hypotheses_clear, keep_feature_states, open_node
)
from hiero.search._joins cimport Joiner, end_sentence, hash_state, join, joiners_reset
from hiero.search._pieces cimport NO_MORE_PIECES, Pieces, pieces_clear, pieces_of
from hiero.search._slack cimport Outlook, edge_scores
from hiero.search._states cimport Span, States
from hiero.search.ranking cimport RankedGroup, RankedRule, RankedRules, Ranking

from hiero.errors import HieroError
from hiero.search.effort import UNLIMITED

# Fitted together with `CHART_EFFORT`.
# The part of the beam left after a node's slack that its hypotheses may span. Glue carries a whole prefix's doubts.
cdef float SPREAD = 0.65, ANCHORED_SPREAD = 0.93, ANCHORED_POPS = 1.5
cdef float WIDE_SPAN = 12  # a narrower one has fewer pops, by the square root of its width
# The shares of a surprise that carry over: between rules; between hypotheses, from their own joins and from later ones.
cdef float RULE_CARRY = 0.13, OWN_CARRY = 0.28, LATER_CARRY = 0.52
# In margins. A cube with more gaps has more ways to turn out well; for lookalikes, see `close_node`.
cdef float GAP_BONUS = 0.4, LOOKALIKE_PENALTY = 0.33

cdef enum:
    MOST_EDGES = 50_000_000


@cython.final
cdef class CubePruner:
    """One thread's memory, kept from input to input."""
    cdef Chart chart
    cdef Outlook outlook
    cdef const Targets* targets
    cdef vector[RankedRules] rankings
    cdef vector[Joiner] joiners
    cdef Pieces pieces
    cdef Hypotheses found
    cdef States stateful  # or None
    cdef size_t models, max_targets
    cdef float beam, pops, halving, margin, join_gain

    # The chart node being filled.
    cdef bint at_goal, anchored
    cdef Span span
    cdef Beam node_beam
    cdef Cursors cursors

    def __cinit__(self):
        self.outlook = Outlook()

    def search(
        self, Chart chart, rankings, scoring, const float[::1] context_scores, effort, size_t max_targets,
        States stateful,
    ):
        """`rankings` has one for each of the chart's grammars; `context_scores` one for each edge, or is None."""
        cdef Graph graph = Graph(chart.lattice, chart.grammars)
        if not chart.node_count:
            return graph
        cdef vector[float] arc_scores = scoring.arc_scores(chart.lattice)
        cdef const float* contexts = edge_scores(chart, context_scores)
        cdef int32_t node
        self.chart, self.targets, self.max_targets = chart, graph.targets.data(), max_targets or UINT32_MAX
        self.stateful = stateful
        self.take_model(rankings, scoring)
        self.beam, self.pops, self.halving, self.margin = effort
        if self.is_small():
            self.beam = self.halving = UNLIMITED
        with nogil:
            hypotheses_clear(&self.found, chart.node_count)
            pieces_clear(&self.pieces)
            self.outlook.find_insides(chart, self.rankings.data(), arc_scores.data(), contexts)
            self.outlook.find_slacks(chart, self.beam)
            for node in range(chart.node_count):
                if self.outlook.nodes[node].slack < INFINITY:
                    self.fill(node)
            graph.first_edges, graph.edges, graph.tails = self.found.first_edges, self.found.edges, self.found.tails
            graph.arcs = chart.parts
        self.chart = self.stateful = None
        return graph

    cdef int take_model(self, rankings, scoring) except -1:
        cdef Ranking ranking
        self.rankings.clear()
        for ranking in rankings:
            self.rankings.push_back(ranking.view)
        self.models, self.join_gain = len(scoring.models), 0
        self.cursors.models = self.models
        joiners_reset(self.joiners, scoring)
        for number in range(self.models):
            self.join_gain += join_gain() * self.joiners[number].weight
        return 0

    cdef bint is_small(self) noexcept:
        """With fewer rules than any node may pop, a chart needs no beam, and its k-best lists should miss nothing."""
        cdef const RankedGroup* group
        cdef size_t rules = 0, number
        for number in range(self.chart.edges.size()):
            group = self.group_of(&self.chart.edges[number])
            rules += group[1].first - group.first
            if rules > self.pops / sqrt(WIDE_SPAN):
                return False
        return True

    cdef inline const RankedGroup* group_of(self, const ChartEdge* edge) noexcept nogil:
        return self.rankings[edge.grammar].groups + edge.group

    cdef int fill(self, int32_t node) except -1 nogil:
        cdef int32_t number
        self.open_beam(node)
        self.open_cubes(node)
        open_node(&self.found, self.node_beam.pop_limit)
        for _ in range(self.node_beam.pop_limit):
            number = pop_cursor(&self.cursors)
            if number == NO_CURSOR or beam_excludes(&self.node_beam, self.cursors.each[number].estimate):
                break
            self.advance(number)
        if not close_node(&self.found, node, self.node_beam.floor, self.joiners, LOOKALIKE_PENALTY * self.margin):
            _refuse("scores overflow; the weights or feature values are too large")
        return 0

    cdef void open_beam(self, int32_t node) noexcept nogil:
        self.at_goal, self.anchored = node + 1 == self.chart.node_count, self.outlook.nodes[node].anchored
        self.span = Span(self.chart.nodes[node].start, self.chart.nodes[node].end)
        cdef float slack = self.outlook.nodes[node].slack, width = min(self.span.end - self.span.start, WIDE_SPAN)
        cdef float spread = (self.beam - slack) * (ANCHORED_SPREAD if self.anchored else SPREAD)
        cdef float pops = self.pops * exp2(-slack / self.halving) * sqrt(max(width, 1) / WIDE_SPAN)
        beam_open(&self.node_beam, spread, self.margin, pops * ANCHORED_POPS if self.anchored else pops)

    cdef int open_cubes(self, int32_t node) except -1 nogil:
        """Put a cursor on the rules of each edge within the beam."""
        cdef float slack = self.outlook.nodes[node].slack, top = -INFINITY
        cdef const ChartEdge* edge
        cdef const RankedGroup* group
        cdef Cursor cursor
        cdef int32_t i
        self.cursors.each.clear()
        cursor.parent = cursor.parents_choice = cursor.piece = cursor.link = NO_CURSOR
        for cursor.edge in range(self.chart.nodes[node].first_edge, self.chart.nodes[node + 1].first_edge):
            if slack + self.outlook.edges[cursor.edge].shortfall > self.beam:
                continue
            edge = &self.chart.edges[cursor.edge]
            group = self.group_of(edge)
            prefetch(self.rankings[edge.grammar].rules + group.first)
            cursor.rank, cursor.last = group.first, min(<size_t>group[1].first, group.first + self.max_targets)
            cursor.own, cursor.others = self.outlook.edges[cursor.edge].input_score, 0
            for i in range(edge.arity):
                cursor.others += best_score(&self.found, self.chart.parts[edge.parts + i])
            cursor.estimate = group.estimate + cursor.own + cursor.others + GAP_BONUS * self.margin * edge.arity
            top = max(top, cursor.estimate)
            add_cursor(&self.cursors, cursor)
        agenda_open(&self.cursors.agenda, top, self.margin)
        for i in reversed(range(<int32_t>self.cursors.each.size())):
            cursor = self.cursors.each[i]
            schedule(&self.cursors, i, cursor.estimate)
            edge = &self.chart.edges[cursor.edge]
            prefetch(self.targets[edge.grammar].rules + self.rankings[edge.grammar].rules[cursor.rank].rule)
        return 0

    cdef float advance(self, int32_t number) except? -1 nogil:
        """Make a cursor's next choice, put the cursor back on the agenda, and return the score that was reached."""
        cdef Cursor cursor = self.cursors.each[number]
        cdef bint is_last = cursor.rank + 1 == cursor.last
        cdef const RankedRule* rule
        cdef const Ranked* tail
        cdef const Fragment* state
        cdef Partial partial = Partial(number, 0, cursor.piece + 1, cursor.own, cursor.others)
        cdef Fragment* string = prefix_of(&self.cursors, self.cursors.each.size())
        cdef float expected, joined, reached, following = cursor.own + cursor.others
        if cursor.parent == NO_CURSOR:
            rule = self.rankings[self.chart.edges[cursor.edge].grammar].rules + cursor.rank
            partial.choice, partial.own = rule.rule, partial.own + (rule.estimate if self.models else rule.score)
            expected = partial.own + partial.below
            self.begin_rule(&self.chart.edges[cursor.edge], &partial, string)
            reached = self.complete(&partial, string)
            following += rule[not is_last].estimate + RULE_CARRY * (reached - expected)
        else:
            tail = &self.found.ranked[cursor.rank]
            partial.choice, partial.below = tail.hypothesis, partial.below + tail.score
            expected = partial.own + partial.below
            state = self.found.states.data() + tail.hypothesis * self.models
            self.append(prefix_of(&self.cursors, number), state, string, &partial.own)
            reached = self.complete(&partial, string)
            joined = partial.own + partial.below
            following += tail[not is_last].promise + OWN_CARRY * (joined - expected) + LATER_CARRY * (reached - joined)
        if not is_last:
            self.cursors.each[number].rank += 1
            schedule(&self.cursors, number, following)
        return reached

    cdef inline float complete(self, Partial* partial, Fragment* string) except? -1 nogil:
        """Add the words up to the next gap, leave a cursor there and advance it. Return the score that was reached."""
        cdef const int32_t* pieces = self.pieces.pieces.data()
        if pieces[partial.piece] >= 0:
            self.append(string, self.pieces.runs.data() + pieces[partial.piece], string, &partial.own)
            partial.piece += 1
        cdef float score = partial.own + partial.below
        if pieces[partial.piece] == NO_MORE_PIECES:
            self.add_hypothesis(partial, string)
            return score
        if beam_excludes(&self.node_beam, score):
            return score
        cdef uint32_t edge = self.cursors.each[partial.cursor].edge
        cdef int32_t tail = self.chart.parts[self.chart.edges[edge].parts + ~pieces[partial.piece]]
        cdef Stretch stretch = self.found.stretches[tail]
        cdef float others = partial.below - self.found.ranked[stretch.first].score
        cdef Cursor cursor = Cursor(
            0, partial.own, others, stretch.first, stretch.last, edge, partial.piece, partial.cursor, partial.choice, 0
        )
        return self.advance(add_cursor(&self.cursors, cursor))

    cdef inline int begin_rule(self, const ChartEdge* edge, Partial* partial, Fragment* string) except -1 nogil:
        partial.piece = pieces_of(
            &self.pieces,
            pair_key(edge.grammar, partial.choice),
            self.targets + edge.grammar,
            partial.choice,
            self.joiners,
            self.rankings[edge.grammar].model_words,
        )
        cdef bint begins = self.anchored
        begins = begins and not (edge.arity and self.outlook.nodes[self.chart.parts[edge.parts]].anchored)
        cdef size_t model
        for model in range(self.models):
            string[model] = sentence_start(&self.joiners[model].scorer) if begins else empty_fragment()
        if self.pieces.pieces[partial.piece] != NO_MORE_PIECES:
            partial.own += self.join_gain  # for the first piece, which `append` charges like the rest
        return 0

    cdef inline int append(
        self, const Fragment* prefix, const Fragment* piece, Fragment* result, float* own
    ) except -1 nogil:
        """Join a piece on, and put the true gain in place of the expected one."""
        cdef size_t model
        for model in range(self.models):
            join(&self.joiners[model], prefix[model], piece[model], result + model, own)
        own[0] -= self.join_gain
        return 0

    cdef inline int add_hypothesis(self, const Partial* whole, Fragment* state) except -1 nogil:
        cdef float own = whole.own, below = whole.below
        cdef Edge edge
        cdef size_t model
        if self.at_goal:
            end_sentence(self.joiners, state, &own)
        if self.stateful is None and not beam_admits(&self.node_beam, own + below):
            return 0
        cdef const int32_t* tails = trace(&self.cursors, whole, self.chart.edges.data(), &self.pieces, &edge)
        cdef uint64_t key = hash_state(0, state, self.models)
        if self.stateful is not None:
            self.stateful.apply(self.targets, &edge, tails, self.found.feature_states.data(), self.span, self.at_goal)
            own += self.stateful.score()
            if not beam_admits(&self.node_beam, own + below):
                return 0
            key = self.stateful.hash_result(key)
        edge.score = own
        if add_edge(&self.found, key, own + below, &edge, tails):
            for model in range(self.models):
                self.found.states.push_back(state[model])
            if self.stateful is not None:
                keep_feature_states(&self.found, self.stateful.result)
        if self.found.edges.size() > MOST_EDGES:
            _refuse("the forest has grown past 50 million edges; lower --pop-limit or --max-targets")
        return 0


cdef int _refuse(const char* cause) except -1 with gil:
    raise HieroError(cause.decode())
