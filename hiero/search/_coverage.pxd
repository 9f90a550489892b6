# What is left to translate, and which phrases may come next.
#
# A *coverage* is all that the order of the phrases so far means for those to come. Its *holes* are the stretches still
# to translate, from left to right; the last one ends at the final place, and may be empty. Every move that is listed
# leads to a coverage that can be completed, so a search may prune as it likes and still finish.

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from hiero._core.table cimport Table
from hiero.search._phrases cimport Phrase, Phrases

cdef struct Stretch:
    int32_t start, end

cdef struct Coverage:
    uint32_t stretches  # where its holes start in `Coverages.stretches`; its blocks follow them
    int32_t holes
    int32_t blocks  # under the ITG constraint: the stack of a shift-reduce parse of the phrases so far
    int32_t words  # translated
    int32_t unsettled  # under an MJ constraint: phrases since all that was translated was a prefix
    Stretch last  # the latest phrase; its start is -1 unless a swap with it is possible and matters

cdef struct Move:
    uint32_t coverage, phrase
    float future  # what the rest is expected to score after it
    int32_t words  # translated after it
    uint8_t hole, jump, orientation


cdef class Coverages:
    cdef Phrases phrases
    cdef int32_t limit  # on a jump
    cdef int32_t skips  # most untranslated words before a phrase
    cdef int32_t window  # most phrases that may be permuted together, or 0 for any number
    cdef bint bracketed
    cdef float distortion  # the score of a jump over one word

    cdef vector[Coverage] coverages  # the first has nothing translated
    cdef vector[Stretch] stretches
    cdef vector[Move] moves
    cdef Table known

    cdef int take_settings(self, Phrases phrases, settings, scoring) except -1
    cdef int clear(self) except -1 nogil
    cdef int list_moves(self, uint32_t number) except -1 nogil
    cdef int list_moves_into(self, uint32_t number, int32_t hole, int32_t skipped) except -1 nogil
    cdef int32_t after(self, const Move* move) except -1 nogil
    cdef int32_t shift(self, const Coverage* before, Stretch block) except -1 nogil
