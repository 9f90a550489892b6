"""Scoring and sorting each group's rules once, so that a search can take them best first."""

cimport cython
from libcpp.algorithm cimport sort

from hiero.grammar.grammar cimport Rule
from hiero.lm.model cimport UNKNOWN_WORD, LanguageModel
from hiero.lm.scorer cimport Fragment, Scorer, append_word, empty_fragment, scorer_forget, scorer_reset

import numpy as np

from hiero.errors import HieroError
from hiero.forest.scoring import PER_WORD, WORD_PENALTY, unknown_words_feature

cdef enum:
    MOST_STEPS = 1 << 14  # remembered at once: few enough to stay in the cache


@cython.final
cdef class Ranking:
    def __init__(self, Grammar grammar, scoring, Ranking earlier=None, const float[::1] rule_scores=None):
        """An `earlier` ranking of the grammar with the same language models saves asking them again.

        `rule_scores` are added to those of the rules' own features.
        """
        if rule_scores is not None and <size_t>rule_scores.shape[0] != grammar.rule_count:
            raise ValueError(f"{rule_scores.shape[0]} scores for {grammar.rule_count} rules")
        self.grammar = grammar
        models = scoring.models.values()
        word_numbers = earlier.word_numbers if earlier else [model.word_numbers(grammar.words) for model in models]
        self.model_estimates = (earlier and earlier.model_estimates) or [
            _model_estimates(grammar, model, numbers) for model, numbers in zip(models, word_numbers)
        ]
        groups, rules = np.zeros((grammar.group_count + 1, 2), np.int32), np.empty((grammar.rule_count, 3), np.int32)
        self.attach(groups, rules, word_numbers)

        weight_of = scoring.weights.get
        cdef vector[float] weights = [weight_of(name, 0) for name in grammar.features], word_scores, outlooks
        cdef const float[::1] estimates
        cdef float weight, unknown_weight
        cdef size_t place, i
        word_scores.assign(grammar.words.size, <float>(PER_WORD * weight_of(WORD_PENALTY, 0)))
        outlooks.resize(grammar.rule_count)
        for place, name in enumerate(scoring.models):
            weight, unknown_weight = weight_of(name, 0), weight_of(unknown_words_feature(name), 0)
            estimates = self.model_estimates[place]
            for i in range(word_scores.size()):
                if self.model_words[place][i] == UNKNOWN_WORD:
                    word_scores[i] += unknown_weight
            for i in range(grammar.rule_count):
                outlooks[i] += weight * estimates[i]
        with nogil:
            _score_rules(grammar, weights.data(), word_scores.data(), outlooks.data(), rule_scores, &self.view)
            _sort_groups(&self.view, grammar.group_count)

    cdef int attach(self, groups, rules, list word_numbers) except -1:
        cdef const int32_t[:, ::1] group_rows = groups, rule_rows = rules
        cdef const int32_t[::1] numbers
        if groups.shape != (self.grammar.group_count + 1, 2) or rules.shape != (self.grammar.rule_count, 3):
            raise HieroError("a stored ranking does not fit its grammar; pack the model again")
        self.groups, self.rules, self.word_numbers = groups, rules, word_numbers
        for numbers in word_numbers:
            self.model_words.push_back(&numbers[0] if numbers.shape[0] else NULL)
        self.view.groups = <const RankedGroup*>&group_rows[0, 0]
        self.view.rules = <const RankedRule*>&rule_rows[0, 0] if rule_rows.shape[0] else NULL
        self.view.model_words = self.model_words.data()
        return 0

    def best_rules(self, int count):
        """The numbers, in rising order, of the rules that are among the `count` best of their groups."""
        firsts = self.groups[:, 1].view(np.uint32).astype(np.int64)
        ranks = np.arange(len(self.rules)) - np.repeat(firsts[:len(firsts) - 1], np.diff(firsts))
        return np.sort(self.rules[ranks < count, 2]).tolist()

    def to_parts(self):
        return {"groups": self.groups, "rules": self.rules}

    @staticmethod
    def from_parts(Grammar grammar, parts, models):
        cdef Ranking ranking = Ranking.__new__(Ranking)
        ranking.grammar = grammar
        word_numbers = [model.word_numbers(grammar.words) for model in models.values()]
        ranking.attach(parts["groups"], parts["rules"], word_numbers)
        return ranking


cdef object _model_estimates(Grammar grammar, LanguageModel model, const int32_t[::1] numbers):
    """For each rule, the log probabilities of its runs of target words, and a gain for each join."""
    estimate_array = np.zeros(grammar.rule_count, np.float32)
    cdef float[::1] estimates = estimate_array
    cdef size_t room = min(4 * grammar.rule_count, <size_t>MOST_STEPS), rule
    cdef Scorer scorer
    cdef Fragment run
    cdef int32_t symbol
    cdef int pieces
    cdef bint in_run
    scorer_reset(&scorer, model, 2 * room)
    with nogil:
        for rule in range(grammar.rule_count):
            if scorer.steps.size > MOST_STEPS:
                scorer_forget(&scorer, 2 * room)
            pieces, in_run = 0, False
            for symbol in grammar.targets[grammar.rules[rule].target_start:grammar.rules[rule + 1].target_start]:
                if symbol < 0 or not in_run:
                    pieces += 1
                    run = empty_fragment()
                in_run = symbol >= 0
                if in_run:
                    append_word(&scorer, &run, numbers[symbol], &estimates[rule])
            estimates[rule] += join_gain() * max(pieces - 1, 0)
    return estimate_array


cdef void _score_rules(
    Grammar grammar,
    const float* weights,
    const float* word_scores,
    const float* outlooks,
    const float[::1] rule_scores,
    RankedRules* ranked,
) noexcept nogil:
    """Put each rule, scored, into its group's stretch."""
    cdef RankedGroup* groups = <RankedGroup*>ranked.groups
    cdef const Rule* rule
    cdef const int32_t* features
    cdef size_t number, i
    cdef int32_t symbol
    cdef float score
    for number in range(grammar.rule_count):
        groups[grammar.rules[number].group].first += 1
    for i in range(grammar.group_count):
        groups[i + 1].first += groups[i].first
    for number in reversed(range(grammar.rule_count)):
        rule = grammar.rules + number
        features = <const int32_t*>grammar.layouts.text(rule.layout).start
        score = 0 if rule_scores is None else rule_scores[number]
        for i in range(rule[1].value_start - rule.value_start):
            score += weights[features[i]] * grammar.values[rule.value_start + i]
        for symbol in grammar.targets[rule.target_start:rule[1].target_start]:
            if symbol >= 0:
                score += word_scores[symbol]
        groups[rule.group].first -= 1
        (<RankedRule*>ranked.rules)[groups[rule.group].first] = RankedRule(score + outlooks[number], score, number)


cdef inline bint _better(const RankedRule& first, const RankedRule& second) noexcept nogil:
    return first.estimate > second.estimate or (first.estimate == second.estimate and first.rule < second.rule)


cdef void _sort_groups(RankedRules* ranked, size_t count) noexcept nogil:
    cdef RankedGroup* groups = <RankedGroup*>ranked.groups
    cdef RankedRule* rules = <RankedRule*>ranked.rules
    cdef size_t group
    for group in range(count):
        sort(rules + groups[group].first, rules + groups[group + 1].first, _better)
        groups[group].estimate = rules[groups[group].first].estimate
