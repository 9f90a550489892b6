"""BLEU statistics for many translations of one sentence. Texts are already tokenised."""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.arrays cimport address
from hiero._core.scan cimport Text, next_token, text_size
from hiero._core.table cimport Slot, Table, hash_bytes, hash_next, table_find, table_intern, table_reset

import numpy as np


@cython.final
cdef class _Matcher:
    """Holds how often each n-gram may match, and matches hypotheses against that."""
    cdef Table numbers
    cdef vector[double] allowed
    cdef vector[int] counts  # in the text at hand; all 0 between texts
    cdef vector[int64_t] ngrams  # those of the text at hand, each once
    cdef vector[int] orders
    cdef vector[uint64_t] words

    def __cinit__(self):
        table_reset(&self.numbers, 256)

    cdef int count(self, const string& text, bint learn) except -1 nogil:
        """Count a text's n-grams: all of them if `learn`, or else those already known."""
        cdef Text rest = Text(text.data(), text.data() + text.size()), token
        cdef size_t start, end
        cdef int64_t ngram
        cdef uint64_t key
        cdef Slot* slot
        for ngram in self.ngrams:
            self.counts[ngram] = 0
        self.ngrams.clear()
        self.words.clear()
        while next_token(&rest, &token):
            self.words.push_back(hash_bytes(token.start, text_size(token)))
        for start in range(self.words.size()):
            key = 0
            for end in range(start, min(start + <size_t>ORDER, self.words.size())):
                key = hash_next(key, self.words[end])
                slot = table_find(&self.numbers, key)
                if slot:
                    ngram = slot.value.integer
                elif learn:
                    ngram = table_intern(&self.numbers, key)
                    self.allowed.push_back(0)
                    self.counts.push_back(0)
                    self.orders.push_back(end - start)
                else:
                    break
                if not self.counts[ngram]:
                    self.ngrams.push_back(ngram)
                self.counts[ngram] += 1
        return 0

    cdef int match(self, const string& hypothesis, float* row) except -1 nogil:
        """Fill a row of zeros with all but the reference's length."""
        cdef int64_t ngram
        cdef int order
        self.count(hypothesis, False)
        row[LENGTH] = self.words.size()
        for order in range(ORDER):
            row[TOTALS + order] = max(0, <int>self.words.size() - order)
        for ngram in self.ngrams:
            row[MATCHES + self.orders[ngram]] += min(<double>self.counts[ngram], self.allowed[ngram])
        return 0

    cdef match_all(self, const vector[string]& hypotheses):
        statistics = np.zeros((hypotheses.size(), STATISTICS), np.float32)
        cdef float* rows = <float*>address(statistics, np.float32)
        cdef size_t i
        with nogil:
            for i in range(hypotheses.size()):
                self.match(hypotheses[i], rows + i * STATISTICS)
        return statistics


cdef vector[string] encode(texts) except *:
    return [text.encode() for text in texts]


def bleu_statistics(hypotheses, references):
    """A row of statistics for each hypothesis, against all the references of their one sentence."""
    cdef _Matcher matcher = _Matcher()
    cdef int64_t ngram
    lengths = []
    for reference in references:
        matcher.count(reference.encode(), True)
        lengths.append(matcher.words.size())
        for ngram in matcher.ngrams:
            matcher.allowed[ngram] = max(matcher.allowed[ngram], <double>matcher.counts[ngram])
    statistics = matcher.match_all(encode(hypotheses))
    lengths = np.sort(lengths)  # of two that are equally near, the shorter counts
    statistics[:, REFERENCE_LENGTH] = lengths[np.abs(statistics[:, LENGTH, None] - lengths).argmin(axis=1)]
    return statistics


def consensus_statistics(hypotheses, probabilities):
    """A row of statistics for each hypothesis, against the expected n-gram counts and length of them all."""
    cdef _Matcher matcher = _Matcher()
    cdef vector[string] texts = encode(hypotheses)
    cdef vector[double] shares = probabilities
    cdef double length = 0
    cdef int64_t ngram
    cdef size_t i
    if shares.size() != texts.size():
        raise ValueError("each hypothesis needs one probability")
    with nogil:
        for i in range(texts.size()):
            matcher.count(texts[i], True)
            length += shares[i] * matcher.words.size()
            for ngram in matcher.ngrams:
                matcher.allowed[ngram] += shares[i] * matcher.counts[ngram]
    statistics = matcher.match_all(texts)
    statistics[:, REFERENCE_LENGTH] = length
    return statistics


def corpus_bleu(statistics):
    """BLEU of the sentences whose rows these are."""
    sums = np.reshape(statistics, (-1, STATISTICS)).sum(axis=0, dtype=np.float64)
    return bleu_of(<double*>address(sums, np.float64))


def sentence_bleus(statistics, background=0):
    """BLEU of each row by itself, or added to a row of background statistics."""
    cdef vector[double] sums = np.zeros(STATISTICS) + background
    cdef const float* rows = <const float*>address(statistics, np.float32)
    cdef size_t count = statistics.size // STATISTICS, i
    bleus = np.empty(count)
    cdef double* out = <double*>address(bleus, np.float64)
    with nogil:
        for i in range(count):
            out[i] = bleu_with(sums.data(), rows + i * STATISTICS)
    return bleus
