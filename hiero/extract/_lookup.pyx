"""The rules that one input can use: its source sides are grown a symbol at a time, for as long as they occur."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport prefetch
from hiero._core.table cimport Slot, Table, table_claim, table_find, table_prefetch, table_reset
from hiero.extract._building cimport RuleWriter
from hiero.extract._collector cimport Collector, next_key
from hiero.extract._guide cimport Guide, Matches, Step, all_of, take_word
from hiero.extract._records cimport (
    Arena, Cell, CoreHeader, SideHeader, end_of_core, keep_record, next_side, write_record,
)
from hiero.extract._sampling cimport Sampler
from hiero.extract._scoring cimport Scorer
from hiero.extract._text cimport (
    GAP, Occurrence, Pattern, all_edges, edge_bit, pop_symbol, push_symbol, takes_inner_gap,
)
from hiero.grammar.grammar cimport GrammarBuilder

cdef enum:
    CACHE_BYTES = 60_000_000
    BYTES_PER_CORE = 40  # in the table
    WORTH_CACHING = 20  # occurrences of a core's rarest chunk
    AHEAD = 4  # records that are fetched before they are read

cdef CoreHeader ABSENT  # the record of every core that does not occur

ctypedef const SideHeader* SidePointer

cdef struct Found:
    const CoreHeader* record
    uint64_t edges  # that the input has room for


@cython.final
cdef class _Generation:
    """What a cache holds until it is full. An input that has begun with it keeps it alive."""
    cdef cython.pymutex lock
    cdef Arena arena
    cdef Table records  # by their cores' keys
    cdef size_t size

    def __cinit__(self):
        table_reset(&self.records, 1024)

    cdef const CoreHeader* fetch(self, uint64_t core) noexcept nogil:
        cdef const Slot* slot
        with self.lock:
            slot = table_find(&self.records, core)
            return <const CoreHeader*>slot.value.integer if slot else NULL

    cdef void foresee(self, uint64_t prefix, Matches rest) noexcept nogil:
        """The cores that end with each of these words are about to be fetched."""
        cdef Step step
        with self.lock:
            for step in rest.first[:rest.end - rest.first]:
                table_prefetch(&self.records, next_key(prefix, step.first))

    cdef const CoreHeader* keep(self, uint64_t core, const CoreHeader* record) except NULL nogil:
        with self.lock:
            record = keep_record(&self.arena, record) if record != &ABSENT else record
            table_claim(&self.records, core, <int64_t>record)
            self.size += BYTES_PER_CORE + record.cells * sizeof(Cell)
        return record


@cython.final
cdef class RuleCache:
    """The scored rules of cores made of frequent words, for any number of threads. It is emptied when it is full."""
    cdef _Generation generation
    cdef size_t size

    def __cinit__(self, size_t size=CACHE_BYTES):
        self.generation, self.size = _Generation(), size

    cdef _Generation current(self):
        if self.generation.size > self.size:
            self.generation = _Generation()
        return self.generation


@cython.final
cdef class Lookup:
    """For one thread. Only the first of the segments, that of the training text, is sampled."""
    cdef list segments
    cdef Collector collector
    cdef Sampler trained, added
    cdef Scorer scorer
    cdef RuleWriter writer
    cdef size_t sample, gap_sample

    cdef Guide guide
    cdef _Generation cache
    cdef vector[Found] found
    cdef vector[SidePointer] sides
    cdef Arena uncached
    cdef vector[vector[Step]] steps  # by the pattern's length

    cdef Pattern pattern
    cdef vector[Occurrence] occurrences
    cdef size_t sampled  # those from the training text, which come first
    cdef vector[Cell] record

    def __init__(self, segments, settings, Scorer scorer):
        self.segments, self.scorer = list(segments), scorer
        self.collector = Collector([segment.bitext for segment in segments], settings)
        self.trained = Sampler(self.collector, 0, segments[0].suffixes)
        self.added = Sampler(self.collector, 1, segments[1].suffixes) if len(segments[1].suffixes) else None
        self.writer = RuleWriter(segments[1].source_words, segments[1].target_words)
        self.sample, self.gap_sample = settings.sample, settings.limits_with_gaps[1]
        self.steps.resize(settings.max_symbols)

    def add_rules(self, GrammarBuilder builder, Guide guide, RuleCache cache):
        """To an empty builder."""
        self.guide, self.cache = guide, cache.current()
        self.writer.begin(builder)
        with nogil:
            self.begin(guide.arc_words)
            self.add_words(0, all_of(&guide.first_words))
            self.write_found()
        self.cache = None

    def places(self, source, target):
        """The segment and the source position of each occurrence of a rule that is within the limits."""
        cdef uint64_t key = 0
        words = [place for place, symbol in enumerate(source) if symbol != GAP]
        cdef int leading = words[0], trailing = len(source) - 1 - max(words)
        self.begin(source)
        for symbol in source[leading:len(source) - trailing]:
            push_symbol(&self.pattern, symbol)
        for symbol in target:
            key = next_key(key, symbol)
        with nogil:
            self.find()
            self.collector.find_instances(&self.pattern, self.occurrences, leading, trailing)
        places = []
        for keyed in self.collector.keyed:
            if keyed.first == key:
                occurrence = self.collector.instances[keyed.second].occurrence
                places.append((occurrence.segment, occurrence.start))
        return places

    cdef int begin(self, const vector[int32_t]& words) except -1 nogil:
        self.pattern.length = self.pattern.gaps = 0
        self.found.clear()
        self.uncached.resize(1)
        self.uncached[0].clear()
        self.trained.begin(words)
        return 0 if self.added is None else self.added.begin(words)

    cdef double find(self) except -1 nogil:
        self.occurrences.clear()
        cdef size_t sample = self.gap_sample if self.pattern.gaps else self.sample
        cdef double scale = self.trained.find(&self.pattern, sample, &self.occurrences)
        self.sampled = self.occurrences.size()
        if self.added is not None:
            self.added.find(&self.pattern, 0, &self.occurrences)
        return scale

    cdef int collect(self, uint64_t edges, double scale) except -1 nogil:
        """A core without gaps has the larger sample, of which the first part serves where gaps are put at its edges."""
        self.collector.batch.clear()
        if not self.pattern.gaps and self.gap_sample != self.sample and self.gap_sample < self.sampled:
            self.collector.collect(&self.pattern, self.occurrences, edges & edge_bit(0, 0), scale)
            self.occurrences.erase(self.occurrences.begin() + self.gap_sample, self.occurrences.begin() + self.sampled)
            edges, scale = edges & ~edge_bit(0, 0), scale * self.sampled / self.gap_sample
        return self.collector.collect(&self.pattern, self.occurrences, edges, scale)

    cdef const CoreHeader* record_of(self, uint64_t core, uint64_t edges) except NULL nogil:
        """The pattern's, with the rules for these edges at least."""
        cdef const CoreHeader* record = self.cache.fetch(core)
        if record:
            return record
        cdef double scale = self.find()
        cdef bint caching = self.trained.rarest_count >= WORTH_CACHING
        if self.occurrences.empty():
            return self.cache.keep(core, &ABSENT) if caching else &ABSENT
        self.collect(all_edges() if caching else edges, scale)
        write_record(self.collector.batch, self.scorer, &self.record)
        record = <const CoreHeader*>self.record.data()
        return self.cache.keep(core, record) if caching else keep_record(&self.uncached, record)

    cdef int add_words(self, uint64_t prefix, Matches rest) except -1 nogil:
        """`prefix` is the key of the pattern so far."""
        cdef int32_t word
        cdef Matches matches
        cdef Found found
        self.cache.foresee(prefix, rest)
        while rest.first < rest.end:
            word = rest.first.first
            matches = take_word(&rest, word)
            push_symbol(&self.pattern, word)
            found.edges = self.guide.edges(matches)
            found.record = self.record_of(next_key(prefix, word), found.edges)
            if found.record != &ABSENT:
                self.found.push_back(found)
                self.lengthen(next_key(prefix, word), matches)
            pop_symbol(&self.pattern)
        return 0

    cdef int lengthen(self, uint64_t prefix, Matches matches) except -1 nogil:
        if self.pattern.length == self.collector.limits.max_symbols:
            return 0
        cdef vector[Step]* steps = &self.steps[self.pattern.length]
        self.guide.over_word(matches, steps)
        self.add_words(prefix, all_of(steps))
        if takes_inner_gap(&self.pattern, &self.collector.limits):
            self.guide.over_gap(matches, steps)
            push_symbol(&self.pattern, GAP)
            self.lengthen(next_key(prefix, GAP), all_of(steps))
            pop_symbol(&self.pattern)
        return 0

    cdef int write_found(self) except -1 nogil:
        cdef const SideHeader* side
        cdef size_t number, rules = 0
        self.sides.clear()
        for number in range(self.found.size()):
            if number + AHEAD < self.found.size():
                _prefetch_start(self.found[number + AHEAD].record)
            side = <const SideHeader*>(self.found[number].record + 1)
            while side < end_of_core(self.found[number].record):
                if side.edge & self.found[number].edges and side.rule_count:
                    self.sides.push_back(side)
                    rules += side.rule_count
                side = next_side(side)
        self.writer.builder.reserve(self.sides.size(), rules)
        for side in self.sides:
            self.writer.add_side(side)
        return 0


cdef inline void _prefetch_start(const void* record) noexcept nogil:
    cdef int line
    for line in range(6):
        prefetch(<const char*>record + 64 * line)
