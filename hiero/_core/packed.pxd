# A read-only table from 64-bit keys to values of VALUE_BITS, in eight bytes a key.
#
# Keys are hashed into buckets of about four. A bucket has a Bloom filter, which turns most absent keys away, and says
# where its entries start. An entry has the value and 26 bits of the key's hash, not the key: so one absent key in
# some hundred million seems present, and of the keys of a very large table a few share a value.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from hiero._core.arrays cimport prefetch
from hiero._core.table cimport hash_next

cdef enum:
    VALUE_BITS = 22

cdef struct Bucket:
    uint32_t filter
    uint32_t first  # it ends where the next starts, and a sentinel follows the last

cdef struct PackedEntry:
    uint16_t check  # its low bits
    uint16_t high, low  # the rest of it, and then the value

cdef struct Packed:
    const Bucket* buckets
    const PackedEntry* entries
    size_t bucket_count


cdef class PackedTable:
    cdef Packed view
    cdef object buckets, entries


# Stored models depend on these functions.
cdef inline size_t bucket_of(const Packed* table, uint64_t hashed) noexcept nogil:
    return ((hashed >> 32) * table.bucket_count) >> 32


cdef inline uint32_t filter_of(uint64_t hashed) noexcept nogil:
    hashed *= 0x9E3779B97F4A7C15ULL
    return (1U << (hashed >> 59)) | (1U << ((hashed >> 54) & 31)) | (1U << ((hashed >> 49) & 31))


cdef inline uint32_t rest_of_check(uint64_t hashed) noexcept nogil:
    """In its place beside the value."""
    return <uint32_t>(hashed >> 16) << VALUE_BITS


cdef inline int32_t packed_find(const Packed* table, uint64_t key) noexcept nogil:
    """The key's value, or -1."""
    cdef uint64_t hashed = hash_next(0, key)
    cdef const Bucket* bucket = table.buckets + bucket_of(table, hashed)
    cdef const PackedEntry* entry
    cdef uint32_t value
    if filter_of(hashed) & ~bucket.filter:
        return -1
    for entry in table.entries[bucket.first:bucket[1].first]:
        if entry.check == <uint16_t>hashed:
            value = (<uint32_t>entry.high << 16 | entry.low) ^ rest_of_check(hashed)
            if not value >> VALUE_BITS:
                return value
    return -1


cdef inline void packed_foresee(const Packed* table, const uint64_t* keys, size_t count) noexcept nogil:
    """Fetch the memory for keys that are about to be found. Reads overlap only if they are asked for together."""
    cdef const Bucket* bucket
    cdef uint64_t key
    for key in keys[:count]:
        prefetch(table.buckets + bucket_of(table, hash_next(0, key)))
    for key in keys[:count]:
        bucket = table.buckets + bucket_of(table, hash_next(0, key))
        prefetch(table.entries + bucket.first)
