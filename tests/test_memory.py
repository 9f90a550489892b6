"""A limit on memory changes no result, and one that is too small is refused."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from hiero import memory
from hiero.align.links import AlignedCorpus, Alignment
from hiero.align.train import align_files
from hiero.errors import HieroError
from hiero.experiment.train import train
from hiero.extract.offline import extract_grammar, extract_to_file
from hiero.extract.settings import Settings
from hiero.lm.arpa_writer import write_arpa
from hiero.lm.estimate import compact_model, estimate
from hiero.text.corpus import Corpus

EXAMPLES = Path(__file__).parents[1] / "examples"
FRENCH, ENGLISH = EXAMPLES / "train.fr", EXAMPLES / "train.en"
AMPLE = "1T"  # the limit is on the whole process, which has run other tests


@pytest.fixture
def spilled(monkeypatch):
    """Cut everything as finely as a large job would be. The list grows with each temporary file."""
    files, temporary_file = [], memory.temporary_file

    def cut():
        for name, value in {
            "memory._LEAST_SPILLED": 1,
            "memory._PIECE": 1000,
            "text.corpus._ROWS_AT_ONCE": 50,
            "lm.estimate._ROWS_AT_ONCE": 100,
            "extract.bitext._PAIRS_AT_ONCE": 7,
            "extract.census._MOST_AT_ONCE": 2000,
        }.items():
            monkeypatch.setattr(f"hiero.{name}", value)
        monkeypatch.setattr(memory, "temporary_file", lambda: files.append(1) or temporary_file())
        return files

    return cut


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    path = tmp_path_factory.mktemp("links") / "links"
    align_files(FRENCH, ENGLISH, path)
    return path


def assert_same_when_limited(write, spilled, folder):
    write(folder / "free")
    files = spilled()
    with memory.limited_to(AMPLE):
        write(folder / "limited")
    assert files
    assert (folder / "limited").read_bytes() == (folder / "free").read_bytes() != b""


@pytest.mark.parametrize("options", [{}, {"prune": [1, 1, 2]}, {"smoothing": "stupid-backoff"}])
def test_a_language_model_is_the_same(options, spilled, tmp_path):
    assert_same_when_limited(
        lambda path: write_arpa(estimate(Corpus.read(ENGLISH), **options), path), spilled, tmp_path
    )


def test_links_are_the_same(spilled, tmp_path):
    assert_same_when_limited(lambda path: align_files(FRENCH, ENGLISH, path), spilled, tmp_path)


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("settings", [Settings(), Settings(max_targets=2, loose=True, significance=-0.01)])
def test_a_grammar_is_the_same(settings, filtered, links, spilled, tmp_path, monkeypatch):
    monkeypatch.setattr("hiero.extract.offline._TASK_WORDS", 100)
    corpus, text = AlignedCorpus.read(FRENCH, ENGLISH, links), Corpus.read(EXAMPLES / "dev.fr") if filtered else None
    assert_same_when_limited(lambda path: extract_to_file(corpus, path, settings, text), spilled, tmp_path)
    with memory.limited_to(AMPLE):
        assert len(extract_grammar(corpus, settings, text)) == (tmp_path / "free").read_bytes().count(b"\n")


def test_a_trained_model_is_the_same(spilled, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_SHARE_FOR_KEEPING", 0)
    settings = {"tune.rounds": 2, "grammar": "index"}
    files = spilled()
    train(FRENCH, ENGLISH, output=tmp_path / "free", settings=settings)
    files.clear()
    train(FRENCH, ENGLISH, output=tmp_path / "limited", settings=settings, memory=AMPLE)
    assert files
    assert (tmp_path / "limited/model.bin").read_bytes() == (tmp_path / "free/model.bin").read_bytes()


@pytest.mark.parametrize("name", ["lm", "align", "extract", "train"])
def test_a_refusal_names_a_size_that_will_do(name, links, hiero, tmp_path):
    pairs = ["--source", FRENCH, "--target", ENGLISH]
    flags = {"lm": ["--text", ENGLISH], "extract": [*pairs, "--alignment", links]}.get(name, pairs)
    command = [name, *flags, "--output", "out", "--memory"]
    refusal = re.search(r"needs (\d+M) of memory, but the limit is 10M", hiero(*command, "10M", fails=True).stderr)
    assert not os.listdir(tmp_path)
    hiero(*command, refusal[1])


def test_compacting_a_language_model_counts(monkeypatch):
    monkeypatch.setattr("hiero.lm.estimate._BYTES_TO_COMPACT", 1 << 40)
    with memory.limited_to(AMPLE), pytest.raises(HieroError, match="compacting the language model needs"):
        compact_model(estimate(Corpus.read(ENGLISH)))


@pytest.mark.parametrize("count", [0, 50, 51, 400])
def test_rows_are_chosen_in_any_order(count, links, spilled):
    alignment, files = Alignment.read(links), spilled()
    pairs = np.random.default_rng(count).integers(len(alignment), size=count)
    with memory.limited_to(AMPLE):
        assert list(alignment.select(pairs)) == [alignment[pair] for pair in pairs]
    assert bool(files) == (count > 50)


def test_sizes():
    assert [memory.parse_size(size) for size in ("500M", "1.5g", "8GB", "2 GiB")] == [
        500 << 20,
        3 << 29,
        8 << 30,
        2 << 30,
    ]
    for size in "", "8", "-1G", "lots", "1e9":
        with pytest.raises(HieroError, match="a size such as 500M"):
            memory.parse_size(size)


def test_a_spilled_array_has_no_name_and_outlives_a_release(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    numbers = np.arange(1 << 20).reshape(-1, 4)
    on_disk = memory.spill(numbers)
    memory.release()
    assert not on_disk.flags.writeable and not os.listdir(tmp_path)
    assert np.array_equal(on_disk, numbers)
