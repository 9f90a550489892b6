# Target sides cut into gaps and runs of words. A run is scored once an input, however many spans use its rule.

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero._core.table cimport Table, table_claim, table_reset
from hiero.forest.graph cimport Symbols, Targets, target_of
from hiero.lm.scorer cimport Fragment, append_word, empty_fragment
from hiero.search._joins cimport Joiner

cdef enum:
    NO_MORE_PIECES = -(1 << 30)

cdef struct Pieces:
    Table starts  # of each rule in `pieces`
    vector[int32_t] pieces  # a gap as in a target side, or where a run starts in `runs`
    vector[Fragment] runs  # one for each language model


cdef inline int pieces_clear(Pieces* store) except -1 nogil:
    store.pieces.clear()
    store.runs.clear()
    return table_reset(&store.starts, min(128 + 2 * store.starts.size, <size_t>4096))  # going by the last input


cdef inline int32_t pieces_of(
    Pieces* store, uint64_t key, const Targets* targets, int32_t rule, vector[Joiner]& joiners, const int32_t** words
) except -1 nogil:
    """Where a rule's pieces start. `words` has each model's numbers for the grammar's words."""
    cdef size_t start = table_claim(&store.starts, key, store.pieces.size()).value.integer, model
    if start < store.pieces.size():
        return start
    cdef Symbols target = target_of(targets, rule)
    cdef bint in_run = False
    cdef float in_estimate = 0
    cdef int32_t symbol
    for symbol in target.start[:target.end - target.start]:
        if symbol < 0:
            store.pieces.push_back(symbol)
        elif not in_run:
            store.pieces.push_back(store.runs.size())
            for _ in range(joiners.size()):
                store.runs.push_back(empty_fragment())
        in_run = symbol >= 0
        for model in range(joiners.size() if in_run else 0):
            append_word(
                &joiners[model].scorer, &store.runs[store.pieces.back() + model], words[model][symbol], &in_estimate
            )
    store.pieces.push_back(NO_MORE_PIECES)
    return start
