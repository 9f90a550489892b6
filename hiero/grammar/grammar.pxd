# A synchronous grammar as flat arrays, which are the same in memory and in a packed model.
#
# Source sides form a trie. A *group* is the rules that share a source side and a left-hand label:
# the parser sees groups only, and the search picks among their rules.
#
# A symbol is a word's number, or negative for a gap. In a source side `~symbol` is the gap's label;
# in a target side it is the gap's place among the source's gaps, from 0.

from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero._core.table cimport Table
from hiero.text.vocabulary cimport Vocabulary

cdef struct TrieNode:
    uint32_t word_bits  # bit (word % 32) is set for each word that continues this prefix
    uint32_t label_bits  # the same for labels
    int32_t group  # the first group with this source side, or -1
    int32_t parent
    int32_t symbol

cdef struct Group:
    int32_t label
    int32_t node
    int32_t next  # another group with the same source side, or -1

cdef struct Rule:
    int32_t group
    uint32_t target_start  # it ends where the next rule's starts; a sentinel follows the last rule
    uint32_t value_start
    int32_t layout  # in `layouts`: the feature numbers of its values, as the bytes of an int32 array
    int32_t alignment  # in `alignments`: its links as text, such as "0-0 2-1"


cdef class Grammar:
    cdef readonly Vocabulary words, labels, features
    cdef Vocabulary layouts, alignments
    cdef object storage  # its arrays by their names, or the builder that made it
    cdef Table children  # pair_key(node, symbol) to node; the root is node 0
    cdef const TrieNode* nodes
    cdef const Group* groups
    cdef const Rule* rules
    cdef const int32_t* targets
    cdef const float* values
    cdef size_t group_count, rule_count


# One thread builds a grammar: add to the vocabularies, then `add_group` and `add_rule`, then `finish`.
cdef class GrammarBuilder:
    cdef readonly Vocabulary words, labels, features
    cdef Vocabulary layouts, alignments
    cdef Table children
    cdef vector[TrieNode] nodes
    cdef vector[Group] groups
    cdef vector[Rule] rules
    cdef vector[int32_t] targets
    cdef vector[float] values
    cdef bint finished

    cdef int reserve(self, size_t groups, size_t rules) except -1 nogil
    cdef int32_t add_group(self, int32_t label, const int32_t* source, size_t length) except -1 nogil
    cdef int32_t add_layout(self, const int32_t* features, size_t count) except -1 nogil
    cdef int add_rule(
        self, int32_t group, const int32_t* target, size_t length, int32_t layout, const float* values, Text alignment
    ) except -1 nogil


cdef inline uint32_t symbol_bit(int32_t number) noexcept nogil:
    return 1U << (number & 31)
