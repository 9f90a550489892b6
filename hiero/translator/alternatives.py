"""Other translations of a line, each of which keeps all of the guarantees."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice, repeat
from typing import NamedTuple

from hiero.translator.choice import Chooser
from hiero.translator.line import LineTranslator
from hiero.translator.search import Found, Method
from hiero.translator.trace import Search, Trace

MOST_ALTERNATIVES = 1000
_LEAST_LISTED = 50  # so that a probability does not depend on how few are asked for
_MOST_WIDER_SEARCHES = 3  # for one line; more sentences than this combine into enough translations
_SPARE_SHARE = 1.5  # different tokens may read the same as raw text


class Alternative(NamedTuple):
    translation: str
    probability: float


class Variants:
    """A line's translation, and others that share its searches."""

    def __init__(
        self, lines: LineTranslator, chooser: Chooser, line: str, count: int, preferred: str | None = None
    ) -> None:
        self._lines, self._line, self._count = lines, line, count
        self._tries = math.ceil(_SPARE_SHARE * count) + 1
        listed = max(self._tries, _LEAST_LISTED)
        needed = chain(repeat(count, _MOST_WIDER_SEARCHES), repeat(0))
        self._method = Method(lambda *task, **more: chooser.decode(*task, **more).among(listed, next(needed)), found={})
        self.trace = Trace()
        self.text = lines.translate(line, self._method._replace(trace=self.trace, preferred=preferred))

    def best(self, trust: float) -> list[Alternative]:
        """The given one, and then the rest by their probabilities. `trust` is that of whatever was recalled."""
        is_recalled = any(sentence.recalled for sentence in self.trace.sentences)
        found = {self.text: _probability(self.trace.searches) * (trust if is_recalled else 1)}
        for text, probability in self._searched() if self._count > 1 else ():
            found.setdefault(text, probability * (1 - trust if is_recalled else 1))
            if len(found) == self._count:
                break
        first, *rest = map(Alternative._make, found.items())
        return [first, *sorted(rest, key=lambda each: -each.probability)]

    def _searched(self) -> Iterator[tuple[str, float]]:
        method = self._method._replace(recalls=False, written={})
        self._lines.translate(self._line, method)  # which searches what was recalled
        runs = {(key, run): listed for key, own in (method.found or {}).items() for run, listed in own.items()}
        lists = [list(islice(copy(listed), self._tries)) for listed in runs.values()]
        for picks in islice(_combinations(lists), self._tries):
            given = defaultdict[object, dict[range, Iterator[Found]]](dict)
            for (key, run), pick in zip(runs, picks, strict=True):
                given[key][run] = iter([pick])
            text = self._lines.translate(self._line, method._replace(found=given))
            yield text, _probability(search for pick in picks for search in pick.searches)


def _probability(searches: Iterable[Search]) -> float:
    """A sentence that the line repeats is one choice."""
    return math.prod({id(search): search.choice.probability for search in searches}.values(), start=1.0)


def _combinations(lists: Sequence[Sequence[Found]]) -> Iterator[list[Found]]:
    """One from each list: the first of each, and then ever less likely changes to that."""
    steps = []
    for listed in lists:
        costs = [-math.log(max(_probability(found.searches), math.ulp(0))) for found in listed]
        least = min(costs)
        steps.append(sorted((cost - least, row) for row, cost in enumerate(costs) if row))
    # A cost, and for each changed list its number and how many steps down it has gone
    heap: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    while heap:
        changes = heapq.heappop(heap)[1]
        rows = {number: steps[number][step][1] for number, step in changes}
        yield [listed[rows.get(number, 0)] for number, listed in enumerate(lists)]
        last, step = changes[-1] if changes else (-1, 0)
        further = [(*changes, (number, 0)) for number in range(last + 1, len(lists)) if steps[number]]
        if changes and step + 1 < len(steps[last]):
            further.append((*changes[:-1], (last, step + 1)))
        for each in further:
            heapq.heappush(heap, (sum(steps[number][step][0] for number, step in each), each))
