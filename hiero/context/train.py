"""Learning a span model from aligned sentence pairs."""

import numpy as np

from hiero.align.links import AlignedCorpus
from hiero.context._learning import Learner
from hiero.context.spans import SpanModel
from hiero.lm.classes import cluster_words
from hiero.text.vocabulary import Vocabulary

_CLASSES = 48
_RARE = 1  # the number and the class of words seen once, which teach the model about unknown ones; 0 is the edge
_PASSES = 2
_MOST_WORDS = 4_000_000  # read in all passes together
_WORDS_PER_ROW = 8
_LEAST_ROWS, _MOST_ROWS = 1 << 10, 1 << 17
_PAIRS_AT_ONCE = 5_000


def train_span_model(corpus: AlignedCorpus, block_order: bool = False, seed: int = 1) -> SpanModel:
    """With `block_order`, the model also scores straight and inverted joins."""
    source = corpus.source
    kept = np.flatnonzero(np.bincount(source.words) > 1)
    tokens = np.full((len(source.vocabulary) + 1, 2), _RARE, np.int32)
    tokens[kept] = _RARE + 1 + np.column_stack([kept, cluster_words(source, _CLASSES)[kept]])

    random = np.random.default_rng(seed)
    linked = np.flatnonzero(np.diff(corpus.alignment.offsets))
    pairs = np.concatenate([random.permutation(linked) for _ in range(_PASSES)])
    pairs = pairs[np.cumsum(source.lengths[pairs]) <= _MOST_WORDS]
    rows = min(max(len(source.words) // _WORDS_PER_ROW, _LEAST_ROWS), _MOST_ROWS)
    learner = Learner(corpus, tokens[source.words], rows, int(random.integers(2**63)))
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        learner.learn(pairs[start : start + _PAIRS_AT_ONCE])

    words = Vocabulary(source.vocabulary[word] for word in kept.tolist())
    step = float(abs(learner.rows).max()) / np.iinfo(np.int8).max or 1.0
    steps = np.rint(learner.rows / step).astype(np.int8)
    return SpanModel(words, tokens[np.append(kept, -1)], steps, learner.lengths, block_order, step)
