from libc.stdint cimport int32_t, uint64_t

from hiero._core.packed cimport PackedTable
from hiero._core.table cimport Table

cdef enum:
    PREFETCH_AHEAD = 16


cdef class Counts:
    cdef Table table  # a slot's two integers are the key's total, and how many additions made it
    cdef object slots
    # Once compacted, in place of the table: for each key, where its total is among the distinct ones.
    cdef PackedTable packed
    cdef const int32_t[::1] distinct

    cdef int add_one(self, uint64_t key, int32_t amount) except -1 nogil
    cdef void foresee(self, const uint64_t* keys, size_t count) noexcept nogil
    cdef int32_t total(self, uint64_t key) noexcept nogil
