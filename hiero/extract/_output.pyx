"""Scoring a batch of rules into the lines of a grammar file, or into a grammar. Features that are 0 are left out."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from hiero._core.arrays cimport address
from hiero._core.scan cimport Text, text_size
from hiero.extract._batch cimport Batch, CountedRule, SourceSide
from hiero.extract._scoring cimport FEATURE_COUNT, Scorer
from hiero.extract._text cimport MAX_SPAN
from hiero.grammar.grammar cimport GrammarBuilder
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

from hiero.extract.features import DEFAULT_WEIGHTS
from hiero.grammar.rule import escape

cdef enum:
    USUAL_LINE = 256
    DECIMALS = 5
    UNIT = 100000
    NAME_ROOM = 24  # names are copied at this fixed size, which is faster
    LINE_ROOM = 64 + FEATURE_COUNT * (NAME_ROOM + 20)  # for all but the symbols and the links

LABEL = "X"

cdef struct Name:
    char text[NAME_ROOM]
    int size


def new_builder(features):
    """A builder that numbers the label and the features, given in their order, as `add_rules` needs."""
    builder = GrammarBuilder()
    builder.labels.add(LABEL)
    for name in features:
        builder.features.add(name)
    return builder


def add_rules(GrammarBuilder builder, Batch batch, Scorer scorer, Vocabulary source_words, Vocabulary target_words):
    cdef const CountedRule* rule
    cdef const SourceSide* source = NULL
    cdef float values[FEATURE_COUNT]
    cdef int32_t features[FEATURE_COUNT]
    cdef int32_t symbols[MAX_SPAN]
    cdef int32_t group = 0, feature, count
    cdef size_t number
    with nogil:
        for number in range(batch.rules.size()):
            if not scorer.score(batch, number, values):
                continue
            rule = &batch.rules[number]
            if source != &batch.sources[rule.source]:
                source = &batch.sources[rule.source]
                renumber(batch.symbols.data() + source.start, source.length, source_words, builder.words, symbols)
                group = builder.add_group(0, symbols, source.length)
            count = 0
            for feature in range(FEATURE_COUNT):
                features[count], values[count] = feature, values[feature]
                count += values[count] != 0
            renumber(batch.symbols.data() + rule.start, rule.length, target_words, builder.words, symbols)
            builder.add_rule(
                group, symbols, rule.length, builder.add_layout(features, count), values, links_of(batch, rule)
            )


cdef int renumber(const int32_t* symbols, int length, Vocabulary old, Vocabulary new, int32_t* out) except -1 nogil:
    cdef int i
    for i in range(length):
        out[i] = symbols[i] if symbols[i] < 0 else new.find_hash(old.hashes[symbols[i]])
        if out[i] < 0 <= symbols[i]:
            out[i] = new.add_text(old.text(symbols[i]))
    return 0


cdef inline Text links_of(Batch batch, const CountedRule* rule) noexcept nogil:
    cdef const char* start = batch.links.data() + rule.links_start
    return Text(start, start + rule.links_size)


@cython.final
cdef class Formatter:
    """Any number of threads may use one."""
    cdef Scorer scorer
    cdef Vocabulary source_words, target_words
    cdef size_t longest_word
    cdef Name names[FEATURE_COUNT]

    def __init__(self, Scorer scorer, source_words, target_words):
        self.scorer = scorer
        sides = [Vocabulary(map(escape, words)) for words in (source_words, target_words)]
        self.source_words, self.target_words = sides
        self.longest_word = max([np.diff(words.to_parts()["offsets"]).max(initial=len("[X,1]")) for words in sides])
        cdef bytes text
        for feature, name in enumerate(list(DEFAULT_WEIGHTS)[:FEATURE_COUNT]):
            text = f" {name}=".encode()
            assert len(text) <= NAME_ROOM
            memcpy(self.names[feature].text, <char*>text, len(text))
            self.names[feature].size = len(text)

    def format(self, Batch batch):
        """The lines as an array of bytes, and how many they are."""
        cdef float values[FEATURE_COUNT]
        cdef size_t number, size = 0, lines = 0, capacity = 0, room
        cdef const CountedRule* rule
        cdef char* start = NULL
        text = np.empty(0, np.uint8)
        with nogil:
            for number in range(batch.rules.size()):
                if not self.scorer.score(batch, number, values):
                    continue
                rule = &batch.rules[number]
                room = LINE_ROOM + rule.links_size + 2 * MAX_SPAN * (self.longest_word + 1)
                if size + room > capacity:
                    with gil:
                        capacity = size + room + USUAL_LINE * (batch.rules.size() - number)
                        text, written = np.empty(capacity, np.uint8), text[:size]
                        text[:size] = written
                        start = <char*>address(text, np.uint8)
                size = self.write_rule(batch, rule, values, start + size) - start
                lines += 1
        return text[:size], lines

    cdef char* write_rule(self, Batch batch, const CountedRule* rule, const float* values, char* out) noexcept nogil:
        cdef const SourceSide* source = &batch.sources[rule.source]
        cdef int32_t symbol, gaps = 0, feature
        out = write(out, "[X] |||", 7)
        for symbol in batch.symbols.data()[source.start:source.start + source.length]:
            out = write_symbol(out, symbol if symbol >= 0 else ~gaps, self.source_words)
            gaps += symbol < 0
        out = write(out, " |||", 4)
        for symbol in batch.symbols.data()[rule.start:rule.start + rule.length]:
            out = write_symbol(out, symbol, self.target_words)
        out = write(out, " |||", 4)
        for feature in range(FEATURE_COUNT):
            if values[feature] != 0:
                write(out, self.names[feature].text, NAME_ROOM)
                out = write_number(out + self.names[feature].size, values[feature])
        if rule.links_size:
            out = write(write(out, " ||| ", 5), links_of(batch, rule).start, rule.links_size)
        return write(out, "\n", 1)


cdef inline char* write(char* out, const char* text, size_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size


cdef inline char* write_symbol(char* out, int32_t symbol, Vocabulary words) noexcept nogil:
    if symbol < 0:
        write(out, " [X,1]", 6)
        out[4] += ~symbol
        return out + 6
    cdef Text word = words.text(symbol)
    return write(write(out, " ", 1), word.start, text_size(word))


cdef inline char* write_number(char* out, float value) noexcept nogil:
    """A value below 10,000, to DECIMALS places. The C library is far slower."""
    cdef uint32_t units = <uint32_t>(fabs(value) * UNIT + 0.5), whole = units // UNIT, fraction = units % UNIT
    out[0] = c'-'
    out = write_digits(out + (value < 0), whole, 1 + (whole >= 10) + (whole >= 100) + (whole >= 1000))
    return write_digits(write(out, ".", 1), fraction, DECIMALS) if fraction else out


cdef inline char* write_digits(char* out, uint32_t number, int digits) noexcept nogil:
    cdef int place
    for place in reversed(range(digits)):
        out[place] = c'0' + number % 10
        number //= 10
    return out + digits
