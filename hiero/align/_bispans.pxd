# The pairs of spans that a biparse may use, chosen by how few of another model's links cross their borders
# (after Haghighi, Blitzer, DeNero and Klein 2009).

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport nth_element, sort
from libcpp.vector cimport vector

from hiero._core.heap cimport key_index, rank_key

cdef enum:
    LONGEST_PARSED = 100  # words a side

cdef struct Pruning:
    float crossings  # the most links, in expectation, that join a word inside a bispan to one outside
    size_t width  # the most target spans for one source span

# The expected links of a source span that grows a word at a time.
cdef struct Shadow:
    int size  # of the target
    float links
    float costs[LONGEST_PARSED]  # of taking each target word in: its links to other words, less those to the span


cdef inline int choose_targets(const Shadow* shadow, Pruning pruning, vector[uint64_t]* chosen) except -1 nogil:
    """Leave keys in `chosen`, for `target_start` and `target_end`."""
    cdef float sums[LONGEST_PARSED + 1]
    cdef float least_from[LONGEST_PARSED + 2]
    cdef float most
    cdef int start, end
    sums[0], least_from[shadow.size + 1] = 0, INFINITY
    for end in range(shadow.size):
        sums[end + 1] = sums[end] + shadow.costs[end]
    for end in range(shadow.size, 0, -1):
        least_from[end] = min(sums[end], least_from[end + 1])
    chosen.clear()
    for start in range(shadow.size):
        most, end = pruning.crossings - shadow.links + sums[start], start + 1
        while end <= shadow.size and least_from[end] <= most:
            if sums[end] <= most:
                chosen.push_back(rank_key(sums[end] - sums[start], start << 16 | end))
            end += 1
    if chosen.size() > pruning.width:
        nth_element(chosen.begin(), chosen.begin() + pruning.width, chosen.end())
        chosen.resize(pruning.width)
        sort(chosen.begin(), chosen.end())  # so that rounding does not depend on the C++ library
    return 0


cdef inline int target_start(uint64_t key) noexcept nogil:
    return key_index(key) >> 16


cdef inline int target_end(uint64_t key) noexcept nogil:
    return key_index(key) & 0xFFFF
