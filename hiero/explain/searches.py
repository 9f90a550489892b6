"""Watching a translator at work. It may cut a line into pieces, search each, and overrule a search's choice."""

from itertools import pairwise
from typing import NamedTuple

from hiero.control.added import Pair
from hiero.control.pieces import sentence_starts
from hiero.control.search import _ORDERS_TRIED
from hiero.control.slots import Constrained
from hiero.forest.derivation import Derivation
from hiero.forest.forest import Forest
from hiero.text.prepared import Piece
from hiero.translator import Translator


class Search(NamedTuple):
    forest: Forest
    given: Derivation | None = None  # None if the forest is empty
    overruled: bool = False  # the first choice had placeholders out of order

    @property
    def source(self) -> list[str]:
        return [arc.word or "" for arc in self.forest.graph.lattice.arcs]


class Watched(NamedTuple):
    translation: str
    searches: list[Search]
    recalled: list[Pair]  # added pairs, which are given back without a search


def watch(translator: Translator, line: str, sentence: Constrained) -> Watched:
    searches = []

    def choose(forest: Forest) -> list[str]:
        tokens = translator.choose(forest)
        first = _best_with_text(forest, " ".join(tokens))
        if keeps_order(first, sentence):
            searches.append(Search(forest, first))
        else:  # with none in order, the translator goes on to search each half
            others = forest.derivations(_ORDERS_TRIED, unique=True)
            searches.extend([Search(forest, other, True) for other in others if keeps_order(other, sentence)][:1])
        return tokens

    translation = translator._translate(line, choose)
    pairs = map(translator.added.find, [sentence.original, *sentences_in(sentence.original)])
    recalled = list({pair.target: pair for pair in pairs if pair and pair.target in translation}.values())
    if sentence.tokens and not (searches or recalled):
        searches.append(Search(translator.forest(sentence)))
    return Watched(translation, searches, recalled)


def sentences_in(pieces: list[Piece]) -> list[list[Piece]]:
    return [pieces[start:end] for start, end in pairwise([0, *sentence_starts(pieces), len(pieces)])]


def keeps_order(derivation: Derivation, sentence: Constrained) -> bool:
    """Whether it leaves placeholders such as `%s`, which are filled from left to right, in their order."""
    ordered = {sentence.pieces[place].token for place, slot in sentence.slots.items() if slot.keeps_order}
    places = [arc.start for tree in derivation.tree or () for arc in tree.arcs if arc.word in ordered]
    return places == sorted(places)


def _best_with_text(forest: Forest, text: str) -> Derivation:
    """From a list of growing length, since forcing a long and repetitive text would take far longer."""
    lists = (forest.derivations(4**power, unique=True) for power in range(11))
    return next(each for listed in lists for each in listed if each.text == text)
