"""A network that gives each token of a word a label, from the whole word and the labels on one side of it.

A bidirectional LSTM reads the word. Two heads share it: one sees the labels before a place, the other those after.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.spelling import lstm
from hiero.spelling._reader import HIDDEN_UNITS, HISTORY_LENGTH, STATE_UNITS, Reader
from hiero.spelling.lstm import Array

Numbers = NDArray[np.intp]

LABEL_SMOOTHING = 0.02
_TOKEN_UNITS = 48
_DROPOUT = 0.25
_FORGET_BIAS = 0.75  # so that a cell starts out remembering
_FIRST_SCALE = 0.5  # of a matrix's random values, over the root of its number of inputs


class Weights(NamedTuple):
    """All but the first have one matrix for each direction."""

    vectors: Array  # of the tokens
    from_input: Array  # the LSTM's three
    from_state: Array
    gate_bias: Array
    from_states: Array  # the heads' four
    from_labels: Array
    to_labels: Array
    label_bias: Array


def shapes(tokens: int, labels: int) -> list[tuple[int, ...]]:
    """Of the `Weights`."""
    into_hidden = [(2, inputs, HIDDEN_UNITS) for inputs in (2 * STATE_UNITS, HISTORY_LENGTH * (labels + 1))]
    to_labels = [(2, HIDDEN_UNITS, labels), (2, 1, labels)]
    return [(tokens, _TOKEN_UNITS), *lstm.shapes(_TOKEN_UNITS, STATE_UNITS), *into_hidden, *to_labels]


@dataclass(frozen=True, eq=False)
class Network:
    """Tokens and labels are indexed by place, and then by word."""

    weights: Weights

    @classmethod
    def untrained(cls, tokens: int, labels: int, random: np.random.Generator) -> Self:
        arrays = [random.standard_normal(shape, np.float32) for shape in shapes(tokens, labels)]
        arrays[0][0] = 0  # the token that training lacks
        for array in arrays[1:]:
            inputs = array.shape[1]
            array *= _FIRST_SCALE / math.sqrt(inputs) if inputs > 1 else 0
        weights = Weights(*arrays)
        weights.gate_bias[..., STATE_UNITS : 2 * STATE_UNITS] = _FORGET_BIAS
        return cls(weights)

    @cached_property
    def reader(self) -> Reader:
        """Once it has learned."""
        return Reader(self.weights)

    def gradient(self, tokens: Numbers, labels: Numbers, random: np.random.Generator | None) -> Weights:
        """Of the smoothed cross-entropy, summed over heads, places and words. Without `random`, no unit is dropped."""
        own, histories = self.weights, self._histories(labels)
        kept_inputs = _dropout((*tokens.shape, _TOKEN_UNITS), random)
        read, backward = lstm.run(own.vectors[tokens] * kept_inputs, own.from_input, own.from_state, own.gate_bias)
        kept_states = _dropout(read.shape, random)
        states = (read * kept_states).reshape(labels.size, -1)
        hidden = states @ own.from_states
        for head, history in enumerate(histories):
            hidden[head] += own.from_labels[head, history.T].sum(axis=0)
        kept_hidden = _dropout(hidden.shape, random) * (hidden > 0)
        hidden *= kept_hidden

        by_scores = _softmax(hidden @ own.to_labels + own.label_bias)
        by_scores -= LABEL_SMOOTHING / by_scores.shape[2]
        by_scores[:, np.arange(labels.size), labels.ravel()] -= 1 - LABEL_SMOOTHING
        by_hidden = (by_scores @ own.to_labels.swapaxes(1, 2)) * kept_hidden
        by_states = (by_hidden @ own.from_states.swapaxes(1, 2)).sum(axis=0).reshape(read.shape)
        by_inputs, by_lstm = backward(by_states * kept_states)
        by_vectors = (by_inputs * kept_inputs).reshape(tokens.size, -1)
        return Weights(
            _sum_rows(by_vectors, tokens.reshape(-1, 1), len(own.vectors)),
            *by_lstm,
            states.T @ by_hidden,
            np.stack([_sum_rows(by_hidden[head], histories[head], own.from_labels.shape[1]) for head in range(2)]),
            hidden.swapaxes(1, 2) @ by_scores,
            by_scores.sum(axis=1, keepdims=True),
        )

    def _histories(self, labels: Numbers) -> Numbers:
        """For each head and event, its rows of `from_labels`. Past the word's end is a label of its own."""
        size, length = self.weights.label_bias.shape[2] + 1, len(labels)
        padded = np.full((length + 2 * HISTORY_LENGTH, labels.shape[1]), size - 1)
        padded[HISTORY_LENGTH:-HISTORY_LENGTH] = labels
        distances = np.arange(1, HISTORY_LENGTH + 1)
        seen = padded[
            np.arange(HISTORY_LENGTH, HISTORY_LENGTH + length)[:, None] + np.stack([-distances, distances])[:, None]
        ]
        rows: Numbers = seen.swapaxes(2, 3).reshape(2, -1, HISTORY_LENGTH) + size * np.arange(HISTORY_LENGTH)
        return rows


def _softmax(scores: Array) -> Array:
    """In place."""
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores


def _dropout(shape: tuple[int, ...], random: np.random.Generator | None) -> Array:
    """A factor for each unit (Srivastava et al. 2014)."""
    if random is None:
        return np.ones(1, np.float32)
    draws = np.frombuffer(random.bytes(math.prod(shape)), np.uint8).reshape(shape)
    return (draws >= round(256 * _DROPOUT)) * np.float32(1 / (1 - _DROPOUT))


def _sum_rows(values: Array, rows: Numbers, count: int) -> Array:
    """Add each of the values to the rows that are listed for it. A product is much faster than `np.add.at`."""
    used, columns = np.unique(rows, return_inverse=True)
    chooses = np.zeros((len(used), len(values)), np.float32)
    chooses[columns.reshape(rows.shape), np.arange(len(values))[:, None]] = 1
    sums = np.zeros((count, values.shape[1]), np.float32)
    sums[used] = chooses @ values
    return sums
