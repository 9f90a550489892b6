"""Source words that must not vanish: what it costs to lose one, and the features that charge for it."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.features import KBestFeature, RuleFeature
from hiero.features.views import Rules
from hiero.forest.candidates import Candidates
from hiero.text.clean import select
from hiero.text.negators import is_listed
from hiero.translator.counterparts import Counterparts
from hiero.translator.negation import Negation

# A loss costs the digits by which it is rarer than this, in the training text:
_USUAL_LOSS = 0.2
_COST_OF_DIGIT = 5.0  # in units of the language models' weight
_COST_OF_NEGATION = 10.0
_SHARE_IF_LINKED = 0.3  # of the cost, since the word may be a part of an idiom, or have a rare translation
_CACHED_WORDS = 1 << 15


class Need(NamedTuple):
    """What a source word asks of its translation."""

    cost: float  # of a translation without it
    is_met_by: Callable[[str], bool]
    negates: bool = False

    @property
    def cost_if_linked(self) -> float:
        return self.cost if self.negates else self.cost * _SHARE_IF_LINKED


@dataclass(frozen=True, eq=False)
class Needs:
    counterparts: Counterparts
    negation: Callable[[], Negation]  # called only for a sentence that may have one
    # The target words that the user's own pairs and rules give a source word.
    taught: Mapping[str, Collection[str]] = field(default_factory=dict)

    def of_sentence(self, source: Sequence[str]) -> dict[int, Need]:
        """By place, for the words that have one."""
        needs = {at: need for at, need in enumerate(map(self.of_word, source)) if need}
        if negators := [at for at, need in needs.items() if need.negates]:
            for at in set(negators).difference(self.negation().places(source)):
                del needs[at]
        return needs

    @cached_property
    def of_word(self) -> Callable[[str], Need | None]:
        return lru_cache(_CACHED_WORDS)(self._of_word)

    def _of_word(self, word: str) -> Need | None:
        taught = frozenset(self.taught.get(word, ()))
        if "" in taught:  # a rule of the user's deletes it
            return None
        if is_listed(word) and (negation := self.negation()).is_negator(word):
            return Need(_COST_OF_NEGATION, lambda target: negation.is_negative(target) or target in taught, True)
        cost = _COST_OF_DIGIT * math.log10(_USUAL_LOSS / (1 - self.counterparts.fidelity(word)))
        if cost <= 0 or not any(map(str.isalpha, word)):
            return None
        return Need(cost, taught.union(self.counterparts.of(word), [word]).__contains__)


def unmet(needs: Mapping[int, Need], words: Sequence[str]) -> dict[int, Need]:
    return {at: need for at, need in needs.items() if not any(map(need.is_met_by, words))}


def loss(lost: Mapping[int, Need], links: Sequence[tuple[int, int]]) -> float:
    linked = {at for at, _ in links}
    return sum(need.cost_if_linked if at in linked else need.cost for at, need in lost.items())


class Coverage(KBestFeature):
    """For one sentence."""

    name = "coverage"
    descriptions = {"LostWords": ("Lost words", "Source words that are nearly always translated, and are not here")}

    def __init__(self, needs: Mapping[int, Need], unit: float) -> None:
        self.needs, self.weights = needs, {"LostWords": -unit}

    def values(self, candidates: Candidates) -> NDArray[np.float64]:
        target, costs, rows = candidates.target, np.zeros(len(candidates)), np.arange(len(candidates))
        words, row_of = list(target.vocabulary), np.repeat(rows, target.lengths)
        links, row_of_link = candidates.alignment.links, np.repeat(rows, np.diff(candidates.alignment.offsets))
        for at, need in self.needs.items():
            meets = np.fromiter(map(need.is_met_by, words), bool, len(words))
            own = np.full(len(candidates), need.cost)
            own[row_of_link[links[:, 0] == at]] = need.cost_if_linked
            own[row_of[meets[target.words]]] = 0
            costs += own
        return costs


class Deletion(RuleFeature):
    """For a second search, which is steered away from the rules that lose a word."""

    name = "deletion"
    descriptions = {"DeletedWords": ("Deleted words", "Words that are nearly always translated, and that a rule drops")}

    def __init__(self, needs: Needs, unit: float) -> None:
        self.needs, self.weights = needs, {"DeletedWords": -unit}

    def values(self, rules: Rules) -> NDArray[np.float64]:
        source, words = rules.source, list(rules.source.vocabulary)
        needs = {word: need for word in np.unique(source.words).tolist() if (need := self.needs.of_word(words[word]))}
        costs = np.zeros(len(words))
        costs[list(needs)] = [need.cost for need in needs.values()]
        is_needy = costs[source.words] > 0
        needy, rule_of = source.words[is_needy], np.repeat(np.arange(len(rules)), source.lengths)[is_needy]
        given = select(rules.target, rule_of)
        owners = np.repeat(np.arange(len(needy)), given.lengths)
        pairs, numbers = np.unique(needy[owners].astype(np.int64) * len(words) + given.words, return_inverse=True)
        meets = [needs[pair // len(words)].is_met_by(words[pair % len(words)]) for pair in pairs.tolist()]
        is_lost = np.bincount(owners[np.array(meets, bool)[numbers]], minlength=len(needy)) == 0
        return np.bincount(rule_of, costs[needy] * is_lost, len(rules)).astype(np.float64)
