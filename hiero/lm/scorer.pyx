"""The steps of a Scorer that reach the model itself; scorer.pxd has the protocol."""

from hiero._core.table cimport table_claim, table_prefetch, table_reset
from hiero.lm.model cimport Entry, find_ngram, longer_key
from hiero.text.vocabulary cimport Vocabulary


cdef int scorer_reset(Scorer* scorer, LanguageModel model, size_t expected_steps) except -1:
    scorer.ngrams = &model.ngrams
    scorer.opaque_model = <PyObject*>model if model.opaque else NULL
    scorer.order, scorer.begin_word, scorer.end_word = model.order, model.begin, model.end
    return scorer_forget(scorer, expected_steps)


cdef int scorer_forget(Scorer* scorer, size_t expected_steps) except -1 nogil:
    table_reset(&scorer.steps, expected_steps)
    scorer.grams.assign(1, Gram(0, 0, 0, 0, 0, -1, -1, NO_WORDS, 0, 0, True))
    cdef int32_t begin = new_step(scorer, NO_WORDS, scorer.begin_word).value.integers[0]
    scorer.begin_state = scorer.grams[begin].state
    return 0


cdef Slot* new_step(Scorer* scorer, int32_t context, int32_t word) except NULL nogil:
    cdef Value taken
    cdef Gram gram
    cdef Entry entry
    cdef const Gram* shorter
    taken.integers[0], taken.reals[1] = NO_WORDS, 0
    if context != NO_WORDS:
        taken = step(scorer, scorer.grams[context].suffix, word).value
        taken.reals[1] += scorer.grams[context].backoff
    shorter = &scorer.grams[taken.integers[0]]

    if shorter.length == scorer.grams[context].length and shorter.extends_left:
        gram.first_word = scorer.grams[context].first_word if context != NO_WORDS else word
        gram.key = longer_key(shorter.key, gram.first_word) if context != NO_WORDS else <uint64_t>word
        if not scorer.ngrams.probabilities:
            table_prefetch(&scorer.ngrams.table, gram.key)  # so as not to wait for the filter and the slot in turn
        if scorer.opaque_model:
            _ask_opaque(scorer, context, word, &entry)
        if scorer.opaque_model or find_ngram(scorer.ngrams, gram.key, &entry):
            gram.probability, gram.backoff, gram.extends_left = entry.probability, entry.backoff, entry.extends_left
            gram.last_word, gram.prefix, gram.suffix = word, context, taken.integers[0]
            gram.length = shorter.length + 1
            gram.state = <int32_t>scorer.grams.size() if entry.extends_right else shorter.state
            gram.state_length = gram.length if entry.extends_right else shorter.state_length
            taken.integers[0], taken.reals[1] = scorer.grams.size(), entry.probability
            scorer.grams.push_back(gram)
    return table_claim(&scorer.steps, pair_key(context, word), taken.integer)


cdef int _ask_opaque(Scorer* scorer, int32_t context, int32_t word, Entry* entry) except -1 with gil:
    """An opaque model is taken to list every n-gram, already backed off."""
    words = [word]
    while context != NO_WORDS:
        words.append(scorer.grams[context].last_word)
        context = scorer.grams[context].prefix
    words.reverse()
    cdef bint extends = len(words) < scorer.order
    entry[0] = Entry((<object>scorer.opaque_model).probability(words), 0, extends, extends)
    return 0


def score_words(LanguageModel model, words):
    """The log10 probability of a sentence, between `<s>` and `</s>`."""
    cdef Scorer scorer
    cdef float change
    cdef double total = 0
    vocabulary = Vocabulary()
    places = [vocabulary.add(word) for word in words]
    scorer_reset(&scorer, model, model.order * len(places))
    cdef Fragment fragment = sentence_start(&scorer)
    for word in [*model.word_numbers(vocabulary)[places], scorer.end_word]:
        change = 0
        append_word(&scorer, &fragment, word, &change)
        total += change
    return total


def knows_whole(LanguageModel model, words):
    """Whether the model lists every n-gram of a sentence, as it does if it was estimated on it and is not pruned."""
    cdef Scorer scorer
    cdef const Gram* matched
    vocabulary = Vocabulary()
    places = [vocabulary.add(word) for word in words]
    numbers = [model.begin, *model.word_numbers(vocabulary)[places].tolist(), model.end]
    if 0 in numbers:
        return False
    if model.opaque:
        return model.lists_all(numbers)
    scorer_reset(&scorer, model, model.order * len(numbers))
    cdef int32_t context = NO_WORDS
    for place, word in enumerate(numbers):
        context = step(&scorer, context, word).value.integers[0]
        matched = &scorer.grams[context]
        if matched.length < min(place + 1, model.order):
            return False
        if matched.length == model.order:
            context = matched.suffix
    return True
