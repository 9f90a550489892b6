# What the language models make of a grammar's words and target sides on their own, whatever the weights.

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.grammar.grammar cimport Grammar
from hiero.lm.scorer cimport Scorer
from hiero.text.vocabulary cimport Vocabulary

ctypedef const int32_t* Numbers

cdef struct Memo:  # direct-mapped: a row is a key, and 32 bits for each model
    uint64_t* rows
    size_t width
    int bits


cdef class Estimates:
    cdef vector[int32_t] numbers  # of the grammar's words, for one model after another
    cdef vector[Numbers] model_words  # where each model's start
    cdef vector[float] of_rules  # a log10 probability for each rule and model; empty until it is needed


cdef class Estimator:
    cdef list models, memory
    cdef vector[Scorer] scorers
    cdef Memo words, runs

    cdef Estimates number_words(self, Vocabulary words)
    cdef int estimate_rules(self, Grammar grammar, Estimates estimates) except -1


cdef inline float join_gain() noexcept nogil:
    """What context is expected to add, in log10, where two pieces of a target side meet: gaps and runs of words.

    Without it, estimates favour long rules, whose words have their context already. Packed models depend on the value.
    A gain that depends on the words that meet does no better than this one constant.
    """
    return 0.5
