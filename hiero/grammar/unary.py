"""An order in which to apply unary rules, so that a chart has no cycle.

The parser fills the *slots* of a span in rising order. A label has one slot, unless it lies on a cycle of unary
rules. Then it has a slot for each length of chain, and a last one that gathers them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hiero.grammar.grammar import Grammar
from hiero.text.vocabulary import Vocabulary

LONGEST_CYCLE_CHAIN = 8
HIDDEN = -1  # the label of a slot that only other slots see
_COPY = (0, 0)  # the first group of builtin.STRUCTURE, which is a chart's first grammar


class UnaryStep(NamedTuple):
    tail: int
    head: int
    grammar: int
    group: int


@dataclass(frozen=True)
class UnaryPlan:
    entry_slots: list[int]  # for each label, where its other rules' edges go
    slot_labels: list[int]
    steps: list[UnaryStep]  # sorted; each leads to a higher slot


def plan_unary_rules(labels: Vocabulary, grammars: Sequence[Grammar]) -> UnaryPlan:
    """Among n labels that rewrite to each other, chains of up to n - 1 rules reach all, and no longer one is made."""
    rules: defaultdict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for number, grammar in enumerate(grammars[1:], 1):
        for group, name, gap_name in grammar.unary_groups():
            rules[labels.find(name)].append((labels.find(gap_name), number, group))

    entry_slots, last_slots = [0] * len(labels), [0] * len(labels)
    slot_labels: list[int] = []
    steps: list[UnaryStep] = []
    for component in _components([[rule[0] for rule in rules[label]] for label in range(len(labels))]):
        size, first = len(component), len(slot_labels)
        longest = min(size - 1, LONGEST_CYCLE_CHAIN)
        slot_labels += [HIDDEN] * (size * (longest + 1) if longest else 0) + component
        places = {label: first + place for place, label in enumerate(component)}
        for label, slot in places.items():
            entry_slots[label], last_slots[label] = slot, len(slot_labels) - size + slot - first
            for tail, *rule in rules[label]:
                if tail in places:
                    steps += (UnaryStep(places[tail] + n * size, slot + (n + 1) * size, *rule) for n in range(longest))
                else:
                    steps.append(UnaryStep(last_slots[tail], slot, *rule))
            if longest:
                steps += (UnaryStep(slot + n * size, last_slots[label], *_COPY) for n in range(longest + 1))
    return UnaryPlan(entry_slots, slot_labels, sorted(steps))


def _components(needs: list[list[int]]) -> Iterator[list[int]]:
    """Strongly connected components, each after those it needs (Tarjan 1972, with an explicit stack)."""
    finished = len(needs)
    lowest: dict[int, int] = {}  # the lowest place in `open_labels` that a label reaches
    open_labels: list[int] = []
    path: list[tuple[int, int, Iterator[int]]] = []

    def enter(label: int) -> None:
        lowest[label] = len(open_labels)
        path.append((label, len(open_labels), iter(needs[label])))
        open_labels.append(label)

    for root in range(len(needs)):
        if root not in lowest:
            enter(root)
        while path:
            label, place, remaining = path[-1]
            if (unseen := next((other for other in remaining if other not in lowest), None)) is not None:
                enter(unseen)
                continue
            path.pop()
            lowest[label] = min([place, *(lowest[other] for other in needs[label])])
            if lowest[label] == place:
                component, open_labels[place:] = open_labels[place:], []
                lowest.update(dict.fromkeys(component, finished))
                yield component
