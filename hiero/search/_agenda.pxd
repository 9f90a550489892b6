# A bucket queue of numbered items, best estimate first. Within a bucket, the last in is the first out.
#
# An item's bucket goes by how far its estimate is below `top`: sixteen buckets for the first `unit`, as many for the
# next two, and so on. That is how a float's bits count, so no logarithm is taken.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hiero._core.arrays cimport lowest_bit

cdef enum:
    BUCKETS = 64
    BITS_OF_ONE = 0x3F800000
    UNUSED_BITS = 19  # of the 23 after the point

cdef struct Agenda:
    float top, per_unit
    uint64_t filled  # a bit for each bucket
    int32_t heads[BUCKETS]  # each item holds the link to the next of its bucket


cdef inline void agenda_open(Agenda* agenda, float top, float unit) noexcept nogil:
    agenda.top, agenda.per_unit, agenda.filled = top, 1 / unit, 0
    for bucket in range(BUCKETS):
        agenda.heads[bucket] = -1


cdef inline int _bucket_of(const Agenda* agenda, float estimate) noexcept nogil:
    cdef float place = (agenda.top - estimate) * agenda.per_unit + <float>1
    cdef int32_t bits
    memcpy(&bits, &place, 4)
    return min((max(bits, <int32_t>BITS_OF_ONE) - BITS_OF_ONE) >> UNUSED_BITS, BUCKETS - 1)


cdef inline int32_t agenda_push(Agenda* agenda, float estimate, int32_t item) noexcept nogil:
    """Return the link for the item to hold."""
    cdef int bucket = _bucket_of(agenda, estimate)
    cdef int32_t link = agenda.heads[bucket]
    agenda.heads[bucket] = item
    agenda.filled |= 1ULL << bucket
    return link


cdef inline int32_t agenda_best(const Agenda* agenda) noexcept nogil:
    return agenda.heads[lowest_bit(agenda.filled)]


cdef inline void agenda_pop(Agenda* agenda, int32_t link) noexcept nogil:
    """Remove the best item, which holds this link."""
    cdef int bucket = lowest_bit(agenda.filled)
    agenda.heads[bucket] = link
    agenda.filled ^= <uint64_t>(link < 0) << bucket
