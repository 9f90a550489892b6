"""A search keeps one score for a hypothesis. This rebuilds the features of the few derivations that are asked for."""

cimport cython
from libc.stdint cimport int32_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hiero._core.arrays cimport address
from hiero._core.table cimport Slot, Table, pair_key, table_claim, table_reset
from hiero.forest._kbest cimport Paths, Word
from hiero.forest.graph cimport Edge, Graph
from hiero.grammar.grammar cimport Grammar, Rule
from hiero.lm.model cimport UNKNOWN_WORD, LanguageModel
from hiero.lm.scorer cimport Fragment, Scorer, append_word, scorer_reset, sentence_start
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

from hiero.forest.scoring import PER_WORD, SOURCE_WORD_PENALTY, WORD_PENALTY, unknown_words_feature

ctypedef pair[int32_t, double] Term  # a column and what to add to it


def path_features(Paths paths, models):
    """Return the names of the features that occur, and a row of their values for each path."""
    cdef _Columns columns = _Columns(paths.graph)
    cdef size_t row, width
    cdef int32_t edge
    cdef Term term
    word_column = columns.names.add(WORD_PENALTY)
    model_columns = [[columns.names.add(each) for each in (name, unknown_words_feature(name))] for name in models]
    for row in range(paths.paths.size()):
        for edge in paths.paths[row].edges:
            columns.list_terms(edge)

    width = len(columns.names)
    table = np.zeros((paths.paths.size(), width))
    cdef double* values = <double*>address(table, np.float64)
    cdef double per_word = PER_WORD
    cdef size_t words = word_column
    with nogil:
        for row in range(paths.paths.size()):
            values[row * width + words] = per_word * paths.paths[row].words.size()
            for edge in paths.paths[row].edges:
                for term in columns.terms[columns.terms_of[edge]]:
                    values[row * width + term.first] += term.second
    for model, (probability_column, unknown_column) in zip(models.values(), model_columns):
        _score_with_model(paths, model, values, width, probability_column, unknown_column)
    return list(columns.names), table


@cython.final
cdef class _Columns:
    """What each edge adds to which feature."""
    cdef Graph graph
    cdef Vocabulary names
    cdef const float* context_values
    cdef vector[int32_t] context_columns, terms_of
    cdef vector[vector[Term]] terms

    def __init__(self, Graph graph):
        self.graph, self.names = graph, Vocabulary()
        self.context_columns = [self.names.add(name) for name in graph.context_names]
        if graph.context_names:
            self.context_values = <float*>address(graph.context_values, np.float32)
        self.terms_of.assign(graph.edges.size(), -1)

    cdef int list_terms(self, int32_t number) except -1:
        if self.terms_of[number] >= 0:
            return 0
        self.terms_of[number] = self.terms.size()
        self.terms.resize(self.terms.size() + 1)
        cdef vector[Term]* terms = &self.terms.back()
        cdef const Edge* edge = &self.graph.edges[number]
        cdef Grammar grammar = self.graph.grammars[edge.grammar]
        cdef const Rule* rule = grammar.rules + edge.rule
        cdef const int32_t* features = <const int32_t*>grammar.layouts.text(rule.layout).start
        cdef size_t i
        for i in range(rule[1].value_start - rule.value_start):
            terms.push_back(
                Term(self.names.add_text(grammar.features.text(features[i])), grammar.values[rule.value_start + i])
            )
        cdef size_t width = self.context_columns.size()
        for i in range(width):
            terms.push_back(Term(self.context_columns[i], self.context_values[edge.context * width + i]))
        cdef int words = 0
        for i in range(edge.word_count):
            _, _, word, values = self.graph.lattice.arcs[self.graph.arcs[edge.arcs + i]]
            words += word is not None
            if values:
                for name, value in values.items():
                    terms.push_back(Term(self.names.add(name), value))
        if words:
            terms.push_back(Term(self.names.add(SOURCE_WORD_PENALTY), words * PER_WORD))
        return 0


cdef int _score_with_model(
    Paths paths, LanguageModel model, double* values, size_t width, size_t probability_column, size_t unknown_column
) except -1:
    cdef Vocabulary spellings = Vocabulary()
    cdef Table places
    cdef Slot* slot
    cdef vector[int32_t] words
    cdef Word word
    cdef size_t row, i, at = 0
    table_reset(&places, 64)
    for row in range(paths.paths.size()):
        for word in paths.paths[row].words:
            slot = table_claim(&places, pair_key(word.grammar, word.number), -1)
            if slot.value.integer < 0:
                slot.value.integer = spellings.add_text(
                    (<Grammar>paths.graph.grammars[word.grammar]).words.text(word.number)
                )
            words.push_back(slot.value.integer)

    number_array = model.word_numbers(spellings)
    cdef const int32_t* numbers = <int32_t*>address(number_array, np.int32)
    cdef Scorer scorer
    cdef Fragment fragment
    cdef int32_t number
    cdef float change
    scorer_reset(&scorer, model, 8 * places.size)
    with nogil:
        for row in range(paths.paths.size()):
            fragment = sentence_start(&scorer)
            for i in range(paths.paths[row].words.size() + 1):
                number = numbers[words[at + i]] if i < paths.paths[row].words.size() else scorer.end_word
                change = 0
                append_word(&scorer, &fragment, number, &change)
                values[row * width + probability_column] += change
                values[row * width + unknown_column] += number == UNKNOWN_WORD
            at += paths.paths[row].words.size()
    return 0
