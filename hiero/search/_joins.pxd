# A cache in front of `append_fragment`. A search joins the same few boundaries over and over.

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.table cimport hash_next, pair_key
from hiero.lm.scorer cimport NO_WORDS, Fragment, Scorer, append_fragment, append_word, empty_fragment, scorer_reset

cdef enum:
    FEWEST_STEPS = 256
    MOST_STEPS = 1 << 13  # that room is made for at the start; the most joins that are cached
    UNCHANGED = -1  # as a right state: that of the later fragment

cdef struct Join:
    uint64_t key
    Fragment result
    float change

cdef struct Joiner:
    Scorer scorer
    float weight
    int shift  # from a key's hash to its place in the cache
    vector[Join] cache


cdef inline int joiners_reset(vector[Joiner]& joiners, scoring) except -1:
    """Make one for each language model. They start afresh: a table kept between inputs outgrows the CPU's cache."""
    cdef Joiner* joiner
    cdef size_t steps
    joiners.resize(len(scoring.models))
    for number, (name, model) in enumerate(scoring.models.items()):
        joiner = &joiners[number]
        steps = min(FEWEST_STEPS + 2 * joiner.scorer.steps.size, <size_t>MOST_STEPS)  # going by the last input
        scorer_reset(&joiner.scorer, model, steps)
        joiner.weight = scoring.weight(name)
        _empty_cache(joiner, steps)
    return 0


cdef inline int _empty_cache(Joiner* joiner, size_t joins) except -1 nogil:
    cdef Join nothing  # two empty strings, which is true wherever it is found
    nothing.key, nothing.result, nothing.change = pair_key(~NO_WORDS, NO_WORDS), Fragment(NO_WORDS, UNCHANGED), 0
    joiner.shift = 64
    while (joins - 1) >> (64 - joiner.shift):
        joiner.shift -= 1
    joiner.cache.assign(1ULL << (64 - joiner.shift), nothing)
    return 0


cdef inline Join* _place_of(Joiner* joiner, uint64_t key) noexcept nogil:
    return &joiner.cache[(key * 0x9E3779B97F4A7C15ULL) >> joiner.shift]


cdef inline int join(Joiner* joiner, Fragment earlier, Fragment later, Fragment* result, float* score) except -1 nogil:
    """Set `result` to the two fragments as one, and add the weighted change in log probability to `score`."""
    if earlier.left == NO_WORDS:
        result[0] = later
        return 0
    # An open left state is the whole string, so it fixes the right state. A closed one takes no part.
    cdef bint is_open = earlier.left >= 0
    cdef uint64_t key = pair_key(~earlier.left if is_open else earlier.right, later.left)
    cdef Join* known = _place_of(joiner, key)
    if known.key != key:
        if joiner.cache.size() < min(joiner.scorer.steps.size, <size_t>MOST_STEPS):
            _empty_cache(joiner, min(4 * joiner.cache.size(), <size_t>MOST_STEPS))
            known = _place_of(joiner, key)
        known.key, known.result, known.change = key, earlier, 0
        append_fragment(&joiner.scorer, &known.result, Fragment(later.left, UNCHANGED), &known.change)
        known.change *= joiner.weight
    result.left = known.result.left if is_open else earlier.left
    result.right = later.right if known.result.right == UNCHANGED else known.result.right
    score[0] += known.change
    return 0


cdef inline int end_sentence(vector[Joiner]& joiners, Fragment* state, float* score) except -1 nogil:
    """Add each model's weighted score of `</s>`. After it, all states are the same."""
    cdef float change
    cdef size_t model
    for model in range(joiners.size()):
        change = 0
        append_word(&joiners[model].scorer, state + model, joiners[model].scorer.end_word, &change)
        score[0] += joiners[model].weight * change
        state[model] = empty_fragment()
    return 0


cdef inline uint64_t hash_state(uint64_t key, const Fragment* state, size_t models) noexcept nogil:
    cdef size_t model
    for model in range(models):
        key = hash_next(key, pair_key(state[model].left, state[model].right))
    return key
