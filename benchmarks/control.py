"""The character mode's accuracy, and what adding a pair and using a glossary cost. It needs no peer."""

import json
import random
import runpy
import shutil
from pathlib import Path

from measure import ROOT, Bench, heading, main, row

from hiero.text.files import read_lines

TERMS = 10_000


def characters(bench: Bench) -> None:
    example = runpy.run_path(str(ROOT / "examples/respell.py"))
    heading("5,000 words to train on, 1,000 unseen", "Word accuracy %", "Character error rate %", "Training, CPU s")
    for name in example["RESPELLINGS"]:
        example["write_lists"](folder := bench.work / "characters" / name, name)
        usage = bench.run("hiero train --source train.old --target train.new --tokenize chars --output m", folder)
        scoring = "hiero score --metric accuracy --metric cer --json --reference test.new"
        scores = json.loads(bench.run(f"hiero translate m < test.old | {scoring}", folder).output)
        row(name, *(float(each["score"]) for each in scores), usage.cpu)


def _model(bench: Bench) -> Path:
    """Multi30k's, with nothing added."""
    model, data = bench.work / "control", bench.shared / "data/multi30k-fr-en"
    if not (model / "model.bin").exists():
        dev = f"--dev-source {data}/dev.fr --dev-target {data}/dev.en"
        bench.run(f"hiero train --source {data}/train.fr.xz --target {data}/train.en.xz {dev} --output {model}")
    shutil.rmtree(model / "added", ignore_errors=True)
    return model


def adding(bench: Bench) -> None:
    model, source, target = _model(bench), "Un homme joue du théorbe.", "A man plays the theorbo."
    (bench.work / "pair.tsv").write_text(f"{source}\t{target}\n", "utf-8")
    heading("Multi30k, from the start of the process", "Wall s", "Output")
    for step, command in (
        ("translate a line", f"echo '{source}' | hiero translate {model}"),
        ("add its correction", f"hiero add {model} --source pair.tsv"),
        ("translate it again", f"echo '{source}' | hiero translate {model}"),
    ):
        usage = bench.best(command)
        row(step, usage.wall, usage.output.strip())


def glossary(bench: Bench) -> None:
    """The terms are the training text's own words and pairs of words, so that most lines have some."""
    model, data = _model(bench), bench.shared / "data/multi30k-fr-en"
    lines = [[word for word in line.split() if word.isalpha()] for line in read_lines(data / "train.tok.fr.xz")]
    phrases = {" ".join(words[at : at + n]) for words in lines for n in (1, 2) for at in range(len(words))}
    terms = random.Random(1).sample(sorted(phrases), TERMS)
    (bench.work / "terms.tsv").write_text("".join(f"{term}\tTerm {n}\n" for n, term in enumerate(terms)), "utf-8")
    heading("Multi30k's test set, one thread", "Start, wall s", "Translating, CPU s", "Terms used")
    for name, flag in (("no glossary", ""), (f"{TERMS:,} terms", "--glossary terms.tsv")):
        command = f"hiero translate {model} --threads 1 {flag}"
        usage = bench.net(command, str(data / "test.fr"))
        row(name, bench.best(command).wall, usage.cpu, usage.output.count("Term "))


if __name__ == "__main__":
    main(__doc__, {"characters": characters, "adding": adding, "glossary": glossary})
