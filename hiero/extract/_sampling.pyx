"""Finding a source side in a suffix array; see _sampling.pxd."""

cimport cython
from libc.string cimport memset
from libcpp.numeric cimport gcd

from hiero._core.arrays cimport address, prefetch
from hiero._core.table cimport Slot, Value, hash_next, pair_key, table_claim, table_reset
from hiero.extract._collector cimport Collector
from hiero.extract._text cimport GAP, appended, end_of, is_phrase, low_bits, prepended

import numpy as np

cdef enum:
    VISITS_PER_SAMPLE = 10  # a pattern that is rarer than this beside its rarest chunk gets a smaller sample
    WORTH_REMEMBERING = 64  # occurrences to search among
    MOST_STRETCHES = 100_000
    BLOCK = 64  # visits whose memory is fetched together

cdef double GOLDEN_RATIO = 0.6180339887498949


@cython.final
cdef class Sampler:
    """For one thread. The caller keeps the collector and the suffixes alive."""

    def __init__(self, Collector collector, short segment, suffixes):
        self.text, self.limits, self.segment = &collector.texts[segment], &collector.limits, segment
        self.chunks.resize(1)
        self.chunks[0].suffixes, self.chunks[0].count = <const int32_t*>address(suffixes, np.int32), len(suffixes)

    cdef int begin(self, const vector[int32_t]& words) except -1 nogil:
        """The patterns to come are made of these words."""
        cdef size_t place, count = 0
        memset(self.marks, 0, MARKS)
        for place in range(words.size()):
            if not self.marks[words[place] & (MARKS - 1)]:
                self.marks[words[place] & (MARKS - 1)] = 1 + count % 63
                count += 1
        self.marks[GAP & (MARKS - 1)] = 0
        self.chunks.resize(1)
        if not 0 < self.stretches.size < MOST_STRETCHES:
            table_reset(&self.stretches, 256)
        return table_reset(&self.chunk_numbers, 256)

    cdef double find(self, const Pattern* pattern, size_t sample, vector[Occurrence]* found) except -1 nogil:
        """Add occurrences of a pattern that begins and ends with a word. Return how many each one stands for.

        A `sample` of 0 finds every occurrence.
        """
        cdef int place, number = 0, rarest = 0, rarest_end = 0
        for place in range(pattern.length):
            number = 0 if pattern.symbols[place] == GAP else longer_chunk(self, number, pattern.symbols[place])
            if number and (place + 1 == pattern.length or pattern.symbols[place + 1] == GAP):
                if not rarest or self.chunks[number].count < self.chunks[rarest].count:
                    rarest, rarest_end = number, place + 1
        cdef Chunk* chunk = &self.chunks[rarest]
        cdef int rarest_start = rarest_end - chunk.length
        cdef uint64_t before = marks_of(self, pattern.symbols, rarest_start)
        cdef uint64_t after = marks_of(self, pattern.symbols + rarest_end, pattern.length - rarest_end)
        cdef size_t most = min(chunk.count, sample * VISITS_PER_SAMPLE) if sample else chunk.count
        cdef size_t visits = 0, earlier = found.size(), block_end, hit
        cdef size_t hits[BLOCK]
        cdef int count
        self.pattern, self.found, self.rarest_count = pattern, found, chunk.count
        if not pattern.gaps:
            return take_sample(self, chunk, sample or chunk.count)
        while visits < most:
            block_end = min(visits + BLOCK, most)
            if chunk.surroundings.size() < block_end:
                look_around(self, chunk, block_end)
            count = 0
            while visits < block_end:
                hits[count] = visits
                count += not (before & ~chunk.surroundings[visits].before) | (after & ~chunk.surroundings[visits].after)
                visits += 1
            for hit in hits[:count]:
                prefetch(self.text.source + chunk.visited[hit])
                prefetch(self.text.projections + chunk.visited[hit] + (-1 if rarest_start else chunk.length))
            for hit in hits[:count]:
                match_around(self, occurrence_of(self, chunk, hit), rarest_start, rarest_end)
                if 0 < sample <= found.size() - earlier:
                    return chunk.count / (hit + 1.0)
        return <double>chunk.count / visits if visits else 1


cdef int longer_chunk(Sampler self, int shorter, int32_t word) except -1 nogil:
    cdef Slot* slot = table_claim(&self.chunk_numbers, pair_key(shorter, word), self.chunks.size())
    cdef Chunk chunk
    cdef Slot* known
    cdef Value found
    if <size_t>slot.value.integer == self.chunks.size():
        chunk.key, chunk.length = hash_next(self.chunks[shorter].key, word), self.chunks[shorter].length + 1
        if self.chunks[shorter].count < WORTH_REMEMBERING:
            found = followed_by(self, &self.chunks[shorter], word)
        else:
            known = table_claim(&self.stretches, chunk.key, -1)
            if known.value.integer < 0:
                known.value = followed_by(self, &self.chunks[shorter], word)
            found = known.value
        chunk.suffixes, chunk.count = self.chunks[shorter].suffixes + found.integers[0], found.integers[1]
        self.chunks.push_back(chunk)
    return slot.value.integer


cdef Value followed_by(Sampler self, const Chunk* chunk, int32_t word) noexcept nogil:
    """Of the chunk's occurrences that this word follows: the first, and how many."""
    cdef size_t low[2]  # of the word, and of the next one
    cdef size_t size = chunk.count, half
    cdef const int32_t* next_words = self.text.source + chunk.length
    cdef Value found
    cdef int end
    low[0] = low[1] = 0
    while size > 1:  # two searches in step and without branches, so that their reads overlap
        half = size // 2
        for end in range(2):
            prefetch(chunk.suffixes + low[end] + (size - half) // 2)
            prefetch(chunk.suffixes + low[end] + half + (size - half) // 2)
            low[end] += half * (next_words[chunk.suffixes[low[end] + half - 1]] < word + end)
        size -= half
    for end in range(2 if size else 0):
        low[end] += next_words[chunk.suffixes[low[end]]] < word + end
    found.integers[0], found.integers[1] = low[0], low[1] - low[0]
    return found


cdef double take_sample(Sampler self, Chunk* chunk, size_t sample) except -1 nogil:
    cdef size_t number
    sample = min(sample, chunk.count)
    visit(chunk, sample)
    for number in range(sample):
        self.found.push_back(occurrence_of(self, chunk, number))
    return <double>chunk.count / sample if sample else 1


cdef inline Occurrence occurrence_of(Sampler self, const Chunk* chunk, size_t number) noexcept nogil:
    return Occurrence(low_bits(chunk.length), chunk.visited[number], chunk.length, self.segment)


cdef int visit(Chunk* chunk, size_t end) except -1 nogil:
    """Until there have been so many visits."""
    cdef size_t first = chunk.visited.size(), stride = <size_t>(chunk.count * GOLDEN_RATIO), number
    if first >= end:
        return 0
    while gcd(stride, chunk.count) != 1:  # so that every occurrence has its turn
        stride += 1
    cdef size_t place = first * stride % chunk.count
    chunk.visited.resize(end)
    for number in range(first, end):
        chunk.visited[number] = chunk.suffixes[place]
        place += stride
        place -= chunk.count * (place >= chunk.count)
    return 0


cdef int look_around(Sampler self, Chunk* chunk, size_t end) except -1 nogil:
    """Until so many visits have their surroundings."""
    cdef size_t first = chunk.surroundings.size(), number
    cdef int reach = self.limits.max_span - chunk.length
    cdef const int32_t* words
    visit(chunk, end)
    for number in range(first, end):
        prefetch(self.text.source + chunk.visited[number] - reach)
        prefetch(self.text.source + chunk.visited[number] + self.limits.max_span - 1)
    chunk.surroundings.resize(end)
    for number in range(first, end):
        words = self.text.source + chunk.visited[number]
        chunk.surroundings[number] = Surroundings(
            marks_of(self, words - reach, reach), marks_of(self, words + chunk.length, reach)
        )
    return 0


cdef inline uint64_t marks_of(Sampler self, const int32_t* words, int count) noexcept nogil:
    cdef uint64_t marks = 0
    cdef int i
    for i in range(count):
        marks |= 1ULL << self.marks[words[i] & (MARKS - 1)]
    return marks & ~1ULL


cdef int match_around(Sampler self, Occurrence occurrence, int start, int end) except -1 nogil:
    """Grow an occurrence of the pattern's symbols from `start` to `end` into each one of the whole pattern."""
    cdef const int32_t* symbols = &self.pattern.symbols[0]
    cdef const int32_t* words = self.text.source + occurrence.start
    cdef int width, widest = self.limits.max_span - occurrence.width - (self.pattern.length - (end - start) - 1)
    if end - start == self.pattern.length:
        self.found.push_back(occurrence)
    elif widest < 1:
        pass
    elif start and symbols[start - 1] != GAP:
        if self.text.source[occurrence.start - 1] == symbols[start - 1]:
            match_around(self, prepended(occurrence, 1), start - 1, end)
    elif start:
        for width in range(1, widest + 1):
            # The word beyond a gap is cheaper to read than the gap's phrases.
            if symbols[start - 2] in (GAP, words[-width - 1]) and is_phrase(self.text, occurrence.start - width, width):
                match_around(self, prepended(occurrence, width), start - 1, end)
    elif symbols[end] != GAP:
        if words[occurrence.width] == symbols[end]:
            match_around(self, appended(occurrence, 1), start, end + 1)
    else:
        for width in range(1, widest + 1):
            if symbols[end + 1] in (GAP, words[occurrence.width + width]):
                if is_phrase(self.text, end_of(occurrence), width):
                    match_around(self, appended(occurrence, width), start, end + 1)
    return 0
