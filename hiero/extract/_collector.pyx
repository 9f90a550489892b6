"""From the occurrences of a source side to its counted rules; see _collector.pxd."""

cimport cython
from libc.stdint cimport INT32_MAX
from libcpp.algorithm cimport sort
from libcpp.string cimport string

from hiero._core.arrays cimport lowest_bit, prefetch
from hiero.extract._batch cimport CountedRule, Labelling, SourceSide
from hiero.extract._labellings cimport add_commonest
from hiero.extract._text cimport (
    BOUNDARY,
    GAP,
    MAX_GAPS,
    MAX_SPAN,
    Projection,
    appended,
    edge_bit,
    end_of,
    is_phrase,
    limits_of,
    low_bits,
    most_edge_gaps,
    prepended,
    view_text,
)

cdef enum:
    AHEAD = 6  # occurrences between one prefetch and the next, which depends on it


@cython.final
cdef class Collector:
    """For one thread. The caller keeps the bitexts alive."""

    def __init__(self, bitexts, settings, bint only_counting=False):
        for segment, bitext in enumerate(bitexts):
            self.texts[segment] = view_text(bitext)
        self.limits, self.only_counting, self.batch = limits_of(settings), only_counting, Batch()
        # Widening the edge gap of a tight rule can only give the same rule again, though under other labels.
        labelling = self.texts[0].span_labels != NULL and not only_counting
        self.one_rule_each = not (settings.loose or settings.adjacent_gaps or labelling)

    cdef int collect(
        self, const Pattern* core, const vector[Occurrence]& occurrences, uint64_t edges, float scale
    ) except -1 nogil:
        """Add to the batch the rules of the core with each of the set of `edges`."""
        cdef int spare = min(self.limits.max_gaps - core.gaps, self.limits.max_symbols - core.length)
        cdef int leading, trailing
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
        cdef const Occurrence* later
        cdef const AlignedText* text
        self.pattern.length, self.pattern.gaps = leading + core.length + trailing, leading + core.gaps + trailing
        for place in range(-leading, core.length + trailing):
            self.pattern.symbols[leading + place] = core.symbols[place] if 0 <= place < core.length else GAP
        self.instances.clear()
        self.keyed.clear()
        for i in range(occurrences.size()):
            if i + 2 * AHEAD < occurrences.size():
                later = &occurrences[i + 2 * AHEAD]
                text = &self.texts[later.segment]
                prefetch(text.projections + later.start - 4 * leading)
                prefetch(text.projections + later.start)
                prefetch(text.projections + end_of(later[0]) - 1 + trailing)
                later = &occurrences[i + AHEAD]
                text = &self.texts[later.segment]
                prefetch(text.target + text.projections[later.start].high)
            place_leading(self, occurrences[i], leading, trailing, i)
        return 0


cdef int place_leading(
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


cdef int place_trailing(Collector self, Occurrence occurrence, int trailing, uint32_t origin) except -1 nogil:
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    if not trailing:
        if self.limits.loose or is_phrase(text, occurrence.start, occurrence.width):
            return add_instances(self, occurrence, origin)
        return 0
    cdef uint64_t widths = text.projections[end_of(occurrence)].phrases
    widths &= low_bits(self.limits.max_span - occurrence.width)
    if self.one_rule_each:
        widths &= text.projections[occurrence.start].phrases >> occurrence.width
    while widths:
        if place_trailing(self, appended(occurrence, lowest_bit(widths) + 1), trailing - 1, origin):
            return 1
        widths &= widths - 1
    return 0


cdef int add_instances(Collector self, Occurrence occurrence, uint32_t origin) except -1 nogil:
    cdef const AlignedText* text = &self.texts[occurrence.segment]
    cdef Span tight = project(self, occurrence), span = tight
    if self.aligned_words < self.limits.min_aligned:
        return self.one_rule_each
    if self.limits.loose and (tight.low > tight.high or not trims_to_phrase(text, occurrence)):
        return 0
    while span.high - span.low < self.limits.max_span:
        self.keyed.push_back(Keyed(spell_target(self, text, span), self.instances.size()))
        self.instances.push_back(Instance(occurrence, span, origin, 0))
        if not self.only_counting:
            self.instances.back().links_key = link(self, occurrence)
        if not self.limits.loose:
            break
        if span.high - span.low + 1 < self.limits.max_span and is_unaligned_target(text, span.high + 1):
            span.high += 1
        elif is_unaligned_target(text, span.low - 1):
            span = Span(span.low - 1, tight.high)
        else:
            break
    return self.one_rule_each


cdef inline bint is_unaligned_target(const AlignedText* text, int32_t position) noexcept nogil:
    return text.target[position] != BOUNDARY and text.link_starts[position] == text.link_starts[position + 1]


cdef bint trims_to_phrase(const AlignedText* text, Occurrence occurrence) noexcept nogil:
    cdef int32_t first = occurrence.start, last = first + occurrence.width - 1
    while text.projections[first].high < 0:
        first += 1
    while text.projections[last].high < 0:
        last -= 1
    return is_phrase(text, first, last - first + 1)


cdef inline Span project(Collector self, Occurrence occurrence) noexcept nogil:
    """The target span of the whole; also set `gap_spans` and `aligned_words`."""
    cdef const Projection* words = self.texts[occurrence.segment].projections + occurrence.start
    cdef Span whole = Span(INT32_MAX, -1), part
    cdef int at = 0, gaps = 0, aligned = 0
    cdef int32_t symbol
    for symbol in self.pattern.symbols[:self.pattern.length]:
        part = Span(words[at].low, words[at].high)
        if symbol == GAP:
            while not (occurrence.ends >> at) & 1:
                at += 1
                part = Span(min(part.low, words[at].low), max(part.high, words[at].high))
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
            low, high = text.projections[position].low, text.projections[position].high
            for linked in range(low, high + 1):
                if linked == low or linked == high or are_linked(text, position, linked):
                    self.links[count] = Link(place, self.target_places[linked & (MAX_SPAN - 1)])
                    key = next_key(key, place * MAX_SPAN + self.links[count].target)
                    count += 1
    self.link_count = count
    return key


cdef bint are_linked(const AlignedText* text, int32_t source, int32_t target) noexcept nogil:
    cdef int32_t linked
    for linked in text.links[text.link_starts[target]:text.link_starts[target + 1]]:
        if linked == source:
            return True
    return False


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
    cdef size_t targets = self.candidates.size(), kept = targets, i
    cdef SourceSide source = SourceSide(
        start=self.batch.symbols.size(), first_rule=self.batch.rules.size(), end_rule=0, edge=edge,
        length=self.pattern.length, gaps=self.pattern.gaps,
        occurrences=occurrences, count=0, targets=targets, scale=scale,
    )
    cdef CountedRule rule
    cdef double last_rank
    self.ranking.clear()
    for i in range(targets):
        source.count += self.candidates[i].count
        prefetch_scores(self, &self.instances[self.keyed[self.candidates[i].first].second])
        self.ranking.push_back(
            pair[double, uint32_t](-<double>self.candidates[i].count - self.candidates[i].added * 2.0 ** 31, i)
        )
    if targets > 1:
        sort(self.ranking.begin(), self.ranking.end())
    if 0 < <size_t>self.limits.max_targets < targets:
        kept = self.limits.max_targets
        last_rank = self.ranking[kept - 1].first
        for i in range(targets):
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


cdef int add_labellings(Collector self, Candidate candidate) except -1 nogil:
    cdef const Instance* instance
    cdef Labelling labelling
    cdef uint32_t at
    cdef int gap
    self.labellings.clear()
    for at in range(candidate.first, candidate.end):
        instance = &self.instances[self.keyed[at].second]
        project(self, instance.occurrence)
        labelling.labels[0], labelling.score = label_of(self, instance.target), 0
        for gap in range(<int>MAX_GAPS):
            labelling.labels[gap + 1] = label_of(self, self.gap_spans[gap]) if gap < self.pattern.gaps else 0
        self.labellings.push_back(labelling)
    return add_commonest(&self.labellings, self.limits.max_labellings, self.batch)


cdef inline int32_t label_of(Collector self, Span span) noexcept nogil:
    return self.texts[0].span_labels[<size_t>span.low * self.limits.max_span + (span.high - span.low)]


cdef inline void prefetch_scores(Collector self, const Instance* instance) noexcept nogil:
    prefetch(self.texts[instance.occurrence.segment].source_scores + instance.occurrence.start)
    prefetch(self.texts[instance.occurrence.segment].target_scores + instance.target.low)


cdef int describe(Collector self, Candidate candidate, CountedRule* rule) except -1 nogil:
    """Fill in the rule, under its most frequent alignment. Its target and links are left as the last looked at."""
    cdef const Instance* instance = &self.instances[commonest_alignment(self, candidate)]
    cdef const AlignedText* text = &self.texts[instance.occurrence.segment]
    cdef uint64_t ends = instance.occurrence.ends, linked = 0
    cdef int place, gaps = 0
    project(self, instance.occurrence)
    spell_target(self, text, instance.target)
    link(self, instance.occurrence)
    for place in range(self.link_count):
        linked |= 1ULL << self.links[place].target
    rule.target_key, rule.count, rule.added = self.keyed[candidate.first].first, candidate.count, candidate.added
    rule.length = self.target_length
    rule.unaligned_source = self.pattern.length - self.pattern.gaps - self.aligned_words
    rule.source_score = rule.target_score = rule.unaligned_target = rule.swapped = 0
    for place in range(self.pattern.length):
        if self.pattern.symbols[place] != GAP:
            rule.source_score += text.source_scores[instance.occurrence.start + lowest_bit(ends)]
        ends &= ends - 1
    for place in range(self.target_length):
        if self.target[place] >= 0:
            rule.target_score += text.target_scores[self.target_positions[place]]
            rule.unaligned_target += not (linked >> place) & 1
        else:
            rule.swapped |= ~self.target[place] != gaps
            gaps += 1
    return 0


cdef int commonest_alignment(Collector self, Candidate candidate) except -1 nogil:
    """An instance that has it. A tie goes by the links' key, so the order of the occurrences does not matter."""
    cdef uint32_t best = self.keyed[candidate.first].second, at, run = 0, longest = 0, agreeing = 0
    for at in range(candidate.first, candidate.end):
        agreeing += self.instances[self.keyed[at].second].links_key == self.instances[best].links_key
    if 2 * agreeing > candidate.end - candidate.first:
        return best
    self.votes.clear()
    for at in range(candidate.first, candidate.end):
        self.votes.push_back(Keyed(self.instances[self.keyed[at].second].links_key, self.keyed[at].second))
    sort(self.votes.begin(), self.votes.end())
    for at in range(self.votes.size()):
        run = run + 1 if at and self.votes[at].first == self.votes[at - 1].first else 1
        if run > longest:
            best, longest = self.votes[at].second, run
    return best


cdef int write_links(const Link* links, int count, string* text) except -1 nogil:
    cdef int i
    for i in range(count):
        if i:
            text.push_back(c' ')
        write_place(links[i].source, text)
        text.push_back(c'-')
        write_place(links[i].target, text)
    return 0


cdef inline int write_place(int place, string* text) except -1 nogil:
    if place >= 10:
        text.push_back(c'0' + place // 10)
    text.push_back(c'0' + place % 10)
    return 0
