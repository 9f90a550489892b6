from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero._core.table cimport Table


cdef class Vocabulary:
    cdef Table ids
    cdef string characters
    cdef vector[int64_t] offsets
    cdef vector[uint64_t] hashes  # the same for a word in every vocabulary

    cdef int32_t add_text(self, Text word) except -1 nogil
    cdef int32_t find_hash(self, uint64_t word_hash) noexcept nogil  # -1 if absent
    cdef Text text(self, int32_t word) noexcept nogil
