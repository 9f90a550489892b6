"""Whether the words on either side of a known word tell which of its answers is right."""

import math
from collections import Counter, defaultdict
from itertools import islice

from hiero.experiment.material import Preparation
from hiero.spelling.lexicon import KnownWords
from hiero.text.corpus import Corpus

_HELD_OUT_SHARE = 0.1
_MOST_WORDS = 10_000


def neighbours_help(preparation: Preparation) -> bool:
    """By more than chance would, on the development text as it stands, or else on the end of the training text."""
    text, dev, size = preparation.text, preparation.inputs.dev, len(preparation.text.inputs.counts)
    learned = size if dev else size - min(int(_HELD_OUT_SHARE * size), _MOST_WORDS)
    known = KnownWords.counted(text.source.head(learned), text.target.head(learned), text.inputs.counts[:learned])
    if not len(known.bigrams):
        return False
    pairs = list(islice(zip(_lines(text.source), _lines(text.target), strict=False), size))
    answers = defaultdict[str, Counter[str]](Counter)
    for word, answer in pairs[:learned]:
        answers[word][answer] += 1
    tried = pairs[learned:]
    if dev:
        words = text.source_processor.prepare_corpus(dev.source[:_MOST_WORDS])
        wanted = text.target_processor.prepare_corpus(dev.targets[0][:_MOST_WORDS])
        tried = list(zip(_lines(words), _lines(wanted), strict=True))
    changes = []
    for (before, _), (word, answer), (after, _) in zip(tried, tried[1:], tried[2:], strict=False):
        if len(own := list(answers[word])) > 1:
            alone, beside = (own[known.best(word, own, *sides, known.weights)] for sides in (("", ""), (before, after)))
            changes.append((beside == answer) - (alone == answer))
    return sum(changes) > math.sqrt(sum(map(abs, changes)))


def _lines(corpus: Corpus) -> list[str]:
    return [" ".join(sentence) for sentence in corpus]
