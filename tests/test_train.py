import logging
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from conftest import ROOT

from hiero.errors import HieroError
from hiero.experiment import models, steps
from hiero.experiment.train import UNFINISHED, train
from hiero.extract.index import Index
from hiero.grammar.grammar import Grammar
from hiero.text.files import read_lines
from hiero.translator import Translator

FRENCH, ENGLISH = ROOT / "examples/train.fr", ROOT / "examples/train.en"
SOURCES, TARGETS = list(read_lines(FRENCH)), list(read_lines(ENGLISH))
QUICK = {"tune.rounds": 2, "tune.kbest": 10}


def test_ten_pairs_in_one_file(hiero, write, tmp_path):
    write("pairs.tsv", map("\t".join, zip(SOURCES[:10], TARGETS, strict=False)))
    hiero("train", "--source", "pairs.tsv", "--output", "model", "--set", "lm.order=3", "--set", "lm.prune=0,0,0")
    assert os.listdir(tmp_path / "model") == ["model.bin"]
    translator = Translator.load(tmp_path / "model")
    assert translator.translate(SOURCES[4]) == TARGETS[4]
    assert translator.decoder.scoring.models["LanguageModel"].order == 3


def test_fewer_long_sentences_are_held_out(write, tmp_path, caplog):
    lines = [" ".join(f"w{n}x{place}" for place in range(30)) for n in range(200)]
    settings = QUICK | {"held_out": 10, "grammar": "index"}
    with caplog.at_level(logging.INFO):
        train(write("f", lines), write("e", lines), output=tmp_path / "model", tokenize="none", settings=settings)
    assert "holding out 5 pairs" in caplog.text


def test_held_out_pairs_are_kept_from_tuning_but_not_from_the_model(write, tmp_path, monkeypatch):
    numbers = range(200)
    source = write("source", ["", *(f"mot{n} ici" for n in numbers)])
    target = write("target", ["dropped", *(f"word{n} here" for n in numbers)])
    held = []

    def tune_weights(decoder, source, references, settings, *, threads) -> dict:
        for words, reference in zip(source, references[0], strict=True):
            held.append(words)
            assert decoder.translate(words).words[0] == words[0]
            assert reference[0] == words[0].replace("mot", "word")
            assert reference[0] not in decoder.scoring.models["LanguageModel"].vocabulary
        return {"weights": dict(decoder.weights)}

    monkeypatch.setattr(steps, "tune_weights", tune_weights)
    translator = train(source, target, output=tmp_path / "model", tokenize="none", settings={"align.stem_length": 0})
    assert len(held) == 20
    assert [translator.translate(f"mot{n} ici") for n in numbers] == [f"word{n} here" for n in numbers]


def test_dropped_pairs_do_not_shift_a_given_alignment(write, tmp_path):
    source = write("source", ["a b", "", "x " * 2000, "C\u00a0c d", "e f", ""])
    target = write("target", ["A B", "lonely", "y " * 2000, "D C", "E F", ""])
    links = write("links", ["0-0 1-1", "", "0-0 1999-1999", "0-1 1-0", "0-0 1-1"])
    translator = train(source, target, alignment=links, output=tmp_path / "model")
    assert [translator.translate(word) for word in ("b", "C\u00a0c", "d", "e", "x")] == ["B", "C", "D", "E", "x"]


def test_monolingual_text_and_a_given_language_model(write, tmp_path, caplog):
    files = write("source", SOURCES[:10]), write("target", TARGETS[:10])
    more = train(*files, monolingual=write("more", ["A Zebra is here."]), output=tmp_path / "model")
    assert all("zebra" in model.vocabulary for model in more.decoder.scoring.models.values())
    arpa = write("arpa", ["\\data\\", "ngram 1=3", "", "\\1-grams:", "-1 <unk>", "0 <s>", "-1 </s>", "", "\\end\\"])
    own = train(*files, lm=arpa, output=tmp_path / "model", settings={"class_lm.classes": 0})
    assert [model.order for model in own.decoder.scoring.models.values()] == [1]
    assert "the language model lacks 100%" in caplog.text


def test_the_grammar_is_whole_when_small_unless_set(tmp_path, monkeypatch):
    def rules(**settings):
        translator = train(FRENCH, ENGLISH, output=tmp_path, settings={"held_out": 0} | settings)
        assert translator.translate("Il a un chat noir.") == "He has a black cat."
        assert isinstance(translator.index, Index)
        return type(translator.decoder.grammars[0])

    assert (rules(), rules(grammar="index")) == (Grammar, Index)
    monkeypatch.setattr("hiero.experiment.models._MOST_WORDS_FOR_WHOLE_GRAMMAR", 1000)
    assert (rules(), rules(grammar="offline")) == (Index, Grammar)


def test_a_killed_run_spares_the_old_model_and_resumes(write, tmp_path, caplog):
    model = tmp_path / "model"
    train(write("source", SOURCES[:10]), write("target", TARGETS[:10]), output=model)
    old = (model / "model.bin").read_bytes()
    command = [sys.executable, "-m", "hiero", "train", "--source", FRENCH, "--target", ENGLISH, "--output", model]
    with subprocess.Popen([*command, "--set", "tune.kbest=100000"], stderr=subprocess.PIPE, text=True) as process:
        assert "tune\n" in process.stderr
        with pytest.raises(HieroError, match="another run is using"):
            train(tmp_path / "source", tmp_path / "target", output=model)
        process.kill()
    assert (model / "model.bin").read_bytes() == old and (model / UNFINISHED).is_dir()

    (model / ".partial-0-model.bin").touch()
    caplog.set_level(logging.INFO, "hiero")
    train(FRENCH, ENGLISH, output=model, settings=QUICK, threads=1)
    assert "align (done before)" in caplog.messages and "tune" in caplog.messages
    assert os.listdir(model) == ["model.bin"]
    train(FRENCH, ENGLISH, output=tmp_path / "fresh", settings=QUICK, threads=3)
    assert (model / "model.bin").read_bytes() == (tmp_path / "fresh/model.bin").read_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "short"}, "source, line 2: the file has 2 lines but short has 1"),
        ({"target": "latin1"}, "latin1, line 2: byte 0xe9 is not UTF-8"),
        ({"source": "empty", "target": "empty"}, "there are no sentence pairs"),
        ({"dev_source": "source", "dev_target": "short"}, "the file has 2 lines"),
        ({"dev_target": "target"}, "no development source"),
        ({"monolingual": "absent"}, "absent: cannot be read"),
        ({"lm": "target"}, "target"),
        ({"alignment": "links"}, "links, line 2: link 0-1 is out of range"),
        ({"alignment": "empty"}, "source, line 1: the file has 2 lines but empty has 0"),
        ({"alignment": "links", "tokenize": "words"}, "tokenize must be none"),
        ({"settings": {"lm.order": 0}}, "the order must be from 1"),
        ({"settings": {"tune.metod": "pro"}}, "did you mean 'tune.method'"),
        ({"output": "source"}, "source: cannot be written"),
    ],
)
def test_bad_input_is_refused_before_any_work(changes, message, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"source": "ab", "target": "AB", "short": "A", "empty": "", "links": ["0-0", "0-1"]}
    for name, lines in files.items():
        write(name, lines)
    (tmp_path / "latin1").write_bytes(b"A\n\xe9\n")
    with pytest.raises(HieroError, match=message):
        train(**{"source": "source", "target": "target", "output": "model"} | changes)
    assert not (tmp_path / "model").exists()


def test_the_reranker_is_tuned_saved_and_used(tmp_path, monkeypatch):
    settings = QUICK | {"recall": False}
    monkeypatch.setattr(models, "_LEAST_WORDS_FOR_NETWORKS", 0)
    translator = train(FRENCH, ENGLISH, output=tmp_path / "model", settings=settings)
    assert {"Choice", "LanguageModel"} <= translator.reranker.weights.keys()
    assert list(translator.translate_all([SOURCES[4], ""])) == [TARGETS[4], ""]
    wordy = Translator(replace(translator.model, selector=replace(translator.selector, weights={"WordPenalty": -1000})))
    assert len(wordy.translate(SOURCES[4])) > len(TARGETS[4])
    assert wordy.with_settings(mbr=0).translate(SOURCES[4]) == TARGETS[4]
    assert train(FRENCH, ENGLISH, output=tmp_path / "plain", settings=QUICK | {"rerank": False}).reranker is None
    assert train(FRENCH, ENGLISH, output=tmp_path / "best", settings=QUICK | {"mbr.kbest": 0}).reranker
