"""The rules that one input can use: its source sides are grown a symbol at a time, for as long as they occur."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.extract._collector cimport Collector, next_key
from hiero.extract._guide cimport Guide, Matches, Step, all_of, take_word
from hiero.extract._sampling cimport Sampler
from hiero.extract._text cimport GAP, Occurrence, Pattern, pop_symbol, push_symbol, takes_inner_gap


@cython.final
cdef class Lookup:
    """For one thread and one input. Only the first of the segments, that of the training text, is sampled."""
    cdef list segments
    cdef Collector collector
    cdef Sampler trained, added
    cdef Guide guide
    cdef Pattern pattern
    cdef vector[Occurrence] occurrences
    cdef vector[vector[Step]] steps  # by the pattern's length

    def __init__(self, segments, settings, words):
        self.segments = list(segments)
        self.collector = Collector([segment.bitext for segment in segments], settings)
        self.trained = Sampler(self.collector, 0, segments[0].suffixes, settings.sample, words)
        self.added = Sampler(self.collector, 1, segments[1].suffixes, 0, words)
        self.steps.resize(settings.max_symbols)

    def rules(self, Guide guide):
        self.guide = guide
        with nogil:
            self.add_words(all_of(&guide.first_words))
        return self.collector.batch

    def places(self, source, target):
        """The segment and the source position of each occurrence of a rule that is within the limits."""
        cdef uint64_t key = 0
        words = [place for place, symbol in enumerate(source) if symbol != GAP]
        cdef int leading = words[0], trailing = len(source) - 1 - max(words)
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

    cdef double find(self) except -1 nogil:
        self.occurrences.clear()
        cdef double scale = self.trained.find(&self.pattern, &self.occurrences)
        self.added.find(&self.pattern, &self.occurrences)
        return scale

    cdef int add_words(self, Matches rest) except -1 nogil:
        cdef int32_t word
        cdef Matches matches
        cdef double scale
        while rest.first < rest.end:
            word = rest.first.first
            matches = take_word(&rest, word)
            push_symbol(&self.pattern, word)
            scale = self.find()
            if not self.occurrences.empty():
                self.collector.collect(&self.pattern, self.occurrences, self.guide.edges(matches), scale)
                self.lengthen(matches)
            pop_symbol(&self.pattern)
        return 0

    cdef int lengthen(self, Matches matches) except -1 nogil:
        if self.pattern.length == self.collector.limits.max_symbols:
            return 0
        cdef vector[Step]* steps = &self.steps[self.pattern.length]
        self.guide.over_word(matches, steps)
        self.add_words(all_of(steps))
        if takes_inner_gap(&self.pattern, &self.collector.limits):
            self.guide.over_gap(matches, steps)
            push_symbol(&self.pattern, GAP)
            self.lengthen(all_of(steps))
            pop_symbol(&self.pattern)
        return 0
