"""Models that earlier releases stored still open and translate."""

import shutil
from pathlib import Path

import pytest

from hiero import Translator


@pytest.mark.parametrize(("system", "greeting"), [("hiero", "Hello there!"), ("phrase", "Bonjour !")])
def test_format_1(system, greeting, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "data/format-1.tar.xz", tmp_path, filter="data")
    translator = Translator.load(tmp_path / system)
    assert translator.translate("Le chien dort.") == "The dog is sleeping."
    assert translator.translate("Bonjour !") == greeting
    assert translator.with_pairs([("Salut.", "Hi.")]).translate("Salut.") == "Hi."
