"""The last step of tuning for BLEU: the length of the translations that are chosen.

Least risk favours longer translations than the weights were tuned for. And new text has a ratio of its own, where a per
cent too many words costs two or three times as much BLEU as a per cent too few. So the aim is a little short.
"""

from collections.abc import Callable, Sequence

from hiero.decoder import Decoder, Sentence
from hiero.evaluate.references import References
from hiero.forest.scoring import WORD_PENALTY
from hiero.parallel import ordered_map
from hiero.selection import Selector
from hiero.text.files import split_tokens

_AIM = 0.99  # of the references' length
_TOLERANCE = 0.002
_USUAL_SLOPE = 0.025  # the fall in that ratio when the word penalty's weight rises by `Scoring.unit`
_LONGEST_STEP = 2.0  # in those units


def with_shift(decoder: Decoder, shift: float) -> Decoder:
    return decoder.with_weights({**decoder.weights, WORD_PENALTY: decoder.weights[WORD_PENALTY] + shift})


def length_shift(
    selector: Selector, decoder: Decoder, source: Sequence[Sentence], references: References, threads: int | None
) -> float:
    """What to add to the word penalty's weight."""
    wanted = [[len(split_tokens(line)) for line in lines] for lines in zip(*references, strict=True)]

    def ratio(units: float) -> float:
        shifted = with_shift(decoder, units * decoder.scoring.unit)
        texts = ordered_map(lambda sentence: selector.choose(shifted.forest(sentence)), source, threads)
        return length_ratio([len(split_tokens(text)) for text in texts], wanted)

    return secant_step(ratio) * decoder.scoring.unit


def length_ratio(lengths: Sequence[int], wanted: Sequence[Sequence[int]]) -> float:
    """As BLEU has it: against the reference of the nearest length, and of two the shorter."""
    nearest = (min((abs(each - own), each) for each in row)[1] for own, row in zip(lengths, wanted, strict=True))
    return sum(lengths) / max(sum(nearest), 1)


def secant_step(ratio: Callable[[float], float]) -> float:
    """The step that brings the ratio down to the aim, from two looks at it. Short output is left as it is."""
    if (excess := (before := ratio(0)) - _AIM) <= _TOLERANCE:
        return 0.0
    tried = min(excess / _USUAL_SLOPE, _LONGEST_STEP)
    fall = before - ratio(tried)
    return min(tried * excess / fall, 2 * tried, _LONGEST_STEP) if fall > 0 else 0.0
