"""Asking the language models about a grammar; see _estimates.pxd."""

cimport cython

from hiero._core.arrays cimport address, prefetch
from hiero._core.packed cimport packed_foresee
from hiero._core.table cimport hash_next
from hiero.grammar.grammar cimport Rule
from hiero.lm.model cimport longer_key
from hiero.lm.scorer cimport Fragment, append_word, empty_fragment, scorer_forget, scorer_reset

import numpy as np

cdef enum:
    WORD_BITS = 14
    RUN_BITS = 16
    MOST_STEPS = 1 << 12  # remembered at once: few enough to stay in the cache
    BLOCK = 64  # runs whose rows are fetched together

cdef struct Run:
    uint64_t key
    const int32_t* start
    const int32_t* end
    float* estimates  # of its rule


@cython.final
cdef class Estimates:
    pass


@cython.final
cdef class Estimator:
    """For one thread. It remembers recent answers, since an index brings much the same rules for each input."""

    def __init__(self, models):
        self.models, self.memory = list(models), []
        self.words, self.runs = _new_memo(self, WORD_BITS), _new_memo(self, RUN_BITS)
        self.scorers.resize(len(self.models))
        for number, model in enumerate(self.models):
            scorer_reset(&self.scorers[number], model, MOST_STEPS)

    cdef Estimates number_words(self, Vocabulary words):
        cdef Estimates estimates = Estimates.__new__(Estimates)
        cdef size_t models = self.scorers.size(), model, word, place
        cdef const uint64_t* hashes = words.all_hashes()
        cdef vector[size_t] places  # of the words that are not remembered
        cdef uint64_t* row
        cdef const int32_t[::1] found
        estimates.numbers.resize(models * words.size)
        for word in range(min(words.size, <size_t>MOST_STEPS)):
            prefetch(_row(&self.words, hashes[word]))
        for word in range(words.size if models else 0):
            row = _row(&self.words, hashes[word])
            if row[0] != hashes[word]:
                places.push_back(word)
            for model in range(models):
                estimates.numbers[model * words.size + word] = (<int32_t*>(row + 1))[model]
        cdef Vocabulary asked = words
        if 0 < places.size() < words.size:
            asked = Vocabulary.__new__(Vocabulary)
            for word in places:
                asked.add_text(words.text(word))
        for model in range(models):
            estimates.model_words.push_back(estimates.numbers.data() + model * words.size)
            if not places.empty():
                found = self.models[model].word_numbers(asked)
            for place in range(places.size()):
                row = _row(&self.words, hashes[places[place]])
                row[0] = hashes[places[place]]  # of two words that share a row, the last has it for every model
                (<int32_t*>(row + 1))[model] = estimates.numbers[model * words.size + places[place]] = found[place]
        return estimates

    cdef int estimate_rules(self, Grammar grammar, Estimates estimates) except -1:
        """The log probabilities of each rule's runs of target words, and a gain for each join."""
        cdef size_t models = self.scorers.size(), number, model
        cdef const uint64_t* hashes = grammar.words.all_hashes()
        cdef vector[float] of_rules = vector[float](models * grammar.rule_count)
        cdef vector[Run] runs
        cdef const Rule* rule
        cdef const int32_t* end
        cdef Run run
        cdef int pieces
        runs.reserve(2 * BLOCK)
        with nogil:
            for number in range(grammar.rule_count if models else 0):
                rule, pieces = grammar.rules + number, 0
                run.end, end = grammar.targets + rule.target_start, grammar.targets + rule[1].target_start
                run.estimates = &of_rules[models * number]
                while run.end < end:
                    run.key, run.start = 0, run.end
                    while run.end < end and run.end[0] >= 0:
                        run.key = hash_next(run.key, hashes[run.end[0]])
                        run.end += 1
                    if run.end == run.start:
                        run.end += 1
                    else:
                        prefetch(_row(&self.runs, run.key))
                        runs.push_back(run)
                    pieces += 1
                for model in range(models):
                    run.estimates[model] = join_gain() * max(pieces - 1, 0)
                if runs.size() >= BLOCK or number + 1 == grammar.rule_count:
                    _add_runs(self, &runs, estimates.model_words.data())
        if estimates.of_rules.empty():  # another thread may have been quicker, and be reading them
            estimates.of_rules.swap(of_rules)
        return 0


cdef int _add_runs(Estimator self, vector[Run]* runs, const Numbers* model_words) except -1 nogil:
    cdef Run run
    cdef uint64_t* row
    cdef size_t model
    for model in range(self.scorers.size()):
        if self.scorers[model].ngrams.probabilities:
            _foresee_ngrams(self, runs, model, model_words[model])
    for run in runs[0]:
        row = _row(&self.runs, run.key)
        for model in range(self.scorers.size()):
            if row[0] != run.key:
                _score_run(&self.scorers[model], run, model_words[model], <float*>(row + 1) + model)
            run.estimates[model] += (<float*>(row + 1))[model]
        row[0] = run.key
    runs.clear()
    return 0


cdef void _foresee_ngrams(Estimator self, vector[Run]* runs, size_t model, Numbers numbers) noexcept nogil:
    """The words and pairs of words of the runs that are not remembered, in a compacted model."""
    cdef uint64_t keys[4 * BLOCK]
    cdef size_t count = 0
    cdef const int32_t* word
    cdef Run run
    for run in runs[0]:
        word = run.start if _row(&self.runs, run.key)[0] != run.key else run.end
        while word < run.end and count + 2 <= 4 * BLOCK:
            keys[count] = numbers[word[0]]
            count += 1
            if word > run.start:
                keys[count] = longer_key(numbers[word[0]], numbers[(word - 1)[0]])
                count += 1
            word += 1
    packed_foresee(&self.scorers[model].ngrams.packed, keys, count)


cdef inline int _score_run(Scorer* scorer, Run run, Numbers numbers, float* score) except -1 nogil:
    cdef Fragment fragment = empty_fragment()
    cdef int32_t word
    if scorer.steps.size > MOST_STEPS:
        scorer_forget(scorer, MOST_STEPS)
    score[0] = 0
    for word in run.start[:run.end - run.start]:
        append_word(scorer, &fragment, numbers[word], score)
    return 0


cdef Memo _new_memo(Estimator owner, int bits) except *:
    cdef size_t width = 1 + (len(owner.models) + 1) // 2
    owner.memory.append(rows := np.zeros(width << bits, np.uint64))
    return Memo(<uint64_t*>address(rows, np.uint64), width, bits)


cdef inline uint64_t* _row(const Memo* memo, uint64_t key) noexcept nogil:
    return memo.rows + memo.width * (key >> (64 - memo.bits))
