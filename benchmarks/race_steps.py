"""The training steps against the fastest peer of each, in CPU seconds."""

import os
from collections import Counter

import numpy as np
from measure import Bench, cpu_seconds, heading, row

from hiero.align.links import AlignedCorpus
from hiero.decoder import Decoder
from hiero.forest.nbest import NBest
from hiero.text.files import read_lines
from hiero.tune.pool import Pool
from hiero.tune.settings import TuningSettings
from hiero.tune.tuning import optimize

MULTI30K = "multi30k-fr-en"


def extraction(bench: Bench) -> None:
    flags = bench.aligned(MULTI30K, "fr")
    source, target, links = flags.split()[1::2]
    _write_moses_lexicons(bench, AlignedCorpus.read(source, target, links))
    theirs = bench.run(
        f"""export LC_ALL=C; extract-rules {target} {source} {links} rules --MaxSpan 10
        sort -T . rules > sorted; score sorted lex.f2e half.f2e --Hierarchical
        sort -T . rules.inv > sorted; score sorted lex.e2f half.e2f --Hierarchical --Inverse
        sort -T . half.e2f > sorted; consolidate half.f2e sorted table --Hierarchical
        wc -l < table; rm rules rules.inv sorted half.f2e half.e2f table"""
    )
    ours = bench.run(f"hiero extract {flags} --max-span 10 --max-targets 0 --output table; wc -l < table; rm table")
    heading("Whole Multi30k grammar", "Rules", "CPU s", "Rules a CPU s", "Times as fast")
    rates = []
    for name, usage in (("Moses", theirs), ("Hiero", ours)):
        rules = int(usage.output.split()[-1])
        rates.append(rules / usage.cpu)
        row(name, rules, usage.cpu, round(rates[-1]), rates[-1] / rates[0])


def _write_moses_lexicons(bench: Bench, corpus: AlignedCorpus) -> None:
    """Moses' scorer needs word probabilities from an earlier step, which is not counted against it."""
    pairs: Counter[tuple[str, str]] = Counter()
    for number, (source, target) in enumerate(zip(corpus.source, corpus.target, strict=True)):
        links = corpus.alignment[number]
        pairs.update((source[i], target[j]) for i, j in links)
        pairs.update((source[i], "NULL") for i in set(range(len(source))) - {i for i, _ in links})
        pairs.update(("NULL", target[j]) for j in set(range(len(target))) - {j for _, j in links})
    for name, given in (("lex.f2e", 0), ("lex.e2f", 1)):
        totals = Counter(pair[given] for pair in pairs.elements())
        lines = (f"{pair[1 - given]} {pair[given]} {count / totals[pair[given]]}\n" for pair, count in pairs.items())
        (bench.work / name).write_text("".join(lines), encoding="utf-8")


def alignment(bench: Bench) -> None:
    source, target = (bench.plain(f"data/hansard-alignment/train.tok.{language}.xz") for language in ("fr", "en"))
    bench.run(f"paste {source} {target} | sed 's/\\t/ ||| /' > pairs")
    commands = {
        "fast_align, intersected": """export OMP_NUM_THREADS=1; fast_align -i pairs -d -o -v > forward
            fast_align -i pairs -d -o -v -r > reverse; atools -i forward -j reverse -c intersect > links""",
        "Hiero": f"hiero align --source {source} --target {target} --output links --threads 1",
    }
    heading("Hansard, both ways", "AER", "CPU s", "Peak MB", "Times as fast")
    seconds = []
    for name, command in commands.items():
        usage = bench.run(command)
        seconds.append(usage.cpu)
        scores = bench.run(f"hiero aer links --gold {bench.shared}/data/hansard-alignment/gold.align").output
        row(name, " ".join(scores.split()), usage.cpu, usage.megabytes, seconds[0] / usage.cpu)


def language_model(bench: Bench) -> None:
    text = bench.plain("data/europarl-fr-en/train.tok.en.xz")
    commands = {
        "lmplz -S 1G": f"lmplz -o 5 -S 1G -T . < {text} > lm.arpa",
        "lmplz -S 500M": f"lmplz -o 5 -S 500M -T . < {text} > lm.arpa",
        "Hiero": f"hiero lm --text {text} --order 5 --output lm.arpa",
    }
    heading("Europarl 5-gram model", "CPU s", "Peak MB", "Times as fast")
    usages = {name: bench.run(command) for name, command in commands.items()}
    for name, usage in usages.items():
        row(name, usage.cpu, usage.megabytes, usages["lmplz -S 1G"].cpu / usage.cpu)
    os.remove(bench.work / "lm.arpa")


def mert(bench: Bench) -> None:
    """Both optimise on the same six 100-best lists of the development set."""
    data, names = bench.shared / "data" / MULTI30K, _MERT_FEATURES
    filters = f"--filter {data}/dev.tok.fr --filter {data}/test.tok.fr"
    bench.run(f"hiero extract {bench.aligned(MULTI30K, 'fr')} {filters} --output mert.grammar")
    decoder = Decoder.from_files([bench.work / "mert.grammar"], data / "lm.arpa.xz")
    start, random = {name: decoder.weights[name] for name in names}, np.random.default_rng(1)
    decode = decoder.tuning_function(read_lines(data / "dev.tok.fr"))
    rounds = [
        [_with_columns(each, names) for each in decode({n: w * random.normal(1, 0.4) for n, w in start.items()}, 100)]
        for _ in range(6)
    ]

    def ours() -> None:
        pool = Pool([list(read_lines(data / "dev.tok.en"))], start)
        for lists in rounds:
            pool.add(lists)
        found["Hiero"] = optimize(pool, start, start, TuningSettings(method="mert", threads=1), random)[0]

    found: dict[str, dict[str, float]] = {}
    seconds = {"Moses": _moses_mert(bench, rounds, start), "Hiero": cpu_seconds(ours)}
    found["Moses"] = dict(zip(names, map(float, (bench.work / "weights.txt").read_text().split()), strict=True))
    heading("MERT, 20 restarts", "CPU s", "BLEU on the test set", "Times as fast")
    for name, cost in seconds.items():
        translations = decoder.with_weights(found[name]).translate_all(read_lines(data / "test.tok.fr"))
        (bench.work / "out").write_text("".join(f"{each.text}\n" for each in translations), encoding="utf-8")
        row(name, cost, bench.bleu("out", data / "test.tok.en", "none"), seconds["Moses"] / cost)


_MERT_FEATURES = (
    *("LanguageModel", "WordPenalty", "Glue", "PassThrough", "EgivenF", "FgivenE", "LexEgivenF", "LexFgivenE"),
    *("Coherence", "SingletonPair", "SingletonSource"),
)


def _with_columns(nbest: NBest, names: tuple[str, ...]) -> NBest:
    columns = dict(zip(nbest.feature_names, nbest.features.T, strict=True))
    return NBest(nbest.texts, names, np.stack([columns.get(n, np.zeros(len(nbest))) for n in names], 1), nbest.scores)


def _moses_mert(bench: Bench, rounds: list[list[NBest]], start: dict[str, float]) -> float:
    """The time of `mert` alone: that of `extractor`, which finds the lists' BLEU statistics, is not counted."""
    common = "--sctype BLEU --scconfig case:true"
    for number, lists in enumerate(rounds):
        with open(bench.work / "list", "w", encoding="utf-8") as output:
            for sentence, nbest in enumerate(lists):
                for text, values in zip(nbest.texts, nbest.features.round(4).tolist(), strict=True):
                    print(sentence, "|||", text, "||| F0=", *values, "||| 0", file=output)
        reference = bench.shared / "data" / MULTI30K / "dev.tok.en"
        bench.run(f"extractor {common} -r {reference} -n list --ffile f{number} --scfile s{number}")
    (bench.work / "init").write_text(
        f"{' '.join(map(str, start.values()))}\n{'-1 ' * len(start)}\n{'1 ' * len(start)}\n"
    )
    features, statistics = (",".join(f"{kind}{number}" for number in range(len(rounds))) for kind in "fs")
    return bench.run(
        f"mert -d {len(start)} -n 20 -r 1 {common} --ffile {features} --scfile {statistics} --ifile init"
    ).cpu
