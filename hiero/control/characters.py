"""Running text for a model of characters that may have seen only single words, and only in small letters."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from hiero.control.slots import MARK
from hiero.control.tags import Word
from hiero.text.processor import SPACE


@dataclass(frozen=True)
class Alphabet:
    known: Container[str]  # the graphemes of the training text's source side

    def walls(self, tokens: Sequence[str]) -> Iterator[int]:
        """Spaces and punctuation that the model has never seen end a word, as the end of a line does."""
        for place, token in enumerate(tokens):
            if MARK in token or not (token[0].isalpha() or token in self.known):
                yield from (place, place + 1)

    def respell(self, tokens: Sequence[str], start: int, decode: Callable[[list[str]], list[Word]]) -> list[Word]:
        """Decode the tokens from `start` on. Capitals that the model lacks are taken off and put back."""
        folded = [
            token if token in self.known or token.lower() not in self.known else token.lower() for token in tokens
        ]
        words = decode(folded)
        if folded == list(tokens):
            return words
        shouted = set[int]()  # the places in words that are all in capitals
        for _, group in groupby(range(len(tokens)), lambda place: tokens[place] == SPACE):
            places = list(group)
            if len(places) > 1 and "".join(tokens[place] for place in places).isupper():
                shouted.update(places)
        capitals = {place for place, token in enumerate(tokens) if token != folded[place]}
        result, first = [], 0  # the first input place that no output has come from
        for token, source in words:
            last = first if source is None else source - start
            if last in shouted or not capitals.isdisjoint(met := range(min(first, last), last + 1)):
                token = token.upper() if last in shouted else token.title()
            if last not in shouted:
                capitals.difference_update(met)
            result.append(Word(token, source))
            first = last + (source is not None)
        return result
