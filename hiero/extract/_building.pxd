from libc.stdint cimport int32_t

from hiero._core.table cimport Table
from hiero.extract._batch cimport Labelling
from hiero.extract._records cimport ScoredRule, SideHeader
from hiero.grammar.grammar cimport GrammarBuilder
from hiero.text.vocabulary cimport Vocabulary


cdef class RuleWriter:
    cdef GrammarBuilder builder
    cdef Vocabulary source_words, target_words
    cdef Table numbers  # pair_key(side, word) to the grammar's number for the word
    cdef Table layouts  # by their sets of features

    cdef int begin(self, GrammarBuilder builder) except -1
    cdef int32_t add_group(self, const int32_t* source, int length, const Labelling* labelling) except -1 nogil
    cdef int add_rule(self, int32_t group, const ScoredRule* rule) except -1 nogil
    cdef int add_side(self, const SideHeader* side) except -1 nogil
