"""What is settled for a model of words: what to do about those that are rare, on each side."""

from collections.abc import Iterator

import numpy as np

from hiero.experiment.choices import Choice
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.presets import Settings
from hiero.text.clean import select
from hiero.text.corpus import Corpus
from hiero.text.subwords import as_whole_words, is_lexical
from hiero.text.tokenizer import Tokenizer
from hiero.text.words.pieces import CutWords, Pieces, Stems
from hiero.text.words.tokenizer import Words

# The shares of new words in new text from which each remedy can matter.
_LEAST_FOR_GUESSES = 0.005
_LEAST_FOR_TRIAL_OF_COPIES = 0.03
_LEAST_FOR_SOURCE_PIECES = 0.05
_LEAST_FOR_RICH_SOURCE = 0.1
_LEAST_FOR_TARGET_PIECES = 0.15
_WORDS_FOR_TRIALS = range(10_000, 1_000_000)  # with fewer, a trial is noise; with more, it takes too long
_MOST_WORDS_FOR_THOROUGH = 300_000
_MARGIN = 0.5
# A phrase has more pieces than words, and pieces that start alike have little in common.
_FOR_SOURCE_PIECES: Settings = {
    "extract": {"max_span": 15, "max_symbols": 8},
    "search": {"max_span": 15},
    "align": {"stem_length": (0, 4)},
}
# One word of a rich source is often several of the target's, which LEAF models, and most of its rules are rare.
_THOROUGH: Settings = {
    "align": {"method": "leaf"},
    "extract": {"gap_sample": 100, "gap_targets": 10, "max_targets": 25, "least_share": 0.005},
}


def word_choices(pipeline: Pipeline) -> Iterator[Choice]:
    system, text = pipeline.system, pipeline.preparation.text
    if system.spells or system.reads_lattices:
        return
    source, dev, words = text.source_processor, pipeline.inputs.dev, as_whole_words(select(text.source, text.distinct))
    new, is_tried = _new_share(words), len(words.words) in _WORDS_FOR_TRIALS
    unknown = max(new, _unknown_share(as_whole_words(source.prepare_corpus(dev.source)), words) if dev else 0)
    guessed: Settings = {"features": {"guesses": {"names": _capitals_tell_names(source.tokenizer)}}}
    if isinstance(source.tokenizer, CutWords):  # without guesses, a name would be translated piece by piece
        yield Choice("unknown words", {"guessed": guessed})
    elif unknown >= _LEAST_FOR_GUESSES:
        # Where the target borrows freely from the source, a copy is the better guess.
        copied: dict[str, Settings] = {"copied": {}} if is_tried and unknown >= _LEAST_FOR_TRIAL_OF_COPIES else {}
        yield Choice("unknown words", {"guessed": guessed, **copied})
    if system.text.tokenize or system.tokenizers[0] != Words.name or not is_tried:
        return
    if new >= _LEAST_FOR_SOURCE_PIECES:
        pieces = {**guessed, **_cut("source", Pieces), **(_FOR_SOURCE_PIECES if system.system == "hiero" else {})}
        options = {"whole": {}, "in pieces": pieces, "as stem and ending": {**guessed, **_cut("source", Stems)}}
        if new >= _LEAST_FOR_RICH_SOURCE:  # pieces gain more in the full model than in a trial, so they win a draw
            options = {"in pieces": pieces} | options
        yield Choice("the source's words", options, _MARGIN)
    if (
        system.tokenizers[1] == Words.name
        and not system.lm.file
        and _new_share(select(text.target, text.distinct)) >= _LEAST_FOR_TARGET_PIECES
    ):
        checked = {**_cut("target", Pieces), "features": {"whole-words": {}}}
        yield Choice("the target's words", {"whole": {}, "in pieces": checked}, _MARGIN)
    if new >= _LEAST_FOR_RICH_SOURCE and len(words.words) <= _MOST_WORDS_FOR_THOROUGH:
        yield Choice("links and rules", {"LEAF, and rarer rules, since the source's words have many forms": _THOROUGH})


def _capitals_tell_names(tokenizer: Tokenizer) -> bool:
    """They do not where nouns have them, or all words: to Unicode, the usual Cherokee letters are capitals."""
    return not (isinstance(tokenizer, Words) and (tokenizer.casing.capitalises_nouns or tokenizer.casing.all_capitals))


def _cut(side: str, tokenizer: type[Words]) -> Settings:
    return {"text": {f"{side}_tokenize": tokenizer.name}}


def _new_share(text: Corpus) -> float:
    """Of the tokens of more such text, by Good and Turing's estimate: the share of those that were seen once."""
    once = np.flatnonzero(np.bincount(text.words) == 1).tolist()
    return sum(is_lexical(text.vocabulary[word]) for word in once) / max(len(text.words), 1)


def _unknown_share(text: Corpus, training: Corpus) -> float:
    is_unknown = np.array([word not in training.vocabulary and is_lexical(word) for word in text.vocabulary], bool)
    return float(is_unknown[text.words].sum()) / max(len(text.words), 1)
