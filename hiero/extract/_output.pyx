"""Scoring a batch of rules into the lines of a grammar file. Features that are 0 are left out."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from hiero._core.arrays cimport address
from hiero._core.scan cimport Text, text_size
from hiero.extract._batch cimport Batch, CountedRule, Labelling, SourceSide
from hiero.extract._labellings cimport Labellings, labellings_of
from hiero.extract._scoring cimport FEATURE_COUNT, Scorer
from hiero.extract._text cimport MAX_SPAN
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

from hiero.features.builtin import ADDED, EXTRACTED
from hiero.grammar.builtin import LABELS
from hiero.grammar.rule import escape

cdef enum:
    USUAL_LINE = 256
    RULES_AT_ONCE = 8192
    DECIMALS = 5
    UNIT = 100000
    NAME_ROOM = 24  # names are copied at this fixed size, which is faster
    LINE_ROOM = 64 + (FEATURE_COUNT + 1) * (NAME_ROOM + 20)  # for all but the symbols and the links

cdef struct Name:
    char text[NAME_ROOM]
    int size

cdef Labelling PLAIN  # all zeros: X everywhere, and no score


@cython.final
cdef class Formatter:
    """Any number of threads may use one."""
    cdef Vocabulary source_words, target_words, labels
    cdef size_t longest_symbol
    cdef Name names[FEATURE_COUNT + 1]

    def __init__(self, source_words, target_words, Vocabulary labels):
        self.labels = labels
        sides = [Vocabulary(map(escape, words)) for words in (source_words, target_words)]
        self.source_words, self.target_words = sides
        longest = max([np.diff(each.to_parts()["offsets"]).max(initial=0) for each in [*sides, labels]])
        self.longest_symbol = longest + len(" [,1]")
        cdef bytes text
        for feature, name in enumerate([*[*EXTRACTED, *ADDED][:FEATURE_COUNT], LABELS]):
            text = f" {name}=".encode()
            assert len(text) <= NAME_ROOM
            memcpy(self.names[feature].text, <char*>text, len(text))
            self.names[feature].size = len(text)

    def format(self, Batch batch, Scorer scorer):
        """Yield some of the lines at a time as an array of bytes, with how many they are."""
        for first in range(0, batch.rules.size(), RULES_AT_ONCE):
            yield self.format_run(batch, scorer, first, min(first + RULES_AT_ONCE, batch.rules.size()))

    cdef format_run(self, Batch batch, Scorer scorer, size_t first, size_t end):
        cdef float values[FEATURE_COUNT + 1]
        cdef size_t number, size = 0, lines = 0, capacity = 0, room
        cdef const CountedRule* rule
        cdef const Labelling* labelling
        cdef Labellings labellings
        cdef char* start = NULL
        text = np.empty(0, np.uint8)
        with nogil:
            for number in range(first, end):
                if not scorer.score(batch, number, values):
                    continue
                rule, labellings = &batch.rules[number], labellings_of(batch, number, &PLAIN)
                room = LINE_ROOM + rule.links_size + 2 * MAX_SPAN * self.longest_symbol
                for labelling in labellings.first[:labellings.end - labellings.first]:
                    if size + room > capacity:
                        with gil:
                            capacity = 2 * size + room + USUAL_LINE * (end - number)
                            text, written = np.empty(capacity, np.uint8), text[:size]
                            text[:size] = written
                            start = <char*>address(text, np.uint8)
                    values[<int>FEATURE_COUNT] = labelling.score
                    size = self.write_rule(batch, rule, labelling.labels, values, start + size) - start
                    lines += 1
        return text[:size], lines

    cdef char* write_rule(
        self, Batch batch, const CountedRule* rule, const int32_t* labels, const float* values, char* out
    ) noexcept nogil:
        cdef const SourceSide* source = &batch.sources[rule.source]
        cdef int32_t symbol, gaps = 0, feature
        out = write(write_text(write(out, "[", 1), self.labels.text(labels[0])), "] |||", 5)
        for symbol in batch.symbols.data()[source.start:source.start + source.length]:
            out = self.write_symbol(out, symbol if symbol >= 0 else ~gaps, self.source_words, labels)
            gaps += symbol < 0
        out = write(out, " |||", 4)
        for symbol in batch.symbols.data()[rule.start:rule.start + rule.length]:
            out = self.write_symbol(out, symbol, self.target_words, labels)
        out = write(out, " |||", 4)
        for feature in range(FEATURE_COUNT + 1):
            if values[feature] != 0:
                write(out, self.names[feature].text, NAME_ROOM)
                out = write_number(out + self.names[feature].size, values[feature])
        if rule.links_size:
            out = write(write(out, " ||| ", 5), batch.links_of(rule).start, rule.links_size)
        return write(out, "\n", 1)

    cdef inline char* write_symbol(
        self, char* out, int32_t symbol, Vocabulary words, const int32_t* labels
    ) noexcept nogil:
        if symbol >= 0:
            return write_text(write(out, " ", 1), words.text(symbol))
        out = write(write_text(write(out, " [", 2), self.labels.text(labels[1 + ~symbol])), ",1]", 3)
        (out - 2)[0] += ~symbol
        return out


cdef inline char* write(char* out, const char* text, size_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size


cdef inline char* write_text(char* out, Text text) noexcept nogil:
    return write(out, text.start, text_size(text))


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
