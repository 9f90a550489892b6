# Reading one instance of a rule out of the aligned text: its target span, its target side and its links.
#
# Each step leaves its result in the Collector, for the next.

from libc.stdint cimport INT32_MAX, int32_t, uint32_t, uint64_t

from hiero._core.arrays cimport lowest_bit
from hiero.extract._collector cimport Collector, Link, Span, next_key
from hiero.extract._text cimport GAP, MAX_SPAN, AlignedText, Occurrence, Projection, are_linked, low_of


cdef inline Span project(Collector self, Occurrence occurrence) noexcept nogil:
    """The target span of the whole; also set `gap_spans` and `aligned_words`."""
    cdef const Projection* words = self.texts[occurrence.segment].projections + occurrence.start
    cdef Span whole = Span(INT32_MAX, -1), part
    cdef int at = 0, gaps = 0, aligned = 0
    cdef int32_t symbol
    for symbol in self.pattern.symbols[:self.pattern.length]:
        part = Span(low_of(words[at]), words[at].high)
        if symbol == GAP:
            while not (occurrence.ends >> at) & 1:
                at += 1
                part = Span(min(part.low, low_of(words[at])), max(part.high, words[at].high))
            self.gap_spans[gaps] = part
            gaps += 1
        else:
            aligned += part.high >= 0
        whole = Span(min(whole.low, part.low), max(whole.high, part.high))
        at += 1
    self.aligned_words = aligned
    return whole


cdef inline uint64_t spell_target(Collector self, const AlignedText* text, Span span) noexcept nogil:
    """Set `target` and its places for the occurrence last projected, and return the target's key."""
    cdef uint64_t key = 0
    cdef int32_t at = span.low, last, symbol
    cdef int length = 0, gap
    while at <= span.high:
        symbol, last = text.target[at], at
        for gap in range(self.pattern.gaps):
            symbol = ~gap if self.gap_spans[gap].low == at else symbol
            last = self.gap_spans[gap].high if self.gap_spans[gap].low == at else last
        self.target[length], self.target_positions[length] = symbol, at
        self.target_places[at & (MAX_SPAN - 1)] = length
        key = next_key(key, symbol)
        length += 1
        at = last + 1
    self.target_length = length
    return key


cdef inline uint32_t link(Collector self, Occurrence occurrence) noexcept nogil:
    """Set `links` for the occurrence last spelt, and return their key."""
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    cdef uint64_t ends = occurrence.ends, key = 0
    cdef int32_t place, position, linked, low, high, count = 0
    for place in range(self.pattern.length):
        position = occurrence.start + lowest_bit(ends)
        ends &= ends - 1
        if self.pattern.symbols[place] != GAP:
            low, high = low_of(text.projections[position]), text.projections[position].high
            for linked in range(low, high + 1):
                if linked == low or linked == high or are_linked(text, position, linked):
                    self.links[count] = Link(place, self.target_places[linked & (MAX_SPAN - 1)])
                    key = next_key(key, place * MAX_SPAN + self.links[count].target)
                    count += 1
    self.link_count = count
    return key
