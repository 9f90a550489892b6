# From an occurrence of a core to the instances of rules around it: each width of its edge gaps and loose edges.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from hiero._core.arrays cimport lowest_bit
from hiero.extract._collector cimport Collector, Instance, Keyed, Span
from hiero.extract._instance cimport link, project, spell_target
from hiero.extract._text cimport (
    BOUNDARY, AlignedText, Occurrence, appended, end_of, is_linked_target, is_phrase, low_bits, phrases_at, prepended,
)


cdef inline int place_leading(
    Collector self, Occurrence occurrence, int leading, int trailing, uint32_t origin
) except -1 nogil:
    """Try each width of the edge gaps. Like the next two functions, return 1 when no other need be tried."""
    cdef int width
    if not leading:
        return place_trailing(self, occurrence, trailing, origin)
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    cdef uint64_t widths = 0
    cdef int rest = occurrence.width if self.one_rule_each and not trailing else 0  # the whole must be a phrase too
    if text.projections[occurrence.start - 1].high < 0:
        return 0
    for width in range(1, self.limits.max_span - occurrence.width - trailing + 1):
        widths |= <uint64_t>(
            is_phrase(text, occurrence.start - width, width)
            & is_phrase(text, occurrence.start - width, width + rest)
        ) << width
    while widths:
        if place_leading(self, prepended(occurrence, lowest_bit(widths)), leading - 1, trailing, origin):
            return 1
        widths &= widths - 1
    return 0


cdef inline int place_trailing(Collector self, Occurrence occurrence, int trailing, uint32_t origin) except -1 nogil:
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    if not trailing:
        if self.loose or is_phrase(text, occurrence.start, occurrence.width):
            return add_instances(self, occurrence, origin)
        return 0
    cdef uint64_t widths = phrases_at(text, end_of(occurrence))
    widths &= low_bits(self.limits.max_span - occurrence.width)
    if self.one_rule_each:
        widths &= phrases_at(text, occurrence.start) >> occurrence.width
    while widths:
        if place_trailing(self, appended(occurrence, lowest_bit(widths) + 1), trailing - 1, origin):
            return 1
        widths &= widths - 1
    return 0


cdef inline int add_instances(Collector self, Occurrence occurrence, uint32_t origin) except -1 nogil:
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    cdef Span tight = project(self, occurrence), span = tight
    if self.aligned_words < self.limits.min_aligned:
        return self.one_rule_each
    if self.loose and (tight.low > tight.high or not trims_to_phrase(text, occurrence)):
        return 0
    while span.high - span.low < self.limits.max_span:
        self.keyed.push_back(Keyed(spell_target(self, text, span), self.instances.size()))
        self.instances.push_back(Instance(occurrence, span, origin, 0))
        if not self.only_counting:
            self.instances.back().links_key = link(self, occurrence)
        if not self.loose:
            break
        if span.high - span.low + 1 < self.limits.max_span and is_unaligned_target(text, span.high + 1):
            span.high += 1
        elif is_unaligned_target(text, span.low - 1):
            span = Span(span.low - 1, tight.high)
        else:
            break
    return self.one_rule_each


cdef inline bint is_unaligned_target(const AlignedText* text, int32_t position) noexcept nogil:
    return text.target[position] != BOUNDARY and not is_linked_target(text, position)


cdef inline bint trims_to_phrase(const AlignedText* text, Occurrence occurrence) noexcept nogil:
    cdef int32_t first = occurrence.start, last = first + occurrence.width - 1
    while text.projections[first].high < 0:
        first += 1
    while text.projections[last].high < 0:
        last -= 1
    return is_phrase(text, first, last - first + 1)
