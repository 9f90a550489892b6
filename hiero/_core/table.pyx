from hiero._core.arrays cimport address, as_array, prefer_large_pages

import numpy as np


cdef int table_reset(Table* table, size_t expected) except -1 nogil:
    cdef Slot free
    free.key = <uint64_t>-1
    free.value.integer = 0
    table.capacity = expected + expected // 2 + 8
    table.size = 0
    table.storage.clear()
    table.storage.reserve(table.capacity)
    prefer_large_pages(table.storage.data(), table.capacity * sizeof(Slot))
    table.storage.resize(table.capacity, free)
    table.slots = table.storage.data()
    return 0


cdef int table_grow(Table* table) except -1 nogil:
    cdef vector[Slot] old
    cdef size_t size = table.size, i
    old.swap(table.storage)
    table_reset(table, 2 * size)
    table.size = size
    for i in range(old.size()):
        if slot_is_used(&old[i]):
            table_probe(table, old[i].key)[0] = old[i]
    return 0


cdef object table_array(const Table* table, owner):
    return as_array(table.slots, 2 * table.capacity, np.uint64, owner)


cdef int table_view(Table* table, array) except -1:
    table.slots = <Slot*>address(array, np.uint64)
    table.capacity = array.size // 2
    return 0
