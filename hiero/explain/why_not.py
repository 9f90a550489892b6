"""Why a search did not give the wanted words: it is forced to give them, without pruning."""

from collections.abc import Sequence
from functools import cache

from hiero.explain.account import Accountant
from hiero.explain.marking import Marked
from hiero.explain.origins import occurrences, word_runs
from hiero.explain.shares import NEGLIGIBLE, Weighing, total
from hiero.explain.shortlist import Shortlist
from hiero.explain.verdict import Reason, Verdict
from hiero.forest.derivation import Derivation
from hiero.forest.drawing import spelling
from hiero.forest.forest import TooMuchWork
from hiero.forest.graph import Graph
from hiero.text.files import split_tokens
from hiero.translator.slots import MARK
from hiero.translator.trace import Search

# Trying every derivation against repetitive text takes cubic time and memory.
MOST_WORDS = 120  # on either side
_STEPS_PER_WORD = 100_000  # of the source; a step takes at most 3 bytes


def why_not(search: Search, wanted: Sequence[str], accountant: Accountant) -> Verdict:
    source = search.forest.graph.lattice.words
    for token in source:
        if (fixed := accountant.fixed_words.of_token(token)) and not _has_run(wanted, token.partition(MARK)[2]):
            return Verdict(Reason.FIXED, fixed=fixed)
    if max(len(source), len(wanted)) > MOST_WORDS:
        return Verdict(Reason.TOO_LONG)
    decoder = search.decoder
    if decoder.settings.max_targets:  # the rules that this drops are lost by the search
        decoder = decoder.with_settings(max_targets=0)
    everything = decoder.forest(search.forest.graph.lattice, exhaustive=True)
    try:
        forced = everything.yielding(wanted, _STEPS_PER_WORD * len(source))
    except TooMuchWork:
        return Verdict(Reason.TOO_COSTLY)
    if not forced:
        inputs, outputs = _uncovered(everything.graph, source, wanted)
        marked = Marked([spelling(token) for token in source], inputs), Marked(wanted, outputs)
        return Verdict(Reason.NO_RULE if inputs or outputs else Reason.NO_ORDER, *marked)
    (best,) = forced.derivations()
    weighing = Weighing.of_search(search.choice)
    account, given = accountant.account(best, forced, weighing), search.given
    if given is None:
        return Verdict(Reason.SEARCH_LOST, account=account)
    differences = weighing.differences(best, given)
    if not search.keeps_guarantees(best.words, best.alignment):
        return Verdict(Reason.PLACEHOLDERS, account=account, differences=differences)
    shortlist, leads = Shortlist(search.choice, 1), best.score > given.score + NEGLIGIBLE
    if not (best.text in shortlist and _was_found(best, search, len(shortlist))):
        return Verdict(Reason.SEARCH_LOST if leads else Reason.SCORED_LOWER, account=account, differences=differences)
    differences = shortlist.differences(best.text)
    if shortlist.beats_given(best.text):
        reason = Reason.LOSES_WORDS
    elif total(differences) > NEGLIGIBLE:
        reason = Reason.RISKIER
    else:
        reason = Reason.RERANKED if leads else Reason.SCORED_LOWER
    return Verdict(reason, account=account, differences=differences)


def _has_run(words: Sequence[str], run: str) -> bool:
    return not run or any(occurrences(tuple(split_tokens(run)), words))


def _was_found(derivation: Derivation, search: Search, listed: int) -> bool:
    """Whether the search has its text with as good a score."""
    found = search.forest.nbest(listed, unique=True)
    return (
        derivation.text in found.texts
        and found.scores[found.texts.index(derivation.text)] > derivation.score - NEGLIGIBLE
    )


def _uncovered(graph: Graph, source: Sequence[str], wanted: Sequence[str]) -> tuple[set[int], set[int]]:
    """The places on each side that are under no rule which fits both."""
    if source and not len(graph):  # without a derivation no edge is kept, so only the vocabularies can tell
        inputs, outputs = (
            {place for place, word in enumerate(side) if not any(word in each.words for each in graph.grammars)}
            for side in (source, wanted)
        )
        return inputs, outputs
    inputs, outputs = set(range(len(source))), set(range(len(wanted)))

    @cache
    def written(grammar: int, rule: int) -> set[int] | None:
        runs = [list(occurrences(run, wanted)) for run in word_runs(graph.grammars[grammar][rule].target)]
        return {place for found in runs for places in found for place in places} if all(runs) else None

    for node in range(len(graph)):
        for edge in graph.edges_of(node):
            grammar, rule, _, arcs, _ = graph.edge(edge)
            if (places := written(grammar, rule)) is not None:
                inputs.difference_update(arcs)
                outputs -= places
    return inputs, outputs
