"""A left-to-right beam search for a word's likeliest links under a joint n-gram model."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.algorithm cimport lower_bound
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero._core.table cimport Slot, Table, pair_key, table_claim, table_find, table_reset
from hiero.lm.model cimport Entry, LanguageModel, NGramTable, find_ngram, longer_key

from xxhash import xxh3_64_intdigest

cdef enum:
    LONGEST_CONTEXT = 7  # a model of a higher order is read as one of order 8
    MOST_OPTIONS = 12  # for a token, after any one link

cdef float CLEARANCE = 0.5  # by which a link's score after one other must pass the bar, for it to be scored in full

# A search asks for few n-grams twice, so it reads the table itself and not through a Scorer's memory.
cdef struct Context:
    int length
    int32_t words[LONGEST_CONTEXT]  # the latest first
    float backoffs[LONGEST_CONTEXT + 1]  # the cost of matching only so many of them

cdef struct Word:  # of a model
    int32_t number
    Entry unigram

cdef struct Link:
    Word forward, backward
    float bonus

cdef struct Hypothesis:
    float score
    float promise  # with a guess at the next token's, without which a link that puts off its cost would win
    int32_t link, parent
    int32_t options  # for the next token

cdef struct Option:
    float score  # after one link
    int32_t link


cdef inline Word word_of(LanguageModel model, int32_t number) noexcept:
    cdef Word word = Word(number, Entry(0, 0, False, False))
    find_ngram(&model.ngrams, number, &word.unigram)
    return word


cdef inline float probability(
    const NGramTable* ngrams, const Context* context, const Word* word, Context* after
) noexcept nogil:
    """In log10. `after` may be NULL."""
    cdef Entry entry = word.unigram
    cdef uint64_t key = word.number
    cdef int matched = 0, at
    cdef float found
    if after:
        after.length = 0
    while True:
        found = entry.probability
        if after and entry.extends_right and matched < LONGEST_CONTEXT:
            after.words[matched] = context.words[matched - 1] if matched else word.number
            after.backoffs[matched], after.length = entry.backoff, matched + 1
        if matched == context.length or not entry.extends_left:
            break
        key = longer_key(key, context.words[matched])
        if not find_ngram(ngrams, key, &entry):
            break
        matched += 1
    if after:
        after.backoffs[after.length] = 0
        for at in range(after.length - 1, -1, -1):
            after.backoffs[at] += after.backoffs[at + 1]
    return found + context.backoffs[matched]


cdef Context context_of(LanguageModel model, Word word) noexcept:
    cdef Context empty, context
    empty.length, empty.backoffs[0] = 0, 0
    probability(&model.ngrams, &empty, &word, &context)
    return context


cdef inline int offer(vector[Hypothesis]& beam, Hypothesis new, size_t width) except -1 nogil:
    """The beam is kept in order, best first."""
    if beam.size() < width:
        beam.push_back(new)
    cdef size_t at = beam.size() - 1
    while at and beam[at - 1].promise < new.promise:
        beam[at] = beam[at - 1]
        at -= 1
    beam[at] = new
    return 0


@cython.final
cdef class Beam:
    """Links are numbered by their source tokens: token `i` has those from `firsts[i]` up to `firsts[i + 1]`."""
    cdef const int64_t[::1] firsts
    cdef vector[Link] links
    cdef vector[string] texts
    cdef LanguageModel forward, backward
    cdef Context forward_start, backward_start
    cdef Word forward_end, backward_end
    cdef const uint64_t[::1] listed
    cdef const float[::1] listed_bonuses
    # Lists that are made when first needed, under the interpreter's lock
    cdef vector[Option] options
    cdef Table option_starts

    def __init__(self, firsts, texts, bonuses, models, numbers, listed, listed_bonuses):
        """Each link has its chunk's tokens with a space after each, a bonus, and its number in each of the `models`.

        The models count alike. `listed` has the sorted hashes of the whole outputs that get a bonus.
        """
        self.firsts, self.texts = firsts, texts
        self.forward, self.backward = models
        self.listed, self.listed_bonuses = listed, listed_bonuses
        for forward, backward, bonus in zip(*numbers, bonuses):
            self.links.push_back(Link(word_of(self.forward, forward), word_of(self.backward, backward), bonus))
        if not firsts[len(firsts) - 1] == self.links.size() == self.texts.size() or len(listed) != len(listed_bonuses):
            raise ValueError("each link needs a text, a bonus and its numbers, and each listed word a bonus")
        table_reset(&self.option_starts, 4 * self.links.size())
        self.forward_start = context_of(self.forward, word_of(self.forward, self.forward.begin))
        self.backward_start = context_of(self.backward, word_of(self.backward, self.backward.begin))
        self.forward_end = word_of(self.forward, self.forward.end)
        self.backward_end = word_of(self.backward, self.backward.end)

    def search(self, vector[int32_t] tokens, size_t width, float margin, float close, bint lists_all):
        """(score, links) for each different output, best first; and how many score as `close` as this to the best.

        After each token, `width` hypotheses go on at most, and none that is `margin` or more below the best.
        Unless it `lists_all`, only the close ones are listed.
        """
        cdef vector[Hypothesis] trellis, ranked
        cdef vector[int32_t] path = vector[int32_t](tokens.size())
        cdef vector[uint64_t] keys
        cdef Hypothesis last
        cdef size_t first, number
        if tokens.empty():
            return [], 0
        for token in tokens:
            if not 0 <= token < self.firsts.shape[0] - 1:
                raise ValueError(f"there is no token {token}")
        first = self.fill(trellis, tokens, max(width, 1), margin)
        for number in range(first, trellis.size()):
            last.link, last.parent = keys.size(), number
            trace(trellis, number, path)
            keys.push_back(self.key_of(path))
            last.promise = trellis[number].score + self.backward_score(path)
            last.promise += self.listed_bonus(keys.back())
            offer(ranked, last, trellis.size())
        found, close_ones = {}, 0
        for last in ranked:
            is_close = last.promise >= ranked[0].promise - close
            if (is_close or lists_all) and keys[last.link] not in found:
                close_ones += is_close
                trace(trellis, last.parent, path)
                found[keys[last.link]] = last.promise, path
        return list(found.values()), close_ones

    cdef Py_ssize_t fill(
        self, vector[Hypothesis]& trellis, vector[int32_t]& tokens, size_t width, float margin
    ) except -1:
        """Returns where the hypotheses for the whole word start."""
        cdef const NGramTable* ngrams = &self.forward.ngrams
        cdef vector[Context] contexts = vector[Context](1, self.forward_start), later
        cdef vector[Hypothesis] beam
        cdef Hypothesis new
        cdef size_t first = 0, place, at
        cdef int32_t option
        cdef float bar
        trellis.reserve(min(width, 16) * tokens.size() + 1)
        trellis.push_back(Hypothesis(0, 0, -1, -1, self.options_after(-1, tokens[0])))
        for place in range(tokens.size()):
            beam.clear()
            bar = -INFINITY
            for at in range(first, trellis.size()):
                option, new.parent = trellis[at].options, at
                while trellis[at].score + self.options[option].score > bar + CLEARANCE:
                    new.link, option = self.options[option].link, option + 1
                    new.score = trellis[at].score + self.links[new.link].bonus
                    new.score += probability(ngrams, &contexts[at - first], &self.links[new.link].forward, NULL)
                    new.promise = new.score
                    if new.promise > bar and place + 1 < tokens.size():
                        new.options = self.options_after(new.link, tokens[place + 1])
                        new.promise += self.options[new.options].score
                    if new.promise > bar:
                        offer(beam, new, width)
                        bar = max(beam[0].promise - margin, beam.back().promise if beam.size() == width else bar)
            while beam.size() > 1 and beam.back().promise <= beam[0].promise - margin:
                beam.pop_back()
            later.resize(beam.size())
            for at in range(beam.size()):
                probability(ngrams, &contexts[beam[at].parent - first], &self.links[beam[at].link].forward, &later[at])
            contexts.swap(later)
            first = trellis.size()
            trellis.insert(trellis.end(), beam.begin(), beam.end())
        for at in range(first, trellis.size()):
            trellis[at].score += probability(ngrams, &contexts[at - first], &self.forward_end, NULL)
        return first

    cdef inline int32_t options_after(self, int32_t link, int32_t token) except -1:
        """Where the token's likely links after this one start in `options`. Link -1 is the start of the word."""
        cdef const Slot* known = table_find(&self.option_starts, pair_key(link + 1, token))
        return known.value.integer if known else self.list_options(link, token)

    cdef int32_t list_options(self, int32_t before, int32_t token) except -1:
        cdef Context context = self.forward_start
        cdef vector[Hypothesis] best
        cdef Hypothesis new
        cdef int32_t link, start = self.options.size()
        if before >= 0:
            context = context_of(self.forward, self.links[before].forward)
        for link in range(self.firsts[token], self.firsts[token + 1]):
            new.link = link
            new.promise = self.links[link].bonus + probability(
                &self.forward.ngrams, &context, &self.links[link].forward, NULL
            )
            if best.size() < MOST_OPTIONS or new.promise > best.back().promise:
                offer(best, new, MOST_OPTIONS)
        for new in best:
            self.options.push_back(Option(new.promise, new.link))
        self.options.push_back(Option(-INFINITY, -1))  # which passes no bar
        return table_claim(&self.option_starts, pair_key(before + 1, token), start).value.integer

    cdef float backward_score(self, vector[int32_t]& path) noexcept:
        cdef const NGramTable* ngrams = &self.backward.ngrams
        cdef Context context = self.backward_start, after
        cdef float total = 0
        cdef Py_ssize_t at
        for at in range(<Py_ssize_t>path.size() - 1, -1, -1):
            total += probability(ngrams, &context, &self.links[path[at]].backward, &after)
            context = after
        return total + probability(ngrams, &context, &self.backward_end, NULL)

    cdef uint64_t key_of(self, vector[int32_t]& path) except? 0:
        cdef string text
        for link in path:
            text.append(self.texts[link])
        return xxh3_64_intdigest(text.data()[:max(<Py_ssize_t>text.size() - 1, 0)])

    cdef float listed_bonus(self, uint64_t key) noexcept:
        cdef Py_ssize_t size = self.listed.shape[0], at
        if not size:
            return 0
        at = lower_bound(&self.listed[0], &self.listed[0] + size, key) - &self.listed[0]
        return self.listed_bonuses[at] if at < size and self.listed[at] == key else 0


cdef inline void trace(vector[Hypothesis]& trellis, int32_t last, vector[int32_t]& path) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(<Py_ssize_t>path.size() - 1, -1, -1):
        path[at], last = trellis[last].link, trellis[last].parent
