"""The tagger's trained network, for one word at a time. `network.py` describes it, and learns it in batches."""

cimport cython
from libc.math cimport fabsf, logf
from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from hiero._core.wide cimport wide_void

import numpy as np

# Loops of a fixed length over local arrays are what a compiler turns into vector code at -O2.
cdef enum:
    STATE = 96
    GATES = 4 * STATE
    HIDDEN = 128
    HISTORY = 3  # labels that a head sees
    BLOCK = 64  # of outputs, which fill half of the registers
    LANES = 8
    SQUARINGS = 6

STATE_UNITS, HIDDEN_UNITS, HISTORY_LENGTH = STATE, HIDDEN, HISTORY

cdef float GREATEST_EXPONENT = 30

cdef struct History:
    Py_ssize_t rows[HISTORY]


cdef inline float exponential(float x) noexcept nogil:
    """Taylor's series of a 64th of it, squared six times. Unlike `expf`, it becomes vector code."""
    x = (fabsf(x + GREATEST_EXPONENT) - fabsf(x - GREATEST_EXPONENT)) * <float>(0.5 / (1 << SQUARINGS))
    x = x + x * x * (<float>0.5 + x * (<float>(1.0 / 6) + x * <float>(1.0 / 24)))  # less 1, which keeps its digits
    x *= x + <float>2
    x *= x + <float>2
    x *= x + <float>2
    x += <float>1
    x *= x
    x *= x
    return x * x


cdef inline float logistic(float x) noexcept nogil:
    """Of twice the number."""
    return <float>1 / (<float>1 + exponential(-x - x))


cdef inline void add_product(
    float* sums, Py_ssize_t blocks, const float* inputs, int size, const float* matrix
) noexcept nogil:
    """The matrix is as `_in_blocks` makes it. Inputs of 0, as most hidden units are, cost nothing."""
    cdef float part[BLOCK]
    cdef int used[2 * STATE]
    cdef int count = 0, at, i
    cdef Py_ssize_t block
    cdef const float* row
    cdef float value
    for at in range(size):
        used[count] = at
        count += inputs[at] != 0
    for block in range(blocks):
        memcpy(part, sums + block * BLOCK, sizeof(part))
        for at in range(count):
            row, value = matrix + (block * size + used[at]) * BLOCK, inputs[used[at]]
            for i in range(LANES):
                part[i] += value * row[i]
                part[i + LANES] += value * row[i + LANES]
                part[i + 2 * LANES] += value * row[i + 2 * LANES]
                part[i + 3 * LANES] += value * row[i + 3 * LANES]
                part[i + 4 * LANES] += value * row[i + 4 * LANES]
                part[i + 5 * LANES] += value * row[i + 5 * LANES]
                part[i + 6 * LANES] += value * row[i + 6 * LANES]
                part[i + 7 * LANES] += value * row[i + 7 * LANES]
        memcpy(sums + block * BLOCK, part, sizeof(part))


cdef wide_void run_lstm(
    Reader self, int way, const Py_ssize_t* tokens, Py_ssize_t length, Py_ssize_t steps, float* states
) noexcept nogil:
    """So many places of the word, from the left or the right. Each place has room for both ways' states."""
    cdef float sums[GATES]
    cdef float cell[STATE]
    cdef float state[STATE]
    cdef Py_ssize_t step, place
    cdef int i
    for i in range(STATE):
        cell[i] = state[i] = 0
    for step in range(steps):
        place = length - 1 - step if way else step
        memcpy(sums, &self.from_token[way, tokens[place], 0], sizeof(sums))
        add_product(sums, GATES // BLOCK, state, STATE, &self.from_state[way, 0])
        for i in range(GATES):
            sums[i] = logistic(sums[i])
        for i in range(STATE):
            cell[i] = sums[i] * (<float>2 * sums[3 * STATE + i] - <float>1) + sums[STATE + i] * cell[i]
            state[i] = sums[2 * STATE + i] * (<float>2 * logistic(cell[i]) - <float>1)
        memcpy(states + (2 * place + way) * STATE, state, sizeof(state))


cdef wide_void project(Reader self, int head, const float* states, float* hidden) noexcept nogil:
    cdef int i
    for i in range(HIDDEN):
        hidden[i] = 0
    add_product(hidden, HIDDEN // BLOCK, states, 2 * STATE, &self.from_states[head, 0])


cdef wide_void predict(
    Reader self, int head, const float* from_word, const History* history, float* scores, float* log_total
) noexcept nogil:
    """Every label's score, and what makes them log probabilities."""
    cdef float hidden[HIDDEN]
    cdef float lanes[LANES]
    cdef Py_ssize_t size = self.label_bias.shape[1], at
    cdef const float* row
    cdef float top = -GREATEST_EXPONENT, total = 0
    cdef int i
    memcpy(hidden, from_word, sizeof(hidden))
    for at in range(HISTORY):
        row = &self.from_labels[head, history.rows[at], 0]
        for i in range(HIDDEN):
            hidden[i] += row[i]
    for i in range(HIDDEN):
        hidden[i] = <float>0.5 * (hidden[i] + fabsf(hidden[i]))
    memcpy(scores, &self.label_bias[head, 0], size * sizeof(float))
    add_product(scores, size // BLOCK, hidden, HIDDEN, &self.to_labels[head, 0])
    for at in range(self.labels):
        top = max(top, scores[at])
    for i in range(LANES):
        lanes[i] = 0
    for at in range(size // LANES):
        row = scores + at * LANES
        for i in range(LANES):
            lanes[i] += exponential(row[i] - top)
    for i in range(LANES):
        total += lanes[i]
    log_total[0] = top + logf(total)


@cython.final
cdef class Reader:
    """Any number of threads may share it."""
    cdef const float[:, :, ::1] from_token, from_labels
    cdef const float[:, ::1] from_state, from_states, to_labels, label_bias
    cdef Py_ssize_t labels

    def __init__(self, weights):
        """Their shapes must be those that `network.shapes` gives."""
        vectors, from_input, from_state, gate_bias, from_states, from_labels, to_labels, label_bias = (
            np.ascontiguousarray(array, np.float32) for array in weights
        )
        self.labels = label_bias.shape[2]
        spare = (0, 0), (0, 0), (0, -self.labels & (BLOCK - 1))
        self.from_token, self.from_labels = vectors @ from_input + gate_bias, from_labels
        self.from_state, self.from_states = _in_blocks(from_state), _in_blocks(from_states)
        self.to_labels = _in_blocks(np.pad(to_labels, spare))
        self.label_bias = np.pad(label_bias, spare, constant_values=-4 * GREATEST_EXPONENT)[:, 0]

    def log_probabilities(self, const Py_ssize_t[::1] tokens, const Py_ssize_t[:, ::1] labels):
        """For each head and each row of labels, the natural logarithm."""
        cdef Py_ssize_t length = tokens.shape[0], count = labels.shape[0]
        cdef vector[float] states = vector[float](2 * STATE * length)
        result = np.zeros((2, count), np.float32)
        cdef float[:, ::1] totals = result
        cdef int side
        if length and count:
            self.check(&tokens[0], length, &labels[0, 0], count, labels.shape[1])
            with nogil:
                for side in range(2):
                    run_lstm(self, side, &tokens[0], length, length, states.data())
                for side in range(2):
                    self.score(side, states.data(), &labels[0, 0], length, count, 0, length, &totals[side, 0])
        return result

    def contrast(self, vector[Py_ssize_t] tokens, rows):
        """The second head's `log_probabilities`, without the places that score alike in all the rows of labels."""
        cdef Py_ssize_t length = tokens.size(), count = len(rows), first = length, end = 0, at
        cdef vector[float] states = vector[float](2 * STATE * length), totals = vector[float](count)
        cdef vector[Py_ssize_t] labels
        for row in rows:
            if len(row) != length:
                raise ValueError("each token needs a label")
            for label in row:
                labels.push_back(label)
        self.check(tokens.data(), length, labels.data(), count, length)
        for at in range(length, count * length):
            if labels[at] != labels[at % length]:
                first, end = min(first, max(at % length - HISTORY, 0)), max(end, at % length + 1)
        run_lstm(self, 0, tokens.data(), length, end, states.data())
        run_lstm(self, 1, tokens.data(), length, length - first, states.data())
        self.score(1, states.data(), labels.data(), length, count, first, end, totals.data())
        return totals

    cdef int check(
        self, const Py_ssize_t* tokens, Py_ssize_t length, const Py_ssize_t* labels, Py_ssize_t count, Py_ssize_t width
    ) except -1:
        cdef Py_ssize_t at
        if width != length:
            raise ValueError("each token needs a label")
        for at in range(length * count):
            if not (0 <= tokens[at % length] < self.from_token.shape[1] and 0 <= labels[at] < self.labels):
                raise ValueError("a token or a label is out of range")
        return 0

    cdef int score(
        self, int head, const float* states, const Py_ssize_t* labels, Py_ssize_t length, Py_ssize_t count,
        Py_ssize_t first, Py_ssize_t end, float* totals,
    ) except -1 nogil:
        """Add what the places from `first` up to `end` give. Most rows have the same history at most places."""
        cdef float from_word[HIDDEN]
        cdef vector[float] scores = vector[float](self.label_bias.shape[1])
        cdef vector[History] histories = vector[History](count)
        cdef Py_ssize_t place, row, other, step, near
        cdef float log_total
        for place in range(first, end):
            project(self, head, states + 2 * STATE * place, from_word)
            for row in range(count):
                for step in range(HISTORY):
                    near = place + step + 1 if head else place - step - 1
                    histories[row].rows[step] = step * (self.labels + 1) + (
                        labels[row * length + near] if 0 <= near < length else self.labels
                    )
            for row in range(count):
                if histories[row].rows[0] >= 0:
                    predict(self, head, from_word, &histories[row], scores.data(), &log_total)
                    for other in range(count - 1, row - 1, -1):
                        if not memcmp(&histories[other], &histories[row], sizeof(History)):
                            totals[other] += scores[labels[other * length + place]] - log_total
                            histories[other].rows[0] = -1  # done
        return 0


def _in_blocks(matrices):
    """Each matrix as its first block of columns, row by row, then its second, and so on."""
    count, rows, _ = matrices.shape
    return np.ascontiguousarray(matrices.reshape(count, rows, -1, BLOCK).swapaxes(1, 2).reshape(count, -1))
