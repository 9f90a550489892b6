"""Tables from a pair of words to two numbers, one for each direction."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from hiero._core.arrays cimport address
from hiero._core.table cimport (
    Slot,
    pair_key,
    slot_is_used,
    table_array,
    table_claim,
    table_prefetch,
    table_reset,
    table_view,
)

import numpy as np

cdef enum:
    AHEAD = 16
    SIEVE_BITS_PER_PAIR = 16


@cython.final
cdef class PairCounts:
    """Sums by pair. Entries are two arrays of shape (2, n): the source and target words, and the two values."""

    def __cinit__(self, size_t expected=0):
        table_reset(&self.table, expected)

    def __len__(self):
        return self.table.size

    def add(self, pairs, values):
        cdef size_t count = pairs.shape[1], at
        cdef const int32_t* words = <const int32_t*>address(pairs, np.int32)
        cdef const float* amounts = <const float*>address(values, np.float32)
        cdef Slot* slot
        # Entries come in the order of their hashes, and would pile up in a table that grew on the way.
        if 3 * (self.table.size + count) > 2 * self.table.capacity:
            held = self.entries()
            table_reset(&self.table, 2 * self.table.size + count)
            self.add(*held)
        with nogil:
            for at in range(count):
                if at + AHEAD < count:
                    table_prefetch(&self.table, pair_key(words[at + AHEAD], words[count + at + AHEAD]))
                slot = table_claim(&self.table, pair_key(words[at], words[count + at]), 0)
                slot.value.reals[0] += amounts[at]
                slot.value.reals[1] += amounts[count + at]

    def entries(self):
        cdef size_t count = self.table.size, at = 0
        pairs, values = np.empty((2, count), np.int32), np.empty((2, count), np.float32)
        cdef int32_t* words = <int32_t*>address(pairs, np.int32)
        cdef float* amounts = <float*>address(values, np.float32)
        cdef const Slot* slot = self.table.slots
        with nogil:
            while at < count:
                words[at], words[count + at] = slot.key >> 32, <uint32_t>slot.key
                amounts[at], amounts[count + at] = slot.value.reals[0], slot.value.reals[1]
                at += slot_is_used(slot)
                slot += 1
        return pairs, values


@cython.final
cdef class PairScores:
    """A read-only table, made for looking up every pair of words in a sentence pair."""

    @staticmethod
    def from_entries(pairs, values):
        cdef size_t count = pairs.shape[1], at
        cdef PairCounts filled = PairCounts(count + count // 2)
        filled.add(pairs, values)
        sieve = np.zeros(count * SIEVE_BITS_PER_PAIR // 64 + 1, np.uint64)
        cdef uint64_t* blocks = <uint64_t*>address(sieve, np.uint64)
        cdef const int32_t* words = <const int32_t*>address(pairs, np.int32)
        cdef uint64_t bits = 64 * len(sieve), bit
        for at in range(count):
            bit = sieve_bit(pair_key(words[at], words[count + at]), bits)
            blocks[bit >> 6] |= 1ULL << (bit & 63)
        return PairScores.from_parts({"slots": table_array(&filled.table, filled), "sieve": sieve})

    def to_parts(self):
        return self.parts

    @staticmethod
    def from_parts(parts):
        cdef PairScores scores = PairScores()
        scores.parts = parts
        table_view(&scores.table, parts["slots"])
        scores.sieve = <const uint64_t*>address(parts["sieve"], np.uint64)
        scores.sieve_bits = 64 * len(parts["sieve"])
        return scores
