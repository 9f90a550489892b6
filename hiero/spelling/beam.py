"""Spelling a word with no rules and no chart: by the joint n-grams and word lists, and the tagger on a close call."""

import math
from collections.abc import Container, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hiero.features import KBestFeature
from hiero.spelling._beam import Beam
from hiero.spelling.joint import JointNGrams
from hiero.spelling.lexicon import WordList
from hiero.spelling.tagger import Tagger
from hiero.text.corpus import Corpus
from hiero.text.files import split_tokens
from hiero.weights import Weights

_ALONE = 0.1  # the weight of a link's own probability; each n-gram model's is 1
_TAGGER = 2 / math.log(10)  # that of the tagger, whose logarithms are natural ones
_CLOSE = 1.0  # to the best score; the tagger seldom overturns a greater lead
_MARGIN_FOR_EACH = 0.5  # in log10 probability, for each hypothesis that the beam has room for
# The n-gram models stand in for all of these, and so get their weight against the word lists.
_LINK_MODELS = "JointForward", "JointBackward", "TaggerForward", "TaggerBackward"
_LEAST_SCALE = 0.1


class Spelling(NamedTuple):
    score: float
    chunks: list[list[str]]  # one for each source token


class BeamSearch:
    def __init__(self, joint: JointNGrams, others: Sequence[KBestFeature], weights: Weights, unwritten: Container[str]):
        """`weights` are a selector's. The chunks leave out the `unwritten` tokens."""
        links, tokens = joint.inventory, joint.chunker.source_tokens
        self._scale = max(sum(weights.get(name, 0.0) for name in _LINK_MODELS) / 2, _LEAST_SCALE)
        self._chunks = [[token for token in split_tokens(chunk) if token not in unwritten] for chunk in links.chunks]
        firsts = np.searchsorted(links.tokens, np.arange(len(tokens) + 1)).astype(np.int64)
        self.numbers = {token: number for number, token in enumerate(tokens) if firsts[number] < firsts[number + 1]}
        listed, bonuses = WordList.merged([each for each in others if isinstance(each, WordList)], weights)
        self._beam = Beam(
            firsts,
            [chunk.encode() for chunk in links.chunks],
            (_ALONE * links.scores).tolist(),
            joint.models,
            [numbers[links.words].tolist() for numbers in joint.word_numbers],
            listed,
            (bonuses / self._scale).astype(np.float32),
        )
        tagger = next((each for each in others if isinstance(each, Tagger)), None)
        self._reader = tagger and tagger.networks[0].reader
        self._tagger_numbers = list(map(tagger.token_number, tokens)) if tagger else []
        self._labels = tagger.labels_of(Corpus.from_lines(links.chunks)) if tagger else []

    def best(self, tokens: Sequence[str], width: int) -> list[list[str]]:
        """The chunks of the first of the `spellings`."""
        return [self._chunks[link] for link in self._found(tokens, width, False)[0][1]]

    def spellings(self, tokens: Sequence[str], width: int) -> list[Spelling]:
        """Different ones, best first, for tokens that are among the `numbers`."""
        found = self._found(tokens, width, True)
        return [Spelling(self._scale * score, [self._chunks[link] for link in links]) for score, links in found]

    def _found(self, tokens: Sequence[str], width: int, lists_all: bool) -> list[tuple[float, list[int]]]:
        numbers = [self.numbers[token] for token in tokens]
        found, close = self._beam.search(numbers, width, _MARGIN_FOR_EACH * width, _CLOSE, lists_all)
        if close < 2 or not self._reader:
            return found
        labels = [[self._labels[link] for link in links] for _, links in found[:close]]
        gains = self._reader.contrast([self._tagger_numbers[number] for number in numbers], labels)
        scores = [score + _TAGGER * gain for (score, _), gain in zip(found, gains, strict=False)]
        shift = found[0][0] - max(scores)  # the best stays as far above the rest as it was
        found[:close] = [(score + shift, links) for score, (_, links) in zip(scores, found, strict=False)]
        return sorted(found, key=itemgetter(0), reverse=True)
