"""A stored array of the wrong shape is refused before a kernel reads it."""

from copy import deepcopy

import numpy as np
import pytest

from hiero.align.links import AlignedCorpus, Alignment
from hiero.errors import HieroError
from hiero.extract.index import Index
from hiero.grammar.reader import parse_grammar
from hiero.lm.estimate import estimate
from hiero.lm.model import LanguageModel
from hiero.text.corpus import Corpus

TEXT = Corpus.from_lines(["a b c", "b c"])
MODELS = {
    "grammar": lambda: parse_grammar("[X] ||| a [X,1] ||| b [X,1] ||| A=1 ||| 0-0"),
    "lm": lambda: LanguageModel.from_tables(estimate(TEXT, 2)),
    "index": lambda: Index.build(AlignedCorpus(TEXT, TEXT, Alignment.from_pairs([[(0, 0), (1, 1)]] * 2)), threads=1),
}


@pytest.mark.parametrize(
    "place",
    [
        *(f"grammar arrays {name}" for name in ("nodes", "groups", "rules", "targets", "values")),
        "grammar words characters",
        "grammar words offsets",
        "grammar words slots",
        "lm numbers",
        "lm filter",
        "index trained suffixes",
        *(f"index trained bitext {name}" for name in ("source", "projections", "linked_targets", "target_scores")),
    ],
)
@pytest.mark.parametrize("change", [lambda array: array[:-1], lambda array: array.astype(np.float64)])
def test_a_short_or_mistyped_array_is_refused(place, change):
    kind, *steps, name = place.split()
    model = MODELS[kind]()
    parts = holder = deepcopy(model.to_parts())
    type(model).from_parts(parts)
    for step in steps:
        holder = holder[step]
    holder[name] = change(holder[name])
    with pytest.raises(HieroError, match="the model's array"):
        type(model).from_parts(parts)
