# The thresholds of one node or stack. The *floor* follows the best hypothesis. In a search without a queue, `beam_pop`
# keeps the *gate* at the worst estimate among as many of the best corners as may be popped.

from libc.math cimport INFINITY
from libcpp.algorithm cimport nth_element
from libcpp.vector cimport vector

cdef struct Beam:
    float floor, gate
    float spread  # from the best hypothesis to the floor
    float margin  # how far the language models may lift a hypothesis above its estimate
    size_t pop_limit
    vector[float] popped  # estimates, negated


cdef inline void beam_open(Beam* beam, float spread, float margin, float pops) noexcept nogil:
    beam.spread, beam.margin, beam.pop_limit = spread, margin, <size_t>min(pops, 1e15) + 1
    beam.floor = beam.gate = -INFINITY
    beam.popped.clear()


cdef inline bint beam_excludes(const Beam* beam, float estimate) noexcept nogil:
    return estimate + beam.margin < beam.floor or estimate <= beam.gate


cdef inline int beam_pop(Beam* beam, float estimate) except -1 nogil:
    """Return whether to try a corner of a cube."""
    if beam_excludes(beam, estimate):
        return False
    beam.popped.push_back(-estimate)
    if 2 * beam.popped.size() > 3 * beam.pop_limit:
        nth_element(beam.popped.begin(), beam.popped.begin() + (beam.pop_limit - 1), beam.popped.end())
        beam.popped.resize(beam.pop_limit)
        beam.gate = -beam.popped.back()
    return True


cdef inline bint beam_admits(Beam* beam, float score) noexcept nogil:
    """Return whether to keep a hypothesis."""
    if score < beam.floor:
        return False
    beam.floor = max(beam.floor, score - beam.spread)
    return True
