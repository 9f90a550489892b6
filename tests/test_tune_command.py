import pytest

from hiero.weights import read_weights

WORDS = {"le": "the", "chat": "cat", "voit": "sees", "chien": "dog"}
SOURCE = ["le chat voit le chien", "", "le chien voit le chat", "le chat voit"]
WANTED = "".join(" ".join(WORDS[word] for word in line.split()) + "\n" for line in SOURCE)
TUNE = ("tune", "--grammar", "grammar", "--weights", "start", "--source", "source", "--output", "tuned")


@pytest.fixture(autouse=True)
def files(tmp_path):
    rules = (f"[X] ||| {f} ||| {e} ||| Right=1\n[X] ||| {f} ||| not-{e} ||| Wrong=1\n" for f, e in WORDS.items())
    (tmp_path / "grammar").write_text("".join(rules))
    (tmp_path / "start").write_text("Right 0.5\nWrong 1\nPassThrough -1\n")
    (tmp_path / "source").write_text("\n".join(SOURCE))
    (tmp_path / "a").write_text(WANTED)
    (tmp_path / "b").write_text(WANTED.replace("sees", "spots"))


@pytest.mark.parametrize("method", ["mert", "mira", "pro"])
def test_tuned_weights_decode_to_the_reference(hiero, method):
    done = hiero(*TUNE, "--reference", "b", "a", "--method", method)
    assert "round 1: BLEU 0.00" in done.stderr and not done.stdout
    assert hiero("decode", "--grammar", "grammar", "--weights", "tuned", stdin="\n".join(SOURCE)).stdout == WANTED


def test_a_lattices_features_are_tuned(hiero, tmp_path):
    (tmp_path / "start").write_text("Right 1\nHeard 0.2\n")
    (tmp_path / "source").write_text("((('le',0,1),),(('chien',{'Heard':-2},1),('chat',{'Heard':-1},1),),)\n")
    (tmp_path / "a").write_text("the dog\n")
    assert "BLEU 100.00" in hiero(*TUNE, "--reference", "a", "--input-format", "plf").stderr
    assert read_weights(tmp_path / "tuned")["Heard"] < 0


def test_unequal_lengths_are_one_error_and_no_weights(hiero, tmp_path):
    (tmp_path / "b").write_text("the cat\n")
    done = hiero(*TUNE, "--reference", "a", "--reference", "b", fails=True)
    assert done.stderr == "error: source, line 2: the file has 4 lines but b has 1\n"
    assert not (tmp_path / "tuned").exists()
