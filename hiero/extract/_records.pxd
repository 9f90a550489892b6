# Scored rules as one run of cells, which is read from start to end and may be kept for later inputs.
#
# A core's record is a CoreHeader and its source sides. A side is a SideHeader, its symbols and its rules.
# A rule is a RuleHeader, the values that are not 0, its target symbols, and the text of its links.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from hiero._core.scan cimport Text
from hiero.extract._batch cimport Batch, CountedRule, SourceSide
from hiero.extract._scoring cimport FEATURE_COUNT, Scorer

ctypedef int32_t Cell

cdef struct CoreHeader:
    uint32_t cells  # after this header

cdef struct SideHeader:
    uint32_t cells
    uint32_t edge  # its `edge_bit`
    int32_t length
    int32_t rule_count

cdef struct RuleHeader:
    uint32_t features  # a bit for each that has a value
    uint16_t links_size
    uint8_t value_count
    uint8_t length

cdef struct ScoredRule:
    uint32_t features
    const float* values
    const int32_t* target
    int length
    Text links

# Records never move once they are here, so they can be read while others are added.
ctypedef vector[vector[Cell]] Arena

cdef enum:
    ARENA_BLOCK = 1 << 16


cdef inline int without_zeros(float* values, uint32_t* features) noexcept nogil:
    """Close up a rule's values, and return how many are left."""
    cdef int feature, count = 0
    features[0] = 0
    for feature in range(<int>FEATURE_COUNT):
        values[count] = values[feature]
        features[0] |= <uint32_t>(values[count] != 0) << feature
        count += values[count] != 0
    return count


cdef inline int write_record(Batch batch, Scorer scorer, vector[Cell]* cells) except -1 nogil:
    """Replace the cells with the record of a batch that has one core's rules."""
    cdef float values[FEATURE_COUNT]
    cdef const SourceSide* source
    cdef const CountedRule* rule
    cdef SideHeader* side
    cdef RuleHeader header
    cdef size_t number
    cdef size_t fixed = sizeof(SideHeader) * batch.sources.size() + sizeof(CoreHeader) + batch.links.size()
    cdef size_t for_rules = (sizeof(RuleHeader) + sizeof(values) + sizeof(Cell)) * batch.rules.size()
    cells.resize(max(cells.size(), batch.symbols.size() + _cells(fixed + for_rules)))
    cdef Cell* out = cells.data() + _cells(sizeof(CoreHeader))
    scorer.foresee(batch)
    for source in batch.sources.data()[:batch.sources.size()]:
        side = <SideHeader*>out
        side[0] = SideHeader(0, source.edge, source.length, 0)
        out = _write(<Cell*>(side + 1), batch.symbols.data() + source.start, source.length * sizeof(int32_t))
        for number in range(source.first_rule, source.end_rule):
            if scorer.score(batch, number, values):
                rule = &batch.rules[number]
                header.value_count = without_zeros(values, &header.features)
                header.links_size, header.length = rule.links_size, rule.length
                out = _write(_write(out, &header, sizeof(header)), values, header.value_count * sizeof(float))
                out = _write(out, batch.symbols.data() + rule.start, rule.length * sizeof(int32_t))
                out = _write(out, batch.links.data() + rule.links_start, rule.links_size)
                side.rule_count += 1
        side.cells = out - <Cell*>(side + 1)
    (<CoreHeader*>cells.data()).cells = out - cells.data() - _cells(sizeof(CoreHeader))
    return 0


cdef inline const CoreHeader* keep_record(Arena* arena, const CoreHeader* record) except NULL nogil:
    """A copy in the arena."""
    cdef size_t size = _cells(sizeof(CoreHeader)) + record.cells
    if arena.empty() or arena.back().size() + size > arena.back().capacity():
        arena.resize(arena.size() + 1)
        arena.back().reserve(max(size, <size_t>ARENA_BLOCK))
    arena.back().insert(arena.back().end(), <Cell*>record, <Cell*>record + size)
    return <const CoreHeader*>(arena.back().data() + arena.back().size() - size)


cdef inline const SideHeader* end_of_core(const CoreHeader* core) noexcept nogil:
    return <const SideHeader*>(<const Cell*>(core + 1) + core.cells)


cdef inline const SideHeader* next_side(const SideHeader* side) noexcept nogil:
    return <const SideHeader*>(<const Cell*>(side + 1) + side.cells)


cdef inline const Cell* read_rule(const Cell* start, ScoredRule* rule) noexcept nogil:
    """Return where the next one starts."""
    cdef const RuleHeader* header = <const RuleHeader*>start
    rule.features, rule.length, rule.values = header.features, header.length, <const float*>(header + 1)
    rule.target = <const int32_t*>(rule.values + header.value_count)
    rule.links.start = <const char*>(rule.target + rule.length)
    rule.links.end = rule.links.start + header.links_size
    return rule.target + rule.length + _cells(header.links_size)


cdef inline size_t _cells(size_t size) noexcept nogil:
    return (size + sizeof(Cell) - 1) // sizeof(Cell)


cdef inline Cell* _write(Cell* out, const void* data, size_t size) noexcept nogil:
    memcpy(out, data, size)
    return out + _cells(size)
