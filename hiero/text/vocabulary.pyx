"""Strings as dense integers."""

cimport cython
from libc.stdint cimport UINT32_MAX, int64_t, uint8_t

from hiero._core.arrays cimport as_array, prefetch
from hiero._core.scan cimport text_of, text_size, text_string

import numpy as np

from hiero.errors import HieroError
from hiero.store import check_array, wrong_array

cdef enum:
    FIRST_CAPACITY = 64
    BLOCK = 32  # words whose memory is fetched together


@cython.final
cdef class Vocabulary:
    """Numbers strings from 0 as they come. A string is known by its 64-bit hash.

    Any number of threads may read a vocabulary that none is adding to. A stored one is used where it lies.
    """

    def __cinit__(self):
        self.own_offsets.push_back(0)
        self.has_all_hashes = True
        _point_to_own(self)
        _lay_out_slots(self, FIRST_CAPACITY)

    def __init__(self, words=()):
        for word in words:
            self.add(word)

    cdef int32_t add_text(self, Text word) except -1 nogil:
        cdef uint64_t word_hash = hash_bytes(word.start, text_size(word))
        cdef int32_t number = self.find_hash(word_hash)
        if number >= 0:
            return number
        if self.offsets[self.size] + <size_t>text_size(word) > UINT32_MAX:
            with gil:
                raise HieroError("a text's different words must be under 4 GB in all")
        if self.is_stored:
            _take_over(self)
        self.own_hashes.push_back(word_hash)
        self.own_characters.append(word.start, text_size(word))
        self.own_offsets.push_back(self.own_characters.size())
        _point_to_own(self)
        if 2 * self.size > self.capacity:
            _lay_out_slots(self, 4 * self.size)
        else:
            _place(self, self.size - 1)
        return self.size - 1

    cdef int32_t find_hash(self, uint64_t word_hash) noexcept nogil:
        cdef size_t at = _home(self, word_hash)
        cdef uint32_t check = <uint32_t>word_hash & ~self.number_mask, number
        while self.slots[at]:
            number = (self.slots[at] ^ check) - 1
            if number < self.size and self.hash_of(number) == word_hash:
                return number
            at = at + 1 if at + 1 < self.capacity else 0
        return -1

    cdef const uint64_t* all_hashes(self) noexcept nogil:
        cdef size_t word
        if not self.has_all_hashes:
            for word in range(self.size):
                self.hash_of(word)
            self.has_all_hashes = True
        return self.hashes

    def add(self, str word):
        encoded = word.encode()
        return self.add_text(text_of(encoded))

    def find(self, str word):
        """The word's number, or -1."""
        cdef bytes encoded = word.encode()
        return self.find_hash(hash_bytes(encoded, len(encoded)))

    def numbers_in(self, Vocabulary other, int32_t missing=-1):
        """For each of these words, its number in the other vocabulary."""
        cdef vector[int32_t] numbers = vector[int32_t](self.size)
        cdef size_t word
        for word in range(self.size):
            if word % BLOCK == 0:
                _foresee(other, self, word, min(word + BLOCK, self.size))
            numbers[word] = other.find_hash(self.hash_of(word))
            if numbers[word] < 0:
                numbers[word] = missing
        return as_array(numbers.data(), numbers.size(), np.int32, None)

    def __len__(self):
        return self.size

    def __contains__(self, word):
        return self.find(word) >= 0

    def __getitem__(self, Py_ssize_t word):
        if not 0 <= word < len(self):
            raise IndexError(word)
        return text_string(self.text(word))

    def __iter__(self):
        return (self[word] for word in range(len(self)))

    def to_parts(self):
        if self.is_stored:
            return dict(self.stored)
        cdef Vocabulary tight = Vocabulary()  # for its slots alone
        tight.size, tight.hashes = self.size, self.hashes
        _lay_out_slots(tight, _stored_capacity(self.size))
        return {
            "characters": as_array(self.characters, self.offsets[self.size], np.uint8, None),
            "offsets": as_array(self.offsets, self.size + 1, np.uint32, None),
            "slots": as_array(tight.slots, tight.capacity, np.uint32, None),
        }

    @staticmethod
    def from_parts(parts):
        check_array("characters", parts["characters"], np.uint8, None)
        cdef const uint8_t[::1] characters = parts["characters"]
        if "slots" not in parts:
            return _from_format_1(characters, parts["offsets"])
        check_array("offsets", parts["offsets"], np.uint32, None)
        cdef const uint32_t[::1] offsets = parts["offsets"]
        if not len(offsets) or offsets[len(offsets) - 1] != len(characters):
            raise wrong_array("offsets", "out of step with the characters of its words")
        cdef Vocabulary vocabulary = Vocabulary()
        vocabulary.size = len(offsets) - 1
        check_array("slots", parts["slots"], np.uint32, _stored_capacity(vocabulary.size))
        cdef const uint32_t[::1] slots = parts["slots"]
        cdef uint64_t[::1] hashes = np.zeros(len(offsets), np.uint64)
        vocabulary.stored, vocabulary.stored_hashes = dict(parts), hashes
        vocabulary.is_stored, vocabulary.has_all_hashes = True, False
        if len(characters):
            vocabulary.characters = <const char*>&characters[0]
        vocabulary.offsets, vocabulary.hashes = &offsets[0], &hashes[0]
        _point_to_slots(vocabulary, &slots[0], len(slots))
        return vocabulary


cdef Vocabulary _from_format_1(const uint8_t[::1] characters, stored_offsets):
    check_array("offsets", stored_offsets, np.int64, None)
    cdef Vocabulary vocabulary = Vocabulary()
    cdef const int64_t[::1] offsets = stored_offsets
    cdef const char* start = <const char*>(&characters[0] if len(characters) else NULL)
    cdef Py_ssize_t word
    _lay_out_slots(vocabulary, 2 * len(offsets) + 1)
    for word in range(len(offsets) - 1):
        if not 0 <= offsets[word] <= offsets[word + 1] <= characters.shape[0]:
            raise wrong_array("offsets", "out of step with the characters of its words")
        vocabulary.add_text(Text(start + offsets[word], start + offsets[word + 1]))
    return vocabulary


# Stored models depend on these two functions.
cdef inline size_t _stored_capacity(size_t size) noexcept nogil:
    return size + size // 3 + 1


cdef inline size_t _home(Vocabulary self, uint64_t word_hash) noexcept nogil:
    return ((word_hash >> 32) * self.capacity) >> 32


cdef void _foresee(Vocabulary self, Vocabulary words, size_t first, size_t end) noexcept nogil:
    """These of the other's words are about to be found."""
    cdef size_t word, number
    for word in range(first, end):
        prefetch(self.slots + _home(self, words.hash_of(word)))
    for word in range(first, end):
        number = self.slots[_home(self, words.hash_of(word))] & self.number_mask
        prefetch(self.hashes + number - 1)
        prefetch(self.offsets + number - 1)


cdef inline void _place(Vocabulary self, size_t word) noexcept nogil:
    cdef uint64_t word_hash = self.hashes[word]
    cdef size_t at = _home(self, word_hash)
    while self.own_slots[at]:
        at = at + 1 if at + 1 < self.capacity else 0
    self.own_slots[at] = (<uint32_t>word_hash & ~self.number_mask) | (word + 1)


cdef int _lay_out_slots(Vocabulary self, size_t capacity) except -1 nogil:
    cdef size_t word
    self.own_slots.assign(min(capacity, <size_t>UINT32_MAX), 0)
    _point_to_slots(self, self.own_slots.data(), self.own_slots.size())
    for word in range(self.size):
        _place(self, word)
    return 0


cdef void _point_to_slots(Vocabulary self, const uint32_t* slots, size_t capacity) noexcept nogil:
    self.slots, self.capacity, self.number_mask = slots, capacity, 1
    while self.number_mask < capacity:
        self.number_mask = 2 * self.number_mask + 1


cdef inline void _point_to_own(Vocabulary self) noexcept nogil:
    self.characters, self.offsets = self.own_characters.data(), self.own_offsets.data()
    self.hashes, self.size = self.own_hashes.data(), self.own_hashes.size()


cdef int _take_over(Vocabulary self) except -1 nogil:
    """Copy the stored arrays, so as to add to them."""
    cdef uint64_t* hashes = <uint64_t*>self.all_hashes()
    self.own_hashes.assign(hashes, hashes + self.size)
    self.own_characters.assign(self.characters, <size_t>self.offsets[self.size])
    self.own_offsets.assign(<uint32_t*>self.offsets, <uint32_t*>self.offsets + self.size + 1)
    self.is_stored = False
    _point_to_own(self)
    return _lay_out_slots(self, 2 * self.size + FIRST_CAPACITY)
