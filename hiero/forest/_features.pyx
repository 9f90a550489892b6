"""A search keeps one score for a hypothesis. This rebuilds the features of the few derivations that are asked for."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hiero.forest._kbest cimport Paths
from hiero.forest.graph cimport Edge, Graph
from hiero.grammar.grammar cimport Grammar, Rule
from hiero.lm.model cimport UNKNOWN_WORD, LanguageModel
from hiero.lm.scorer cimport Fragment, Scorer, append_word, scorer_reset, sentence_start
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

from hiero.forest._words import path_words
from hiero.forest.scoring import PER_WORD, SOURCE_WORD_PENALTY, WORD_PENALTY, unknown_words_feature

ctypedef pair[int32_t, double] Term  # a column and what to add to it

cdef enum:
    NO_COLUMN = -1


def group_features(Graph graph, groups):
    """As `path_features`, for any groups of edges. Output words are not counted."""
    cdef Paths paths = Paths(graph, 0, False)
    paths.paths.resize(len(groups))
    for row, edges in enumerate(groups):
        paths.paths[row].edges = edges
    return path_features(paths, {})


def path_features(Paths paths, models):
    """Return the names of the features that occur, and a row of their values for each path."""
    cdef _Columns columns = _Columns(paths.graph)
    cdef size_t row
    cdef int32_t edge
    cdef const Term* term
    word_column = columns.names.add(WORD_PENALTY)
    model_columns = [[columns.names.add(each) for each in (name, unknown_words_feature(name))] for name in models]
    for row in range(paths.paths.size()):
        for edge in paths.paths[row].edges:
            columns.list_terms(edge)

    table = np.zeros((paths.paths.size(), len(columns.names)))
    cdef double[:, ::1] values = table
    cdef double per_word = PER_WORD
    cdef size_t words = word_column
    with nogil:
        for row in range(paths.paths.size()):
            values[row, words] = per_word * paths.paths[row].words.size()
            for edge in paths.paths[row].edges:
                term = &columns.terms[columns.terms_of[edge]]
                while term.first != NO_COLUMN:
                    values[row, term.first] += term.second
                    term += 1
    if models:
        spellings, numbers, offsets = path_words(paths, range(len(paths)))
        for model, (probability, unknown) in zip(models.values(), model_columns):
            _score_with_model(model, model.word_numbers(spellings), numbers, offsets, values, probability, unknown)
    return list(columns.names), table


@cython.final
cdef class _Columns:
    """What each edge adds to which feature."""
    cdef Graph graph
    cdef Vocabulary names
    cdef const float[:, ::1] context_values
    cdef vector[int32_t] context_columns, rule_columns, terms_of
    cdef vector[Term] terms  # those of an edge end with NO_COLUMN
    cdef vector[vector[int32_t]] feature_columns  # for each grammar
    cdef bint has_plain_arcs  # each has a word and no features
    cdef int32_t source_column
    cdef double per_word

    def __init__(self, Graph graph):
        self.graph, self.names = graph, Vocabulary()
        self.context_columns = [self.names.add(name) for name in graph.context_names]
        self.rule_columns = [self.names.add(name) for name in graph.rule_names]
        if graph.context_names:
            self.context_values = graph.context_values
        self.terms_of.assign(graph.edges.size(), -1)
        self.feature_columns.resize(len(graph.grammars))
        self.has_plain_arcs, self.source_column, self.per_word = True, NO_COLUMN, PER_WORD
        for _, _, word, values in graph.lattice.arcs:
            self.has_plain_arcs &= word is not None and not values

    cdef int list_terms(self, int32_t number) except -1:
        if self.terms_of[number] >= 0:
            return 0
        self.terms_of[number] = self.terms.size()
        cdef vector[Term]* terms = &self.terms
        cdef const Edge* edge = &self.graph.edges[number]
        cdef Grammar grammar = self.graph.grammars[edge.grammar]
        cdef const Rule* rule = grammar.rules + edge.rule
        cdef const int32_t* features = <const int32_t*>grammar.layouts.text(rule.layout).start
        cdef size_t i
        cdef vector[int32_t]* columns = &self.feature_columns[edge.grammar]
        columns.resize(grammar.features.size, NO_COLUMN)
        for i in range(rule[1].value_start - rule.value_start):
            if columns[0][features[i]] == NO_COLUMN:
                columns[0][features[i]] = self.names.add_text(grammar.features.text(features[i]))
            terms.push_back(Term(columns[0][features[i]], grammar.values[rule.value_start + i]))
        for i in range(self.context_columns.size()):
            terms.push_back(Term(self.context_columns[i], self.context_values[edge.context, i]))
        if not self.rule_columns.empty() and (table := self.graph.rule_values[edge.grammar]) is not None:
            for i, value in enumerate(table[edge.rule].tolist()):
                terms.push_back(Term(self.rule_columns[i], value))
        cdef int words = edge.word_count
        for i in range(0 if self.has_plain_arcs else edge.word_count):
            _, _, word, values = self.graph.lattice.arcs[self.graph.arcs[edge.arcs + i]]
            words -= word is None
            for name, value in values.items():
                terms.push_back(Term(self.names.add(name), value))
        if words:
            if self.source_column == NO_COLUMN:
                self.source_column = self.names.add(SOURCE_WORD_PENALTY)
            terms.push_back(Term(self.source_column, words * self.per_word))
        terms.push_back(Term(NO_COLUMN, 0))
        return 0


cdef int _score_with_model(
    LanguageModel model,
    const int32_t[::1] model_words,
    const int32_t[::1] words,
    const int64_t[::1] offsets,
    double[:, ::1] values,
    size_t probability_column,
    size_t unknown_column,
) except -1:
    cdef Scorer scorer
    cdef Fragment fragment
    cdef int32_t number
    cdef int64_t row, at
    cdef float change
    scorer_reset(&scorer, model, 8 * model_words.shape[0])
    with nogil:
        for row in range(values.shape[0]):
            fragment = sentence_start(&scorer)
            for at in range(offsets[row], offsets[row + 1] + 1):
                number = model_words[words[at]] if at < offsets[row + 1] else scorer.end_word
                change = 0
                append_word(&scorer, &fragment, number, &change)
                values[row, probability_column] += change
                values[row, unknown_column] += number == UNKNOWN_WORD
    return 0
