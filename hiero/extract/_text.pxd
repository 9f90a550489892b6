# Aligned text as the kernels see it, and the places in it where a source side occurs.
#
# Each side is one run of words with a BOUNDARY after every sentence and MAX_SPAN more at both ends,
# so a kernel may look a span's length either way from any word. A *phrase* is a run of source words
# that agrees with the alignment, has aligned words at all four edges and fits the span limit.

from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint32_t, uint64_t
from libcpp.algorithm cimport binary_search

cdef enum:
    MAX_SPAN = 64
    MAX_GAPS = 4
    BOUNDARY = -1
    GAP = -1  # in a source side: the grammar's symbol for label 0
    WIDTH_BITS = 6
    WIDEST = (1 << WIDTH_BITS) - 1  # no rule holds a word whose links lie this far apart, or farther
    INNER_BITS = 4
    PHRASE_BITS = 32 - WIDTH_BITS - INNER_BITS
    STEPS_PER_UNIT = 32  # of a score in a byte

cdef struct Projection:
    int32_t high  # the last target position linked to this word, or -1
    # From the lowest bits: in WIDTH_BITS, how far before that the first is; in PHRASE_BITS, what fits of
    # `phrases_at`; in INNER_BITS, which of the positions just before the last are linked.
    uint32_t rest

cdef struct Scores:  # log10 of each word's probability, given the words it is linked to; one of the two is NULL
    const float* exact
    const uint8_t* steps  # below 0

cdef struct AlignedText:
    const int32_t* source
    const int32_t* target
    const Projection* projections
    const uint64_t* long_phrases  # NULL unless the span limit is too long for the projections
    const uint64_t* far_links  # the few that no projection tells of, as `link_key`s in order
    size_t far_link_count
    const uint8_t* linked_targets  # a bit for each position
    Scores source_scores
    Scores target_scores
    const int32_t* span_labels  # of the target, at start * max_span + width - 1; NULL without trees

cdef struct Limits:
    int max_span
    int max_symbols
    int max_gaps
    int min_aligned
    bint adjacent_gaps
    bint loose
    int max_targets
    int gap_targets
    double least_share
    int gap_count
    int inner_gaps
    bint loose_beside_gaps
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


cdef inline int32_t low_of(Projection word) noexcept nogil:
    """The first target position linked to the word, or INT32_MAX."""
    return (word.high - <int32_t>(word.rest & WIDEST)) & INT32_MAX


cdef inline uint64_t phrases_at(const AlignedText* text, int32_t start) noexcept nogil:
    """Bit k is set if the k + 1 words that start here are a phrase."""
    if text.long_phrases:
        return text.long_phrases[start]
    return (text.projections[start].rest >> WIDTH_BITS) & ((1 << PHRASE_BITS) - 1)


cdef inline uint64_t link_key(int32_t source, int32_t target) noexcept nogil:
    return <uint64_t>source << 32 | <uint32_t>target


cdef inline uint32_t inner_bit(int32_t distance) noexcept nogil:
    """For a link so far before the word's last, from 1 to INNER_BITS."""
    return 1U << (32 - distance)


cdef inline bint are_linked(const AlignedText* text, int32_t source, int32_t target) noexcept nogil:
    """For a target position between the first and the last that are linked to the source word."""
    cdef Projection word = text.projections[source]
    if word.high - target <= INNER_BITS:
        return (word.rest & inner_bit(word.high - target)) != 0
    return binary_search(text.far_links, text.far_links + text.far_link_count, link_key(source, target))


cdef inline bint is_linked_target(const AlignedText* text, int32_t position) noexcept nogil:
    return (text.linked_targets[position >> 3] >> (position & 7)) & 1


cdef inline bint is_phrase(const AlignedText* text, int32_t start, int width) noexcept nogil:
    return (phrases_at(text, start) >> (width - 1)) & 1


cdef inline float score_at(Scores scores, int32_t position) noexcept nogil:
    return scores.exact[position] if scores.exact else scores.steps[position] * <float>(-1.0 / STEPS_PER_UNIT)


cdef inline const void* score_address(Scores scores, int32_t position) noexcept nogil:
    return <const void*>(scores.exact + position) if scores.exact else <const void*>(scores.steps + position)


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
        and pattern.gaps < limits.inner_gaps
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
