cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero._core.table cimport hash_bytes


@cython.final
cdef class Vocabulary:
    cdef size_t size
    # These point into the stored arrays, or into its own once a word has been added.
    cdef const char* characters
    cdef const uint32_t* offsets
    cdef const uint32_t* slots  # linear probing; under `number_mask` a word's number + 1, and above it some of its hash
    cdef uint64_t* hashes  # 0 until `hash_of` is asked, so that loading reads no word
    cdef size_t capacity
    cdef uint32_t number_mask
    cdef bint has_all_hashes, is_stored
    cdef object stored, stored_hashes
    cdef string own_characters
    cdef vector[uint32_t] own_offsets, own_slots
    cdef vector[uint64_t] own_hashes

    cdef int32_t add_text(self, Text word) except -1 nogil
    cdef int32_t find_hash(self, uint64_t word_hash) noexcept nogil  # -1 if absent
    cdef const uint64_t* all_hashes(self) noexcept nogil

    cdef inline Text text(self, int32_t word) noexcept nogil:
        return Text(self.characters + self.offsets[word], self.characters + self.offsets[word + 1])

    cdef inline uint64_t hash_of(self, int32_t word) noexcept nogil:
        """The same for a word in every vocabulary. Threads that race here write the same value."""
        cdef uint32_t start
        if not self.hashes[word]:
            start = self.offsets[word]
            self.hashes[word] = hash_bytes(self.characters + start, self.offsets[word + 1] - start)
        return self.hashes[word]
