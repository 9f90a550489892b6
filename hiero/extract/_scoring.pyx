"""The features of a counted rule. features/builtin.py names them."""

cimport cython
from libc.math cimport INFINITY, lgamma, log, log10f
from libc.stdint cimport int32_t, uint64_t

from hiero._core.table cimport Slot, hash_next, table_find, table_prefetch
from hiero.extract._batch cimport CountedRule, SourceSide
from hiero.extract._counts cimport PREFETCH_AHEAD

# Counts of counts are kept up to this one, which also holds all that are greater.
HIGHEST_COUNT = 11

cdef enum:
    MOST_FORESEEN = 64

cdef double GAP_WIDTHS = 3  # about how many widths of a gap are phrases, at any one place


def good_turing_discounts(rules_by_count):
    """Those of the counts 0, 1, ... for as long as the estimates are sound: above the last, and below the count."""
    discounts = [0.0]
    for count in range(1, HIGHEST_COUNT - 1):
        estimate = (count + 1) * rules_by_count[count + 1] / max(rules_by_count[count], 1)
        if not count - 1 - discounts[count - 1] < estimate < count:
            break
        discounts.append(count - estimate)
    return discounts


@cython.final
cdef class Scorer:
    """`targets` has the count and the number of source sides of each target side.

    If `estimating`, it has instead the counts of the target text's repeated runs of words.
    """

    def __init__(self, settings, rules_by_count, words, Counts targets, bint estimating=False):
        self.targets, self.estimating, self.words = targets, estimating, max(words, 1)
        once, twice = rules_by_count[1:3]
        self.discounts = [0.0]
        if settings.smoothing == "good-turing":
            self.discounts = [*good_turing_discounts(rules_by_count), 0.0]
        elif settings.smoothing == "kneser-ney" and once and twice:
            self.discounts = [once / (once + 2 * twice)]
            self.backoff = 0 if estimating else self.discounts[0] / sum(rules_by_count)
        gap_sample = settings.limits_with_gaps[1]
        self.thinning = settings.sample / gap_sample if settings.sample else INFINITY
        self.pruning = settings.significance is not None
        if self.pruning:
            self.greatest_log_p = -log(self.words) - settings.significance

    cdef void foresee(self, Batch batch) noexcept nogil:
        """The counts that an estimating scorer will need for the batch."""
        cdef const CountedRule* rule
        cdef uint64_t runs[MOST_FORESEEN]
        cdef int place, count = 0
        if not self.estimating:
            return
        for rule in batch.rules.data()[:batch.rules.size()]:
            place = 0
            while place < rule.length and count < MOST_FORESEEN:
                runs[count] = next_run(batch.symbols.data() + rule.start, rule.length, &place)
                count += runs[count] != 0
        self.targets.foresee(runs, count)

    cdef bint score(self, Batch batch, size_t number, float* values) noexcept nogil:
        """Write the rule's features, or return false if it is pruned."""
        cdef const CountedRule* rule = &batch.rules[number]
        cdef const SourceSide* source = &batch.sources[rule.source]
        cdef const Slot* target
        cdef double scale = source.scale, count = rule.count * scale, target_count, target_sources = 0, smoothed
        if self.estimating:
            target_count = estimate_target_count(self, batch.symbols.data() + rule.start, rule.length, count)
        else:
            if number + PREFETCH_AHEAD < batch.rules.size():
                table_prefetch(&self.targets.table, rule[PREFETCH_AHEAD].target_key)
            target = table_find(&self.targets.table, rule.target_key)
            target_count, target_sources = target.value.integers[0], target.value.integers[1]
        if self.pruning and source.length > 1 and not rule.added:
            if fisher_log_p(count, source.count * scale, target_count, self.words) >= self.greatest_log_p:
                return False
        # Foster et al. 2006. Kneser-Ney's share for the lower order is the same in both directions.
        smoothed = rule.count - self.discounts[min(<size_t>rule.count, self.discounts.size() - 1)]
        smoothed += self.backoff * source.targets * target_sources
        values[<int>E_GIVEN_F] = log10f(smoothed / source.count)
        values[<int>F_GIVEN_E] = log10f(smoothed * scale / target_count)
        values[<int>LEX_E_GIVEN_F] = rule.target_score
        values[<int>LEX_F_GIVEN_E] = rule.source_score
        values[<int>COHERENCE] = log10f(<double>source.count / source.occurrences)
        # Counts are as in the full sample, so that the same weights serve however thin it is.
        scale = min(scale, self.thinning) if source.gaps else 1
        values[<int>PAIR_COUNT] = log10f(rule.count * scale)
        values[<int>SOURCE_COUNT] = log10f(source.occurrences * scale)
        values[<int>SINGLETON_PAIR] = rule.count == 1
        values[<int>SINGLETON_SOURCE] = source.occurrences == 1
        values[<int>UNALIGNED_F] = rule.unaligned_source
        values[<int>UNALIGNED_E] = rule.unaligned_target
        values[<int>GAPS_0] = source.gaps == 0
        values[<int>GAPS_1] = source.gaps == 1
        values[<int>GAPS_2] = source.gaps >= 2
        values[<int>SWAP] = rule.swapped
        values[<int>ADDED] = rule.added
        return True


cdef inline uint64_t next_run(const int32_t* target, int length, int* place) noexcept nogil:
    """The key of the words from `place` to the next gap, or 0 if there are none. `place` moves past that gap."""
    cdef uint64_t run = 0
    while place[0] < length and target[place[0]] >= 0:
        run = hash_next(run, target[place[0]])
        place[0] += 1
    place[0] += 1
    return run


cdef double estimate_target_count(Scorer self, const int32_t* target, int length, double count) noexcept nogil:
    """How often a target side occurs: the rule's own count, and as often again as its runs of words meet by chance."""
    cdef double by_chance = self.words / GAP_WIDTHS, rarest = self.words, run_count
    cdef uint64_t run
    cdef int place = 0
    while place < length:
        run = next_run(target, length, &place)
        if run:
            run_count = self.targets.total(run)
            by_chance *= GAP_WIDTHS * run_count / self.words
            rarest = min(rarest, run_count)
    return max(count, min(rarest, count + by_chance))


cdef double fisher_log_p(double both, double sources, double targets, double total) noexcept nogil:
    """The natural log of the chance that two things meet at least this often, if they are independent."""
    total = max(total, sources + targets - both)
    if both * total <= sources * targets:
        return 0  # no more often than expected; the sum would be long, and near 1
    cdef double log_first = log_choose(sources, both) + log_choose(total - sources, targets - both)
    cdef double term = 1, tail = 0
    while term > 1e-9:
        tail += term
        term *= (sources - both) * (targets - both) / ((both + 1) * (total - sources - targets + both + 1))
        both += 1
    return log_first - log_choose(total, targets) + log(tail)


cdef inline double log_choose(double n, double k) noexcept nogil:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
