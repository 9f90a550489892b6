from libc.stdint cimport int32_t, int64_t


cdef class Candidates:
    cdef readonly object offsets, statistics, shares
    cdef object arrays  # keeps what the pointers point to

    cdef int64_t sentences
    cdef const int64_t* first_row  # of each sentence
    cdef const int64_t* first_entry  # of each row
    cdef const int32_t* features  # of each entry
    cdef const float* values  # likewise
    cdef const float* bleu_rows

    cdef const double* factors_of(self, weights) except? NULL


cdef inline double row_score(Candidates candidates, int64_t row, const double* weights) noexcept nogil:
    cdef double score = 0
    cdef int64_t entry
    for entry in range(candidates.first_entry[row], candidates.first_entry[row + 1]):
        score += weights[candidates.features[entry]] * candidates.values[entry]
    return score
