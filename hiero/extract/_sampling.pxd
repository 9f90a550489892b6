# Finding a source side in a suffix array (after Lopez 2008).
#
# A *chunk* is a run of words between gaps. The occurrences of the pattern's rarest chunk are visited in a fixed,
# evenly spread order, and the rest of the pattern is matched around each. So the sample depends on the pattern alone.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.table cimport Table
from hiero.extract._text cimport AlignedText, Limits, Occurrence, Pattern

cdef enum:
    MARKS = 1 << 14

cdef struct Surroundings:  # the marks of the words near one occurrence, as sets of bits
    uint64_t before
    uint64_t after

cdef struct Chunk:
    const int32_t* suffixes  # its range of the suffix array
    size_t count
    int length
    uint64_t key
    vector[int32_t] visited  # positions, in the order of visiting; as many as some pattern has needed
    vector[Surroundings] surroundings  # of those positions; as many as some pattern with a gap has needed


cdef class Sampler:
    cdef const AlignedText* text
    cdef const Limits* limits
    cdef short segment
    cdef size_t rarest_count  # in the last pattern
    cdef vector[Chunk] chunks  # the first is the empty chunk
    cdef Table chunk_numbers
    cdef Table stretches  # by a chunk's key, its place among those of its prefix; kept from input to input
    cdef uint8_t marks[MARKS]  # by a word's low bits: a bit's number for the wanted words, 0 for most others
    cdef const Pattern* pattern
    cdef vector[Occurrence]* found

    cdef int begin(self, const vector[int32_t]& words) except -1 nogil
    cdef double find(self, const Pattern* pattern, size_t sample, vector[Occurrence]* found) except -1 nogil
