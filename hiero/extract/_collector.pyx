"""From the occurrences of a source side to its counted rules; see _collector.pxd."""

cimport cython
from libcpp.algorithm cimport sort

from hiero._core.arrays cimport prefetch
from hiero.extract._batch cimport CountedRule, SourceSide
from hiero.extract._describing cimport add_labellings, describe, prefetch_scores, write_links
from hiero.extract._placing cimport place_leading
from hiero.extract._text cimport GAP, edge_bit, end_of, limits_of, most_edge_gaps, score_address, view_text

cdef enum:
    EDGE_REACH = 5  # words that a gap at an edge usually has at most
    BLOCK = 32  # occurrences whose memory is fetched together


@cython.final
cdef class Collector:
    """For one thread. The caller keeps the bitexts alive."""

    def __init__(self, bitexts, settings, bint only_counting=False):
        for segment, bitext in enumerate(bitexts):
            self.texts[segment] = view_text(bitext)
        self.limits, self.only_counting, self.batch = limits_of(settings), only_counting, Batch()

    cdef int collect(
        self, const Pattern* core, const vector[Occurrence]& occurrences, uint64_t edges, float scale
    ) except -1 nogil:
        """Add to the batch the rules of the core with each of the set of `edges`."""
        cdef int spare = min(self.limits.max_gaps - core.gaps, self.limits.max_symbols - core.length)
        cdef int leading, trailing
        # Added pairs come last, and their rules are kept however rare.
        cdef int count = occurrences.size()
        if 0 < count < self.limits.gap_count and not (occurrences[count - 1].segment or self.only_counting):
            spare = min(spare, 1 - core.gaps)
        prefetch_around(self, occurrences, 0)
        for leading in range(min(spare, most_edge_gaps(&self.limits)) + 1):
            for trailing in range(min(spare - leading, most_edge_gaps(&self.limits)) + 1):
                if edges & edge_bit(leading, trailing):
                    self.find_instances(core, occurrences, leading, trailing)
                    if not self.keyed.empty():
                        count_candidates(self)
                        if not self.only_counting:
                            add_rules(self, edge_bit(leading, trailing), occurrences.size(), scale)
        return 0

    cdef int find_instances(
        self, const Pattern* core, const vector[Occurrence]& occurrences, int leading, int trailing
    ) except -1 nogil:
        cdef size_t i
        cdef int place
        self.pattern.length, self.pattern.gaps = leading + core.length + trailing, leading + core.gaps + trailing
        for place in range(-leading, core.length + trailing):
            self.pattern.symbols[leading + place] = core.symbols[place] if 0 <= place < core.length else GAP
        self.loose = self.limits.loose and (self.limits.loose_beside_gaps or not (leading or trailing))
        # Widening the edge gap of a tight rule can only give the same rule again, though under other labels.
        cdef bint labelling = self.texts[0].span_labels != NULL and not self.only_counting
        self.one_rule_each = not (self.loose or self.limits.adjacent_gaps or labelling)
        self.instances.clear()
        self.keyed.clear()
        for i in range(occurrences.size()):
            if i and i % BLOCK == 0:
                prefetch_around(self, occurrences, i)
            place_leading(self, occurrences[i], leading, trailing, i)
        return 0


cdef void prefetch_around(Collector self, const vector[Occurrence]& occurrences, size_t first) noexcept nogil:
    """For a block of occurrences: their links, and then the target words that those lead to."""
    cdef const Occurrence* end = occurrences.const_data() + min(first + BLOCK, occurrences.size())
    cdef const Occurrence* each = occurrences.const_data() + first
    cdef const AlignedText* text
    cdef int32_t linked
    while each < end:
        text = &self.texts[each.segment]
        prefetch(text.projections + each.start - EDGE_REACH)
        prefetch(text.projections + each.start)
        prefetch(text.projections + end_of(each[0]) + EDGE_REACH)
        each += 1
    each = occurrences.const_data() + first
    while each < end:
        text = &self.texts[each.segment]
        linked = max(text.projections[each.start].high, text.projections[end_of(each[0]) - 1].high, <int32_t>MAX_SPAN)
        prefetch(text.target + linked - EDGE_REACH)
        prefetch(text.target + linked + EDGE_REACH)
        prefetch(text.linked_targets + (linked >> 3))
        if occurrences.size() <= BLOCK:  # so few that most will stand for a rule
            prefetch(score_address(text.source_scores, each.start))
            prefetch(score_address(text.target_scores, linked))
        each += 1


cdef int count_candidates(Collector self) except -1 nogil:
    cdef Candidate candidate
    cdef const Instance* instance
    cdef uint32_t at = 0, origin
    if self.keyed.size() > 1:
        sort(self.keyed.begin(), self.keyed.end())
    self.candidates.clear()
    while at < self.keyed.size():
        candidate, origin = Candidate(at, at, 0, False), <uint32_t>-1
        while at < self.keyed.size() and self.keyed[at].first == self.keyed[candidate.first].first:
            instance = &self.instances[self.keyed[at].second]
            candidate.count += instance.origin != origin
            candidate.added |= instance.occurrence.segment
            origin = instance.origin
            at += 1
        candidate.end = at
        if self.only_counting:
            self.batch.target_keys.push_back(self.keyed[candidate.first].first)
            self.batch.counts.push_back(candidate.count)
        else:
            self.candidates.push_back(candidate)
    return 0


cdef int add_rules(Collector self, uint64_t edge, int32_t occurrences, float scale) except -1 nogil:
    """Keep the candidates from added pairs, then the most frequent; of those that tie, the best by lexical weight."""
    cdef size_t targets = self.candidates.size(), kept, i
    cdef size_t most = self.limits.gap_targets if self.pattern.gaps else self.limits.max_targets
    cdef int32_t commonest = 0
    cdef SourceSide source = SourceSide(
        start=self.batch.symbols.size(), first_rule=self.batch.rules.size(), end_rule=0, edge=edge,
        length=self.pattern.length, gaps=self.pattern.gaps,
        occurrences=occurrences, count=0, targets=targets, scale=scale,
    )
    cdef CountedRule rule
    cdef double last_rank
    cdef int32_t least = self.limits.gap_count if self.pattern.gaps > (occurrences == 1) else 1
    self.ranking.clear()
    for i in range(targets):
        source.count += self.candidates[i].count
        commonest = max(commonest, self.candidates[i].count)
    for i in range(targets):
        if self.candidates[i].added or self.candidates[i].count >= max(self.limits.least_share * commonest, least):
            prefetch_scores(self, &self.instances[self.keyed[self.candidates[i].first].second])
            self.ranking.push_back(
                pair[double, uint32_t](-<double>self.candidates[i].count - self.candidates[i].added * 2.0 ** 31, i)
            )
    kept = self.ranking.size()
    if kept > 1:
        sort(self.ranking.begin(), self.ranking.end())
    if 0 < most < kept:
        kept = most
        last_rank = self.ranking[kept - 1].first
        for i in range(self.ranking.size()):
            if self.ranking[i].first == last_rank:
                describe(self, self.candidates[self.ranking[i].second], &rule)
                self.ranking[i].first -= 0.5 / (1 - rule.source_score - rule.target_score)
        sort(self.ranking.begin(), self.ranking.end())
    self.batch.symbols.insert(self.batch.symbols.end(), &self.pattern.symbols[0], &self.pattern.symbols[source.length])
    for i in range(kept):
        describe(self, self.candidates[self.ranking[i].second], &rule)
        rule.source, rule.start = self.batch.sources.size(), self.batch.symbols.size()
        self.batch.symbols.insert(self.batch.symbols.end(), &self.target[0], &self.target[rule.length])
        rule.links_start = self.batch.links.size()
        write_links(self.links, self.link_count, &self.batch.links)
        rule.links_size = self.batch.links.size() - rule.links_start
        self.batch.rules.push_back(rule)
        if self.texts[0].span_labels:
            add_labellings(self, self.candidates[self.ranking[i].second])
    source.end_rule = self.batch.rules.size()
    self.batch.sources.push_back(source)
    return 0
