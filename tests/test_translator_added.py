import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT
from other_systems import OTHER_SYSTEMS, as_system

from hiero.errors import HieroError, InputError
from hiero.experiment.train import train
from hiero.translator import Translator

FILES = ROOT / "examples/train.fr", ROOT / "examples/train.en"
SOURCE, CORRECTED = "Je vois le zorglub rouge.", "i SEE the red McGlub  !"
OTHER = "Je ne vois pas la voiture rouge."


def trained(folder, **settings):
    return train(*FILES, output=folder, settings={"held_out": 0, **settings})


@pytest.fixture(scope="module", params=["index", "offline"])
def pristine(request, tmp_path_factory):
    trained(folder := tmp_path_factory.mktemp(request.param), grammar=request.param)
    return folder


@pytest.fixture
def model(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "model")


def test_a_correction_is_recalled_and_helps_its_like(model, hiero, tmp_path):
    before, weights = Translator.load(model), (model / "model.bin").read_bytes()
    (tmp_path / "new.tsv").write_text(f"{SOURCE}\tWrong.\n\tno source\n{SOURCE}\t{CORRECTED}\n")
    assert hiero("add", model, "--source", "new.tsv").stderr.endswith(": 1\n")
    assert (model / "model.bin").read_bytes() == weights
    after = Translator.load(shutil.move(model, tmp_path / "moved"))
    assert after.translate(SOURCE) == "i SEE the red McGlub  !"
    assert after.translate(f"{OTHER} {SOURCE}") == f"{before.translate(OTHER)} i SEE the red McGlub  !"
    assert after.translate("Je ne vois pas le zorglub.") == "I do not see the McGlub."
    assert after.with_glossary([("zorglub", "thing")]).translate(SOURCE).count("thing") == 1
    assert "zorglub" in before.translate(SOURCE)


@pytest.mark.parametrize("name", OTHER_SYSTEMS)
def test_other_systems_take_pairs(name, pristine, tmp_path):
    as_system(name, Translator.load(pristine), tmp_path).save(tmp_path / "model")
    before = Translator.load(tmp_path / "model")
    Translator.add_pairs(tmp_path / "model", [(SOURCE, "I see the red McGlub.")])
    after = Translator.load(tmp_path / "model")
    assert after.translate(SOURCE) == "I see the red McGlub."
    assert after.full_decoder.translate("je vois le zorglub rouge .").text == "i see the red mcglub ."
    assert "zorglub" in before.translate("Le zorglub dort.") and "McGlub" in after.translate("Le zorglub dort.")
    assert after.translate(OTHER) == before.translate(OTHER)


def test_case_tells_corrections_apart_when_it_can(model):
    translator = Translator.load(model).with_pairs([("Pierre", "Peter"), ("pierre", "stone")])
    assert list(translator.translate_all(["Pierre", "pierre", "PIERRE"])) == ["Peter", "stone", "stone"]


def test_adds_at_once_lose_nothing(model):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: Translator.add_pairs(model, [(f"mot {n}", f"Word {n}")]), range(12)))
    assert list(Translator.load(model).translate_all(f"mot {n}" for n in range(12))) == [f"Word {n}" for n in range(12)]


def test_pairs_outlive_retraining_and_saving(model, tmp_path):
    Translator.add_pairs(model, [(SOURCE, "I see the red McGlub.")]).save(tmp_path / "copy")
    assert Translator.load(tmp_path / "copy").translate(SOURCE) == "I see the red McGlub."
    retrained = trained(model, **{"text.tokenize": "none"})
    assert [pair.source_tokens for pair in retrained.added] == [SOURCE]
    shutil.copy(model / "model.bin", tmp_path / "copy")  # as if training were killed between the two files
    assert list(Translator.load(tmp_path / "copy").added) == list(retrained.added)


def test_a_model_without_an_aligner_needs_links(hiero, tmp_path):
    for name, text in {
        "f": "a b\nb c\n",
        "e": "A B\nB C\n",
        "links": "0-0 1-1\n0-0 1-1\n",
        "new": "x y\tY X\n",
    }.items():
        (tmp_path / name).write_text(text)
    train(tmp_path / "f", tmp_path / "e", alignment=tmp_path / "links", output=tmp_path / "m")
    assert "--alignment" in hiero("add", "m", "--source", "new", fails=True).stderr
    for links, cause in [([[(0, 2)]], "out of range"), ([], "0 lines for 1 pairs")]:
        with pytest.raises(HieroError, match=cause):
            Translator.add_pairs(tmp_path / "m", [("x y", "Y X")], links)
    (tmp_path / "new.links").write_text("0-1 1-0\n")
    hiero("add", "m", "--source", "new", "--alignment", "new.links")
    assert (
        train(tmp_path / "f", tmp_path / "f", alignment=tmp_path / "links", output=tmp_path / "m").translate("x") == "X"
    )


def test_refusals(model, tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        Translator.add_pairs(tmp_path / "absent", [("a", "b")])
    assert not (tmp_path / "absent").exists()
    with pytest.raises(HieroError, match="no pair with both"):
        Translator.add_pairs(model, [("a", " ")])
    Translator.add_pairs(model, [("a", "b")])
    (model / "added/model.bin").write_bytes(b"cut short")
    with pytest.raises(InputError, match="added"):
        Translator.load(model)
