"""All that can be said about one sentence's translation."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

from rapidfuzz.distance import Indel

from hiero.explain.origins import Origin, find_origin
from hiero.explain.shares import Share, apportion, differences, shares_of
from hiero.explain.why_not import Verdict, why_not
from hiero.forest.derivation import Derivation
from hiero.forest.drawing import Node, nodes_of
from hiero.forest.forest import Forest
from hiero.grammar.builtin import PASS_THROUGH
from hiero.translator import Translator

_CACHED_RULES = 1 << 14


@dataclass(frozen=True)
class Step:
    """One use of a rule, or all the glue."""

    node: Node
    shares: list[Share]
    origin: Origin | None  # None for glue and copied words, and if the model has no training text

    @property
    def score(self) -> float:
        return sum(share.score for share in self.shares)

    @property
    def is_copy(self) -> bool:
        return _is_copy(self.node)


@dataclass(frozen=True)
class Account:
    """A derivation, whose score is the sum of its steps' shares and the ending's."""

    derivation: Derivation
    steps: list[Step]
    ending: list[Share]
    totals: list[Share]  # the same score by feature alone


@dataclass(frozen=True)
class RunnerUp:
    text: str
    edits: list[tuple[str, str]]  # from the given translation: "equal", "delete" or "insert", and the words
    lead: float  # its score less that of the given translation
    differences: list[Share]


@dataclass(frozen=True)
class Explanation:
    line: str
    translation: str  # what `Translator.translate` gives
    account: Account | None  # None if there is no derivation
    runners_up: list[RunnerUp]
    rank: int  # by score, from 0; above 0 if minimum Bayes risk passed over the best
    wanted: str | None = None
    verdict: Verdict | None = None
    wanted_account: Account | None = None


class Explainer:
    """Any number of threads may share it."""

    def __init__(self, translator: Translator, runners_up: int = 5, examples: int = 3) -> None:
        """`examples` is the number of training pairs to show for a rule."""
        self.translator, self._runners_up = translator, runners_up
        index = translator.index
        self._origin = lru_cache(_CACHED_RULES)(partial(find_origin, index, examples=examples)) if index else None

    def explain(self, line: str, wanted: str | None = None) -> Explanation:
        """`wanted` is another translation, in raw text, to ask "why not this?" about. A blank one asks nothing."""
        sentence = self.translator.prepare(line)
        forest = self.translator.forest(sentence)
        tokens = self.translator.choose(forest)
        explanation = Explanation(line, self.translator.restore(tokens, sentence), None, [], 0)
        given = None
        if forest:
            listed, rank = self._list_down_to(forest, " ".join(tokens))
            given = listed.pop(rank)
            runners_up = [_compare(other, given, forest) for other in listed[: self._runners_up]]
            explanation = replace(explanation, account=self._account(given, forest), runners_up=runners_up, rank=rank)
        if wanted and (wanted_tokens := self.translator.target.tokens(wanted)):
            verdict, forced = why_not(self.translator, sentence, forest, given, wanted_tokens)
            account = self._account(verdict.derivation, forced) if verdict.derivation and forced else None
            explanation = replace(explanation, wanted=wanted, verdict=verdict, wanted_account=account)
        return explanation

    def _list_down_to(self, forest: Forest, text: str) -> tuple[list[Derivation], int]:
        """Enough distinct translations for the runners-up and for this one, and its place among them."""
        listed = forest.derivations(self._runners_up + 1, unique=True)
        if all(each.text != text for each in listed):
            place = forest.nbest(self.translator.mbr.kbest, unique=True).texts.index(text)
            listed = forest.derivations(place + self._runners_up + 1, unique=True)
        return listed, [each.text for each in listed].index(text)

    def _account(self, derivation: Derivation, forest: Forest) -> Account:
        nodes = nodes_of(derivation.tree) if derivation.tree else []
        shares, ending = apportion(forest, nodes, derivation.words)
        steps = [Step(node, own, self._origin_of(node)) for node, own in zip(nodes, shares, strict=True)]
        return Account(derivation, steps, ending, shares_of(derivation.features, forest.scoring))

    def _origin_of(self, node: Node) -> Origin | None:
        return self._origin(node.trees[0].rule) if self._origin and node.inputs and not _is_copy(node) else None


def _is_copy(node: Node) -> bool:
    return PASS_THROUGH in node.trees[0].rule.features


def _compare(other: Derivation, given: Derivation, forest: Forest) -> RunnerUp:
    old, new = given.words, other.words
    edits = [
        (tag, " ".join(old[old_start:old_end] if tag == "delete" else new[new_start:new_end]))
        for tag, old_start, old_end, new_start, new_end in Indel.opcodes(old, new).as_list()
    ]
    return RunnerUp(other.text, edits, other.score - given.score, differences(other, given, forest.scoring))
