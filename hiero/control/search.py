"""Decoding a sentence under its constraints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from hiero.control.characters import Alphabet
from hiero.control.slots import Constrained, Slot
from hiero.control.tags import Word, put_back
from hiero.decoder import Decoder
from hiero.forest.derivation import Derivation
from hiero.forest.forest import Forest
from hiero.text.tokens import is_placeholder

Choice = Callable[[Forest], list[str]]

_LONGEST_RUN = 2000  # tokens that are decoded at once
_ORDERS_TRIED = 30  # translations in which to look for placeholders in their order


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
        sentence, alphabet, last = self.sentence, self.alphabet, start + len(tokens) - 1
        if alphabet and not alphabet.is_foreign(tokens[0]):
            before, after = alphabet.edges
            folded = alphabet.folded(tokens)
            needs_links = folded != tokens or bool(sentence.elements)
            words = self._decode([*before, *folded, *after], start - len(before), needs_links, {})
            inside = [
                Word(token, None if source is None else min(max(source, start), last))
                for token, source in words
                if token not in before + after
            ]
            words = alphabet.recased(inside, tokens, start)
        else:
            slots = {at: sentence.slots[at] for at in range(start, last + 1) if at in sentence.slots}
            words = self._decode(tokens, start, bool(slots or sentence.elements), slots)
        # So that a word with no link stays inside the tags round the whole run.
        for edge, place in ((0, start), (-1, last)) if words else ():
            if words[edge].source is None:
                words[edge] = Word(words[edge].token, place)
        return words

    def _decode(self, tokens: list[str], start: int, needs_links: bool, slots: dict[int, Slot]) -> list[Word]:
        places = range(start, start + len(tokens))
        forest = self.decoder.forest(tokens)
        if not forest:  # only a decoder without glue, or that copies no word, can fail
            return [Word(slots[at].token, at) for at in places if at in slots]
        chosen = self.choose(forest)
        if not needs_links:
            return [Word(token, None) for token in chosen if not is_placeholder(token)]
        ordered = [at for at in places if at in slots and slots[at].keeps_order]
        best = forest if " ".join(chosen) == forest.best_text() else forest.yielding(chosen)
        for candidates, count in ((best, 1), (forest, _ORDERS_TRIED)):
            for derivation in candidates.derivations(count, unique=True):
                words = list(_words(derivation, start, slots))
                if [at for _, at in words if at in slots and slots[at].keeps_order] == ordered:
                    return words
        cut = ordered[len(ordered) // 2]
        first, second = tokens[: cut - start], tokens[cut - start :]
        return self._decode(first, start, True, slots) + self._decode(second, cut, True, slots)


def _words(derivation: Derivation, start: int, slots: dict[int, Slot]) -> Iterator[Word]:
    """The output for the tokens from `start` on, with one word for each slot."""
    sources = {output: start + source for source, output in reversed(derivation.alignment)}
    for output, token in enumerate(derivation.words):
        source = sources.get(output)
        if source in slots:
            if sources.get(output - 1) != source:
                yield Word(slots[source].token, source)
        elif not is_placeholder(token):  # a learned rule may bring one that the input lacks
            yield Word(token, source)
