# Scoring strings that grow at both ends, with minimal states (Heafield et al. 2011).
#
# A Scorer numbers the n-grams that it meets and remembers each (context, word) step, so a state is one integer
# at any order, and the many repeated queries of a search never reach the big table. One thread owns a Scorer.
#
# A Fragment stands for a string. `right` is its longest suffix that can affect a later word. `left` is its
# longest prefix whose probability an earlier word can change, or `~prefix` once words follow that prefix.
# Start from `empty_fragment` or `sentence_start`, then append: each call adds to a log10 probability.

from cpython.ref cimport PyObject
from libc.stdint cimport int16_t, int32_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.table cimport Slot, Table, Value, pair_key, table_find
from hiero.lm.model cimport LONGEST_ORDER, LanguageModel, NGramTable

cdef enum:
    NO_WORDS = 0  # the empty n-gram

cdef struct Gram:
    uint64_t key
    float probability
    float backoff
    int32_t first_word, last_word
    int32_t prefix, suffix  # without the last word; without the first
    int32_t state  # its longest suffix that extends right
    int16_t length, state_length
    bint extends_left

cdef struct Fragment:
    int32_t left, right

cdef struct Scorer:
    const NGramTable* ngrams
    PyObject* opaque_model
    int order
    int32_t begin_word, begin_state, end_word
    Table steps  # (context, word) to (longest n-gram matched, probability)
    vector[Gram] grams

# Forget everything. The caller keeps the model alive.
cdef int scorer_reset(Scorer* scorer, LanguageModel model, size_t expected_steps) except -1
cdef int scorer_forget(Scorer* scorer, size_t expected_steps) except -1 nogil
cdef Slot* new_step(Scorer* scorer, int32_t context, int32_t word) except NULL nogil


cdef inline Slot* step(Scorer* scorer, int32_t context, int32_t word) except NULL nogil:
    cdef Slot* known = table_find(&scorer.steps, pair_key(context, word))
    return known if known else new_step(scorer, context, word)


cdef inline Fragment empty_fragment() noexcept nogil:
    return Fragment(NO_WORDS, NO_WORDS)


cdef inline Fragment sentence_start(const Scorer* scorer) noexcept nogil:
    return Fragment(~NO_WORDS, scorer.begin_state)


cdef inline void _move_on(const Scorer* scorer, Fragment* fragment, int32_t matched) noexcept nogil:
    cdef const Gram* gram = &scorer.grams[matched]
    if fragment.left >= 0:
        fragment.left = matched if gram.prefix == fragment.left and gram.extends_left else ~fragment.left
    fragment.right = gram.state


cdef inline int append_word(Scorer* scorer, Fragment* fragment, int32_t word, float* change) except -1 nogil:
    cdef Value taken = step(scorer, fragment.right, word).value
    _move_on(scorer, fragment, taken.integers[0])
    change[0] += taken.reals[1]
    return 0


cdef inline int append_fragment(Scorer* scorer, Fragment* fragment, Fragment later, float* change) except -1 nogil:
    if fragment.left == NO_WORDS:
        fragment[0] = later
        return 0
    cdef int32_t[LONGEST_ORDER] prefixes
    cdef int32_t gram = later.left if later.left >= 0 else ~later.left
    cdef int length = scorer.grams[gram].length, i
    cdef Value taken
    for i in range(length - 1, -1, -1):
        prefixes[i] = gram
        gram = scorer.grams[gram].prefix

    # Score the first words again, for as long as the context reaches back past the join.
    for i in range(length):
        taken = step(scorer, fragment.right, scorer.grams[prefixes[i]].last_word).value
        change[0] += taken.reals[1] - scorer.grams[prefixes[i]].probability
        _move_on(scorer, fragment, taken.integers[0])
        if scorer.grams[taken.integers[0]].state_length <= i + 1 < length:
            break
    else:
        if later.left >= 0:
            return 0
        # The word after them matches no n-gram across the join, so it backs off from each context that does.
        gram = fragment.right
        while scorer.grams[gram].length > length:
            change[0] += scorer.grams[gram].backoff
            gram = scorer.grams[gram].suffix
    if fragment.left >= 0:
        fragment.left = ~fragment.left
    fragment.right = later.right
    return 0
