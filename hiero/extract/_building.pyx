"""Putting extracted rules into a grammar, which numbers words in its own way."""

cimport cython
from libc.stdint cimport uint32_t

from hiero._core.arrays cimport lowest_bit
from hiero._core.scan cimport Text
from hiero._core.table cimport Slot, pair_key, table_claim, table_reset
from hiero.extract._batch cimport Batch, CountedRule, SourceSide
from hiero.extract._labellings cimport Labellings, labellings_of
from hiero.extract._records cimport Cell, read_rule, without_zeros
from hiero.extract._scoring cimport FEATURE_COUNT, Scorer
from hiero.extract._text cimport MAX_SPAN

from hiero.grammar.builtin import LABELS

cdef enum:
    SOURCE, TARGET
    USUAL_WORDS = 1024
    USUAL_LAYOUTS = 128

cdef Labelling PLAIN  # all zeros: X everywhere, and no score


@cython.final
cdef class RuleWriter:
    """For one thread. A builder must number the features as _scoring.pxd does, and the labels as the trees do."""

    def __init__(self, Vocabulary source_words, Vocabulary target_words):
        self.source_words, self.target_words = source_words, target_words

    cdef int begin(self, GrammarBuilder builder) except -1:
        self.builder = builder
        table_reset(&self.layouts, USUAL_LAYOUTS)
        return table_reset(&self.numbers, USUAL_WORDS)

    cdef int32_t add_group(self, const int32_t* source, int length, const Labelling* labelling) except -1 nogil:
        cdef int32_t symbols[MAX_SPAN]
        cdef int gaps = 0, i
        for i in range(length):
            gaps += source[i] < 0
            symbols[i] = ~labelling.labels[gaps] if source[i] < 0 else _number(self, SOURCE, source[i])
        return self.builder.add_group(labelling.labels[0], symbols, length)

    cdef int add_rule(self, int32_t group, const ScoredRule* rule) except -1 nogil:
        cdef int32_t symbols[MAX_SPAN]
        cdef int i
        for i in range(rule.length):
            symbols[i] = rule.target[i] if rule.target[i] < 0 else _number(self, TARGET, rule.target[i])
        return self.builder.add_rule(group, symbols, rule.length, _layout(self, rule.features), rule.values, rule.links)

    cdef int add_side(self, const SideHeader* side) except -1 nogil:
        cdef const Cell* cells = <const Cell*>(side + 1)
        cdef int32_t group = self.add_group(cells, side.length, &PLAIN)
        cdef ScoredRule rule
        cells += side.length
        for _ in range(side.rule_count):
            cells = read_rule(cells, &rule)
            self.add_rule(group, &rule)
        return 0

    def add_batch(self, GrammarBuilder builder, Batch batch, Scorer scorer):
        """Score its rules, and add each under all its labellings."""
        cdef float values[FEATURE_COUNT + 1]
        cdef const CountedRule* counted
        cdef const SourceSide* source = NULL
        cdef const Labelling* labelling
        cdef Labellings labellings
        cdef ScoredRule rule
        cdef int32_t group = 0, count, labels_feature = max(builder.features.find(LABELS), 0)
        cdef uint32_t features
        cdef size_t number
        if builder is not self.builder:
            self.begin(builder)
        with nogil:
            for number in range(batch.rules.size()):
                if not scorer.score(batch, number, values):
                    continue
                counted, labellings = &batch.rules[number], labellings_of(batch, number, &PLAIN)
                if source != &batch.sources[counted.source]:
                    source, group = &batch.sources[counted.source], -1
                count = without_zeros(values, &features)
                rule.values, rule.target, rule.length = values, batch.symbols.data() + counted.start, counted.length
                rule.links = batch.links_of(counted)
                for labelling in labellings.first[:labellings.end - labellings.first]:
                    if group < 0 or labelling != &PLAIN:
                        group = self.add_group(batch.symbols.data() + source.start, source.length, labelling)
                    values[count] = labelling.score
                    rule.features = features | <uint32_t>(labelling.score != 0) << labels_feature
                    self.add_rule(group, &rule)


cdef inline int32_t _number(RuleWriter self, int side, int32_t word) except -1 nogil:
    cdef Slot* slot = table_claim(&self.numbers, pair_key(side, word), -1)
    cdef Text text
    if slot.value.integer < 0:
        text = self.source_words.text(word) if side == SOURCE else self.target_words.text(word)
        slot.value.integer = self.builder.words.add_text(text)
    return slot.value.integer


cdef inline int32_t _layout(RuleWriter self, uint32_t features) except -1 nogil:
    cdef Slot* slot = table_claim(&self.layouts, features, -1)
    cdef int32_t numbers[FEATURE_COUNT + 1]
    cdef int count = 0
    if slot.value.integer < 0:
        while features:
            numbers[count] = lowest_bit(features)
            features &= features - 1
            count += 1
        slot.value.integer = self.builder.add_layout(numbers, count)
    return slot.value.integer
