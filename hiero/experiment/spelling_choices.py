"""What is settled for a model of characters: each side's tokens, and which k-best features are worth their time."""

from collections.abc import Iterator, Sequence

from hiero.evaluate.objectives import Accuracy
from hiero.experiment.choices import Choice, trial_score
from hiero.experiment.neighbours import neighbours_help
from hiero.experiment.pipeline import Pipeline
from hiero.experiment.presets import Settings
from hiero.text.characters import Characters, CodePoints, Decomposed, Symbols, are_symbols

_SAMPLED_LINES = 2000
_LEAST_CHANGE = 0.03  # in the number of tokens, for another way of cutting to be worth a trial
_LEAST_ITEMS = 1.5  # between spaces in a line, on average, for them to be tried as symbols
_TOKEN_MARGIN = 1.5  # about the noise of a trial
_NETWORK_MARGIN = 0.7  # more weights always fit the words that they are tuned on a little better
_FAST: Settings = {"features": {"tagger": False}, "tune": {"rounds": 2}, "rerank": False, "train_on_dev": False}
_ACROSS_LINES: Settings = {"features": {"known-words": {"across_lines": True}}}
_ALL = 10**9
_SOLVED = 99.5  # the accuracy at which networks have nothing left to gain


def token_choices(pipeline: Pipeline) -> Iterator[Choice]:
    if pipeline.system.text.tokenize == Characters.name:
        train = pipeline.inputs.train
        choices = [_tokens("source", train.source), _tokens("target", train.targets[0])]
        yield from sorted(choices, key=lambda choice: len(choice.options))  # what needs no trial helps the trials


def feature_choices(pipeline: Pipeline) -> Iterator[Choice]:
    if not pipeline.system.spells:
        return
    if "known-words" in pipeline.system.features and neighbours_help(pipeline.preparation):
        yield Choice("lines of one word", {"read as running text": _ACROSS_LINES})
    if not (dev := pipeline.development):
        return
    if pipeline.inputs.dev and dev.material is pipeline.preparation.everything:
        # Held-out words' answers are kept out of the models, which would teach that a known answer is never right.
        yield Choice("the training words", {"used": {"features": {"training-words": {}}}})
    quick = pipeline.system.with_settings(_FAST).with_settings({"tune": {"metric": Accuracy.name}})
    if trial_score(quick, pipeline, dev.text.select(range(0, len(dev.text.source), 2))) >= _SOLVED:
        yield Choice("the tagger", {"off": {"features": {"tagger": False}}})
    else:
        # On all the words and with the real settings, so that the winner's steps need not be run again.
        options = {"off": {"rerank": False}, "on": {"rerank": True}}
        yield Choice("the reranker", options, _NETWORK_MARGIN, {"train_on_dev": False}, _ALL)


def _tokens(side: str, lines: Sequence[str]) -> Choice:
    options = {name: {"text": {f"{side}_tokenize": kind}} for name, kind in ways_to_cut(lines).items()}
    return Choice(f"the {side}'s tokens", options, _TOKEN_MARGIN, _FAST)


def ways_to_cut(lines: Sequence[str]) -> dict[str, str]:
    """Those that differ on this text, the likeliest first."""
    sample = [line for line in lines[:: len(lines) // _SAMPLED_LINES + 1] if line.strip()]
    symbols = {"symbols between spaces": Symbols.name}
    if are_symbols(sample):
        return symbols
    whole, composed, parts = (
        len(kind().corpus(sample).words) - 2 * len(sample) for kind in (Characters, CodePoints, Decomposed)
    )
    ways = {"code points": CodePoints.name} if composed > (1 + _LEAST_CHANGE) * whole else {}
    ways["graphemes"] = Characters.name
    if parts > (1 + _LEAST_CHANGE) * composed:
        ways["decomposed letters"] = Decomposed.name
    return ways | symbols if sum(len(line.split()) for line in sample) > _LEAST_ITEMS * len(sample) else ways
