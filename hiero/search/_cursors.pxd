# The cursors of the chart node being filled; cube.pyx has the terms.

from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from hiero.chart.chart cimport ChartEdge
from hiero.forest.graph cimport Edge
from hiero.lm.scorer cimport Fragment
from hiero.search._agenda cimport Agenda, agenda_best, agenda_pop, agenda_push
from hiero.search._pieces cimport Pieces

cdef enum:
    NO_CURSOR = -1

cdef struct Cursor:
    float estimate  # of the best derivation through its next choice
    float own, others  # the edge's score so far; that of the tails on other axes, with the best of those to come
    uint32_t rank, last  # in the grammar's ranked rules, or in the ranked hypotheses
    uint32_t edge  # of the chart
    int32_t piece  # its gap, in `Pieces.pieces`
    int32_t parent, parents_choice  # a cursor over rules has no parent
    int32_t link  # in the agenda

cdef struct Partial:  # a derivation as far as one choice
    int32_t cursor, choice  # a rule or a hypothesis
    int32_t piece  # the next
    float own, below  # the edge's score so far; its tails', with the best of those still to choose

cdef struct Cursors:
    vector[Cursor] each
    Agenda agenda
    size_t models
    vector[Fragment] prefixes  # for each cursor and model, the string before its gap; then the string being made
    vector[int32_t] chosen  # for each tail


cdef inline Fragment* prefix_of(Cursors* cursors, size_t number) noexcept nogil:
    return cursors.prefixes.data() + number * cursors.models


cdef inline int32_t add_cursor(Cursors* cursors, Cursor cursor) except -1 nogil:
    """Return its number. The string being made becomes its prefix."""
    cursors.each.push_back(cursor)
    cdef size_t needed = (cursors.each.size() + 1) * cursors.models
    if cursors.prefixes.size() < needed:
        cursors.prefixes.resize(2 * needed)
    return cursors.each.size() - 1


cdef inline void schedule(Cursors* cursors, int32_t number, float estimate) noexcept nogil:
    cursors.each[number].estimate = estimate
    cursors.each[number].link = agenda_push(&cursors.agenda, estimate, number)


cdef inline int32_t pop_cursor(Cursors* cursors) noexcept nogil:
    if not cursors.agenda.filled:
        return NO_CURSOR
    cdef int32_t number = agenda_best(&cursors.agenda)
    agenda_pop(&cursors.agenda, cursors.each[number].link)
    return number


cdef inline const int32_t* trace(
    Cursors* cursors, const Partial* whole, const ChartEdge* chart_edges, const Pieces* store, Edge* edge
) except NULL nogil:
    """Fill in a whole derivation's last edge, but for its score and its links, and return its tails' hypotheses."""
    cdef const Cursor* cursor = &cursors.each[whole.cursor]
    cdef const ChartEdge* parsed = chart_edges + cursor.edge
    cdef int32_t choice = whole.choice
    if cursors.chosen.size() <= parsed.arity:
        cursors.chosen.resize(parsed.arity + 1)
    while cursor.parent != NO_CURSOR:
        cursors.chosen[~store.pieces[cursor.piece]] = choice
        choice, cursor = cursor.parents_choice, &cursors.each[cursor.parent]
    edge[0] = Edge(
        0, -1, parsed.grammar, choice, 0, parsed.parts + parsed.arity, cursor.edge, parsed.arity, parsed.word_count
    )
    return cursors.chosen.data()
