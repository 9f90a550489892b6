# How likely a phrase pair is to lie in each orientation to the phrase before it in the output, and to the one after.
#
# A pair is known by a hash of its words, so one table serves any grammar or index.

from libc.stdint cimport uint8_t, uint64_t

from hiero._core.table cimport Slot, Table, hash_next, table_find

cdef enum:
    MONOTONE = 0  # the later phrase starts, in the input, where the earlier one ends
    SWAP = 1  # it ends where the earlier one starts
    DISCONTINUOUS = 2
    ORIENTATIONS = 3
    PREVIOUS = 0  # where each direction starts among the six values
    NEXT = 3
    STEPS_PER_DECADE = 64

cdef union Costs:
    uint8_t steps[2 * ORIENTATIONS]  # minus the log10 probabilities, in steps
    uint64_t packed


cdef class ReorderingModel:
    cdef Table table
    cdef object slots
    cdef Costs unseen


cdef inline uint64_t phrase_pair_key(uint64_t source, uint64_t target) noexcept nogil:
    """A side is given as `hash_next` from 0 over its words' hashes. The lowest four bits are left clear."""
    return hash_next(hash_next(1, source), target) << 4


cdef inline Costs costs_of(ReorderingModel model, uint64_t key) noexcept nogil:
    cdef const Slot* slot = table_find(&model.table, key)
    cdef Costs costs
    costs.packed = <uint64_t>slot.value.integer if slot else model.unseen.packed
    return costs


cdef inline float log_probability(Costs costs, int value) noexcept nogil:
    return costs.steps[value] * (-1.0 / <int>STEPS_PER_DECADE)
