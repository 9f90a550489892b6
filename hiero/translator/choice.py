"""From a run of tokens to the translation to give: a search, and a selection from its forest."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from hiero.decoder import Decoder
from hiero.features import KBestFeature
from hiero.forest.candidates import NO_NEIGHBOURS, Neighbours
from hiero.forest.derivation import Derivation
from hiero.forest.forest import Forest
from hiero.grammar.grammar import Grammar
from hiero.selection import Selection, Selector
from hiero.text.clean import MAX_LENGTH
from hiero.text.files import split_tokens
from hiero.text.lattice import Lattice
from hiero.translator.coverage import Coverage, Deletion, Need, Needs, loss, unmet
from hiero.translator.slots import MARK

_LEAST_OTHERS = 30
_WIDE_POP_LIMIT = 50
_LIST_GROWTH = 4
_LEAST_LOSS_FOR_SECOND_SEARCH = 2.0
_MOST_RULES_FOR_SECOND_SEARCH = 2_000_000  # of whole grammars, which must be ranked once more for it


@dataclass(eq=False)
class Choice:
    """One translation of a list. False if the forest is empty."""

    decoder: Decoder
    forest: Forest
    selector: Selector
    selection: Selection | None
    row: int = 0
    needs: Mapping[int, Need] = field(default_factory=dict)  # by their places in the input
    coverage: Coverage | None = None  # if it had a say

    @classmethod
    def of(
        cls, decoder: Decoder, forest: Forest, selector: Selector, needs: Mapping[int, Need], neighbours: Neighbours
    ) -> Self:
        """Most first choices lose no word, and so only the other lists are looked at for that."""
        selection = selector.select(forest, 1, _source_words(forest), neighbours) if forest else None
        choice = cls(decoder, forest, selector, selection, needs=needs)
        if selection and selection.size > 1 and choice.loss:
            choice = replace(choice, coverage=Coverage(needs, decoder.scoring.unit))
            choice = replace(choice, selection=(selection := choice._with_coverage(selection)))
            # Least risk favours what the list agrees on, which may be to say less.
            best = replace(choice, row=int(selection.candidates.nbest.scores.argmax()))
            return best if best.loss < choice.loss else choice
        return choice

    def __bool__(self) -> bool:
        return self.selection is not None

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def words(self) -> list[str]:
        if not self.selection:
            return []
        return split_tokens(self.selection.candidates.texts[self.row]) if self.row else self.selection.words

    @property
    def links(self) -> list[tuple[int, int]]:
        """From the input's places to the words'."""
        if not self.selection:
            return []
        return self.selection.candidates.alignment[self.row] if self.row else self.selection.links

    @property
    def probability(self) -> float:
        """Among the list's."""
        return float(self.selection.probabilities[self.row]) if self.selection else 1.0

    @cached_property
    def loss(self) -> float:
        """The cost of the source words that have vanished."""
        return loss(lost, self.links) if (lost := unmet(self.needs, self.words)) else 0.0

    @property
    def features(self) -> list[KBestFeature]:
        """Those that scored the list after the search."""
        return [*self.selector.features, *filter(None, [self.coverage])]

    @cached_property
    def derivation(self) -> Derivation | None:
        """From a list of growing length, since forcing a long and repetitive text would take far longer."""
        if not self:
            return None
        lists = (self.forest.derivations(_LIST_GROWTH**power, unique=True) for power in range(11))
        return next(each for listed in lists for each in listed if each.text == self.text)

    def others(self) -> Iterator[Self]:
        """Further translations, best first."""
        longer = self.widened(_LEAST_OTHERS)
        rows = range(longer.selection.size if longer.selection else 0)
        yield from (replace(longer, row=row) for row in rows if row != longer.row)

    def widened(self, least: int) -> Self:
        """The same translation, in a list of at least this length if the forest has one."""
        if not self.selection or max(self.selector.length, self.selection.size) >= least:
            return self
        neighbours = self.selection.candidates.neighbours
        selection = self._with_coverage(
            self.selector.select(self.forest, least, _source_words(self.forest), neighbours)
        )
        return replace(self, selection=selection, row=list(selection.candidates.texts).index(self.text))

    def among(self, least: int, needed: int) -> Self:
        """`widened`, from a wider search if this one found fewer translations than are `needed`."""
        longer = self.widened(least)
        if not longer.selection or longer.selection.size >= needed:
            return longer
        pop_limit = max(_WIDE_POP_LIMIT, needed)
        if self.decoder.settings.pop_limit >= pop_limit:
            return longer
        forest = self.decoder.with_settings(pop_limit=pop_limit).forest(self.forest.graph.lattice)
        neighbours = longer.selection.candidates.neighbours
        selection = self._with_coverage(self.selector.select(forest, least, _source_words(forest), neighbours))
        texts = list(selection.candidates.texts)
        if self.text not in texts:
            return longer
        return replace(self, forest=forest, selection=selection, row=texts.index(self.text))

    def _with_coverage(self, selection: Selection) -> Selection:
        if not self.coverage:
            return selection
        again = Selector(self.selector.mbr, [self.coverage]).select_among(selection.candidates)
        return replace(again, weights={**selection.weights, **again.weights})


@dataclass(frozen=True, eq=False)
class Chooser:
    selector: Selector
    needs: Needs | None = None  # None lets any word vanish
    taught: Container[str] = ()  # whole words of the user's pairs and rules, which need no guess
    _careful: dict[Decoder, Decoder | None] = field(default_factory=dict, init=False)

    def decode(
        self,
        decoder: Decoder,
        tokens: Sequence[str],
        neighbours: Neighbours = NO_NEIGHBOURS,
        capitals: frozenset[int] = frozenset(),
    ) -> Choice:
        """If the best translations have all lost a word that matters, search again without the rules that lose it."""
        sentence = Lattice.from_words(tokens, capitals, self.taught)
        first = self.choose(decoder, decoder.forest(sentence), neighbours)
        if first.loss < _LEAST_LOSS_FOR_SECOND_SEARCH or len(tokens) > MAX_LENGTH:
            return first
        if decoder not in self._careful:
            self._careful[decoder] = self._with_deletion(decoder)
        if not (careful := self._careful[decoder]):
            return first
        second = self.choose(careful, careful.forest(sentence), neighbours)
        return second if second and second.loss < first.loss else first

    def choose(self, decoder: Decoder, forest: Forest, neighbours: Neighbours = NO_NEIGHBOURS) -> Choice:
        needs = self.needs.of_sentence(forest.graph.lattice.words) if self.needs else {}
        return Choice.of(decoder, forest, self.selector, needs, neighbours)

    def _with_deletion(self, decoder: Decoder) -> Decoder | None:
        size = sum(len(rules) for rules in decoder.grammars if isinstance(rules, Grammar))
        if not self.needs or size > _MOST_RULES_FOR_SECOND_SEARCH:
            return None
        deletion = Deletion(self.needs, decoder.scoring.unit)
        weights, features = {**decoder.weights, **deletion.weights}, [*decoder.scorers, deletion]
        return Decoder(decoder.grammars, decoder.scoring.models, weights, decoder.settings, features=features)


def _source_words(forest: Forest) -> list[str]:
    """The input as k-best features should see it: a slot is one word, and has nothing of its translation."""
    if MARK not in "".join(words := forest.graph.lattice.words):
        return words
    return ["_".join(word.partition(MARK)[0].lower().split()) if MARK in word else word for word in words]
