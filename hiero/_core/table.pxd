# An open-addressing table from 64-bit keys to 64 bits of value, and the hashes that make such keys.
#
# A Table needs `table_reset` or `table_view` before use, frees its own memory, and must not be copied.
# Any key but all ones is legal. Claiming a slot may move every slot.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from hiero._core.arrays cimport prefetch

cdef union Value:
    int64_t integer
    double real
    int32_t integers[2]
    float reals[2]

cdef struct Slot:
    uint64_t key
    Value value

cdef struct Table:
    Slot* slots
    size_t capacity
    size_t size
    vector[Slot] storage

# Empty the table, with room for `expected` keys before it grows.
cdef int table_reset(Table* table, size_t expected) except -1 nogil
cdef int table_grow(Table* table) except -1 nogil
# The slots as a uint64 array that keeps `owner` alive, and a read-only table over such an array.
cdef object table_array(const Table* table, owner)
cdef int table_view(Table* table, array) except -1


cdef inline bint slot_is_used(const Slot* slot) noexcept nogil:
    return slot.key != <uint64_t>-1


cdef inline size_t table_home(const Table* table, uint64_t key) noexcept nogil:
    return (((key * 0x9E3779B97F4A7C15ULL) >> 32) * table.capacity) >> 32


cdef inline void table_prefetch(const Table* table, uint64_t key) noexcept nogil:
    prefetch(table.slots + table_home(table, key))


cdef inline Slot* table_probe(const Table* table, uint64_t key) noexcept nogil:
    """The slot that holds the key, or the free one where it belongs."""
    cdef Slot* slot = table.slots + table_home(table, key)
    while slot.key != key and slot_is_used(slot):
        slot += 1
        if slot == table.slots + table.capacity:
            slot = table.slots
    return slot


cdef inline Slot* table_find(const Table* table, uint64_t key) noexcept nogil:
    cdef Slot* slot = table_probe(table, key)
    return slot if slot_is_used(slot) else NULL


cdef inline Slot* table_claim(Table* table, uint64_t key, int64_t initial) except NULL nogil:
    """The key's slot, made with the `initial` value if it is new."""
    cdef Slot* slot = table_probe(table, key)
    if not slot_is_used(slot):
        if 4 * table.size >= 3 * table.capacity:
            table_grow(table)
            slot = table_probe(table, key)
        slot.key = key
        slot.value.integer = initial
        table.size += 1
    return slot


cdef inline int64_t table_intern(Table* table, uint64_t key) except -1 nogil:
    """Number keys from 0 in the order they first come."""
    return table_claim(table, key, table.size).value.integer


cdef inline uint64_t pair_key(uint32_t high, uint32_t low) noexcept nogil:
    return (<uint64_t>high << 32) | low


cdef inline uint64_t hash_next(uint64_t state, uint64_t item) noexcept nogil:
    """Extend the hash of a sequence by one item. Stored models depend on this function."""
    state = (state ^ item) * 0xD6E8FEB86659FD93ULL + 0x2545F4914F6CDD1DULL
    state = (state ^ (state >> 32)) * 0x9FB21C651E98DF25ULL
    return state ^ (state >> 29)


cdef inline uint64_t hash_bytes(const char* data, size_t size) noexcept nogil:
    cdef uint64_t state = (size + 1) * 0x9E3779B97F4A7C15ULL, block
    while size >= 8:
        memcpy(&block, data, 8)
        state = hash_next(state, block)
        data += 8
        size -= 8
    block = 0
    while size:
        size -= 1
        block = (block << 8) | <unsigned char>data[size]
    return hash_next(state, block)
