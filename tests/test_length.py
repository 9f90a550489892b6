"""Fitting the length of the chosen translations."""

import pytest

from hiero import Decoder, Grammar
from hiero.experiment.length import length_ratio, length_shift, secant_step, with_shift
from hiero.grammar.rule import Rule
from hiero.selection import Selector


@pytest.mark.parametrize(
    ("start", "slope", "step"), [(1.01, 0.02, 1), (1.01, 0.04, 0.5), (0.97, 0.02, 0), (1.05, 0, 0), (1.5, 0.02, 2)]
)
def test_a_step_reaches_the_aim_if_the_output_is_too_long_and_can_be_shorter(start, slope, step):
    assert secant_step(lambda units: start - slope * units) == pytest.approx(step)


def test_each_line_counts_against_its_nearest_reference():
    assert length_ratio([5, 4], [[4, 6, 9], [1, 5]]) == 1


def test_long_output_is_shortened():
    odds = [number / 100 - 0.455 for number in range(50)]
    rules = [Rule("X", (f"f{n}",), ("a", "b"), {"P": odd}) for n, odd in enumerate(odds)]
    rules += [Rule("X", rule.source, ("a",)) for rule in rules]
    decoder = Decoder([Grammar.from_rules(rules)], None, {"P": 1, "WordPenalty": 0, "PassThrough": -9})
    source, references = [f"f{n}" for n in range(50)], [["a"] * 49 + ["a b"]]
    shifted = with_shift(decoder, length_shift(Selector(), decoder, source, references, 1))
    assert [sum(len(each.translate(line).text.split()) for line in source) for each in (decoder, shifted)] == [54, 50]
