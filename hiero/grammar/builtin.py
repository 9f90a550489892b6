"""The rules that the decoder adds to a user's."""

from collections.abc import Mapping

from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Gap, Rule
from hiero.text.lattice import EPSILON

PHRASE_LABEL = "X"
GLUE = "Glue"
PASS_THROUGH = "PassThrough"
LABELS = "Labels"  # of a rule extracted from trees: log10 of the probability of its labels, given its words

# These hold a chart together and are in no derivation that a user sees: one copies a node, one is the empty input.
STRUCTURE = Grammar.from_rules(
    [Rule(PHRASE_LABEL, (Gap(PHRASE_LABEL, 1),), (Gap(PHRASE_LABEL, 1),)), Rule(PHRASE_LABEL, (EPSILON,), ())]
)


def glue_grammar(goal: str) -> Grammar:
    first, joined = (Gap(PHRASE_LABEL, 1),), (Gap(goal, 1), Gap(PHRASE_LABEL, 2))
    return Grammar.from_rules([Rule(goal, first, first), Rule(goal, joined, joined, {GLUE: 1})])


def gathering_rule(label: str, features: Mapping[str, float] | None = None) -> Rule:
    """A labelled grammar has one of these for each label that may be glued, since the glue takes X alone."""
    return Rule(PHRASE_LABEL, (Gap(label, 1),), (Gap(label, 1),), features or {})
