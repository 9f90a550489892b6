"""Slow and obvious decoding, and random cases to compare it on."""

import itertools
import math
from collections import Counter
from functools import cache

from hiero.grammar.rule import Gap, Rule
from hiero.text.lattice import Arc, Lattice

SOURCE_WORDS, TARGET_WORDS = "abc", "uvwx"


def random_rule(rng, labels, unary=True):
    """A unary rule only rewrites to a later label, so there is no cycle."""
    label, source = rng.choice(labels), []
    for _ in range(rng.choice([1, 1, 2, 2, 3, 4])):
        gaps = sum(isinstance(symbol, Gap) for symbol in source)
        source.append(Gap(rng.choice(labels), gaps + 1) if rng.random() < 0.4 else rng.choice(SOURCE_WORDS))
    if len(source) == 1 and isinstance(source[0], Gap) and not (unary and source[0].label > label):
        return random_rule(rng, labels, unary)
    target = [s for s in source if isinstance(s, Gap)] + rng.choices(TARGET_WORDS + "?", k=rng.choice([0, 1, 1, 2, 3]))
    rng.shuffle(target)
    features = {name: round(rng.uniform(-2, 2), 3) for name in rng.sample("fgh", rng.randint(0, 3))}
    return Rule(label, tuple(source), tuple(target), features)


def random_lattice(rng, empty_arcs=False):
    """Empty arcs are never parallel, since the decoder keeps only the best of such."""
    final, arcs = rng.randint(1, 4), []
    for start in range(final):
        for end in [start + 1, *(rng.randint(start + 1, final) for _ in range(rng.randint(0, 1)))]:
            arcs.append(Arc(start, end, rng.choice(SOURCE_WORDS), {"LatticeCost_0": round(rng.uniform(-2, 0), 2)}))
        if empty_arcs and rng.random() < 0.4:
            arcs.append(Arc(start, start + 1, None, {"LatticeCost_0": -0.5}))
    return Lattice(arcs, final)


def random_arpa(rng, order, words=TARGET_WORDS, drop_suffixes=False):
    """The text of an ARPA file, and its entries. The values need not sum to one."""
    grams = {(word,) for word in (*words, "<s>", "</s>", "<unk>")}
    for _ in range(rng.randint(2, 12)):
        line = ("<s>", *rng.choices([*words, *words, "<unk>"], k=rng.randint(1, order + 3)), "</s>")
        grams |= {line[i : i + n] for n in range(2, order + 1) for i in range(len(line) - n + 1)}
    if drop_suffixes:
        contexts = {gram[:-1] for gram in grams}
        grams = {g for g in sorted(grams) if len(g) in (1, order) or g in contexts or rng.random() < 0.8}
    entries = {
        gram: (
            round(rng.uniform(-3, -0.5), 3),
            round(rng.uniform(-1, 0.1), 3) * (len(gram) < order and rng.random() < 0.7),
        )
        for gram in sorted(grams)
    }
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in grams)}" for n in range(1, order + 1))]
    for n in range(1, order + 1):
        lines += ["", f"\\{n}-grams:"]
        for gram, (probability, backoff) in entries.items():
            if len(gram) == n:
                lines.append(f"{probability}\t{' '.join(gram)}" + (f"\t{backoff}" if backoff else ""))
    return "\n".join([*lines, "", "\\end\\", ""]), entries


def backoff_probability(entries, gram):
    if gram in entries:
        return entries[gram][0]
    return entries.get(gram[:-1], (0, 0))[1] + backoff_probability(entries, gram[1:])


def backoff_score(entries, words):
    line = ("<s>", *(word if (word,) in entries else "<unk>" for word in words), "</s>")
    return sum(backoff_probability(entries, line[: end + 1]) for end in range(1, len(line)))


def derivations(rules, lattice, settings):
    """(words, features) of every derivation of a lattice without empty arcs."""
    rules = list(rules)
    if settings.pass_through:
        rules += [Rule("X", (word,), (word,), {"PassThrough": 1}) for word in {arc.word for arc in lattice.arcs}]
    goal, phrase = Gap(settings.goal, 1), Gap("X", 2)
    glue = [Rule(goal.label, (phrase,), (phrase,)), Rule(goal.label, (goal, phrase), (goal, phrase), {"Glue": 1})]

    @cache
    def distance(start, end):
        steps = (1 + distance(arc.end, end) for arc in lattice.arcs if arc.start == start and arc.end <= end)
        return 0 if start == end else min(steps, default=math.inf)

    def matches(symbols, start, end):
        """Lists with an arc for each word and a derivation for each gap."""
        if not symbols or start >= end:
            return [[]] if not symbols and start == end else []
        if isinstance(symbols[0], Gap):
            cuts = range(start + 1, end) if symbols[1:] else [end]
            firsts = [(each, cut) for cut in cuts for each in derive(symbols[0].label, start, cut)]
        else:
            firsts = [(arc, arc.end) for arc in lattice.arcs if (arc.start, arc.word) == (start, symbols[0])]
        return [[first, *rest] for first, cut in firsts for rest in matches(symbols[1:], cut, end)]

    @cache
    def derive(label, start, end):
        allowed = rules * (distance(start, end) <= settings.max_span) + glue * (settings.glue and start == 0)
        found = []
        for rule in (rule for rule in allowed if rule.label == label):
            for parts in matches(rule.source, start, end):
                features, filled = Counter(rule.features), dict(zip(rule.source, parts, strict=True))
                for part in parts:
                    own = {"SourceWordPenalty": -1 / math.log(10)} if isinstance(part, Arc) else {}
                    features.update({**part[-1], **own})
                pieces = (filled[symbol][0] if isinstance(symbol, Gap) else [symbol] for symbol in rule.target)
                found.append((tuple(itertools.chain(*pieces)), features))
        return found

    return derive(settings.goal, 0, lattice.final)


def scored(found, weights, entries=None):
    """(score, text), best first."""
    results = []
    for words, features in found:
        features = {**features, "WordPenalty": -len(words) / math.log(10)}
        if entries:
            features["LanguageModel"] = backoff_score(entries, words)
            features["LanguageModel_OOV"] = sum((word,) not in entries for word in words)
        results.append((sum(weights.get(name, 0) * value for name, value in features.items()), " ".join(words)))
    return sorted(results, reverse=True)
