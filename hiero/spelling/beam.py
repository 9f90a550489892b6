"""Spelling a word by the joint n-gram models and the word lists alone, with no rules and no chart."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from hiero.spelling._beam import Beam
from hiero.spelling.joint import JointNGrams
from hiero.spelling.lexicon import WordList
from hiero.text.files import split_tokens
from hiero.weights import Weights

_ALONE = 0.1  # the weight of a link's own probability; each n-gram model's is 1
_MARGIN_FOR_EACH = 0.5  # in log10 probability, for each hypothesis that the beam has room for
# The n-gram models stand in for all of these, and so get their weight against the word lists.
_LINK_MODELS = "JointForward", "JointBackward", "TaggerForward", "TaggerBackward"
_LEAST_SCALE = 0.1


class Spelling(NamedTuple):
    score: float
    chunks: list[list[str]]  # one for each source token


class BeamSearch:
    def __init__(self, joint: JointNGrams, lists: Sequence[WordList], weights: Weights, unwritten: Container[str]):
        """`weights` are a selector's. The chunks leave out the `unwritten` tokens."""
        links, tokens = joint.inventory, joint.chunker.source_tokens
        self._scale = max(sum(weights.get(name, 0.0) for name in _LINK_MODELS) / 2, _LEAST_SCALE)
        self._chunks = [[token for token in split_tokens(chunk) if token not in unwritten] for chunk in links.chunks]
        firsts = np.searchsorted(links.tokens, np.arange(len(tokens) + 1)).astype(np.int64)
        self.numbers = {token: number for number, token in enumerate(tokens) if firsts[number] < firsts[number + 1]}
        listed, bonuses = WordList.merged(lists, weights)
        self._beam = Beam(
            firsts,
            [chunk.encode() for chunk in links.chunks],
            (_ALONE * links.scores).tolist(),
            joint.models,
            [numbers[links.words].tolist() for numbers in joint.word_numbers],
            1.0,
            listed,
            (bonuses / self._scale).astype(np.float32),
        )

    def spellings(self, tokens: Sequence[str], width: int, count: int) -> list[Spelling]:
        """Different ones, best first, for tokens that are among the `numbers`."""
        found = self._beam.search([self.numbers[token] for token in tokens], width, _MARGIN_FOR_EACH * width, count)
        return [Spelling(self._scale * score, [self._chunks[link] for link in links]) for score, links in found]
