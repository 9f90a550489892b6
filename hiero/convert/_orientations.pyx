"""Reading Moses' table of orientations: `source ||| target ||| six probabilities`, in the order of model.pxd."""

from libc.math cimport log10, lround
from libc.stdint cimport UINT8_MAX, int64_t, uint64_t

from hiero._core.scan cimport Text, next_line, next_token, parse_real, text_of, text_size
from hiero._core.table cimport Table, hash_bytes, hash_next, table_array, table_claim, table_reset
from hiero.grammar._syntax cimport next_in_field
from hiero.reordering.model cimport ORIENTATIONS, STEPS_PER_DECADE, Costs, phrase_pair_key

from hiero.errors import InputError
from hiero.reordering.model import ReorderingModel
from hiero.text.files import read_blocks


cdef class _Pairs:
    cdef Table table


def read_orientations(path):
    """As in Moses, a pair that is not in the table costs nothing."""
    cdef _Pairs pairs = _Pairs()
    cdef Text rest, line, ahead, token
    cdef uint64_t source, key
    cdef int64_t number
    cdef Costs costs
    table_reset(&pairs.table, 0)
    costs.packed = 0
    for number, block in read_blocks(path):
        rest = text_of(block)
        while next_line(&rest, &line):
            ahead = line
            if next_token(&ahead, &token):
                source = _hash_side(&line)
                key = phrase_pair_key(source, _hash_side(&line))
                if not _read_costs(line, &costs):
                    raise InputError(path, number, "expected two phrases and six probabilities, parted by |||")
                table_claim(&pairs.table, key, 0).value.integer = costs.packed
            number += 1
    return ReorderingModel(table_array(&pairs.table, pairs), 0)


cdef uint64_t _hash_side(Text* line) noexcept:
    cdef uint64_t state = 0
    cdef Text word
    while next_in_field(line, &word):
        state = hash_next(state, hash_bytes(word.start, text_size(word)))
    return state


cdef bint _read_costs(Text line, Costs* costs) noexcept:
    cdef Text token
    cdef float probability = 0
    cdef int value
    for value in range(2 * ORIENTATIONS):
        if not next_token(&line, &token) or not parse_real(token, &probability) or not 0 <= probability <= 1:
            return False
        costs.steps[value] = lround(min(-<int>STEPS_PER_DECADE * log10(probability), <double>UINT8_MAX))
    return not next_token(&line, &token)
