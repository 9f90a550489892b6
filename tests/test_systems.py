"""Every translation model, trees and lattices go through the same training and the same YAML files."""

from pathlib import Path

import pytest

from hiero import HieroError, Translator, train
from hiero.experiment.document import system_of
from hiero.experiment.run import run

ROOT = Path(__file__).parents[1]
PAIRS = [
    (f"le {noun} {adjective}", f"the {quality} {thing}")
    for noun, thing in [("chat", "cat"), ("chien", "dog"), ("livre", "book")]
    for adjective, quality in [("noir", "black"), ("rouge", "red"), ("vert", "green")]
]


def save(folder, **files):
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))


def test_one_file_compares_the_three_systems(tmp_path):
    results = run(ROOT / "configs/systems.yaml", tmp_path)
    scores = results.evaluations[0].scores
    assert [scores[system][0]["score"] > 60 for system in ("hiero", "itg", "phrase")] == [True] * 3
    assert "BlockOrder" in results.systems["itg"].tuning["weights"]
    assert {"Distortion", "NextSwap"} <= set(results.systems["phrase"].tuning["weights"])
    for system in scores:
        assert (
            Translator.load(tmp_path / "systems" / system).translate("Je vois le chat noir.") == "I see the black cat."
        )


def test_a_users_setting_beats_a_systems_default():
    system = system_of({"train.source": "pairs", "system": "phrase", "search.distortion_limit": 3})
    assert (system.search.search, system.search.distortion_limit, system.extract.max_gaps) == ("stack", 3, 0)


def test_trees_follow_their_pairs_through_cleaning(tmp_path):
    pairs = [("", "dropped"), *PAIRS[1:]]
    trees = ["(VP (VBN dropped))", *("(NP (DT {}) (JJ {}) (NN {}))".format(*target.split()) for _, target in pairs[1:])]
    sources, targets = zip(*pairs, strict=True)
    save(tmp_path, f=sources, e=targets, trees=trees, links=["", *["0-0 1-2 2-1"] * len(trees[1:])], wrong=trees[::-1])
    files = {"source": tmp_path / "f", "target": tmp_path / "e", "alignment": tmp_path / "links"}
    decoder = train(**files, trees=tmp_path / "trees", output=tmp_path / "model").decoder
    (best,) = decoder.kbest(PAIRS[0][0], 1)
    assert best.text == PAIRS[0][1]
    assert "NP" in {tree.rule.label for tree in best.tree}
    with pytest.raises(HieroError, match="wrong, line 1: the tree has 3 leaves"):
        train(**files, trees=tmp_path / "wrong", output=tmp_path / "model")


def test_lattices_are_tuned_on_and_tested(tmp_path):
    def lattice(line):
        """The recogniser prefers a word that the grammar lacks."""
        return repr(tuple((("euh", -0.1, 1), (word, -1.0, 1)) for word in line.split()))

    sources, targets = zip(*PAIRS, strict=True)
    save(tmp_path, f=sources, e=targets, plf=map(lattice, sources), bad=["(((", *map(lattice, sources[1:])])
    for name in ("plf", "bad"):
        files = f"{{source: {name}, target: e, input_format: plf}}"
        (tmp_path / f"{name}.yaml").write_text(f"train: {{source: f, target: e}}\ndev: {files}\ntest: {{t: {files}}}\n")
    run(tmp_path / "plf.yaml", tmp_path / "out")
    assert (tmp_path / "out/systems/system/t.txt").read_text() == (tmp_path / "e").read_text()
    with pytest.raises(HieroError, match="bad, line 1: malformed lattice"):
        run(tmp_path / "bad.yaml", tmp_path / "out")
