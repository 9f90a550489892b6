"""Phrase options and future costs (Koehn 2004); _phrases.pxd has the terms."""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport sort, stable_sort

from hiero._core.table cimport hash_bytes, hash_next, pair_key
from hiero.forest.graph cimport Symbols, target_of
from hiero.lm.scorer cimport append_word, empty_fragment
from hiero.reordering.model cimport NEXT, PREVIOUS, costs_of, log_probability, phrase_pair_key
from hiero.search._joins cimport joiners_reset
from hiero.search._estimates cimport join_gain
from hiero.search.ranking cimport RankedGroup, Ranking

from hiero.grammar.builtin import GLUE
from hiero.reordering.model import ORIENTATION_FEATURES


@cython.final
cdef class Phrases:
    cdef int take_model(self, Chart chart, rankings, scoring, ReorderingModel reordering) except -1:
        cdef Ranking ranking
        self.chart, self.reordering, self.arc_scores = chart, reordering, scoring.arc_scores(chart.lattice)
        self.rankings.clear()
        for ranking in rankings:
            self.rankings.push_back(ranking.view)
        joiners_reset(self.joiners, scoring)
        self.glue = scoring.weight(GLUE)
        self.join_gain = join_gain() * sum([scoring.weight(name) for name in scoring.models])
        if reordering is not None:
            self.orientation_weights = [scoring.weight(name) for name in ORIENTATION_FEATURES]
        return 0

    cdef int take_lattice(self, lattice) except -1:
        cdef vector[int32_t] depths = vector[int32_t](lattice.final + 1, 0)
        cdef vector[uint64_t] order
        cdef int32_t start, end, node
        cdef uint64_t key
        cdef bytes spelling
        self.arc_hashes.clear()
        for start, end, word, _ in lattice.arcs:
            if word is not None and (start == 0 or depths[start]):
                depths[end] = max(depths[end], depths[start] + 1)
            spelling = b"" if word is None else word.encode()
            self.arc_hashes.push_back(hash_bytes(spelling, len(spelling)))
        for node in range(<int32_t>depths.size()):
            order.push_back(pair_key(depths[node], node))
        sort(order.begin(), order.end())
        self.places.resize(order.size())
        self.depths.clear()
        for key in order:
            self.places[<uint32_t>key] = self.depths.size()
            self.depths.push_back(key >> 32)
        self.final = self.places.back()
        return 0

    cdef int collect(self, const float* context_scores, size_t max_targets) except -1 nogil:
        cdef const ChartEdge* edge
        cdef const RankedGroup* group
        cdef Phrase phrase
        cdef Option best
        cdef int32_t node
        self.phrases.clear()
        self.options.clear()
        self.fragments.clear()
        self.first_phrases.assign(self.final + 2, 0)
        phrase.ready = phrase.options = 0
        for node in range(self.chart.node_count - 1):
            phrase.start = self.places[self.chart.nodes[node].start]
            phrase.end = self.places[self.chart.nodes[node].end]
            if phrase.end > self.final or (phrase.start and not self.depths[phrase.start]):
                continue  # it is on no path
            for phrase.edge in range(self.chart.nodes[node].first_edge, self.chart.nodes[node + 1].first_edge):
                edge = &self.chart.edges[phrase.edge]
                if edge.arity:
                    continue
                group = self.rankings[edge.grammar].groups + edge.group
                phrase.rules = self.rankings[edge.grammar].rules + group.first
                phrase.count = min(<size_t>(group[1].first - group.first), max_targets)
                phrase.input_score = self.arcs_score(edge) + (context_scores[phrase.edge] if context_scores else 0)
                phrase.estimate = group.estimate + phrase.input_score + self.glue + self.join_gain
                if self.reordering is not None:
                    best = self.rate(&phrase, 0)
                    phrase.estimate += _highest(best.orientations + <int>PREVIOUS) + best.best_next
                self.phrases.push_back(phrase)
                self.first_phrases[phrase.start + 1] += 1
        stable_sort(self.phrases.begin(), self.phrases.end(), _is_earlier)
        for node in range(self.final + 1):
            self.first_phrases[node + 1] += self.first_phrases[node]
        return 0

    cdef float arcs_score(self, const ChartEdge* edge) noexcept nogil:
        cdef float total = 0
        cdef int32_t i
        for i in range(0 if self.arc_scores.empty() else edge.word_count):
            total += self.arc_scores[self.chart.parts[edge.parts + i]]
        return total

    cdef int tile(self, int32_t limit) except -1 nogil:
        cdef const Phrase* phrase
        cdef int32_t start, end, horizon = self.final
        cdef uint32_t number
        cdef Tiling* row
        self.to_final.assign(self.final + 1, Tiling(-INFINITY, UNTILED))
        self.to_final[self.final] = Tiling(0, 0)
        self.rows.resize(self.final + 1)
        self.tilings.clear()
        for start in range(self.final - 1, -1, -1):
            while horizon == self.final or self.depths[horizon] - self.depths[start] > limit:
                horizon -= 1
            self.rows[start] = self.tilings.size()
            self.tilings.resize(self.tilings.size() + horizon - start + 1, Tiling(-INFINITY, UNTILED))
            row = &self.tilings[self.rows[start]]
            row[0] = Tiling(0, 0)
            for number in range(self.first_phrases[start], self.first_phrases[start + 1]):
                phrase = &self.phrases[number]
                _improve(&self.to_final[start], phrase, self.to_final[phrase.end])
                for end in range(phrase.end, horizon + 1):
                    _improve(row + (end - start), phrase, tiling_of(self, phrase.end, end))
        return 0

    cdef int prepare_option(self, Phrase* phrase) except -1 nogil:
        """Work out one more of a phrase's options. Most are never needed."""
        cdef size_t models = self.joiners.size(), model
        if not phrase.ready:
            phrase.options = self.options.size()
            self.options.resize(self.options.size() + phrase.count)
            self.fragments.resize(self.options.size() * models)
        cdef size_t number = phrase.options + phrase.ready
        cdef int32_t grammar = self.chart.edges[phrase.edge].grammar, word
        cdef Symbols target = target_of(self.targets + grammar, phrase.rules[phrase.ready].rule)
        cdef Fragment* fragment
        cdef float in_estimate = 0
        self.options[number] = self.rate(phrase, phrase.ready)
        for model in range(models):
            fragment = &self.fragments[number * models + model]
            fragment[0] = empty_fragment()
            for word in target.start[:target.end - target.start]:
                word = self.rankings[grammar].model_words[model][word]
                append_word(&self.joiners[model].scorer, fragment, word, &in_estimate)
        phrase.ready += 1
        return 0

    cdef Option rate(self, const Phrase* phrase, uint32_t rank) noexcept nogil:
        cdef const RankedRule* rule = phrase.rules + rank
        cdef Option option
        cdef int value
        option.score = phrase.input_score + (rule.score if self.joiners.empty() else rule.estimate)
        option.costs.packed = 0
        if self.reordering is not None:
            option.costs = costs_of(self.reordering, _pair_key_of(self, &self.chart.edges[phrase.edge], rule.rule))
        for value in range(2 * ORIENTATIONS):
            option.orientations[value] = 0
            if option.costs.packed:
                option.orientations[value] = self.orientation_weights[value] * log_probability(option.costs, value)
        option.best_next = _highest(option.orientations + <int>NEXT)
        return option


cdef uint64_t _pair_key_of(Phrases phrases, const ChartEdge* edge, int32_t rule) noexcept nogil:
    cdef const Targets* targets = phrases.targets + edge.grammar
    cdef Symbols words = target_of(targets, rule)
    cdef uint64_t source = 0, target = 0
    cdef int32_t i
    for i in range(edge.word_count):
        source = hash_next(source, phrases.arc_hashes[phrases.chart.parts[edge.parts + i]])
    for i in words.start[:words.end - words.start]:
        target = hash_next(target, targets.word_hashes[i])
    return phrase_pair_key(source, target)


cdef inline float _highest(const float* orientations) noexcept nogil:
    return max(orientations[0], orientations[1], orientations[2])


cdef inline bint _is_earlier(const Phrase& first, const Phrase& second) noexcept nogil:
    return pair_key(first.start, first.end) < pair_key(second.start, second.end)


cdef inline void _improve(Tiling* tiling, const Phrase* first, Tiling rest) noexcept nogil:
    tiling.estimate = max(tiling.estimate, first.estimate + rest.estimate)
    tiling.fewest = min(tiling.fewest, rest.fewest + 1)
