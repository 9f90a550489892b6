"""Cube pruning (Chiang 2007), steered by a first pass that leaves the language models' context out."""

cimport cython
from libc.math cimport INFINITY, exp
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.algorithm cimport sort, reverse
from libcpp.vector cimport vector

from hiero._chart cimport Chart, ChartEdge, ChartNode
from hiero._core.heap cimport Heap, heap_pop, heap_push, key_index, key_score, rank_key
from hiero._core.table cimport Table, hash_next, pair_key, table_claim, table_reset
from hiero.forest.graph cimport Edge, Graph, Symbols, Targets, target_of
from hiero.lm.scorer cimport Fragment, Scorer, append_fragment, append_word, empty_fragment, scorer_reset, sentence_start
from hiero.search.ranking cimport RankedRule, RankedRules, Ranking

from hiero.forest.scoring import SOURCE_WORD_PENALTY

cdef float[16] P
cdef long[8] S
def params(values):
    for i, v in enumerate(values):
        P[i] = v
def stats():
    r = [S[i] for i in range(8)]
    for i in range(8):
        S[i] = 0
    return r

cdef struct Plan:
    float inside
    float slack
    bint anchored
    uint32_t first, count

cdef struct Candidate:
    uint32_t edge
    uint32_t choices
    int32_t raised
    float estimate

cdef struct Ranked:
    float score
    int32_t hypothesis


@cython.final
cdef class CubePruner:
    cdef const ChartNode* nodes
    cdef const ChartEdge* chart_edges
    cdef const int32_t* parts
    cdef int32_t goal, glue
    cdef const Targets* targets
    cdef vector[RankedRules] rankings
    cdef vector[Scorer] scorers
    cdef vector[float] model_weights, arc_scores
    cdef size_t pop_limit, max_targets
    cdef float beam

    cdef vector[Plan] plans
    cdef vector[float] edge_insides
    cdef vector[Ranked] ranked
    cdef vector[float] scores
    cdef vector[Fragment] states
    cdef vector[int32_t] first_edges, tails
    cdef vector[Edge] edges
    cdef Table by_state
    cdef Heap heap
    cdef vector[Candidate] candidates
    cdef vector[uint32_t] choices
    cdef vector[uint64_t] order

    def search(self, Chart chart, rankings, scoring, size_t pop_limit, float beam, size_t max_targets):
        cdef Graph graph = Graph(chart.lattice, chart.grammars)
        cdef Ranking ranking
        cdef int32_t node
        if not chart.node_count:
            return graph
        self.nodes, self.chart_edges, self.parts = chart.nodes.data(), chart.edges.data(), chart.parts.data()
        self.goal, self.glue, self.targets = chart.node_count - 1, chart.glue, graph.targets.data()
        self.pop_limit, self.beam, self.max_targets = pop_limit, beam, max_targets or <size_t>-1
        self.rankings.clear()
        for ranking in rankings:
            self.rankings.push_back(ranking.view)
        self.scorers.resize(len(scoring.models))
        self.model_weights = [scoring.weight(name) for name in scoring.models]
        for i, model in enumerate(scoring.models.values()):
            scorer_reset(&self.scorers[i], model, <size_t>P[15])
        self.arc_scores.clear()
        if scoring.weight(SOURCE_WORD_PENALTY) or any([arc.features for arc in chart.lattice.arcs]):
            self.arc_scores = [scoring.arc_score(arc) for arc in chart.lattice.arcs]
        with nogil:
            self.ranked.clear()
            self.scores.clear()
            self.states.clear()
            self.first_edges.clear()
            self.tails.clear()
            self.edges.clear()
            self.plan()
            for node in range(self.goal + 1):
                if self.plans[node].slack <= self.beam and self.plans[node].slack < INFINITY:
                    self.fill(node)
            graph.first_edges, graph.edges, graph.tails = self.first_edges, self.edges, self.tails
            graph.arcs = chart.parts
        S[0] += chart.edges.size()
        S[4] += self.scores.size()
        if self.scorers.size():
            S[5] += self.scorers[0].steps.size
        return graph

    cdef inline float input_score(self, const ChartEdge* edge) noexcept nogil:
        cdef float score = 0
        cdef int i
        if not self.arc_scores.empty():
            for i in range(edge.word_count):
                score += self.arc_scores[self.parts[edge.parts + edge.arity + i]]
        return score

    cdef int plan(self) except -1 nogil:
        cdef int32_t node, i
        cdef uint32_t number
        cdef const ChartEdge* edge
        cdef float score, best, slack
        cdef Plan* tail
        self.plans.assign(self.goal + 1, Plan(0, INFINITY, True, 0, 0))
        self.edge_insides.resize(self.nodes[self.goal + 1].first_edge)
        for node in range(self.goal + 1):
            best = -INFINITY
            for number in range(self.nodes[node].first_edge, self.nodes[node + 1].first_edge):
                edge = self.chart_edges + number
                score = self.rankings[edge.grammar].groups[edge.group].estimate + self.input_score(edge)
                for i in range(edge.arity):
                    score += self.plans[self.parts[edge.parts + i]].inside
                score += self.bonus(edge)
                self.edge_insides[number] = score
                best = max(best, score)
            self.plans[node].inside = best
        self.plans[self.goal].slack = 0
        for node in range(self.goal, -1, -1):
            if self.plans[node].slack > self.beam:
                continue
            for number in range(self.nodes[node].first_edge, self.nodes[node + 1].first_edge):
                slack = self.plans[node].slack + (self.plans[node].inside - self.edge_insides[number])
                if slack <= self.beam:
                    edge = self.chart_edges + number
                    for i in range(edge.arity):
                        tail = &self.plans[self.parts[edge.parts + i]]
                        tail.slack = min(tail.slack, slack)
                        tail.anchored &= self.plans[node].anchored and i == 0 and (edge.grammar == self.glue or edge.grammar == 0)
        return 0

    cdef inline float bonus(self, const ChartEdge* edge) noexcept nogil:
        if edge.grammar == self.glue:
            return P[0] * (edge.arity - 1)
        return P[1] * edge.arity if edge.grammar else 0

    cdef inline const Ranked* choice(self, const ChartEdge* edge, int32_t place, uint32_t rank) noexcept nogil:
        return &self.ranked[self.plans[self.parts[edge.parts + place]].first + rank]

    cdef int fill(self, int32_t node) except -1 nogil:
        cdef Plan* plan = &self.plans[node]
        cdef uint32_t number, first_hypothesis = self.scores.size()
        cdef const ChartEdge* edge
        cdef float estimate, best = -INFINITY, score, allowance = (self.beam - plan.slack) * P[2] + P[3], priority
        cdef int32_t i
        cdef size_t pops = 0, limit = <size_t>min(<double>self.pop_limit * exp(-plan.slack * P[6]) + 1, 1e15)
        cdef uint64_t top
        cdef Candidate candidate
        if self.nodes[node].label != 0:
            allowance = P[7] * self.beam + (allowance - P[3]) * P[8]
        self.heap.clear()
        self.candidates.clear()
        self.choices.clear()
        table_reset(&self.by_state, 32)
        S[1] += 1
        for number in range(self.nodes[node].first_edge, self.nodes[node + 1].first_edge):
            if plan.slack + (plan.inside - self.edge_insides[number]) > self.beam:
                continue
            S[2] += 1
            edge = self.chart_edges + number
            estimate = self.rankings[edge.grammar].groups[edge.group].estimate + self.input_score(edge) + self.bonus(edge)
            for i in range(edge.arity):
                estimate += self.choice(edge, i, 0).score
            heap_push(&self.heap, estimate + P[4], self.candidates.size())
            self.candidates.push_back(Candidate(number, self.choices.size(), 0, estimate))
            self.choices.resize(self.choices.size() + edge.arity + 1, 0)

        while not self.heap.empty() and pops < limit:
            top = heap_pop(&self.heap)
            priority = key_score(top)
            if priority < best - allowance:
                break
            pops += 1
            candidate = self.candidates[key_index(top)]
            self.build(node, &candidate, best - allowance, &score)
            best = max(best, score)
            self.push_successors(&candidate, P[5] * (score - candidate.estimate) + P[9], best - allowance)
        S[3] += pops

        self.order.clear()
        for number in range(first_hypothesis, self.scores.size()):
            if self.scores[number] >= best - allowance:
                self.order.push_back(~rank_key(self.scores[number], number))
        sort(self.order.begin(), self.order.end())
        plan.first, plan.count = self.ranked.size(), self.order.size()
        for top in self.order:
            self.ranked.push_back(Ranked(key_score(~top), key_index(~top)))
        return 0

    cdef int push_successors(self, const Candidate* candidate, float surprise, float floor) except -1 nogil:
        cdef const ChartEdge* edge = self.chart_edges + candidate.edge
        cdef const RankedRules* ranking = &self.rankings[edge.grammar]
        cdef uint32_t first = ranking.groups[edge.group].first, rank
        cdef int32_t axis, i
        cdef float estimate
        cdef const Ranked* chosen
        for axis in range(candidate.raised, edge.arity + 1):
            rank = self.choices[candidate.choices + axis]
            if axis == 0:
                if first + rank + 1 == ranking.groups[edge.group + 1].first or rank + 1 == self.max_targets:
                    continue
                estimate = ranking.rules[first + rank + 1].estimate - ranking.rules[first + rank].estimate
            else:
                if rank + 1 == self.plans[self.parts[edge.parts + axis - 1]].count:
                    continue
                chosen = self.choice(edge, axis - 1, rank)
                estimate = chosen[1].score - chosen.score
            estimate += candidate.estimate
            if estimate + surprise < floor:
                continue
            heap_push(&self.heap, estimate + surprise, self.candidates.size())
            self.candidates.push_back(Candidate(candidate.edge, self.choices.size(), axis, estimate))
            for i in range(edge.arity + 1):
                self.choices.push_back(self.choices[candidate.choices + i] + (i == axis))
        return 0

    cdef int build(self, int32_t node, const Candidate* candidate, float floor, float* total) except -1 nogil:
        cdef const ChartEdge* edge = self.chart_edges + candidate.edge
        cdef const RankedRules* ranking = &self.rankings[edge.grammar]
        cdef const uint32_t* choices = &self.choices[candidate.choices]
        cdef const RankedRule* rule = ranking.rules + ranking.groups[edge.group].first + choices[0]
        cdef Symbols target = target_of(self.targets + edge.grammar, rule.rule)
        cdef size_t first_tail = self.tails.size(), models = self.scorers.size(), m
        cdef float score = rule.score + self.input_score(edge), below = 0, change
        cdef const Ranked* chosen
        cdef int32_t i, symbol
        cdef Scorer* scorer
        cdef Fragment fragment
        cdef uint64_t key = 0
        cdef bint begins = self.plans[node].anchored and not (edge.arity and self.plans[self.parts[edge.parts]].anchored)
        for i in range(edge.arity):
            chosen = self.choice(edge, i, choices[i + 1])
            self.tails.push_back(chosen.hypothesis)
            below += chosen.score
        for m in range(models):
            scorer = &self.scorers[m]
            fragment = sentence_start(scorer) if begins else empty_fragment()
            change = 0
            for symbol in target.start[:target.end - target.start]:
                if symbol >= 0:
                    append_word(scorer, &fragment, ranking.model_words[m][symbol], &change)
                else:
                    append_fragment(scorer, &fragment, self.states[self.tails[first_tail + ~symbol] * models + m], &change)
            if node == self.goal:
                append_word(scorer, &fragment, scorer.end_word, &change)
            else:
                key = hash_next(key, pair_key(fragment.left, fragment.right))
            score += self.model_weights[m] * change
            self.states.push_back(fragment)
        total[0] = score + below
        if total[0] < floor:
            self.tails.resize(first_tail)
            self.states.resize(self.states.size() - models)
            return 0
        cdef size_t hypothesis = table_claim(&self.by_state, key, self.scores.size()).value.integer
        if hypothesis == self.scores.size():
            self.scores.push_back(total[0])
            self.first_edges.push_back(-1)
        else:
            self.scores[hypothesis] = max(self.scores[hypothesis], total[0])
            self.states.resize(self.states.size() - models)
        self.edges.push_back(Edge(
            score, self.first_edges[hypothesis], edge.grammar, rule.rule, first_tail, edge.parts + edge.arity, edge.arity, edge.word_count
        ))
        self.first_edges[hypothesis] = self.edges.size() - 1
        return 0
