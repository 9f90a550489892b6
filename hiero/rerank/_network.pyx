# distutils: extra_compile_args = -funroll-loops
"""A network with one hidden layer, which says how well a label suits a context of words.

Each place in the context scales its word's vector by a gate of its own, so that places can share their vectors.
Training is by noise-contrastive estimation (Gutmann and Hyvärinen 2010): a score is the natural logarithm of
p(label | context) / p(label under the noise), and needs no sum over labels.
"""

cimport cython
from libc.math cimport expf, fabsf, sqrtf
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from hiero._core.arrays cimport prefetch
from hiero._core.wide cimport wide_void

import numpy as np

from hiero.errors import HieroError

# Loops of a fixed length over local arrays are what a compiler turns into vector code at -O2.
cdef enum:
    UNITS = 96
    HALF = UNITS // 2
    LANES = 16
    CACHE_LINE = 64
    MOST_CHOICES = 32
    RECENT_ROWS = 128

cdef struct Row:
    float values[UNITS]
    float bias  # of a label
    float squares  # of the gradients so far, for AdaGrad

cdef struct SmallRow:  # of a network that has finished learning
    uint8_t levels[HALF]  # of 16, for the first half of the units in the low bits and for the rest in the high
    float scale, bias

cdef struct Layer:  # one of the two is NULL
    char* rows
    const SmallRow* small
    Py_ssize_t stride  # in bytes; rows learn faster if each starts a cache line

cdef struct Recent:  # a direct-mapped cache of unpacked rows, since a k-best list has few words
    int32_t numbers[RECENT_ROWS]
    Row rows[RECENT_ROWS]

ROW_SIZE = sizeof(Row) // sizeof(float)
HIDDEN_UNITS = UNITS

cdef float RATE = 0.1, GATE_RATE = 0.02, BIAS_SHARE = 0.3
cdef float WORD_DAMPING = 0.3, LABEL_DAMPING = 1  # of a row's first steps
cdef float LEAST_ERROR = 0.003  # that is worth a step
cdef float GREATEST_SCORE = 30
cdef float MIDDLE_LEVEL = 7.5  # which stands for 0


@cython.final
cdef class Network:
    """Over three arrays of `ROW_SIZE` columns, or compacted. Any number of threads may score, or one may learn."""
    cdef readonly list arrays
    cdef Layer words, gates, labels
    cdef int places

    def __init__(self, words, gates, labels):
        self.arrays, self.places = [words, gates, labels], len(gates)
        self.words, self.gates, self.labels = layer_of(words), full_layer(gates), layer_of(labels)

    def compacted(self):
        """With four bits for each weight of a word or a label. It cannot learn."""
        words, gates, labels = self.arrays
        return Network(small_rows(words), np.ascontiguousarray(gates), small_rows(labels))

    def scores(self, const int32_t[:, ::1] contexts, const int32_t[::1] labels):
        """One for each row of `contexts`."""
        scores = np.empty(len(labels), np.float32)
        cdef float[::1] out = scores
        cdef size_t count = len(labels), event
        cdef uint8_t[::1] room = np.empty(2 * sizeof(Recent), np.uint8)
        cdef Recent* recent = <Recent*>&room[0]  # for words, and for labels
        self.check(contexts, count)
        with nogil:
            memset(recent[0].numbers, -1, sizeof(recent.numbers))
            memset(recent[1].numbers, -1, sizeof(recent.numbers))
            for event in range(count):
                predict(self, &contexts[event, 0], labels[event], recent, &out[event])
        return scores

    def learn(self, const int32_t[:, ::1] contexts, const int32_t[:, ::1] choices):
        """Take a step for each context. Its row of `choices` has the true label and then those drawn from the noise."""
        cdef size_t count = len(choices), width = choices.shape[1], event
        self.check(contexts, count)
        if not (self.words.rows and self.labels.rows):
            raise ValueError("a compacted network cannot learn")
        if not 1 < width <= MOST_CHOICES:
            raise ValueError(f"each event needs from 2 to {MOST_CHOICES} labels")
        with nogil:
            for event in range(count):
                if event + 1 < count:
                    fetch_rows(self.words, &contexts[event + 1, 0], self.places)
                    fetch_rows(self.labels, &choices[event + 1, 0], width)
                step(self, &contexts[event, 0], &choices[event, 0], width - 1)

    cdef check(self, const int32_t[:, ::1] contexts, Py_ssize_t events):
        if contexts.shape[0] != events or contexts.shape[1] != self.places:
            raise ValueError("each event needs a word at each place")


def blank_rows(Py_ssize_t count):
    """An array for a network that is to learn."""
    cdef Py_ssize_t line = CACHE_LINE // sizeof(float), width = (ROW_SIZE + line - 1) // line * line
    room = np.zeros(count * width + line, np.float32)
    return room[-room.ctypes.data // room.itemsize % line:][:count * width].reshape(count, width)[:, :ROW_SIZE]


cdef Layer full_layer(const float[:, :] array) except *:
    if array.shape[1] != ROW_SIZE or array.strides[1] != sizeof(float) or not array.shape[0]:
        raise HieroError(f"a network's array must have rows of {ROW_SIZE} numbers")
    return Layer(<char*>&array[0, 0], NULL, array.strides[0])


cdef Layer layer_of(array) except *:
    if array.dtype != np.uint8:
        return full_layer(array)
    cdef const uint8_t[:, ::1] rows = array
    if rows.shape[1] != sizeof(SmallRow) or not rows.shape[0]:
        raise HieroError(f"a compacted network's array must have rows of {sizeof(SmallRow)} bytes")
    return Layer(NULL, <const SmallRow*>&rows[0, 0], 0)


cdef object small_rows(rows):
    values, biases = rows[:, :UNITS], rows[:, UNITS:UNITS + 1]
    scales = np.abs(values).max(axis=1, keepdims=True).clip(1e-20) / np.float32(MIDDLE_LEVEL)
    levels = np.rint(values / scales + np.float32(MIDDLE_LEVEL)).astype(np.uint8)
    columns = levels[:, :HALF] | levels[:, HALF:] << 4, scales, np.ascontiguousarray(biases)
    return np.hstack([each.view(np.uint8) for each in columns])


cdef inline Row* full_row(Layer layer, int32_t number) noexcept nogil:
    return <Row*>(layer.rows + number * layer.stride)


cdef inline const Row* row_of(Layer layer, int32_t number, Recent* recent) noexcept nogil:
    if layer.rows:
        return full_row(layer, number)
    cdef size_t slot = <size_t>number % <size_t>RECENT_ROWS
    cdef Row* room = &recent.rows[slot]
    if recent.numbers[slot] == number:
        return room
    cdef SmallRow row = layer.small[number]
    cdef int i
    recent.numbers[slot] = number
    for i in range(HALF):
        room.values[i] = row.scale * ((row.levels[i] & 15) - MIDDLE_LEVEL)
        room.values[HALF + i] = row.scale * ((row.levels[i] >> 4) - MIDDLE_LEVEL)
    room.bias = row.bias
    return room


cdef inline void activate(Network self, const int32_t* context, Recent* recent, float* hidden) noexcept nogil:
    cdef float sums[UNITS]
    cdef const Row* word
    cdef const Row* gate
    cdef int place, i
    for i in range(UNITS):
        sums[i] = 0
    for place in range(self.places):
        word, gate = row_of(self.words, context[place], recent), full_row(self.gates, place)
        for i in range(UNITS):
            sums[i] += gate.values[i] * word.values[i]
    for i in range(UNITS):
        hidden[i] = sums[i] if sums[i] > 0 else 0


cdef inline float score(const Row* label, const float* hidden) noexcept nogil:
    return dot(label.values, hidden) + label.bias


cdef wide_void predict(Network self, const int32_t* context, int32_t label, Recent* recent, float* out) noexcept nogil:
    cdef float hidden[UNITS]
    activate(self, context, &recent[0], hidden)
    out[0] = score(row_of(self.labels, label, &recent[1]), hidden)


cdef inline void fetch_rows(Layer layer, const int32_t* numbers, size_t count) noexcept nogil:
    cdef int32_t number
    cdef size_t line
    for number in numbers[:count]:
        for line in range(sizeof(Row) // CACHE_LINE + 1):
            prefetch(<const char*>full_row(layer, number) + line * CACHE_LINE)


cdef wide_void step(Network self, const int32_t* context, const int32_t* choices, int noise) noexcept nogil:
    cdef float hidden[UNITS]
    cdef float gradient[UNITS]
    cdef float word_change[UNITS]
    cdef float gate_change[UNITS]
    cdef Row* row
    cdef Row* gate
    cdef float odds[MOST_CHOICES]
    cdef float error, rate, size
    cdef int number, i
    activate(self, context, NULL, hidden)
    size = dot(hidden, hidden) / <int>UNITS
    for number in range(noise + 1):
        odds[number] = min(score(full_row(self.labels, choices[number]), hidden), GREATEST_SCORE)
    for number in range(noise + 1):  # apart from the other loops, since a call empties the vector registers
        odds[number] = expf(odds[number])
    for i in range(UNITS):
        gradient[i] = 0
    for number in range(noise + 1):
        row = full_row(self.labels, choices[number])
        error = (number == 0) - odds[number] / (odds[number] + noise)
        if fabsf(error) > LEAST_ERROR:
            row.squares += error * error * size
            rate = RATE * error / sqrtf(row.squares + LABEL_DAMPING)
            for i in range(UNITS):
                gradient[i] += error * row.values[i]
                row.values[i] += rate * hidden[i]
            row.bias += rate * BIAS_SHARE
    for i in range(UNITS):
        gradient[i] = gradient[i] if hidden[i] > 0 else 0
    size = dot(gradient, gradient) / <int>UNITS
    for number in range(self.places):
        row, gate = full_row(self.words, context[number]), full_row(self.gates, number)
        row.squares += size
        rate = RATE / sqrtf(row.squares + WORD_DAMPING)
        for i in range(UNITS):
            word_change[i] = rate * gradient[i] * gate.values[i]
            gate_change[i] = GATE_RATE * gradient[i] * row.values[i]
        add_to(row, word_change)
        add_to(gate, gate_change)


cdef inline void add_to(Row* row, const float* change) noexcept nogil:
    cdef int i
    for i in range(UNITS):
        row.values[i] += change[i]


cdef inline float dot(const float* first, const float* second) noexcept nogil:
    cdef float sums[LANES]
    cdef int i, lane
    for lane in range(LANES):
        sums[lane] = 0
    for i in range(UNITS // LANES):
        for lane in range(LANES):
            sums[lane] += first[LANES * i + lane] * second[LANES * i + lane]
    for lane in range(4):
        sums[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12])
    return (sums[0] + sums[1]) + (sums[2] + sums[3])
