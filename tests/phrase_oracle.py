"""Slow and obvious phrase-based decoding and orientation counts."""

import itertools
import math
from collections import Counter, defaultdict

from hiero.grammar.rule import Rule

ORIENTATIONS = ("Monotone", "Swap", "Discontinuous")


def paths(lattice, node=0, end=None):
    if node == (lattice.final if end is None else end):
        return [[]]
    return [[arc, *rest] for arc in lattice.arcs if arc.start == node for rest in paths(lattice, arc.end, end)]


def segmentations(rules, arcs):
    """Lists of (arcs, rule) that spell the path."""
    if not arcs:
        return [[]]
    words = tuple(arc.word for arc in arcs)
    firsts = [rule for rule in rules if rule.source == words[: len(rule.source)]]
    return [
        [(arcs[: len(rule.source)], rule), *rest]
        for rule in firsts
        for rest in segmentations(rules, arcs[len(rule.source) :])
    ]


def is_bracketing(order):
    """Whether a permutation is free of the two inside-out patterns."""
    return not any(c < a < d < b or b < d < a < c for a, b, c, d in itertools.combinations(order, 4))


def largest_window(order):
    cuts = [n for n in range(len(order) + 1) if sorted(order[:n]) == list(range(n))]
    return max(end - start for start, end in itertools.pairwise(cuts))


def is_allowed(order, spans, settings):
    """`spans` are the phrases' in the input; `order` is their numbers in the output."""
    left, position = set(range(spans[-1][1])), 0
    for start, end in (spans[number] for number in order):
        if abs(start - position) > settings.distortion_limit:
            return False
        if start != min(left) and end - min(left) > settings.distortion_limit:
            return False
        if settings.constraint == "ibm" and start not in sorted(left)[:4]:
            return False
        left, position = left - set(range(start, end)), end
    window = {"mj1": 2, "mj2": 3}.get(settings.constraint, math.inf)
    return largest_window(order) <= window and (settings.constraint != "itg" or is_bracketing(order))


def orientation(earlier, later):
    return ORIENTATIONS[0 if earlier[1] == later[0] else 1 if later[1] == earlier[0] else 2]


def phrase_derivations(rules, lattice, settings, reordering=None):
    """(words, features) of every derivation of a lattice without empty arcs."""
    rules = [rule for rule in rules if not rule.gaps]
    if settings.pass_through:
        rules += [Rule("X", (word,), (word,), {"PassThrough": 1}) for word in {arc.word for arc in lattice.arcs}]
    depths = [max(map(len, paths(lattice, 0, node)), default=0) for node in range(lattice.final + 1)]
    found = []
    for phrases in (each for path in paths(lattice) for each in segmentations(rules, path)):
        spans = [(depths[arcs[0].start], depths[arcs[-1].end]) for arcs, _ in phrases]
        for order in itertools.permutations(range(len(phrases))):
            if not is_allowed(order, spans, settings):
                continue
            features, words = Counter(Glue=len(order) - 1), []
            visited = [(-1, 0), *(spans[number] for number in order), (depths[-1], math.inf)]
            for number, before, own, after in zip(order, visited, visited[1:], visited[2:], strict=False):
                arcs, rule = phrases[number]
                words += rule.target
                features.update({**rule.features, "Distortion": -abs(own[0] - before[1])})
                for arc in arcs:
                    features.update({**arc.features, "SourceWordPenalty": -1 / math.log(10)})
                if reordering:
                    values = reordering.log_probabilities(rule.source, rule.target)
                    names = "Previous" + orientation(before, own), "Next" + orientation(own, after)
                    features.update({name: values[name] for name in names})
            found.append((words, features))
    return found


def phrase_pairs(source, target, links):
    spans = (itertools.combinations(range(len(side) + 1), 2) for side in (source, target))
    return [
        (f, e)
        for f, e in itertools.product(*spans)
        if any(f[0] <= i < f[1] for i, _ in links) and all((f[0] <= i < f[1]) == (e[0] <= j < e[1]) for i, j in links)
    ]


def orientation_counts(corpus, max_span):
    counts = defaultdict(Counter)
    for source, target, links in zip(corpus.source, corpus.target, corpus.alignment, strict=True):
        pairs = [pair for pair in phrase_pairs(source, target, links) if max(b - a for a, b in pair) <= max_span]
        neighbours = [*pairs, ((-1, 0), (-1, 0)), ((len(source), math.inf), (len(target), math.inf))]
        for f, e in pairs:
            before = {orientation(other, f) for other, (_, end) in neighbours if end == e[0]}
            after = {orientation(f, other) for other, (start, _) in neighbours if start == e[1]}
            for direction, seen in (("Previous", before), ("Next", after)):
                first = min(seen, key=ORIENTATIONS.index, default="Discontinuous")
                counts[tuple(source[slice(*f)]), tuple(target[slice(*e)])][direction + first] += 1
    return counts
