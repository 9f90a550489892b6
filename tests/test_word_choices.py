import random

import pytest

from hiero.experiment.cache import Cache
from hiero.experiment.document import system_of
from hiero.experiment.inputs import read_inputs
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.word_choices import word_choices
from hiero.text.corpus import Corpus
from hiero.text.subwords import count_whole_words, marked

SYLLABLES = [consonant + vowel for consonant in "kmnpst" for vowel in "aiu"]


@pytest.fixture
def choices(write, tmp_path):
    def choices(new_share, spell=str):
        """By subject, for a model-written source in which about this share of the words are seen once."""
        rng = random.Random(1)

        def word():
            return "".join(rng.choices(SYLLABLES, k=5 if rng.random() < new_share else 1))

        pairs = [f"{spell(' '.join(word() for _ in range(8)))}\ta b c d" for _ in range(1500)]
        system = system_of({"train.source": write("pairs.tsv", pairs)})
        pipeline = Pipeline(system, read_inputs([system])[0], Cache(tmp_path), 1)
        return {choice.subject: choice.options for choice in word_choices(pipeline)}

    return choices


@pytest.mark.parametrize(("new_share", "first"), [(0.02, None), (0.07, "whole"), (0.2, "in pieces")])
def test_the_more_new_words_the_more_is_done_about_them(choices, new_share, first):
    found = choices(new_share)
    assert next(iter(found.get("the source's words", ())), None) == first
    assert ("links and rules" in found) == (first == "in pieces")


@pytest.mark.parametrize(("spell", "names"), [(str, True), (str.upper, False)])
def test_capitals_tell_names_only_where_most_words_lack_them(choices, spell, names):
    assert choices(0.02, spell)["unknown words"]["guessed"]["features"]["guesses"]["names"] is names


def test_pieces_do_not_make_a_small_corpus_large():
    assert count_whole_words(Corpus.from_lines([" ".join(["a", *marked(["b", "c", "d"])]), "", "e ."])) == 4
