# Where a growing source side matches the text to be translated, which is a lattice or many sentences.

from libc.stdint cimport int32_t, uint64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

# The last word matched, and then packed from the high bits down: the gaps before the first word,
# the node reached, and the fewest words spanned. Steps are kept sorted.
ctypedef pair[int32_t, uint64_t] Step

cdef struct Matches:
    const Step* first
    const Step* end


cdef class Guide:
    cdef vector[int32_t] arc_starts, arc_words, arc_ends
    cdef vector[int32_t] words_after  # the most that can follow each node
    cdef vector[Step] first_words
    cdef int max_span, word_width, edge_gaps

    cdef int over_word(self, Matches matches, vector[Step]* steps) except -1 nogil
    cdef int over_gap(self, Matches matches, vector[Step]* steps) except -1 nogil
    cdef uint64_t edges(self, Matches matches) noexcept nogil


cdef inline Matches all_of(vector[Step]* steps) noexcept nogil:
    return Matches(steps.data(), steps.data() + steps.size())


cdef inline Matches take_word(Matches* rest, int32_t word) noexcept nogil:
    """Remove the steps up to those over `word`, and return those; there may be none."""
    while rest.first < rest.end and rest.first.first < word:
        rest.first += 1
    cdef const Step* first = rest.first
    while rest.first < rest.end and rest.first.first == word:
        rest.first += 1
    return Matches(first, rest.first)
