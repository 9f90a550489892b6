"""Matching source sides against the text to be translated; see _guide.pxd."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libcpp.algorithm cimport sort, unique
from libcpp.queue cimport priority_queue

from hiero.extract._text cimport GAP, Limits, edge_bit, limits_of, most_edge_gaps

cdef enum:
    NODE_SHIFT = 16
    LEADING_SHIFT = 48
    WIDEST = 60000


cdef inline uint32_t node_of(uint64_t match) noexcept nogil:
    return match >> NODE_SHIFT


cdef inline bint same_place(Step one, Step other) noexcept nogil:
    return one.first == other.first and one.second >> NODE_SHIFT == other.second >> NODE_SHIFT


@cython.final
cdef class Guide:
    """Arcs come in the order of their starts. A negative word matches only a gap. A `max_span` of 0 is no limit."""

    def __init__(self, starts, ends, words, settings, max_span=0):
        cdef Limits limits = limits_of(settings)
        cdef int32_t nodes = max(ends, default=0) + 1, node, arc, leading
        for arc, node in enumerate(starts):
            self.arc_starts.resize(node + 1, arc)
        self.arc_starts.resize(nodes + 1, len(starts))
        self.arc_ends, self.arc_words = ends, words
        self.max_span, self.word_width, self.edge_gaps = min(max_span, WIDEST), max_span > 0, most_edge_gaps(&limits)
        self.words_after.resize(nodes)
        cdef vector[int32_t] words_before = vector[int32_t](nodes)
        cdef vector[Step] unstarted
        cdef uint64_t place
        with nogil:
            for node in reversed(range(nodes)):
                for arc in range(self.arc_starts[node], self.arc_starts[node + 1]):
                    self.words_after[node] = max(self.words_after[node], self.words_after[self.arc_ends[arc]] + 1)
            for node in range(nodes):
                for arc in range(self.arc_starts[node], self.arc_starts[node + 1]):
                    words_before[self.arc_ends[arc]] = max(words_before[self.arc_ends[arc]], words_before[node] + 1)
                for leading in range(min(words_before[node], self.edge_gaps) + 1):
                    place = <uint64_t>leading << LEADING_SHIFT | <uint64_t>node << NODE_SHIFT
                    unstarted.push_back(Step(GAP, place + leading * self.word_width))
            self.over_word(all_of(&unstarted), &self.first_words)

    cdef int over_word(self, Matches matches, vector[Step]* steps) except -1 nogil:
        """Take each match over each word that follows it."""
        cdef Step step
        cdef int32_t arc
        steps.clear()
        for step in matches.first[:matches.end - matches.first]:
            if has_room(self, step.second, 1):
                for arc in range(self.arc_starts[node_of(step.second)], self.arc_starts[node_of(step.second) + 1]):
                    if self.arc_words[arc] >= 0:
                        steps.push_back(Step(self.arc_words[arc], follow(self, step.second, arc)))
        sort(steps.begin(), steps.end())
        steps.erase(unique(steps.begin(), steps.end(), same_place), steps.end())
        return 0

    cdef int over_gap(self, Matches matches, vector[Step]* steps) except -1 nogil:
        """Take each match over one word or more."""
        cdef priority_queue[uint64_t] reached  # complemented, so that the earliest comes first
        cdef Step step
        steps.clear()
        for step in matches.first[:matches.end - matches.first]:
            push_following(self, step.second, &reached)
        while not reached.empty():
            step = Step(GAP, ~reached.top())
            reached.pop()
            if steps.empty() or not same_place(steps.back(), step):
                steps.push_back(step)
                push_following(self, step.second, &reached)
        return 0

    cdef uint64_t edges(self, Matches matches) noexcept nogil:
        """The set of edge gaps that some match has room for."""
        cdef uint64_t edges = 0
        cdef Step step
        cdef int trailing
        for step in matches.first[:matches.end - matches.first]:
            for trailing in range(self.edge_gaps + 1):
                if has_room(self, step.second, trailing):
                    edges |= edge_bit(step.second >> LEADING_SHIFT, trailing)
        return edges


cdef inline bint has_room(Guide guide, uint64_t match, int words) noexcept nogil:
    return words <= guide.words_after[node_of(match)] and <uint16_t>match + words * guide.word_width <= guide.max_span


cdef inline uint64_t follow(Guide guide, uint64_t match, int32_t arc) noexcept nogil:
    return match + (<uint64_t>(guide.arc_ends[arc] - node_of(match)) << NODE_SHIFT) + guide.word_width


cdef inline int push_following(Guide guide, uint64_t match, priority_queue[uint64_t]* reached) except -1 nogil:
    cdef int32_t arc
    if has_room(guide, match, 1):
        for arc in range(guide.arc_starts[node_of(match)], guide.arc_starts[node_of(match) + 1]):
            reached.push(~follow(guide, match, arc))
    return 0
