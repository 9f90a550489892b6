import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from hiero.errors import HieroError
from hiero.lm.classes import class_corpus, cluster_words
from hiero.lm.estimate import estimate
from hiero.text.corpus import Corpus


def log_likelihood(corpus, classes):
    """Under the class bigram model, but for a term that no choice of classes changes."""
    sentences = list(class_corpus(corpus, classes))
    pairs = Counter(pair for sentence in sentences for pair in pairwise(["", *sentence, ""]))
    totals = Counter(name for sentence in sentences for name in sentence)
    return sum(n * math.log(n) for n in pairs.values()) - 2 * sum(n * math.log(n) for n in totals.values())


@pytest.mark.parametrize("seed", range(4))
def test_no_single_move_improves_the_classes(seed):
    rng = random.Random(seed)
    corpus = Corpus.from_lines(" ".join(rng.choices("aaabbcdefghijkl", k=rng.randrange(9))) for _ in range(40))
    classes = cluster_words(corpus, 4)
    reached = log_likelihood(corpus, classes)
    for word in range(len(classes)):
        for other in range(4):
            moved = classes.copy()
            moved[word] = other
            assert log_likelihood(corpus, moved) <= reached + 1e-5


def test_parts_of_speech_are_found():
    rng = random.Random(0)
    kinds = [["the", "a"], ["dog", "cat", "cow", "hen"], ["runs", "eats", "sits"]]
    corpus = Corpus.from_lines(" ".join(map(rng.choice, kinds)) for _ in range(200))
    classes = cluster_words(corpus, 3)
    assert len({tuple(sentence) for sentence in class_corpus(corpus, classes)}) == 1
    assert set(classes) == {0, 1, 2}


def test_more_classes_than_words():
    corpus = Corpus.from_lines(["a b", "", "c"]).head(2)
    classes = cluster_words(corpus, 50)
    assert classes.dtype == np.int32
    assert list(class_corpus(corpus, classes)) == [["0", "1"], []]
    assert len(estimate(class_corpus(corpus, classes), 7).orders) == 4


def test_no_text_and_no_classes():
    assert len(cluster_words(Corpus.from_lines([]), 5)) == 0
    with pytest.raises(HieroError, match="number of word classes"):
        cluster_words(Corpus.from_lines(["a"]), 0)
