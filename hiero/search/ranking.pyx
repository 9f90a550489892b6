"""Scoring and sorting each group's rules once, so that a search can take them best first."""

cimport cython
from libcpp.algorithm cimport sort

from hiero._core.arrays cimport as_array, prefer_large_pages
from hiero.grammar.grammar cimport Rule
from hiero.lm.model cimport UNKNOWN_WORD
from hiero.search._estimates cimport Estimator
from hiero.text.vocabulary cimport Vocabulary

import threading

import numpy as np

from hiero.errors import HieroError
from hiero.forest.scoring import PER_WORD, WORD_PENALTY, unknown_words_feature


@cython.final
cdef class Ranker:
    """Ranks grammars under one scoring. Any number of threads may share it."""
    cdef readonly object scoring
    cdef Vocabulary names
    cdef vector[float] weights, model_weights, unknown_weights
    cdef float per_word
    cdef object workspaces

    def __init__(self, scoring):
        self.scoring, self.workspaces = scoring, threading.local()
        self.names, self.weights = Vocabulary(scoring.weights), list(scoring.weights.values())
        self.model_weights = [scoring.weight(name) for name in scoring.models]
        self.unknown_weights = [scoring.weight(unknown_words_feature(name)) for name in scoring.models]
        self.per_word = PER_WORD * scoring.weight(WORD_PENALTY)

    def rank(self, Grammar grammar, Ranking earlier=None, const float[::1] rule_scores=None):
        """An `earlier` ranking of the grammar with the same language models saves asking them again.

        `rule_scores` are added to those of the rules' own features.
        """
        if rule_scores is not None and <size_t>rule_scores.shape[0] != grammar.rule_count:
            raise ValueError(f"{rule_scores.shape[0]} scores for {grammar.rule_count} rules")
        cdef Ranking ranking = self.begin(grammar, earlier)
        if ranking.estimates.of_rules.empty():
            self.estimator().estimate_rules(grammar, ranking.estimates)
        cdef vector[float] weights, word_scores = vector[float](grammar.words.size, self.per_word)
        cdef size_t model, i
        cdef int32_t known
        for i in range(grammar.features.size):
            known = self.names.find_hash(grammar.features.hash_of(i))
            weights.push_back(self.weights[known] if known >= 0 else 0)
        for model in range(self.model_weights.size()):
            for i in range(word_scores.size()):
                if ranking.view.model_words[model][i] == UNKNOWN_WORD:
                    word_scores[i] += self.unknown_weights[model]
        ranking.rules.reserve(grammar.rule_count)
        prefer_large_pages(ranking.rules.data(), grammar.rule_count * sizeof(RankedRule))
        ranking.rules.resize(grammar.rule_count)
        ranking.groups.resize(grammar.group_count + 1)
        ranking.view.groups, ranking.view.rules = ranking.groups.data(), ranking.rules.data()
        with nogil:
            _score_rules(ranking, weights.data(), word_scores.data(), self.model_weights, rule_scores)
            _sort_groups(&ranking.view, grammar.group_count)
        return ranking

    def stored(self, Grammar grammar, parts):
        """The reverse of `Ranking.to_parts`."""
        cdef Ranking ranking = self.begin(grammar, None)
        groups, rules = ranking.stored = parts["groups"], parts["rules"]
        cdef const int32_t[:, ::1] group_rows = groups, rule_rows = rules
        if groups.shape != (grammar.group_count + 1, 2) or rules.shape != (grammar.rule_count, 3):
            raise HieroError("a stored ranking does not fit its grammar; pack the model again")
        ranking.view.groups = <const RankedGroup*>&group_rows[0, 0]
        ranking.view.rules = <const RankedRule*>&rule_rows[0, 0] if rule_rows.shape[0] else NULL
        return ranking

    cdef Ranking begin(self, Grammar grammar, Ranking earlier):
        cdef Ranking ranking = Ranking.__new__(Ranking)
        ranking.grammar = grammar
        ranking.estimates = self.estimator().number_words(grammar.words) if earlier is None else earlier.estimates
        ranking.view.model_words = ranking.estimates.model_words.data()
        return ranking

    cdef Estimator estimator(self):
        if not hasattr(self.workspaces, "estimator"):
            self.workspaces.estimator = Estimator(self.scoring.models.values())
        return self.workspaces.estimator


@cython.final
cdef class Ranking:
    def __init__(self):
        raise TypeError("a Ranker makes a Ranking")

    def best_rules(self, int count):
        """The numbers, in rising order, of the rules that are among the `count` best of their groups."""
        groups, rules = self.to_parts().values()
        firsts = groups[:, 1].view(np.uint32).astype(np.int64)
        ranks = np.arange(len(rules)) - np.repeat(firsts[:len(firsts) - 1], np.diff(firsts))
        return np.sort(rules[ranks < count, 2]).tolist()

    def to_parts(self):
        return {
            "groups": as_array(self.view.groups, 2 * (self.grammar.group_count + 1), np.int32, self).reshape(-1, 2),
            "rules": as_array(self.view.rules, 3 * self.grammar.rule_count, np.int32, self).reshape(-1, 3),
        }


cdef void _score_rules(
    Ranking ranking,
    const float* weights,
    const float* word_scores,
    const vector[float]& model_weights,
    const float[::1] rule_scores,
) noexcept nogil:
    """Put each rule, scored, into its group's stretch."""
    cdef RankedGroup* groups = ranking.groups.data()
    cdef const float* estimates = ranking.estimates.of_rules.data()
    cdef const Rule* rule
    cdef const int32_t* features
    cdef size_t models = model_weights.size(), number, i
    cdef int32_t symbol
    cdef float score, outlook
    for number in range(ranking.grammar.rule_count):
        groups[ranking.grammar.rules[number].group].first += 1
    for i in range(ranking.grammar.group_count):
        groups[i + 1].first += groups[i].first
    for number in reversed(range(ranking.grammar.rule_count)):
        rule = ranking.grammar.rules + number
        features = <const int32_t*>ranking.grammar.layouts.text(rule.layout).start
        score, outlook = 0 if rule_scores is None else rule_scores[number], 0
        for i in range(rule[1].value_start - rule.value_start):
            score += weights[features[i]] * ranking.grammar.values[rule.value_start + i]
        for symbol in ranking.grammar.targets[rule.target_start:rule[1].target_start]:
            if symbol >= 0:
                score += word_scores[symbol]
        for i in range(models):
            outlook += model_weights[i] * estimates[number * models + i]
        groups[rule.group].first -= 1
        ranking.rules[groups[rule.group].first] = RankedRule(score + outlook, score, number)


cdef inline bint _better(const RankedRule& first, const RankedRule& second) noexcept nogil:
    return first.estimate > second.estimate or (first.estimate == second.estimate and first.rule < second.rule)


cdef void _sort_groups(RankedRules* ranked, size_t count) noexcept nogil:
    cdef RankedGroup* groups = <RankedGroup*>ranked.groups
    cdef RankedRule* rules = <RankedRule*>ranked.rules
    cdef size_t group
    for group in range(count):
        if groups[group + 1].first - groups[group].first > 1:
            sort(rules + groups[group].first, rules + groups[group + 1].first, _better)
        groups[group].estimate = rules[groups[group].first].estimate
