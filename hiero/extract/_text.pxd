# Aligned text as the kernels see it, and the places in it where a source side occurs.
#
# Each side is one run of words with a BOUNDARY after every sentence and MAX_SPAN more at both ends,
# so a kernel may look a span's length either way from any word. A *phrase* is a run of source words
# that agrees with the alignment, has aligned words at all four edges and fits the span limit.

from libc.stdint cimport int32_t, uint64_t

cdef enum:
    MAX_SPAN = 64
    MAX_GAPS = 4
    BOUNDARY = -1
    GAP = -1  # in a source side: the grammar's symbol for label 0

cdef struct Projection:
    uint64_t phrases  # bit k is set if the k + 1 words that start here are a phrase
    int32_t low  # the first and last target positions linked to this word; low > high if there is none
    int32_t high

cdef struct AlignedText:
    const int32_t* source
    const int32_t* target
    const Projection* projections
    const int32_t* link_starts  # by target position, into `links`
    const int32_t* links  # source positions
    const float* source_scores  # log10 of a word's probability, given the words it is linked to
    const float* target_scores
    const int32_t* span_labels  # of the target, at start * max_span + width - 1; NULL without trees

cdef struct Limits:
    int max_span
    int max_symbols
    int max_gaps
    int min_aligned
    bint adjacent_gaps
    bint loose
    int max_targets
    int max_labellings

cdef struct Pattern:  # a source side
    int length
    int gaps
    int32_t symbols[MAX_SPAN]

cdef struct Occurrence:
    uint64_t ends  # bit k is set if one of the pattern's symbols ends at start + k
    int32_t start
    short width
    short segment  # 0 in the training text, 1 in the pairs added to it

cdef AlignedText view_text(bitext) except *
cdef Limits limits_of(settings) except *


cdef inline bint is_phrase(const AlignedText* text, int32_t start, int width) noexcept nogil:
    return (text.projections[start].phrases >> (width - 1)) & 1


cdef inline uint64_t low_bits(int count) noexcept nogil:
    return (1ULL << count) - 1


cdef inline int32_t end_of(Occurrence occurrence) noexcept nogil:
    return occurrence.start + occurrence.width


cdef inline Occurrence appended(Occurrence occurrence, int width) noexcept nogil:
    occurrence.width += width
    occurrence.ends |= 1ULL << (occurrence.width - 1)
    return occurrence


cdef inline Occurrence prepended(Occurrence occurrence, int width) noexcept nogil:
    occurrence.start -= width
    occurrence.width += width
    occurrence.ends = (2 * occurrence.ends + 1) << (width - 1)
    return occurrence


cdef inline void push_symbol(Pattern* pattern, int32_t symbol) noexcept nogil:
    pattern.symbols[pattern.length] = symbol
    pattern.length += 1
    pattern.gaps += symbol == GAP


cdef inline void pop_symbol(Pattern* pattern) noexcept nogil:
    pattern.length -= 1
    pattern.gaps -= pattern.symbols[pattern.length] == GAP


cdef inline bint takes_inner_gap(const Pattern* pattern, const Limits* limits) noexcept nogil:
    """May a gap follow, and a word after that?"""
    return (
        0 < pattern.length <= limits.max_symbols - 2
        and pattern.gaps < limits.max_gaps
        and (limits.adjacent_gaps or pattern.symbols[pattern.length - 1] != GAP)
    )


cdef inline int most_edge_gaps(const Limits* limits) noexcept nogil:
    """How many gaps may stand before a source side's first word, or after its last."""
    return limits.max_gaps if limits.adjacent_gaps else min(limits.max_gaps, 1)


cdef inline uint64_t edge_bit(int leading, int trailing) noexcept nogil:
    """Stands, in a set, for a source side with so many gaps before its first word and after its last."""
    return 1ULL << (leading * (MAX_GAPS + 1) + trailing)


cdef inline uint64_t all_edges() noexcept nogil:
    return ~0ULL
