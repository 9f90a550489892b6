"""The report of a run, made from given translations."""

from pathlib import Path

import pytest
import sacrebleu

from hiero.experiment.cache import Cache
from hiero.experiment.config import ScoreSettings
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.report import render_report
from hiero.experiment.results import Output, Results, evaluate
from hiero.explain.marking import differing
from hiero.text.direction import direction

REFERENCES = [f"the red car number {number} is here" for number in range(30)]
SYSTEMS = {
    "base": ["no", REFERENCES[1].replace("red", "blue"), *REFERENCES[2:]],
    "new": [*REFERENCES[:2], "the <b>car</b>", REFERENCES[3].replace("is", "was"), *REFERENCES[4:]],
    "poor": ["a red car"] * 30,
}


def results_of(folder, systems=SYSTEMS, references=REFERENCES, metrics=("bleu", "chrf", "ter", "accuracy")):
    text = ParallelText([f"ligne {number}" for number in range(len(references))], [references])
    outputs = [Output(name, "news", text, lines) for name, lines in systems.items()]
    return Results("trial", Path(folder), {}, evaluate(outputs, ScoreSettings(metrics=metrics), Cache(Path(folder))))


def test_every_pair_is_tested_and_its_largest_differences_come_first(tmp_path):
    [evaluation] = results_of(tmp_path).evaluations
    assert [(each.baseline, each.system, each.differing) for each in evaluation.contrasts] == [
        ("base", "new", 4),
        ("base", "poor", 30),
        ("new", "poor", 30),
    ]
    close, _, far = evaluation.contrasts
    assert ([each.line for each in close.gains], [each.line for each in close.losses]) == ([1, 2], [3, 4])
    assert close.losses[0].change == sacrebleu.sentence_chrf("the <b>car</b>", [REFERENCES[2]]).score - 100
    assert all(change.p_value > 0.05 for change in close.changes)
    assert all(change.p_value < 0.05 and not change.is_gain for change in far.changes)
    assert len(far.losses) == 10 < far.worse


def test_where_lower_is_better(tmp_path):
    systems = {"poor": SYSTEMS["poor"], "base": SYSTEMS["base"]}
    results = results_of(tmp_path, systems, metrics=("cer",))
    [evaluation] = results.evaluations
    assert [row[0]["is_best"] for row in evaluation.scores.values()] == [False, True]
    [contrast] = evaluation.contrasts
    assert contrast.changes[0].size < 0 and contrast.changes[0].is_gain
    assert ([each.line for each in contrast.losses], contrast.better) == ([1], 29)
    assert "lower is better" in render_report(results, "")


def test_chinese_is_scored_by_its_characters(tmp_path):
    [evaluation] = results_of(
        tmp_path, {"only": ["我看见一辆蓝色的汽车"]}, ["我看见一辆红色的汽车"], ("bleu",)
    ).evaluations
    [found] = evaluation.scores["only"]
    assert "tok:zh" in found["signature"] and found["score"] > 60


@pytest.mark.parametrize(
    ("first", "second", "marks"),
    [
        ("A big red car stops.", "A van stops here.", (["big red car"], ["van", "here"])),
        ("我看见红色", "我看见蓝色", (["红"], ["蓝"])),
        ("colour", "color", (["u"], [])),
        ("Oui !", "Oui!", ([" "], [])),
        ("", "No", ([], ["No"])),
    ],
)
def test_the_words_that_differ_are_marked(first, second, marks):
    sides = differing(first, second)
    assert [side.text for side in sides] == [first, second]
    assert tuple([run for is_marked, run in side.runs() if is_marked] for side in sides) == marks


def test_text_runs_the_way_of_most_of_its_words():
    assert [direction(text) for text in ("iPhone הוא טלפון", "שלום means peace", "12")] == ["rtl", "ltr", "ltr"]
