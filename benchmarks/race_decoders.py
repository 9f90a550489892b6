"""Decoding against Moses2 and cdec, by one thread's CPU time at an equal mean model score."""

import runpy
import shutil
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import sacrebleu
from measure import Bench, draw, heading, row

from hiero.decoder import Decoder
from hiero.grammar.reader import read_grammar
from hiero.text.files import read_lines
from hiero.weights import read_weights, write_weights

POP_LIMITS = (5, 6, 7, 8, 9, 10, 12, 14, 17, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500, 1000)
TOLERANCE = 0.005
SENTENCES = 200
OURS = "hiero-decode --model packed"
PACK = "hiero pack --grammar grammar --lm lm.klm --weights weights --max-span 12 --output packed"
MOSES = "moses2 -f moses.ini -threads 1 -cube-pruning-pop-limit"


class Point(NamedTuple):
    pop_limit: int
    seconds: float
    score: float


def frozen_model(bench: Bench) -> Path:
    folder = bench.work / "frozen"
    if not (folder / "packed").exists():
        folder.mkdir(exist_ok=True)
        for name in ("grammar.xz", "weights", "input", "reference"):
            shutil.copy(bench.plain(f"benchmark/{name}"), folder)
        bench.run(f"build_binary {bench.plain('benchmark/lm.arpa.xz')} lm.klm; {PACK}", folder)
    return folder


def unpruned_model(bench: Bench) -> Path:
    """The frozen grammar, with a language model that is larger and counts for more."""
    folder = bench.work / "unpruned"
    if not (folder / "packed").exists():
        folder.mkdir(exist_ok=True)
        for name in ("grammar.xz", "input"):
            shutil.copy(bench.plain(f"benchmark/{name}"), folder)
        weights = read_weights(bench.shared / "benchmark/weights")
        write_weights({**weights, "LanguageModel": 2.0, "WordPenalty": -6.0}, folder / "weights")
        bench.run(f"{estimate_lm(bench, 'europarl-fr-en')}; {PACK}", folder)
    return folder


def estimate_lm(bench: Bench, corpus: str) -> str:
    text = bench.shared / "data" / corpus / "train.tok.en.xz"
    return f"hiero lm --order 5 --text {text} --output lm.arpa; build_binary lm.arpa lm.klm; rm lm.arpa"


def own_model(bench: Bench, corpus: str, source: str) -> Path:
    """Our grammar, language model and tuned weights, for test sentences that the frozen model does not have."""
    folder, data = bench.work / corpus, bench.shared / "data" / corpus
    if (folder / "packed").exists():
        return folder
    folder.mkdir(exist_ok=True)
    bench.run(
        f"""tail -n {SENTENCES} {data}/test.tok.{source} > input
        head -n {SENTENCES} {data}/dev.tok.{source} > dev; head -n {SENTENCES} {data}/dev.tok.en > dev.en
        {estimate_lm(bench, corpus)}
        hiero extract {bench.aligned(corpus, source)} --max-targets 20 --filter dev --filter input --output both
        hiero tune --grammar both --lm lm.klm --source dev --reference dev.en --output tuned
        hiero filter --grammar both --text input --output rules""",
        folder,
    )
    # The driver for the peers knows the frozen model's feature names only, so each rule's score goes under one.
    tuned, names = read_weights(folder / "tuned"), read_weights(bench.shared / "benchmark/weights")
    kept = {name: tuned[name] for name in ("LanguageModel", "WordPenalty", "Glue", "PassThrough")}
    write_weights(dict.fromkeys(names, 0.0) | kept | {"CountEF": 1.0}, folder / "weights")
    with open(folder / "grammar", "w", encoding="utf-8") as output:
        for rule in read_grammar(folder / "rules"):
            score = sum(tuned.get(name, 0) * value for name, value in rule.features.items())
            print(replace(rule, features={"CountEF": score}, alignment=()), file=output)
    bench.run(PACK, folder)
    return folder


def peer_points(bench: Bench, folder: Path, peer: str, pop_limits: tuple[int, ...]) -> list[Point]:
    drive = runpy.run_path(str(bench.shared / "benchmark/peers.py"))[peer]
    results = [drive(bench.peers, folder, pop_limit) for pop_limit in pop_limits]
    return [Point(limit, seconds, mean(scores)) for limit, (seconds, scores) in zip(pop_limits, results, strict=True)]


@cache
def our_score(folder: Path, pop_limit: int) -> float:
    decoder = Decoder.load(folder / "packed").with_settings(pop_limit=pop_limit)
    return mean(decoder.forest(line).nbest(1).scores[0] for line in read_lines(folder / "input"))


def our_point(bench: Bench, folder: Path, pop_limit: int) -> Point:
    seconds = bench.net(f"{OURS} --threads 1 --pop-limit {pop_limit}", "input", folder).cpu
    return Point(pop_limit, seconds, our_score(folder, pop_limit))


def compare(bench: Bench, folder: Path, peer: str, theirs: list[Point]) -> None:
    """Against each of the peer's points, the lowest of our pop limits that scores as well."""
    for point in theirs:
        equal = next((limit for limit in POP_LIMITS if our_score(folder, limit) >= point.score - TOLERANCE), None)
        ours = our_point(bench, folder, equal or POP_LIMITS[-1])
        cells = [(each.pop_limit, f"{each.score:.4f}", each.seconds) for each in (point, ours)]
        row(folder.name, peer, *cells[0], *cells[1], point.seconds / ours.seconds if equal else "not reached")


COLUMNS = ("Model", "Peer", "Pop limit", "Score", "CPU s", "Our pop limit", "Score", "CPU s", "Times as fast")


def decoding(bench: Bench) -> None:
    corpora = ("europarl-fr-en", "fr"), ("multi30k-fr-en", "fr"), ("tanaka-ja-en", "ja")
    heading(*COLUMNS)
    for folder in (frozen_model(bench), unpruned_model(bench), *(own_model(bench, *each) for each in corpora)):
        compare(bench, folder, "Moses2", peer_points(bench, folder, "moses2", (30, 100)))


def curves(bench: Bench) -> None:
    """The frozen model at more pop limits, and with cdec if it is among the peers."""
    folder = frozen_model(bench)
    theirs = {"Moses2": peer_points(bench, folder, "moses2", (10, 30, 100, 300))}
    if shutil.which("cdec", path=bench.peers):
        theirs["cdec"] = peer_points(bench, folder, "cdec", (30, 100))
    heading(*COLUMNS)
    for peer, points in theirs.items():
        compare(bench, folder, peer, points)
    ours = [our_point(bench, folder, pop_limit) for pop_limit in POP_LIMITS[4::2]]
    lines = {name: [point[1:] for point in points] for name, points in {"Hiero": ours, **theirs}.items()}
    draw(lines, "CPU seconds for 200 sentences, one thread", "Mean model score", bench.work / "decoding.svg")


def lists(bench: Bench) -> None:
    """A list is good for tuning if it is long and holds good translations."""
    folder = frozen_model(bench)
    peer_points(bench, folder, "moses2", () if (folder / "moses.ini").exists() else (1,))
    references = list(read_lines(folder / "reference"))
    commands = {
        "Moses2, pop limit 100": f"{MOSES} 100 -n-best-list list 100 distinct",
        "Hiero, pop limit 100": f"{OURS} --threads 1 --pop-limit 100 --kbest 100 --unique > list",
    }
    heading("Distinct 100-best", "CPU s", "Mean length", "Oracle BLEU", "Times as fast")
    seconds = []
    for name, command in commands.items():
        seconds.append(bench.net(command, "input", folder).cpu)
        bench.run(f"{command} < input", folder)
        texts = defaultdict(set)
        for line in read_lines(folder / "list"):
            texts[int(line.split("|||")[0])].add(line.split("|||")[1].strip())
        bleu = sacrebleu.BLEU(tokenize="none", effective_order=True, force=True)
        oracle = [
            max(sorted(texts[number]), key=lambda text, wanted=wanted: bleu.sentence_score(text, [wanted]).score)
            for number, wanted in enumerate(references)
        ]
        quality = float(mean(map(len, texts.values()))), bleu.corpus_score(oracle, [references]).score
        row(name, seconds[-1], *quality, seconds[0] / seconds[-1])


def resources(bench: Bench) -> None:
    folder = frozen_model(bench)
    peer_points(bench, folder, "moses2", () if (folder / "moses.ini").exists() else (1,))
    heading("Work", "Peer", "Theirs", "Ours", "Ratio")

    def pair(work: str, peer: str, theirs: float, ours: float) -> None:
        row(work, peer, theirs, ours, theirs / ours)

    commands = f"{MOSES} 100", f"{OURS} --threads 1 --pop-limit 100"
    pair("Peak MB, pop limit 100", "Moses2", *(bench.run(f"{each} < input", folder).megabytes for each in commands))
    first = (bench.best(f"head -n 1 input | {each}", folder).wall for each in commands)
    pair("First translation, wall s", "Moses2", *first)
    commands = "cdec -f scfg -g grammar -w weights", "hiero-decode --grammar grammar --weights weights"
    pair("Loading the text grammar, CPU s", "cdec", *(bench.best(each, folder).cpu for each in commands))
    theirs = "CreateProbingPT --input-pt moses.rules --output-dir again.pt --num-scores 8 --scfg --log-prob"
    pair(
        "Packing it, CPU s", "Moses2", bench.run(f"rm -rf again.pt; {theirs}", folder).cpu, bench.best(PACK, folder).cpu
    )
    bench.run("for n in 1 2 3 4 5 6 7 8 9 10; do cat input; done > long", folder)
    walls = (bench.net(f"{OURS} --threads {threads}", "long", folder).wall for threads in (1, 2))
    pair("2,000 sentences on two threads, wall s", "one thread", *walls)
