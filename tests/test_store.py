"""A large model is checked once, and again whenever its file changes. A stored vocabulary is used where it lies."""

import os
import random
import time

import numpy as np
import pytest

from hiero import store, verified
from hiero.errors import InputError
from hiero.text.vocabulary import Vocabulary


@pytest.fixture
def checks(monkeypatch, tmp_path):
    """Save a model that counts as large. The list grows each time that a file is read whole."""
    calls, check = [], store._check
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "_ALWAYS_CHECKED", 0)
    monkeypatch.setattr(store, "_check", lambda *arguments: calls.append(1) or check(*arguments))
    store.save(tmp_path / "model", "kind", {"numbers": np.arange(1000)})
    is_coarse = not (tmp_path / "model" / store.FILE_NAME).stat().st_ctime_ns % 10**9
    time.sleep(1.5e-9 * (verified._COARSE_TICK_NS if is_coarse else verified._TICK_NS))
    return calls


def load(folder, **options):
    return store.load(folder / "model", "kind", **options)[1]["numbers"].tolist()


def test_an_unchanged_model_is_checked_once(checks, tmp_path):
    assert load(tmp_path) == load(tmp_path) == list(range(1000))
    assert len(checks) == 1 and os.listdir(tmp_path / "model") == [store.FILE_NAME]


@pytest.mark.parametrize("private", [False, True])
def test_damage_is_found_though_the_size_and_the_date_are_kept(private, checks, tmp_path):
    load(tmp_path)
    path = tmp_path / "model" / store.FILE_NAME
    before = path.stat()
    with open(path, "r+b") as file:
        file.seek(500)
        file.write(b"x")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(InputError, match="damaged"):
            load(tmp_path, private=private)


def test_a_model_that_was_written_this_moment_is_not_remembered(checks, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: (tmp_path / "model" / store.FILE_NAME).stat().st_ctime_ns + 1)
    assert load(tmp_path) == load(tmp_path) and len(checks) == 2


def test_without_a_folder_for_records_each_load_checks(checks, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert load(tmp_path) == load(tmp_path) and len(checks) == 2


@pytest.mark.parametrize("is_small", [False, True])
def test_only_a_small_translator_is_compressed(is_small, tmp_path, monkeypatch):
    if not is_small:
        monkeypatch.setattr(store, "_LARGEST_COMPRESSED_MODEL", 1000)
    numbers = np.arange(60_000)
    arrays = [numbers, numbers.view(np.uint8), numbers.astype("f4").reshape(-1, 3).T, numbers % 7 > 0, numbers[:0]]
    arrays += [np.random.default_rng(1).integers(256, size=20_000, dtype=np.uint8), numbers.reshape(2, -1)]
    store.save(tmp_path, "decoder", {"translator": arrays})
    for wanted, found in zip(arrays, store.load(tmp_path, "decoder")[1]["translator"], strict=True):
        assert np.array_equal(found, wanted) and found.dtype == wanted.dtype and not found.flags.writeable
    assert ((tmp_path / store.FILE_NAME).stat().st_size < numbers.nbytes) == is_small


@pytest.mark.parametrize("count", [0, 1, 2, 3, 47, 3000])
def test_a_vocabulary_is_a_dictionary_before_and_after_storing(count):
    chance = random.Random(count)
    words = ["".join(chance.choices("abcé", k=chance.randrange(12))) for _ in range(2 * count + 9)]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words[:count]))}
    parts = Vocabulary(words[:count]).to_parts()
    stored, grown = Vocabulary.from_parts(parts), Vocabulary.from_parts(parts)
    assert [grown.add(word) for word in words] == list(map(Vocabulary(words).find, words))
    for vocabulary in stored, Vocabulary(words[:count]):
        assert list(vocabulary) == list(numbers)
        assert list(map(vocabulary.find, words)) == [numbers.get(word, -1) for word in words]
        assert vocabulary.numbers_in(grown).tolist() == list(range(len(numbers)))
    assert all(map(np.array_equal, grown.to_parts().values(), Vocabulary(words).to_parts().values()))
