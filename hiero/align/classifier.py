"""A small network that decides each link from both directions' posteriors, its neighbours and rivals, and spelling."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.align._classifier import HIDDEN_UNITS, MIRRORED, WORD_ROLES, Accepted, Candidates
from hiero.align._inference import Inference
from hiero.align.bitext import Bitext
from hiero.align.formats import Gold
from hiero.align.links import Alignment
from hiero.store import Parts

Floats = NDArray[np.float32]

SHIPPED_FILE = "classifier.json"

# Fitting minimises the summed log loss plus these times half the squared distance from the weights' priors.
_FROM_ZERO = 10.0
_FROM_SHIPPED = 6.0
_ROLES_FROM_ZERO = 0.3
_FIRST_SPREAD = 0.3  # of the random weights
_STEPS = 150
_FIRST_RATE = 0.09
_MOST_EXAMPLES = 200_000  # the links of about 2,000 pairs; more would only be slower


class Examples(NamedTuple):
    """A row for each candidate link of some gold pairs. Those that are only possible say nothing, and are left out."""

    features: Floats  # the last is always 1
    roles: Floats
    words: NDArray[np.int32]  # source and target
    labels: Floats
    sure: int  # how many links the gold has, candidates or not

    @classmethod
    def of(cls, bitext: Bitext, inference: Inference, gold: Gold) -> Self:
        pairs, reader = gold.annotated(), Candidates()
        found = Alignment.from_blocks([inference.read(pairs, reader)])
        features, roles = reader.examples()
        owners = np.repeat(pairs, np.diff(found.offsets))
        keys = _keys(owners, found)
        sure, possible = (
            np.isin(keys, _keys(np.repeat(np.arange(len(links)), np.diff(links.offsets)), links))
            for links in (gold.sure, gold.possible)
        )
        words = [
            described["number"][corpus.words[corpus.offsets[owners] + positions]]
            for corpus, described, positions in zip(bitext.corpora, bitext.words, found.links.T, strict=True)
        ]
        kept = np.flatnonzero(sure | ~possible)[:_MOST_EXAMPLES]
        features = np.column_stack([features, np.ones(len(features), np.float32)])
        wanted = round(len(gold.sure.links) * len(kept) / max(int((sure | ~possible).sum()), 1))
        return cls(features[kept], roles[kept], np.stack(words, 1)[kept], sure[kept].astype(np.float32), wanted)


def _keys(pairs: NDArray[np.int64], alignment: Alignment) -> NDArray[np.int64]:
    sources, targets = alignment.links.T.astype(np.int64)
    keys: NDArray[np.int64] = pairs << 32 | sources << 16 | targets
    return keys


@dataclass(frozen=True, eq=False)
class Classifier:
    """log odds = relu(features @ inputs) @ outputs + features @ direct + roles @ (the weights of the two words)"""

    inputs: Floats
    outputs: Floats
    direct: Floats
    source_roles: Floats  # a row for each word, up to the last that the gold pairs had
    target_roles: Floats
    threshold: float

    @classmethod
    def general(cls, corpora: Sequence[Examples], threshold: float, seed: int = 1) -> Self:
        """For any languages: it knows no words, and sees each link also with source and target exchanged."""
        plain = np.concatenate([each.features for each in corpora])
        features = np.concatenate([plain, plain[:, [*MIRRORED, -1]]])
        labels = np.tile(np.concatenate([each.labels for each in corpora]), 2)
        sizes = np.array([len(each.labels) for each in corpora])
        importance = np.tile(np.repeat(sizes.min() / sizes, sizes), 2).astype(np.float32)
        random, width = np.random.default_rng(seed), features.shape[1]
        start = [random.normal(0, _FIRST_SPREAD, shape) for shape in ((width, HIDDEN_UNITS), HIDDEN_UNITS)]
        network = cls.from_parts({"inputs": start[0], "outputs": start[1], "direct": np.zeros(width), "threshold": 0})
        weights = network._arrays[:3]
        for step in _Adam(weights, 3 * _STEPS):
            gradients = network._gradients(features, labels, 0, importance)[1]
            step([gradient + _FROM_ZERO * each for gradient, each in zip(gradients, weights, strict=True)])
        return replace(network, threshold=threshold)

    def adapted(self, examples: Examples) -> Self:
        """Fitted further to one pair of languages, with weights for the words that it meets."""
        features, roles, words, labels, sure = examples
        if not labels.any():
            return self
        seen, rows = zip(*(np.unique(column, return_inverse=True) for column in words.T), strict=True)
        network = deepcopy(self)
        own = [np.zeros((len(each), WORD_ROLES), np.float32) for each in seen]
        for step in _Adam([*network._arrays[:3], *own], _STEPS):
            offsets = (roles * (own[0][rows[0]] + own[1][rows[1]])).sum(1)
            errors, gradients = network._gradients(features, labels, offsets, 1)
            for gradient, now, prior in zip(gradients, network._arrays, self._arrays, strict=False):
                gradient += _FROM_SHIPPED * (now - prior)
            for side in 0, 1:
                sums = np.stack([np.bincount(rows[side], errors * role) for role in roles.T], 1)
                gradients.append(sums + _ROLES_FROM_ZERO * own[side])
            step(gradients)
        tables = [np.zeros((each[-1] + 1, WORD_ROLES), np.float32) for each in seen]
        for side in 0, 1:
            tables[side][seen[side]] = own[side]
        # A link raises the expected F-measure if its probability is over half of that measure.
        taken = errors + labels > self.threshold
        threshold = float(labels[taken].sum() / (taken.sum() + sure)) or self.threshold
        return replace(network, source_roles=tables[0], target_roles=tables[1], threshold=threshold)

    def reader(self, threshold: float = 0) -> Accepted:
        """Takes the links with a higher probability than the threshold; 0 stands for the classifier's own."""
        threshold = threshold or self.threshold
        inputs, outputs, direct, *roles = self._arrays
        return Accepted(inputs, outputs, direct, roles[0], roles[1], math.log(threshold / (1 - threshold)))

    @property
    def _arrays(self) -> list[Floats]:
        return [self.inputs, self.outputs, self.direct, self.source_roles, self.target_roles]

    def _gradients(
        self, features: Floats, labels: Floats, offsets: Floats | float, importance: Floats | float
    ) -> tuple[Floats, list[Floats]]:
        """Of the log loss: by each link's log odds, and by the network's arrays.

        The products are `einsum`'s, as BLAS would round them differently for each number of threads.
        """
        hidden = np.maximum(np.einsum("nf,fh->nh", features, self.inputs), 0)
        odds = np.einsum("nh,h->n", hidden, self.outputs) + np.einsum("nf,f->n", features, self.direct) + offsets
        errors = importance * (0.5 + 0.5 * np.tanh(odds / 2) - labels)
        by_inputs = np.einsum("nf,nh->fh", features, np.outer(errors, self.outputs) * (hidden > 0))
        return errors, [by_inputs, np.einsum("nh,n->h", hidden, errors), np.einsum("nf,n->f", features, errors)]

    def to_parts(self) -> Parts:
        return dict(vars(self))

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        none = np.zeros((0, WORD_ROLES))
        arrays: Parts = {"source_roles": none, "target_roles": none} | parts
        threshold = arrays.pop("threshold")
        return cls(**{name: np.asarray(each, np.float32) for name, each in arrays.items()}, threshold=threshold)


class _Adam:
    """Adam (Kingma and Ba 2015), at a rate that falls to 0. Iterate for steps, which change the weights in place."""

    _MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99

    def __init__(self, weights: list[Floats], steps: int) -> None:
        self.weights, self.steps, self.taken = weights, steps, 0
        self.means, self.squares = ([np.zeros_like(each) for each in weights] for _ in range(2))

    def __iter__(self) -> Iterator[Callable[[list[Floats]], None]]:
        return (self._step for _ in range(self.steps))

    def _step(self, gradients: list[Floats]) -> None:
        self.taken += 1
        rate = _FIRST_RATE * (1 - self.taken / self.steps) / (1 - self._MEAN_DECAY**self.taken)
        for weight, gradient, mean, square in zip(self.weights, gradients, self.means, self.squares, strict=True):
            mean += (1 - self._MEAN_DECAY) * (gradient - mean)
            square += (1 - self._SQUARE_DECAY) * (gradient**2 - square)
            weight -= rate * mean / (np.sqrt(square / (1 - self._SQUARE_DECAY**self.taken)) + 1e-6)


@cache
def shipped() -> Classifier:
    """The weights that `benchmarks/fit_classifier.py` made."""
    from importlib import resources  # slow to import, and not needed to translate

    return Classifier.from_parts(json.loads(resources.files("hiero.align").joinpath(SHIPPED_FILE).read_bytes()))
