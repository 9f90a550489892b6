# BLEU from its sufficient statistics, which add up over sentences. A row of them is laid out as in sacreBLEU.

from libc.math cimport exp, log

cdef enum:
    ORDER = 4
    LENGTH = 0
    REFERENCE_LENGTH = 1
    MATCHES = 2  # one for each order
    TOTALS = 6  # likewise
    STATISTICS = 10


cdef inline void add_statistics(double* sums, const float* row, double times) noexcept nogil:
    cdef int i
    for i in range(STATISTICS):
        sums[i] += times * row[i]


cdef inline double bleu_of(const double* sums) noexcept nogil:
    """From 0 to 100, smoothed as by sacreBLEU. Orders longer than every hypothesis are left out."""
    cdef double matches = 1, totals = 1, smoothed = 1
    cdef int order = 0
    if sums[MATCHES] <= 0:
        return 0
    while order < ORDER and sums[TOTALS + order] > 0:
        if sums[MATCHES + order] > 0:
            matches *= sums[MATCHES + order]
        else:
            smoothed /= 2
            matches *= smoothed
        totals *= sums[TOTALS + order]
        order += 1
    return 100 * exp(log(matches / totals) / order + min(0.0, 1 - sums[REFERENCE_LENGTH] / sums[LENGTH]))


cdef inline double bleu_with(const double* background, const float* row) noexcept nogil:
    """BLEU of one more sentence together with others."""
    cdef double[STATISTICS] sums
    cdef int i
    for i in range(STATISTICS):
        sums[i] = background[i] + row[i]
    return bleu_of(sums)
