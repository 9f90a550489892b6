"""Decoding a sentence under its constraints."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from hiero.control.characters import Alphabet
from hiero.control.slots import Constrained
from hiero.control.tags import Word, put_back
from hiero.decoder import Decoder
from hiero.forest.forest import Forest
from hiero.text.tokens import is_placeholder

Choice = Callable[[Forest], list[str]]

_LONGEST_RUN = 2000  # tokens that are decoded at once
_ORDERS_TRIED = 30  # derivations in which to look for placeholders in their order


@dataclass(frozen=True)
class ConstrainedSearch:
    sentence: Constrained
    decoder: Decoder
    choose: Choice
    alphabet: Alphabet | None

    def tokens(self) -> list[str]:
        """The output, with one token for each slot and each tag."""
        tokens = self.sentence.tokens
        walls = {*self.sentence.walls, *range(0, len(tokens), _LONGEST_RUN), len(tokens)}
        if self.alphabet:
            walls.update(self.alphabet.walls(tokens))
        words = [word for start, end in pairwise(sorted(walls)) for word in self._run(tokens[start:end], start)]
        return put_back(words, self.sentence.elements, len(tokens))

    def _run(self, tokens: list[str], start: int) -> list[Word]:
        if self.alphabet:
            return self.alphabet.respell(tokens, start, lambda folded: self._decode(folded, start, folded != tokens))
        return self._decode(tokens, start, needs_links=False)

    def _decode(self, tokens: list[str], start: int, needs_links: bool) -> list[Word]:
        sentence, places = self.sentence, range(start, start + len(tokens))
        forest = self.decoder.forest(tokens)
        if not forest:  # only a decoder without glue, or that copies no word, can fail
            return [Word(sentence.slots[at].token, at) for at in places if at in sentence.slots]
        chosen = self.choose(forest)
        if not (needs_links or sentence.slots or sentence.elements):
            return [Word(token, None) for token in chosen if not is_placeholder(token)]
        best = forest if " ".join(chosen) == forest.best_text() else forest.yielding(chosen)
        for candidates, count in ((best, 1), (forest, _ORDERS_TRIED)):
            for derivation in candidates.derivations(count, unique=True):
                if sentence.is_in_order(words := sentence.words_of(derivation, start)):
                    return _linked_at_edges(words, places)
        ordered = [at for at in places if at in sentence.slots and sentence.slots[at].keeps_order]
        cut = ordered[len(ordered) // 2] - start
        return self._decode(tokens[:cut], start, True) + self._decode(tokens[cut:], start + cut, True)


def _linked_at_edges(words: list[Word], places: range) -> list[Word]:
    """So that a word with no link stays inside the tags round the whole run."""
    for edge, place in ((0, places[0]), (-1, places[-1])) if words else ():
        if words[edge].source is None:
            words[edge] = words[edge]._replace(source=place)
    return words
