"""Counting things that are known by a 64-bit key."""

cimport cython

from hiero._core.packed cimport packed_find, packed_foresee
from hiero._core.table cimport (
    Slot,
    table_array,
    table_claim,
    table_find,
    table_prefetch,
    table_probe,
    table_reset,
    table_view,
)

import numpy as np

from hiero._core.packed import used_slots
from hiero.store import check_array


@cython.final
cdef class Counts:
    def __cinit__(self, size_t expected=0):
        table_reset(&self.table, expected)

    cdef int add_one(self, uint64_t key, int32_t amount) except -1 nogil:
        cdef Slot* slot = table_claim(&self.table, key, 0)
        slot.value.integers[0] += amount
        slot.value.integers[1] += amount > 0
        return 0

    cdef void foresee(self, const uint64_t* keys, size_t count) noexcept nogil:
        """Their totals are about to be asked for."""
        cdef uint64_t key
        if self.packed is not None:
            packed_foresee(&self.packed.view, keys, count)
        else:
            for key in keys[:count]:
                table_prefetch(&self.table, key)

    cdef int32_t total(self, uint64_t key) noexcept nogil:
        cdef int32_t place
        if self.packed is not None:
            place = packed_find(&self.packed.view, key)
            return self.distinct[place] if 0 <= place < self.distinct.shape[0] else 0
        cdef const Slot* slot = table_find(&self.table, key)
        return slot.value.integers[0] if slot else 0

    def add(self, keys, amounts, bint new_keys=True):
        """Add to each key's total. Without `new_keys`, only to those that are here already."""
        cdef const uint64_t[::1] key = keys
        cdef const int32_t[::1] amount = np.ascontiguousarray(np.broadcast_to(amounts, keys.shape), np.int32)
        cdef size_t count = len(keys), i
        with nogil:
            for i in range(count):
                if i + PREFETCH_AHEAD < count:
                    table_prefetch(&self.table, key[i + PREFETCH_AHEAD])
                if new_keys or table_find(&self.table, key[i]):
                    self.add_one(key[i], amount[i])

    def totals(self, const uint64_t[::1] keys):
        totals = np.empty(len(keys), np.int32)
        cdef int32_t[::1] out = totals
        cdef size_t count = len(keys), i
        with nogil:
            for i in range(count):
                out[i] = self.total(keys[i])
        return totals

    def fill_slots(self, uint64_t[::1] slots):
        """Give each slot of an array, two items a slot, the values that its key has here."""
        cdef Slot* slot = <Slot*>(&slots[0] if len(slots) else NULL)
        cdef size_t count = len(slots) // 2, i
        with nogil:
            for i in range(count):
                if i + PREFETCH_AHEAD < count:
                    table_prefetch(&self.table, slot[i + PREFETCH_AHEAD].key)
                slot[i].value = table_probe(&self.table, slot[i].key).value

    @staticmethod
    def from_slots(const uint64_t[::1] slots):
        cdef const Slot* slot = <const Slot*>(&slots[0] if len(slots) else NULL)
        cdef size_t count = len(slots) // 2, i
        cdef Counts counts = Counts(count)
        with nogil:
            for i in range(count):
                table_claim(&counts.table, slot[i].key, slot[i].value.integer)
        return counts

    def compacted(self):
        """The totals alone, in a third of the room. They can be read but not added to."""
        if self.packed is not None:
            return self
        keys, totals, _ = used_slots(table_array(&self.table, self))
        distinct = np.unique(totals)
        packed = PackedTable.build(keys, np.searchsorted(distinct, totals).astype(np.int32))
        return Counts.from_parts({"packed": packed.to_parts(), "distinct": distinct})

    def to_parts(self):
        if self.packed is not None:
            return {"packed": self.packed.to_parts(), "distinct": np.asarray(self.distinct)}
        return {"slots": table_array(&self.table, self)}

    @staticmethod
    def from_parts(parts):
        """Counts that can be read but not added to."""
        cdef Counts counts = Counts()
        if "packed" in parts:
            check_array("distinct", parts["distinct"], np.int32, None)
            counts.packed, counts.distinct = PackedTable.from_parts(parts["packed"]), parts["distinct"]
            return counts
        check_array("slots", parts["slots"], np.uint64, None)
        counts.slots = parts["slots"]
        table_view(&counts.table, counts.slots)
        return counts
