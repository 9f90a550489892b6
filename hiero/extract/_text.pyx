"""Finding the phrases of aligned text, and sorting its suffixes; _text.pxd describes the layout."""

from libc.stdint cimport INT32_MAX, int64_t, uint32_t
from libcpp.algorithm cimport lower_bound, sort
from libcpp.vector cimport vector

from hiero._core.arrays cimport address, as_array
from hiero._core.table cimport hash_next, pair_key
from hiero.extract._counts cimport Counts

import numpy as np

MARGIN = MAX_SPAN


cdef AlignedText view_text(bitext) except *:
    """By pointers, as it is done for each sentence. `Bitext.from_parts` checks the lengths."""
    return AlignedText(
        <const int32_t*>address(bitext.source, np.int32),
        <const int32_t*>address(bitext.target, np.int32),
        <const Projection*>address(bitext.projections, np.int32),
        <const uint64_t*>(NULL if bitext.long_phrases is None else address(bitext.long_phrases, np.uint64)),
        <const uint64_t*>address(bitext.far_links, np.uint64),
        len(bitext.far_links),
        <const uint8_t*>address(bitext.linked_targets, np.uint8),
        view_scores(bitext.source_scores),
        view_scores(bitext.target_scores),
        <const int32_t*>(NULL if bitext.span_labels is None else address(bitext.span_labels, np.int32)),
    )


cdef Scores view_scores(scores) except *:
    if scores.dtype == np.uint8:
        return Scores(NULL, <const uint8_t*>address(scores, np.uint8))
    return Scores(<const float*>address(scores, np.float32), NULL)


def in_steps(scores):
    """Words' scores in a byte each."""
    return scores if scores.dtype == np.uint8 else np.rint(scores * -<int>STEPS_PER_UNIT).clip(0, 255).astype(np.uint8)


cdef Limits limits_of(settings) except *:
    return Limits(
        settings.max_span,
        settings.max_symbols,
        settings.max_gaps,
        settings.min_aligned,
        settings.adjacent_gaps,
        settings.loose,
        settings.max_targets,
        settings.limits_with_gaps[0],
        settings.least_share,
        settings.gap_count,
        min(settings.inner_gaps, settings.max_gaps),
        settings.loose_beside_gaps,
        settings.max_labellings,
    )


def project(const int32_t[::1] source, const int32_t[::1] links, const int32_t[::1] link_starts, int max_span):
    """The Projection of every source position, and its phrases apart if they do not fit in that."""
    projections = np.empty((len(source), 2), np.int32)
    long_phrases = np.zeros(len(source), np.uint64) if max_span > PHRASE_BITS else None
    cdef int32_t[:, ::1] rows = projections
    cdef uint64_t[::1] apart = long_phrases
    cdef uint64_t phrases
    cdef Projection* out = <Projection*>&rows[0, 0]
    cdef int32_t size = len(source), target_size = len(link_starts) - 1, i, j, low, high, link, link_count
    cdef bint agrees
    cdef vector[int32_t] fertility = vector[int32_t](size)
    with nogil:
        for i in range(size):
            out[i] = Projection(-1, 0)
        for j in range(target_size):
            for link in range(link_starts[j], link_starts[j + 1]):
                i = links[link]
                out[i] = Projection(j, min(j - min(low_of(out[i]), j), <int32_t>WIDEST))
                fertility[i] += 1
        for i in range(size):
            if not fertility[i]:
                continue
            low, high, link_count, phrases = INT32_MAX, -1, 0, 0
            for j in range(i, i + max_span):
                low, high = min(low, low_of(out[j])), max(high, out[j].high)
                if source[j] == BOUNDARY or high - low >= max_span:
                    break
                # The two spans agree with the alignment if no other links reach the target's.
                link_count += fertility[j]
                agrees = link_count == link_starts[high + 1] - link_starts[low]
                phrases |= <uint64_t>(agrees & (fertility[j] > 0)) << (j - i)
            out[i].rest |= (phrases & low_bits(PHRASE_BITS)) << WIDTH_BITS
            if apart is not None:
                apart[i] = phrases
    return projections, long_phrases


def narrowed(const uint64_t[:, ::1] wide):
    """What `project` gives, from the projections of format 1: the phrases, then the last and first linked positions."""
    projections, phrases = np.empty((len(wide), 2), np.int32), np.asarray(wide)[:, 0]
    cdef int32_t[:, ::1] rows = projections
    cdef int32_t low, high, width
    cdef Py_ssize_t i
    for i in range(wide.shape[0]):
        low, high = <int32_t>wide[i, 1], wide[i, 1] >> 32
        width = min(high - low, <int32_t>WIDEST) if high >= 0 else 0
        rows[i, 0], rows[i, 1] = high, (wide[i, 0] & low_bits(PHRASE_BITS)) << WIDTH_BITS | width
    return projections, phrases.copy() if int(phrases.max()) >> <int>PHRASE_BITS else None


def fold_links(int32_t[:, ::1] projections, const int32_t[::1] links, const int32_t[::1] link_starts):
    """Put what fits of the links into the projections. Return `far_links` and `linked_targets`."""
    cdef Projection* words = <Projection*>&projections[0, 0]
    cdef int32_t size = len(link_starts) - 1, target, link, distance, width
    cdef uint8_t[::1] linked = np.zeros(size // 8 + 1, np.uint8)
    cdef vector[uint64_t] far
    with nogil:
        for target in range(size):
            for link in range(link_starts[target], link_starts[target + 1]):
                linked[target >> 3] |= 1 << (target & 7)
                distance, width = words[links[link]].high - target, words[links[link]].rest & WIDEST
                if 0 < distance <= INNER_BITS:
                    words[links[link]].rest |= inner_bit(distance)
                elif distance and (distance != width or width == WIDEST):
                    far.push_back(link_key(links[link], target))
        sort(far.begin(), far.end())
    return as_array(far.data(), far.size(), np.uint64, None), np.asarray(linked)


def links_of(bitext, const int64_t[::1] sources):
    """The source and the target positions of the links of the words at these positions, each word's in order."""
    cdef AlignedText text = view_text(bitext)
    cdef const uint64_t* far
    cdef const uint64_t* far_end = text.far_links + text.far_link_count
    cdef vector[uint64_t] found
    cdef Projection word
    cdef int32_t source, distance, width
    cdef Py_ssize_t i
    with nogil:
        for i in range(sources.shape[0]):
            source, word = sources[i], text.projections[sources[i]]
            width = word.rest & WIDEST
            if width > INNER_BITS:
                if width < WIDEST:
                    found.push_back(link_key(source, low_of(word)))
                far = lower_bound(text.far_links, far_end, link_key(source, 0))
                while far < far_end and far[0] < link_key(source + 1, 0):
                    found.push_back(far[0])
                    far += 1
            for distance in range(min(width, <int32_t>INNER_BITS), 0, -1):
                if word.rest & inner_bit(distance):
                    found.push_back(link_key(source, word.high - distance))
            if word.high >= 0:
                found.push_back(link_key(source, word.high))
    keys = as_array(found.data(), found.size(), np.int64, None)
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def sort_suffixes(words, int depth, Counts repeats=None):
    """The positions of the words, ordered by the `depth` words that start at each, up to the sentence's end.

    `repeats` is given the count of every run of at most `depth` words that occurs twice or more.
    """
    keys = np.flatnonzero(words != BOUNDARY).view(np.uint64)
    cdef uint64_t[::1] order = keys
    cdef const int32_t[::1] text = words
    cdef Py_ssize_t i
    with nogil:
        for i in range(order.shape[0]):
            order[i] = pair_key(text[order[i]] + 1, order[i])
    keys.sort()
    if len(keys):
        with nogil:
            refine(&text[0], &order[0], &order[0] + order.shape[0], depth - 1, 0, repeats)
    return keys.astype(np.int32)


cdef int refine(
    const int32_t* words, uint64_t* first, uint64_t* end, int depth, uint64_t prefix, Counts repeats
) except -1 nogil:
    """Keys of (word + 1, position) come sorted; break their ties by the `depth` words that follow."""
    cdef uint64_t* last
    cdef uint64_t word, run
    while first < end:
        word, last = first[0] >> 32, first
        while last < end and last[0] >> 32 == word:
            if depth:
                last[0] = pair_key(words[<uint32_t>last[0] + 1] + 1, last[0])
            last += 1
        if word and last - first > 1:
            run = hash_next(prefix, word - 1)
            if repeats is not None:
                repeats.add_one(run, last - first)
            if depth:
                sort(first, last)
                refine(words + 1, first, last, depth - 1, run, repeats)
        first = last
    return 0
