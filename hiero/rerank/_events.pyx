"""What each network predicts, and from which words: the events of aligned sentence pairs."""

cimport cython
from libc.math cimport log10
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.arrays cimport prefetch
from hiero._core.table cimport Table, hash_next, pair_key, table_claim, table_reset
from hiero.extract._counts cimport Counts

import numpy as np

cdef enum:
    EDGE_WORD = 1  # beyond a sentence
    UNLINKED = -2
    JUMP_CLASSES = 6  # either way

EDGE = EDGE_WORD

cdef enum:
    BLOCK = 64  # events whose counts are fetched together

cdef uint64_t HASH_FACTOR = 0x9E3779B97F4A7C15
cdef int[JUMP_CLASSES] JUMP_SIZES = [1, 2, 3, 4, 6, 9]  # the least in each class

cdef struct Sentence:
    const int32_t* words
    int32_t length
    int32_t size  # all words' numbers are below it


cdef inline int32_t word_at(Sentence sentence, int32_t place) noexcept nogil:
    return sentence.words[place] if 0 <= place < sentence.length else <int32_t>EDGE_WORD


@cython.final
cdef class Walk:
    """Passes over some pairs, each of which writes the events of one network. A single source serves for every target.

    One that `merges` writes an event once however often it occurs, as most do in a k-best list.
    """
    cdef const int32_t[::1] source_words, target_words
    cdef const int64_t[::1] source_starts, target_starts, link_starts
    cdef const int32_t[:, ::1] links
    cdef size_t pair_count
    cdef bint merges

    # The pair at hand. Each place, from -1, has the last one that it is linked to; the edges are linked too.
    cdef Sentence source, target
    cdef vector[int32_t] partners

    # The events so far. Each window of a context has numbers of its own for the words.
    cdef tuple arrays
    cdef int32_t[:, ::1] contexts
    cdef int32_t[::1] labels, keys
    cdef size_t count
    cdef int32_t column, inputs

    # Their occurrences, if it merges: the event and the pair of each.
    cdef int32_t[::1] numbers, pairs
    cdef size_t occurrences
    cdef Table seen

    def __init__(self, source, target, alignment, bint merges=False):
        self.source_words, self.source_starts, self.source.size = source
        self.target_words, self.target_starts, self.target.size = target
        self.links, self.link_starts = np.ascontiguousarray(alignment.links), alignment.offsets
        self.pair_count, self.merges = len(self.target_starts) - 1, merges

    def words(self, int way):
        """Each target word, from those before it and the source words around its link (Devlin et al. 2014).

        The text is read forwards if `way` is 1 and backwards if it is -1. A word without a link takes that of the next.
        """
        cdef size_t pair
        cdef int32_t step, place, centre = 0, distance
        self.open(len(self.target_words) + self.pair_count, 11)
        with nogil:
            for pair in range(self.pair_count):
                self.move_to(pair, 1)
                for step in range(self.target.length + 1):
                    place = self.target.length - step if way > 0 else step - 1
                    if self.partners[place + 1] != UNLINKED:
                        centre = self.partners[place + 1]
                    self.add_centred(self.source, centre, 3, 3)
                    for distance in range(1, 5):
                        self.add_word(self.target, place - way * distance)
                    self.add_event(pair, word_at(self.target, place), word_at(self.source, centre))
        return self.close(2 * self.source.size + self.target.size, self.target.size)

    def sequels(self, int way, int history, int ahead):
        """Each target word, from those before it and the source words `ahead` of the last link, whatever its own is."""
        cdef size_t pair
        cdef int32_t step, place, last = 0, distance
        self.open(len(self.target_words) + self.pair_count, history + (ahead + 2 if ahead else 0))
        with nogil:
            for pair in range(self.pair_count):
                self.move_to(pair, 1)
                for step in range(self.target.length + 1):
                    place = step if way > 0 else self.target.length - 1 - step
                    if self.partners[place - way + 1] != UNLINKED:
                        last = self.partners[place - way + 1]
                    self.add_word(self.target, place - way)
                    self.inputs += self.target.size
                    for distance in range(2, history + 1):
                        self.add_word(self.target, place - way * distance)
                    self.inputs += self.target.size
                    for distance in range(-1, ahead + 1 if ahead else -1):
                        self.add_word(self.source, last + way * distance)
                    self.add_event(pair, word_at(self.target, place), word_at(self.target, place - way))
        return self.close(2 * self.target.size + (self.source.size if ahead else 0), self.target.size)

    def choices(self):
        """What each source word is linked to, if anything, from the source words around it."""
        cdef size_t pair
        cdef int32_t place
        self.open(len(self.source_words) * (self.pair_count if len(self.source_starts) == 2 else 1), 9)
        with nogil:
            for pair in range(self.pair_count):
                self.move_to(pair, 0)
                for place in range(self.source.length):
                    self.add_centred(self.source, place, 4, 4)
                    self.add_event(pair, word_at(self.target, self.partners[place + 1]), self.source.words[place])
        return self.close(2 * self.source.size, self.target.size)

    def jumps(self):
        """How far each link lies in the source from the link before, from the words around that one."""
        cdef size_t pair
        cdef int32_t place, here, last, earlier, distance
        self.open(len(self.target_words) + self.pair_count, 10)
        with nogil:
            for pair in range(self.pair_count):
                self.move_to(pair, 1)
                earlier = last = -1
                for place in range(self.target.length + 1):
                    here = self.partners[place + 1]
                    if here == UNLINKED:
                        continue
                    self.add_centred(self.source, last, 2, 3)
                    self.add_word(self.source, earlier)
                    self.inputs += self.source.size
                    for distance in range(1, 4):
                        self.add_word(self.target, place - distance)
                    self.add_event(pair, JUMP_CLASSES + jump_class(here - last), 0)
                    earlier, last = last, here
        return self.close(3 * self.source.size + self.target.size, 2 * JUMP_CLASSES + 1)

    cdef int open(self, size_t most, int width) except -1:
        cdef size_t occurrences = most * self.merges
        self.arrays = (
            np.empty((most, width), np.int32), np.empty(most, np.int32), np.empty(most, np.int32),
            np.empty(occurrences, np.int32), np.empty(occurrences, np.int32),
        )
        self.contexts, self.labels, self.keys, self.numbers, self.pairs = self.arrays
        self.count = self.occurrences = 0
        table_reset(&self.seen, occurrences // 2)
        return 0

    cdef tuple close(self, int32_t inputs, int32_t outputs):
        events = [array[:self.count] for array in self.arrays[:3]]
        return *events, *[array[:self.occurrences] for array in self.arrays[3:]], self.pair_count, inputs, outputs

    cdef int move_to(self, size_t pair, int side) except -1 nogil:
        """`partners` will be of the source's places if `side` is 0, and of the target's if it is 1."""
        cdef size_t own = pair if self.source_starts.shape[0] > 2 else 0
        cdef int64_t link
        cdef int32_t place
        self.source.words = &self.source_words[0] + self.source_starts[own] if self.source_words.shape[0] else NULL
        self.target.words = &self.target_words[0] + self.target_starts[pair] if self.target_words.shape[0] else NULL
        self.source.length = self.source_starts[own + 1] - self.source_starts[own]
        self.target.length = self.target_starts[pair + 1] - self.target_starts[pair]
        cdef int32_t length = self.target.length if side else self.source.length
        self.partners.assign(length + 2, <int32_t>UNLINKED)
        self.partners[0], self.partners[length + 1] = -1, self.source.length if side else self.target.length
        for link in range(self.link_starts[pair], self.link_starts[pair + 1]):
            place = self.links[link, side]
            if 0 <= place < length:
                self.partners[place + 1] = max(self.partners[place + 1], self.links[link, 1 - side])
        return 0

    cdef inline void add_word(self, Sentence sentence, int32_t place) noexcept nogil:
        self.contexts[self.count, self.column] = self.inputs + word_at(sentence, place)
        self.column += 1

    cdef inline void add_centred(self, Sentence sentence, int32_t centre, int before, int after) noexcept nogil:
        """Two windows: of one word, and of those around it."""
        cdef int32_t place
        self.add_word(sentence, centre)
        self.inputs += sentence.size
        for place in range(centre - before, centre + after + 1):
            if place != centre:
                self.add_word(sentence, place)
        self.inputs += sentence.size

    cdef inline int add_event(self, int32_t pair, int32_t label, int32_t key) except -1 nogil:
        cdef uint64_t digest = label
        cdef size_t number = self.count
        cdef int32_t column
        self.labels[self.count], self.keys[self.count] = label, key
        if self.merges:
            for column in range(self.column):
                digest = digest * HASH_FACTOR + self.contexts[self.count, column]
            number = table_claim(&self.seen, hash_next(0, digest), number).value.integer
            self.numbers[self.occurrences], self.pairs[self.occurrences] = number, pair
            self.occurrences += 1
        self.count += number == self.count
        self.column = self.inputs = 0
        return 0


cdef inline int jump_class(int jump) noexcept nogil:
    cdef int size = 0
    while size < JUMP_CLASSES and abs(jump) >= JUMP_SIZES[size]:
        size += 1
    return size if jump > 0 else -size


def log_shares(
    const int32_t[::1] keys,
    const int32_t[::1] labels,
    Counts together,
    const int32_t[::1] key_counts,
    const float[::1] label_shares,
    double general,
):
    """Each label's share among the events with its key, mixed with a `general` part of its share among all."""
    shares = np.empty(len(keys))
    cdef double[::1] out = shares
    cdef double specific
    cdef uint64_t joined[BLOCK]
    cdef Py_ssize_t size = keys.shape[0], event, at
    with nogil:
        for event in range(size):
            if event % BLOCK == 0:
                for at in range(event, min(event + BLOCK, size)):
                    joined[at - event] = pair_key(keys[at], labels[at])
                    prefetch(&key_counts[keys[at]])
                    prefetch(&label_shares[labels[at]])
                together.foresee(joined, min(<Py_ssize_t>BLOCK, size - event))
            specific = <double>together.total(joined[event % BLOCK]) / max(key_counts[keys[event]], 1)
            out[event] = log10(specific + (label_shares[labels[event]] - specific) * general)
    return shares


def add_by_pair(
    const int32_t[::1] numbers,
    const int32_t[::1] pairs,
    const float[::1] corrections,
    const double[::1] shares,
    double[:, ::1] sums,
    Py_ssize_t column,
):
    """For each occurrence of an event, add its two values to its pair's row, at this column and the next."""
    cdef Py_ssize_t at
    for at in range(numbers.shape[0]):
        sums[pairs[at], column] += corrections[numbers[at]]
        sums[pairs[at], column + 1] += shares[numbers[at]]
