"""Phrase-based decoding against Moses2, by one thread's CPU time at an equal mean model score."""

import re
from pathlib import Path
from statistics import mean

from measure import Bench, heading, main
from race_decoders import COLUMNS, TOLERANCE, Point, compare, our_points

from hiero.text.files import read_lines
from hiero.weights import read_weights, write_weights

SENTENCES = 150
DISTORTION_LIMIT = 6
POP_LIMITS = (100, 400, 1000)  # the last is Moses' default
MOSES = f"moses2 -f moses.ini -threads 1 -distortion-limit {DISTORTION_LIMIT} -cube-pruning-pop-limit"
SEARCH = f"--lm lm.klm --search stack --distortion-limit {DISTORTION_LIMIT}"


def build_model(bench: Bench) -> Path:
    """Phrases of up to 7 words, 20 targets each, the frozen language model and tuned weights, for both decoders."""
    folder, data = bench.work / "phrase-based", bench.shared / "data/europarl-fr-en"
    if (folder / "moses.ini").exists():
        return folder
    folder.mkdir(exist_ok=True)
    phrases = "--max-gaps 0 --loose --max-span 7 --max-symbols 7 --max-targets 20"
    bench.run(
        f"""head -n {SENTENCES} {data}/test.tok.fr > input
        head -n {SENTENCES} {data}/dev.tok.fr > dev; head -n {SENTENCES} {data}/dev.tok.en > dev.en
        build_binary {bench.plain("benchmark/lm.arpa.xz")} lm.klm
        hiero extract {bench.aligned("europarl-fr-en", "fr")} {phrases} --filter dev --filter input --output both
        hiero tune --grammar both {SEARCH} --source dev --reference dev.en --rounds 4 --output tuned
        hiero filter --grammar both --text input --output grammar""",
        folder,
    )
    # Glue counts all phrases but one, and Moses counts all. Moving its weight to the rules makes the scores equal.
    weights = read_weights(folder / "tuned")
    per_phrase = weights.pop("Glue")
    write_weights(weights | {name: weights[name] + per_phrase for name in ("Gaps0", "PassThrough")}, folder / "weights")
    bench.run(
        f"""hiero pack --grammar grammar {SEARCH} --weights weights --output packed
        hiero convert grammar --to moses-phrases --lm lm.klm --weights weights --copy-words input --output moses""",
        folder,
    )
    config = (folder / "moses/moses.ini").read_text()
    columns = re.findall(r"num-features=(\d+)", config)[0]
    table = f"--input-pt moses/phrase-table --output-dir moses.pt --num-scores {columns} --log-prob"
    bench.run(f"rm -rf moses.pt; CreateProbingPT {table}", folder)
    (folder / "moses.ini").write_text(re.sub(r"PhraseDictionaryMemory(.*path=)\S+", r"ProbingPT\1moses.pt", config))
    return folder


def best_lines(path: Path) -> list[tuple[str, float]]:
    """Each sentence's best translation and its score. Asked for one, Moses2 lists two."""
    best: dict[str, tuple[str, float]] = {}
    for number, text, *_, score in (line.split("|||") for line in read_lines(path)):
        best.setdefault(number, (text.strip(), float(score)))
    return list(best.values())


def moses_point(bench: Bench, folder: Path, pop_limit: int) -> Point:
    seconds = bench.net(f"{MOSES} {pop_limit}", "input", folder).cpu
    bench.run(f"{MOSES} {pop_limit} -n-best-list moses.best 1 < input", folder)  # untimed: keeping scores slows it
    return Point(pop_limit, seconds, mean(score for _, score in best_lines(folder / "moses.best")))


def check_scores(bench: Bench, folder: Path) -> None:
    """Where the two give the same translation, they must give it the same score, bar a few search errors."""
    bench.run("hiero-decode --model packed --pop-limit 500 --kbest 1 < input > our.best", folder)
    pairs = zip(best_lines(folder / "our.best"), best_lines(folder / "moses.best"), strict=True)
    differences = [abs(ours[1] - theirs[1]) for ours, theirs in pairs if ours[0] == theirs[0]]
    equal = sum(difference < 0.001 for difference in differences)
    print(f"{len(differences)} of {SENTENCES} translations are the same, and {equal} of those have the same score.")
    if equal < 0.9 * SENTENCES:
        raise SystemExit("the two decoders do not have the same model")


def race(bench: Bench) -> None:
    folder = build_model(bench)
    theirs = [moses_point(bench, folder, pop_limit) for pop_limit in POP_LIMITS]
    check_scores(bench, folder)
    heading(*COLUMNS)
    compare("europarl-fr-en", "Moses2", theirs, our_points(bench, folder, theirs[-1].score - TOLERANCE))


if __name__ == "__main__":
    main(__doc__, {"race": race}, needs_peers=True)
