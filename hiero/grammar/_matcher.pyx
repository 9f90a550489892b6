"""Which source sides match inside a sentence of a text."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.scan cimport Text, next_line, text_of, text_size
from hiero._core.table cimport Slot, Table, pair_key, table_find, table_intern, table_reset
from hiero.grammar._parser cimport RuleParser
from hiero.text.vocabulary cimport Vocabulary

import numpy as np

cdef enum:
    GAP = -1  # also the second word of a lone word's key


@cython.final
cdef class Matcher:
    cdef Vocabulary vocabulary
    cdef const int32_t[::1] words
    cdef const int64_t[::1] offsets
    cdef Table keys  # each word and each bigram of the text, to its list of sentences
    cdef vector[vector[int32_t]] sentences
    cdef vector[int32_t] pattern

    def __init__(self, corpus):
        self.vocabulary, self.words, self.offsets = corpus.vocabulary, corpus.words, corpus.offsets
        cdef int32_t sentence
        cdef int64_t at
        table_reset(&self.keys, len(corpus.words))
        for sentence in range(<int32_t>len(corpus)):
            for at in range(self.offsets[sentence], self.offsets[sentence + 1]):
                self.note(self.words[at], GAP, sentence)
                if at + 1 < self.offsets[sentence + 1]:
                    self.note(self.words[at], self.words[at + 1], sentence)

    cdef int note(self, int32_t word, int32_t following, int32_t sentence) except -1:
        cdef size_t key = table_intern(&self.keys, pair_key(word, following))
        self.sentences.resize(self.keys.size)
        if self.sentences[key].empty() or self.sentences[key].back() != sentence:
            self.sentences[key].push_back(sentence)
        return 0

    def filter_block(self, path, int64_t first_line, bytes block):
        """Check every rule of the block. Return the lines of those that match, and the number of all."""
        cdef RuleParser parser = RuleParser(path)
        cdef Text rest = text_of(block), line
        cdef string kept
        cdef int64_t count = 0
        cdef int group, last_group = 0
        cdef bint matched = False
        parser.line_number = first_line
        while next_line(&rest, &line):
            group = parser.parse_line(line)
            parser.line_number += 1
            if not group:
                continue
            if group != last_group:
                last_group, matched = group, self.matches(parser.source, parser.builder.words)
            count += 1
            if matched:
                kept.append(line.start, text_size(line) - ((line.end - 1)[0] == c'\r'))
                kept.push_back(c'\n')
        return <bytes>kept, count

    cdef int matches(self, const vector[int32_t]& source, Vocabulary spellings) except -1:
        cdef vector[int32_t]* fewest = NULL
        cdef const Slot* slot
        cdef size_t i
        self.pattern.clear()
        for i in range(source.size()):
            self.pattern.push_back(GAP if source[i] < 0 else self.vocabulary.find_hash(spellings.hash_of(source[i])))
            if source[i] >= 0 and self.pattern.back() < 0:
                return False
        self.pattern.push_back(GAP)
        for i in range(source.size()):
            if self.pattern[i] != GAP:
                slot = table_find(&self.keys, pair_key(self.pattern[i], self.pattern[i + 1]))
                if not slot:
                    return False
                if not fewest or self.sentences[slot.value.integer].size() < fewest.size():
                    fewest = &self.sentences[slot.value.integer]
        self.pattern.pop_back()
        if not fewest:
            return np.diff(self.offsets).max(initial=0) >= source.size()
        for i in range(fewest.size()):
            if self.matches_in(fewest[0][i]):
                return True
        return False

    cdef bint matches_in(self, int32_t sentence) noexcept:
        """Put each run of words at its first possible place, which leaves the most room for the rest."""
        cdef int64_t at = self.offsets[sentence], end = self.offsets[sentence + 1]
        cdef size_t done = 0, run = 0
        while done + run < self.pattern.size():
            if self.pattern[done + run] == GAP:
                at += run + 1
                done += run + 1
                run = 0
            elif at + <int64_t>run >= end:
                return False
            elif self.words[at + run] == self.pattern[done + run]:
                run += 1
            else:
                at += 1
                run = 0
        return at <= end
