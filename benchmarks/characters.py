"""Pronunciation, transliteration and old spelling: train with the defaults and score the test sets.

The part `speed` sets them against Phonetisaurus, if --peers has `phonetisaurus-train`, `phonetisaurus-g2pfst` and the
programs that those run. It trains only the models that --work lacks.
"""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

from measure import Bench, Usage, cpu_seconds, heading, main, row

from hiero import Translator
from hiero.evaluate.metrics import score
from hiero.text.files import read_lines

GROUPS = {
    "pronunciation": ["g2p-fre", "g2p-dut", "g2p-hun", "g2p-kor", "g2p-bul"],
    "transliteration": ["translit-dakshina-hi", "translit-names-en-he"],
    "old-spelling": ["histnorm-de-ridges", "histnorm-sl-bohoric"],
}
RESERVED = frozenset(" _|}")  # by Phonetisaurus
WORDS_IN_A_LINE = 20  # of running text


def write_sides(bench: Bench, task: str, in_a_line: int) -> tuple[Path, Path]:
    pairs = [line.split("\t") for line in read_lines(bench.shared / "data" / task / "test.tsv")]
    source, target = (bench.work / f"{task}.{in_a_line}.{side}" for side in ("source", "target"))
    for path, words in zip((source, target), zip(*pairs, strict=True), strict=True):
        lines = (" ".join(words[start : start + in_a_line]) for start in range(0, len(words), in_a_line))
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return source, target


def scores(bench: Bench, command: str) -> list[float]:
    return [float(each["score"]) for each in json.loads(bench.run(f"{command} --json").output)]


def train(bench: Bench, task: str, seed: int, model: Path) -> Usage:
    shutil.rmtree(model, ignore_errors=True)
    data = bench.shared / "data" / task
    files = f"--source {data}/train.tsv.xz --dev-source {data}/dev.tsv"
    return bench.run(f"hiero train {files} --tokenize chars --seed {seed} --output {model} 2> {task}.log")


def train_and_test(bench: Bench, task: str, seed: int) -> list[float]:
    """Each test line counts, against its own answer alone."""
    training = train(bench, task, seed, model := bench.work / f"{task}.model")
    source, target = write_sides(bench, task, 1)
    testing = bench.run(f"hiero translate {model} --json --nbest 5 < {source} | tee {task}.out")
    errors = "per" if task in GROUPS["pronunciation"] else "cer"
    found = scores(bench, f"hiero score --reference {target} --metric accuracy --metric {errors} --top 5 < {task}.out")
    if task in GROUPS["old-spelling"]:
        source, target = write_sides(bench, task, WORDS_IN_A_LINE)
        # With words as its symbols, the phone error rate is the share of words that are wrong.
        found.append(
            100
            - scores(bench, f"hiero translate {model} < {source} | hiero score --reference {target} --metric per")[0]
        )
    return [*found, training.wall, training.cpu, training.megabytes, 1000 * testing.cpu / testing.output.count("\n")]


def group(bench: Bench, name: str) -> None:
    quality = ["Accuracy %", "Symbol errors %", "Top 5 %", *["As running text %"] * (name == "old-spelling")]
    heading(name, *quality, "Training, wall s", "CPU s", "Peak MB", "CPU ms a word, 5 best")
    rows = []
    for task in GROUPS[name]:
        rows.append(list(map(mean, zip(*(train_and_test(bench, task, seed) for seed in bench.seeds), strict=True))))
        row(task, *(f"{cell:.2f}" for cell in rows[-1][: len(quality)]), *rows[-1][len(quality) :])
    if name == "pronunciation":
        row("mean word error rate", f"{100 - mean(each[0] for each in rows):.2f}", *[""] * (len(rows[0]) - 1))


def phonetisaurus(bench: Bench, task: str) -> str:
    """The command that reads words. It learns from code points, as its own wrapper would have it learn."""
    model = bench.work / f"{task}.phonetisaurus/model.fst"
    if not model.exists():
        pairs = (line.split("\t")[:2] for line in read_lines(bench.shared / "data" / task / "train.tsv.xz"))
        lines = (f"{word}\t{' '.join(answer)}\n" for word, answer in pairs if RESERVED.isdisjoint(word + answer))
        (bench.work / f"{task}.lexicon").write_text("".join(lines), encoding="utf-8")
        bench.run(f"phonetisaurus-train --lexicon {task}.lexicon --seq2_del --dir_prefix {model.parent}")
    return f"phonetisaurus-g2pfst --model={model} --wordlist=/dev/stdin"


def speed(bench: Bench) -> None:
    heading("speed", "System", "Accuracy %", "CPU µs a word", "Times Phonetisaurus's speed")
    for task in GROUPS["transliteration"]:
        if not (model := bench.work / f"{task}.model").exists():
            train(bench, task, bench.seeds[0], model)
        source, target = write_sides(bench, task, 1)
        words, wanted, found = list(read_lines(source)), list(read_lines(target)), {}
        if bench.peers:
            usage = bench.net(phonetisaurus(bench, task), str(source))
            given = {line.split("\t")[0]: line.split("\t")[-1].replace(" ", "") for line in usage.output.splitlines()}
            found["Phonetisaurus"] = [given.get(word, "") for word in words], usage.cpu
        for name in "hiero translate --fast", "hiero translate":
            usage = (bench if "--fast" in name else replace(bench, repeats=1)).net(
                f"{name} {model} --threads 1", str(source)
            )
            found[name] = usage.output.splitlines(), usage.cpu
        runs = [called(Translator.load(model).with_settings(fast=True), words) for _ in range(bench.repeats)]
        found["fast, one Python call a word"] = min(runs)
        for name, (answers, seconds) in found.items():
            accuracy = score(answers, [wanted], ["accuracy"])[0].score
            ratio = found["Phonetisaurus"][1] / seconds if bench.peers else ""
            row(task, name, f"{accuracy:.2f}", 1e6 * seconds / len(words), ratio)


def called(translator: Translator, words: list[str]) -> tuple[list[str], float]:
    answers = [translator.translate(words[0])]  # which finishes the loading
    seconds = cpu_seconds(lambda: answers.extend(map(translator.translate, words)))
    return answers[1:], seconds


if __name__ == "__main__":
    main(__doc__, {name: partial(group, name=name) for name in GROUPS} | {"speed": speed})
