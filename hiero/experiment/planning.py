"""The choices that training makes, in their order."""

from collections.abc import Iterator

import numpy as np

from hiero.experiment.cache import Cache
from hiero.experiment.choices import Choice, settled
from hiero.experiment.config import System
from hiero.experiment.inputs import Inputs
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.presets import Settings
from hiero.experiment.spelling_choices import feature_choices, token_choices
from hiero.experiment.steps import select_pairs
from hiero.experiment.word_choices import word_choices
from hiero.preorder.permutations import kendall_tau
from hiero.text.subwords import count_whole_words

_LEAST_MISMATCH = 0.05  # texts from one source have under 0
_LEAST_TAU_FOR_FEW_GAPS = 0.8  # to or from English: German 0.9, Turkish 0.6, Japanese 0.5
_PAIRS_FOR_TAU = 5000
_LEAST_WORDS_FOR_FEWER_GAPS = 300_000
_MORE_GAPS: Settings = {"extract": {"gap_sample": 150, "gap_targets": 15}}
# These rules are nearly half of all, and one in a hundred of those that are used.
_FEWER_GAPS: Settings = {
    "extract": {"gap_count": 2, "inner_gaps": 1, "loose_beside_gaps": False},
    "search": {"pop_limit": 8},
    "mbr": {"kbest": 10},
}


def chosen_pipeline(system: System, inputs: Inputs, cache: Cache, threads: int | None) -> Pipeline:
    """Each choice is made with the earlier ones in force."""
    pipeline = Pipeline(system, inputs, cache, threads)
    in_order = token_choices, _weighting_choices, word_choices, _gap_choices, feature_choices
    for find_choices in in_order if system.choose else ():
        for choice in find_choices(pipeline):
            pipeline = settled(choice, pipeline)
    return pipeline


def _weighting_choices(pipeline: Pipeline) -> Iterator[Choice]:
    if pipeline.preparation.mismatch > _LEAST_MISMATCH:
        options = {"all alike": "equal", "weighted by likeness": "weighted", "only the like ones": "selected"}
        yield Choice("the training pairs", {name: {"weighting": value} for name, value in options.items()})


def _gap_choices(pipeline: Pipeline) -> Iterator[Choice]:
    """Where words move far, the rarer rules with gaps are worth their time: 1.3 BLEU from Japanese."""
    if pipeline.system.spells or not pipeline.system.extract.max_gaps:
        return
    pairs = pipeline.preparation.everything.pairs
    sample = select_pairs(pairs, np.arange(0, len(pairs), len(pairs) // _PAIRS_FOR_TAU + 1))
    if kendall_tau(sample) < _LEAST_TAU_FOR_FEW_GAPS:
        yield Choice("rules with gaps", {"more, since the word order differs much": _MORE_GAPS})
    elif count_whole_words(pairs.source) >= _LEAST_WORDS_FOR_FEWER_GAPS:
        yield Choice("rules with gaps", {"fewer, since there is much text and the word order is alike": _FEWER_GAPS})
