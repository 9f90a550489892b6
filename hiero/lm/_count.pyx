"""The sweeps that lead from the sorted n-grams of one length to those of the next. See counts.py."""

from libc.stdint cimport int32_t

from hiero._core.arrays cimport address, prefer_large_pages, prefetch

import mmap

import numpy as np

cdef enum:
    LOOK_AHEAD = 24

# How many occurrences and n-grams start with a word; or, when they are being placed, where the next of each goes.
cdef struct Tally:
    int32_t occurrences
    int32_t ngrams
    int32_t last_suffix


cdef int32_t* integers(array) except? NULL:
    return <int32_t*>address(array, np.int32)


def scratch(size_t size):
    """Zeros whose memory goes back to the system when they are freed, where malloc would keep it."""
    array = np.frombuffer(mmap.mmap(-1, 4 * size + 1, access=mmap.ACCESS_COPY), np.int32, size)
    prefer_large_pages(integers(array), 4 * size)
    return array


def look_left(text, positions, counts, preceding, extensions, size_t words):
    """Fill in the word before each position, and the number of different words before each n-gram.

    The n-grams' positions come in runs of `counts`. Return a tally for each word.
    """
    result = np.tile(np.array([0, 0, -1], np.int32), (words, 1))
    cdef Tally* tallies = <Tally*>integers(result)
    cdef Tally* tally
    cdef const int32_t* word_at = integers(text)
    cdef const int32_t* position = integers(positions)
    cdef const int32_t* count = integers(counts)
    cdef int32_t* before = integers(preceding)
    cdef int32_t* variety = integers(extensions)
    cdef int32_t ngrams = len(counts), ngram, different
    cdef size_t size = len(positions), at
    cdef bint is_new
    with nogil:
        for at in range(size):
            if at + LOOK_AHEAD < size:
                prefetch(word_at + position[at + LOOK_AHEAD] - 1)
            before[at] = word_at[position[at] - 1]
        for ngram in range(ngrams):
            different = 0
            for at in range(<size_t>count[ngram]):
                tally = tallies + before[at]
                is_new = tally.last_suffix != ngram
                tally.last_suffix = ngram
                tally.occurrences += 1
                tally.ngrams += is_new
                different += is_new
            variety[ngram] = different
            before += count[ngram]
    return result


def extend_left(positions, counts, preceding, int32_t first, cursors, new_positions, new_suffixes, new_counts):
    """Deal the occurrences of n-grams numbered from `first` out to the words before them, keeping their order."""
    cdef Tally* next_free = <Tally*>integers(cursors)
    cdef Tally* cursor
    cdef const int32_t* position = integers(positions)
    cdef const int32_t* count = integers(counts)
    cdef const int32_t* before = integers(preceding)
    cdef int32_t* new_position = integers(new_positions)
    cdef int32_t* new_suffix = integers(new_suffixes)
    cdef int32_t* new_count = integers(new_counts)
    cdef int32_t ngrams = len(counts), ngram, at
    with nogil:
        for ngram in range(ngrams):
            for at in range(count[ngram]):
                cursor = next_free + before[at]
                cursor.ngrams += cursor.last_suffix != ngram
                cursor.last_suffix = ngram
                new_suffix[cursor.ngrams - 1] = first + ngram
                new_count[cursor.ngrams - 1] += 1
                new_position[cursor.occurrences] = position[at] - 1
                cursor.occurrences += 1
            position += count[ngram]
            before += count[ngram]


def link_contexts(level, lower, size_t first_word, size_t end_word):
    """Fill in `level.contexts` for the n-grams that start with these words.

    An n-gram's context has the same first word, followed by the context of its suffix. Both levels are sorted.
    """
    cdef const int32_t* start = integers(level.starts)
    cdef const int32_t* suffix = integers(level.suffixes)
    cdef int32_t* context = integers(level.contexts)
    cdef const int32_t* lower_start = integers(lower.starts)
    cdef const int32_t* lower_suffix = integers(lower.suffixes)
    cdef const int32_t* lower_context = integers(lower.contexts)
    cdef int32_t ngram, candidate
    cdef size_t word
    with nogil:
        for ngram in range(start[first_word], start[end_word]):  # apart, so that these cache misses overlap
            context[ngram] = lower_context[suffix[ngram]]
        for word in range(first_word, end_word):
            candidate = lower_start[word]
            for ngram in range(start[word], start[word + 1]):
                while lower_suffix[candidate] != context[ngram]:
                    candidate += 1
                context[ngram] = candidate


def interpolate(level, int32_t first, int32_t end, discounts, int32_t threshold, probabilities, lower_backoffs):
    """Kneser-Ney for a run of whole contexts, whose `probabilities` come in as those of their suffixes.

    An n-gram seen at most `threshold` times leaves all its mass to the back-off.
    """
    cdef const int32_t* context = integers(level.contexts)
    cdef const int32_t* count = integers(level.counts)
    cdef const int32_t* adjusted = integers(level.adjusted)
    cdef const double* discount = <const double*>address(discounts, np.float64)
    cdef float* probability = <float*>address(probabilities, np.float32)
    cdef float* backoff = <float*>address(lower_backoffs, np.float32)
    cdef int32_t ngram, stop
    cdef double total, spared, own
    with nogil:
        while first < end:
            total = spared = 0
            stop = first
            while stop < end and context[stop] == context[first]:
                total += adjusted[stop]
                spared += discount[min(adjusted[stop], 3)] if count[stop] > threshold else adjusted[stop]
                stop += 1
            backoff[context[first]] = spared / total
            for ngram in range(first, stop):
                own = adjusted[ngram] - discount[min(adjusted[ngram], 3)]
                probability[ngram] = (own + spared * probability[ngram]) / total
            first = stop


def spell(first_words, suffixes, lower_words, words):
    """Fill each row of `words` with a first word and then the suffix's row of `lower_words`."""
    cdef const int32_t* first_word = integers(first_words)
    cdef const int32_t* suffix = integers(suffixes)
    cdef const int32_t* lower = integers(lower_words)
    cdef int32_t* row = integers(words)
    cdef size_t size = len(words), width = lower_words.shape[1], ngram, at
    with nogil:
        for ngram in range(size):
            if ngram + LOOK_AHEAD < size:
                prefetch(lower + suffix[ngram + LOOK_AHEAD] * width)
            row[0] = first_word[ngram]
            for at in range(width):
                row[1 + at] = lower[suffix[ngram] * width + at]
            row += 1 + width
