from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero.grammar.grammar cimport GrammarBuilder


cdef class RuleParser:
    cdef object path
    cdef readonly GrammarBuilder builder
    cdef int64_t line_number
    cdef Text head  # the last rule's label and source side, which the next rule often repeats
    cdef int32_t group
    cdef vector[int32_t] source, target, features, unnamed
    cdef vector[float] values
    cdef vector[int32_t] gap_numbers, gap_labels
    cdef vector[char] gap_used

    cdef int fail(self, str cause, Text token) except -1
    cdef int parse_line(self, Text line) except -1
    cdef int parse_head(self, Text* line) except -1
    cdef int parse_target(self, Text* line) except -1
    cdef int parse_features(self, Text* line) except -1
    cdef int parse_alignment(self, Text line, Text* links) except -1
