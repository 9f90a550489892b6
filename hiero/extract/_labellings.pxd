# The ways in which trees label a rule. The rule is counted and scored without them, so its counts are not split.

from libc.math cimport log10f
from libc.stdint cimport int32_t
from libcpp.algorithm cimport sort, stable_sort
from libcpp.vector cimport vector

from hiero.extract._batch cimport Batch, Labelling
from hiero.extract._text cimport MAX_GAPS

cdef struct Labellings:
    const Labelling* first
    const Labelling* end


cdef inline Labellings labellings_of(Batch batch, size_t rule, const Labelling* plain) noexcept nogil:
    """Without trees, a rule has the `plain` one alone."""
    if batch.labelling_ends.empty():
        return Labellings(plain, plain + 1)
    cdef const Labelling* first = batch.labellings.data()
    return Labellings(first + (batch.labelling_ends[rule - 1] if rule else 0), first + batch.labelling_ends[rule])


cdef inline int add_commonest(vector[Labelling]* seen, size_t most, Batch batch) except -1 nogil:
    """Give the batch's last rule the commonest of its instances' labellings; all, if `most` is 0."""
    cdef size_t start = batch.labellings.size(), first = 0, end
    sort(seen.begin(), seen.end(), _has_lower_labels)
    for end in range(1, seen.size() + 1):
        if end == seen.size() or _has_lower_labels(seen[0][first], seen[0][end]):
            seen[0][first].score = log10f(<double>(end - first) / seen.size())
            batch.labellings.push_back(seen[0][first])
            first = end
    if 0 < most < batch.labellings.size() - start:
        stable_sort(batch.labellings.begin() + start, batch.labellings.end(), _is_commoner)
        batch.labellings.resize(start + most)
    batch.labelling_ends.push_back(batch.labellings.size())
    return 0


cdef inline bint _has_lower_labels(const Labelling& one, const Labelling& other) noexcept nogil:
    cdef int32_t place = 0
    while place < MAX_GAPS and one.labels[place] == other.labels[place]:
        place += 1
    return one.labels[place] < other.labels[place]


cdef inline bint _is_commoner(const Labelling& one, const Labelling& other) noexcept nogil:
    return one.score > other.score
