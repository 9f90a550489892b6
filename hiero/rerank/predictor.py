"""The probability of an event's label: its share among the events with the same key, and a network's correction."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.extract._counts import Counts
from hiero.rerank._events import log_shares
from hiero.rerank._network import HIDDEN_UNITS, Network, blank_rows
from hiero.rerank.events import Events, Integers
from hiero.store import Parts

# Most noise is drawn from the events with the same key, whose labels are the true one's real rivals.
_NOISE = 8
_GENERAL_NOISE = 2  # drawn from all events
_EVENTS_AT_ONCE = 20_000
_STRETCHES = (
    4  # in a pass. The weights after each in the second half of training are averaged (Polyak and Juditsky 1992).
)
_SPREADS = 0.1, 0.7, 0.05  # of the first values of words, gates and labels


@dataclass(frozen=True, eq=False)
class Predictor:
    network: Network
    together: Counts  # of keys with labels
    key_counts: Integers
    label_shares: NDArray[np.float32]

    @classmethod
    def train(cls, events: Events, passes: int, random: "np.random.Generator") -> Self:
        network = _untrained((events.inputs, events.contexts.shape[1], events.outputs), random)
        key_counts, sums = np.bincount(events.keys, minlength=events.inputs), [0 * each for each in network.arrays]
        for stretch, batches in enumerate(_stretches(events, key_counts, passes, random)):
            for batch in batches:
                network.learn(*batch)
            for total, array in zip(sums, network.arrays, strict=True) if 2 * stretch >= passes * _STRETCHES else ():
                total += array
        network = Network(*(total / np.float32(passes * _STRETCHES // 2) for total in sums))
        together, label_counts = Counts(), np.bincount(events.labels, minlength=events.outputs) + 0.5
        together.add(_joined(events.keys, events.labels), 1)
        shares = (label_counts / label_counts.sum()).astype(np.float32)
        return cls(network.compacted(), together.compacted(), key_counts.astype(np.int32), shares)

    def scores(self, events: Events) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """For each event the correction and the share, as logarithms to base 10. They add up to its probability."""
        counts = self.together, self.key_counts, self.label_shares
        shares = log_shares(events.keys, events.labels, *counts, _GENERAL_NOISE / _NOISE)
        return self.network.scores(events.contexts, events.labels) / math.log(10), shares

    def fits(self, events: Events) -> bool:
        rows = [*map(len, self.network.arrays), len(self.key_counts), len(self.label_shares)]
        return rows == [events.inputs, events.contexts.shape[1], events.outputs, events.inputs, events.outputs]

    def to_parts(self) -> Parts:
        return vars(self) | {"network": self.network.arrays, "together": self.together.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        counts = np.asarray(parts["key_counts"], np.int32), np.asarray(parts["label_shares"], np.float32)
        return cls(Network(*parts["network"]), Counts.from_parts(parts["together"]), *counts)


def _stretches(
    events: Events, key_counts: NDArray[np.intp], passes: int, random: "np.random.Generator"
) -> Iterator[Iterator[tuple[Integers, Integers]]]:
    """The shuffled events in batches: their contexts, and their labels followed by noise."""
    count, key_starts = len(events.labels), np.cumsum(key_counts) - key_counts
    by_key = events.labels.take(np.argsort(events.keys.astype(np.min_scalar_type(events.inputs)), kind="stable"))

    def with_noise(batch: NDArray[np.intp]) -> tuple[Integers, Integers]:
        keys, draws = events.keys.take(batch), random.random((1 + _NOISE, len(batch)))
        places = (draws * key_counts.take(keys) + key_starts.take(keys)).astype(np.intp)
        places[-_GENERAL_NOISE:] = draws[-_GENERAL_NOISE:] * count
        choices = by_key.take(places.T, mode="clip")
        choices[:, 0] = events.labels.take(batch)
        return events.contexts.take(batch, axis=0), choices

    for _ in range(passes):
        for stretch in np.array_split(random.permutation(count), _STRETCHES):
            yield map(with_noise, np.array_split(stretch, len(stretch) // _EVENTS_AT_ONCE + 1))


def _untrained(sizes: tuple[int, int, int], random: "np.random.Generator") -> Network:
    words, gates, labels = map(blank_rows, sizes)
    for rows, spread in zip((words, gates, labels), _SPREADS, strict=True):
        rows[:, :HIDDEN_UNITS] = spread * random.standard_normal((len(rows), HIDDEN_UNITS), np.float32)
    gates[0, :HIDDEN_UNITS] = 1  # the first place has the word that matters most
    return Network(words, gates, labels)


def _joined(keys: Integers, labels: Integers) -> NDArray[np.uint64]:
    return (keys.astype(np.int64) << 32 | labels).astype(np.uint64)
