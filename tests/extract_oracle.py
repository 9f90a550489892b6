"""Rule extraction done the slow, obvious way, and random corpora to try it on."""

import itertools
import random
from collections import Counter, defaultdict

from hiero.align.links import AlignedCorpus, Alignment
from hiero.extract.settings import Settings
from hiero.grammar.rule import Gap
from hiero.text.corpus import Corpus

LIMITS = [
    {},
    {"max_span": 4},
    {"max_span": 63, "max_symbols": 7, "max_gaps": 3},
    {"max_gaps": 0},
    {"max_gaps": 1, "max_symbols": 3},
    {"adjacent_gaps": True},
    {"adjacent_gaps": True, "max_gaps": 4, "max_span": 6},
    {"min_aligned": 0},
    {"min_aligned": 2},
    {"loose": True, "max_span": 5},
    {"loose": True, "max_span": 6, "loose_beside_gaps": False},
    {"inner_gaps": 1},
    {"inner_gaps": 0},
    {"loose": True, "adjacent_gaps": True, "min_aligned": 0},
]


def unpruned(**settings):
    return Settings(**{"max_targets": 0, "smoothing": "relative-frequency", "sample": 0} | settings)


def random_pairs(seed, count=25, longest=8, letters="abcd"):
    """Triples of source words, target words and links that lie near the diagonal."""
    chance = random.Random(seed)
    pairs = []
    for _ in range(count):
        source = chance.choices(letters, k=chance.randint(0, longest))
        target = chance.choices(letters.upper(), k=max(len(source) + chance.randint(-1, 2), 0))
        near = [(i, i + chance.choice([0, 0, 0, 1, -1, 2])) for i in range(len(source)) for _ in range(2)]
        pairs.append((source, target, {(i, j) for i, j in near if 0 <= j < len(target) and chance.random() < 0.55}))
    return pairs


def monotone(source, target):
    return source.split(), target.split(), {(i, i) for i in range(len(source.split()))}


def corpus_of(pairs):
    sides = (Corpus.from_lines(" ".join(pair[side]) for pair in pairs) for side in (0, 1))
    return AlignedCorpus(*sides, Alignment.from_pairs(pair[2] for pair in pairs))


def by_sides(grammar):
    rules = {(rule.source, rule.target): rule for rule in grammar}
    assert len(rules) == len(grammar)
    return rules


def phrase_pairs(source, target, links, max_span, loose):
    def spans(words):
        return [range(i, j) for i, j in itertools.combinations(range(len(words) + 1), 2) if j - i <= max_span]

    for f, e in itertools.product(spans(source), spans(target)):
        inside = [(i, j) for i, j in links if i in f or j in e]
        if inside and all(i in f and j in e for i, j in inside):
            linked_f, linked_e = map(set, zip(*inside, strict=True))
            if loose or ({f[0], f[-1]} <= linked_f and {e[0], e[-1]} <= linked_e):
                yield f, e


def _cut(words, span, holes):
    """The side's symbols, and the position where each starts."""
    gaps = {hole[0]: Gap("X", number) for number, hole in enumerate(holes, 1)}
    places = [i for i in span if i in gaps or not any(i in hole for hole in holes)]
    return tuple(gaps.get(i, words[i]) for i in places), places


def instances(source, target, links, settings):
    """Each way to get a rule: its sides, its alignment, the places of its symbols from first word to last,
    and the target spans of the whole and of the gaps."""
    tight = list(phrase_pairs(source, target, links, settings.max_span, False))
    for f, e in phrase_pairs(source, target, links, settings.max_span, settings.loose):
        inner = [(g, h) for g, h in tight if set(g) <= set(f)]
        for holes in itertools.chain(*(itertools.combinations(inner, n) for n in range(settings.max_gaps + 1))):
            if any(b.start - a.stop < (not settings.adjacent_gaps) for (a, _), (b, _) in itertools.pairwise(holes)):
                continue
            left, left_places = _cut(source, f, [g for g, _ in holes])
            right, right_places = _cut(target, e, [h for _, h in holes])
            words = [i for i, symbol in zip(left_places, left, strict=True) if isinstance(symbol, str)]
            alignment = sorted((left_places.index(i), right_places.index(j)) for i, j in links if i in words)
            must_be_tight = not settings.loose_beside_gaps and Gap in map(type, (left[0], left[-1]))
            if must_be_tight and (f, e) not in tight:
                continue
            if words and sum(words[0] < g.start < words[-1] for g, _ in holes) > settings.inner_gaps:
                continue
            if words and len(left) <= settings.max_symbols and len(dict(alignment)) >= settings.min_aligned:
                places = tuple(i for i in left_places if words[0] <= i <= words[-1])
                yield (left, right), tuple(alignment), places, [e, *(h for _, h in holes)]


def count_rules(pairs, settings):
    """For each rule, its occurrences as (pair, places), and how often it has each alignment."""
    occurrences, alignments = defaultdict(set), defaultdict(Counter)
    for number, pair in enumerate(pairs):
        for sides, alignment, places, _ in instances(*pair, settings):
            occurrences[sides].add((number, places))
            alignments[sides][alignment] += 1
    return occurrences, alignments


def matches(side, words, max_span=1000):
    """Does the source side match inside the sentence, each gap standing for one word or more?"""

    def ends(symbols, at):
        if not symbols:
            yield at
        elif isinstance(symbols[0], Gap):
            for later in range(at + 1, len(words) + 1):
                yield from ends(symbols[1:], later)
        elif words[at : at + 1] == [symbols[0]]:
            yield from ends(symbols[1:], at + 1)

    return any(end - start <= max_span for start in range(len(words)) for end in ends(side, start))
