# The one kernel of extraction: from the occurrences of a source side to its counted rules.
#
# It is given a *core*, a source side that begins and ends with a word, and adds the gaps at the edges itself.
# A rule counts once for each occurrence of its core that yields it.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from hiero.extract._batch cimport Batch, Labelling
from hiero.extract._text cimport MAX_GAPS, MAX_SPAN, AlignedText, Limits, Occurrence, Pattern

cdef struct Span:
    int32_t low
    int32_t high

cdef struct Link:  # between places in a rule's sides
    uint8_t source
    uint8_t target

cdef struct Instance:  # one place where a rule is found
    Occurrence occurrence  # with the edge gaps
    Span target
    uint32_t origin  # which occurrence of the core
    uint32_t links_key

cdef struct Candidate:  # a run of `keyed`
    uint32_t first
    uint32_t end
    int32_t count
    bint added

ctypedef pair[uint64_t, uint32_t] Keyed


cdef class Collector:
    cdef readonly Batch batch
    cdef AlignedText texts[2]
    cdef Limits limits
    cdef bint only_counting
    cdef Pattern pattern
    cdef bint loose, one_rule_each  # of that pattern
    cdef vector[Instance] instances
    cdef vector[Keyed] keyed  # the instances, by target side
    cdef vector[Keyed] votes
    cdef vector[Candidate] candidates
    cdef vector[pair[double, uint32_t]] ranking
    cdef vector[Labelling] labellings  # of one rule's instances
    # The instance last looked at:
    cdef Span gap_spans[MAX_GAPS]
    cdef int aligned_words, target_length
    cdef int32_t target[MAX_SPAN]
    cdef int32_t target_positions[MAX_SPAN]  # by place in the target side
    cdef uint8_t target_places[MAX_SPAN]  # by position, modulo MAX_SPAN
    cdef int link_count
    cdef Link links[MAX_SPAN * MAX_SPAN]

    cdef int collect(
        self, const Pattern* core, const vector[Occurrence]& occurrences, uint64_t edges, float scale
    ) except -1 nogil
    cdef int find_instances(
        self, const Pattern* core, const vector[Occurrence]& occurrences, int leading, int trailing
    ) except -1 nogil


cdef inline uint64_t next_key(uint64_t key, int32_t symbol) noexcept nogil:
    """Extend the key of a side or of links, which starts at 0, by one symbol. It is cheaper than `hash_next`."""
    key = (key + <uint32_t>symbol + 0x100000000ULL) * 0xD6E8FEB86659FD93ULL
    return key ^ (key >> 32)
