"""Word classes by the exchange algorithm (Kneser and Ney 1993), for a language model over classes.

Each word in turn moves to the class that most raises the text's likelihood under a class bigram model.
"""

import numpy as np

from hiero.errors import HieroError
from hiero.lm._cluster import Exchange
from hiero.lm.counts import Integers, count_ngrams
from hiero.lm.ngrams import MARKERS
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary

MAX_CLASSES = 2000

_MAX_SWEEPS = 30
_LEAST_GAIN = 1e-4  # of a sweep, in log likelihood a token
_WORDS_AT_ONCE = 256


def cluster_words(corpus: Corpus, count: int) -> Integers:
    """A class below `count` for each word of the vocabulary. Words that never occur are in class 0."""
    if not 1 <= count <= MAX_CLASSES:
        raise HieroError(f"the number of word classes must be from 1 to {MAX_CLASSES}, not {count}")
    result = np.zeros(len(corpus.vocabulary), np.int32)
    if not len(corpus.words):
        return result
    words, (unigrams, bigrams) = count_ngrams(corpus, 2, threads=1)
    by_frequency = (len(MARKERS) + np.argsort(-unigrams.counts[len(MARKERS) :], kind="stable")).astype(np.int32)
    classes = np.full(len(unigrams.counts), count, np.int32)
    classes[by_frequency] = np.arange(len(words)) % count

    firsts, seconds, counts = bigrams.contexts, bigrams.suffixes, bigrams.counts
    pairs = np.zeros((count + 1, count + 1), np.int64)
    np.add.at(pairs, (classes[firsts], classes[seconds]), counts)
    by_second = np.argsort(seconds, kind="stable")
    second_starts = np.searchsorted(seconds[by_second], np.arange(len(classes) + 1)).astype(np.int32)
    after, before = (bigrams.starts, seconds, counts), (second_starts, firsts[by_second], counts[by_second])
    exchange = Exchange(classes, count, after, before, pairs)
    batches = np.split(by_frequency, range(_WORDS_AT_ONCE, len(words), _WORDS_AT_ONCE))
    for _ in range(_MAX_SWEEPS):
        if sum(map(exchange.improve, batches)) < _LEAST_GAIN * len(corpus.words):
            break
    result[words] = classes[len(MARKERS) :]
    return result


def class_corpus(corpus: Corpus, classes: Integers) -> Corpus:
    """The text with each word replaced by its class number."""
    names = Vocabulary(map(str, range(classes.max(initial=-1) + 1)))
    return Corpus(names, classes[corpus.words], corpus.offsets)
