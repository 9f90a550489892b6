from libcpp.vector cimport vector

from hiero.extract._batch cimport Batch
from hiero.extract._counts cimport Counts

# In the order of EXTRACTED and ADDED in features/builtin.py.
cdef enum:
    E_GIVEN_F
    F_GIVEN_E
    LEX_E_GIVEN_F
    LEX_F_GIVEN_E
    COHERENCE
    PAIR_COUNT
    SOURCE_COUNT
    SINGLETON_PAIR
    SINGLETON_SOURCE
    UNALIGNED_F
    UNALIGNED_E
    GAPS_0
    GAPS_1
    GAPS_2
    SWAP
    ADDED
    FEATURE_COUNT


cdef class Scorer:
    cdef Counts targets
    cdef bint estimating, pruning
    cdef vector[double] discounts  # by count; the last is for all greater counts
    cdef double backoff, words, greatest_log_p
    cdef double thinning  # how many times smaller the sample is for a source side with a gap

    cdef void foresee(self, Batch batch) noexcept nogil
    cdef bint score(self, Batch batch, size_t number, float* values) noexcept nogil
