# A max-heap of (score, index) pairs packed into integers. Of equal scores the lower index wins.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport pop_heap, push_heap
from libcpp.vector cimport vector

ctypedef vector[uint64_t] Heap


cdef inline uint64_t rank_key(float score, uint32_t index) noexcept nogil:
    """An integer that orders as the score does."""
    cdef uint32_t bits
    memcpy(&bits, &score, 4)
    bits ^= (-(bits >> 31)) | 0x80000000U
    return (<uint64_t>bits << 32) | <uint32_t>~index


cdef inline uint32_t key_index(uint64_t key) noexcept nogil:
    return <uint32_t>~key


cdef inline float key_score(uint64_t key) noexcept nogil:
    cdef uint32_t bits = key >> 32
    cdef float score
    bits ^= ((bits >> 31) - 1U) | 0x80000000U
    memcpy(&score, &bits, 4)
    return score


cdef inline int heap_push(Heap* heap, float score, uint32_t index) except -1 nogil:
    heap.push_back(rank_key(score, index))
    push_heap(heap.begin(), heap.end())
    return 0


cdef inline uint64_t heap_pop(Heap* heap) noexcept nogil:
    cdef uint64_t best = heap.front()
    pop_heap(heap.begin(), heap.end())
    heap.pop_back()
    return best
