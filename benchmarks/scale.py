"""How each step's time and memory grow with the corpus, on synthetic text; and what rules on demand cost."""

import math
import os
import re
import shutil
from itertools import islice
from pathlib import Path

from measure import Bench, Usage, heading, main, row
from synthetic import Generator

from hiero.align.links import AlignedCorpus
from hiero.text.corpus import Corpus
from hiero.text.files import read_lines

SIZES = [int(size) for size in os.environ.get("HIERO_PAIRS", "20000 200000 2000000").split()]
DEV_PAIRS = 500
EUROPARL = "data/europarl-fr-en"

_TEXT = "--source train.fr --target train.en"
STEPS = {
    "align": f"hiero align {_TEXT} --output train.align",
    "lm": "hiero lm --text train.en --output lm.arpa",
    "index": f"hiero index {_TEXT} --alignment train.align --output index",
    "extract --filter": f"hiero extract {_TEXT} --alignment train.align --filter dev.fr --output grammar",
    "train --memory 8G": f"hiero train {_TEXT} --dev-source dev.fr --dev-target dev.en --memory 8G --output model",
}


def europarl(bench: Bench) -> AlignedCorpus:
    return AlignedCorpus.read(*(bench.shared / EUROPARL / f"train.{name}.xz" for name in ("tok.fr", "tok.en", "align")))


def write_corpus(generator: Generator, size: int, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    generator.write((folder / "train.fr", folder / "train.en"), size, seed=1)
    generator.write((folder / "dev.fr", folder / "dev.en"), DEV_PAIRS, seed=2)


def growth(bench: Bench) -> None:
    generator, folder = Generator(europarl(bench)), bench.work / "scale"
    usages: dict[int, dict[str, Usage]] = {}
    heading("Synthetic pairs", "Target words", "Different words", "n-grams up to 5")
    for size in SIZES:
        write_corpus(generator, size, folder)
        usages[size] = {step: bench.run(command, folder) for step, command in STEPS.items()}
        text, header = Corpus.read(folder / "train.en"), "\n".join(islice(read_lines(folder / "lm.arpa"), 6))
        ngrams = sum(map(int, re.findall(r"=(\d+)", header)))
        row(*(f"{count:,}" for count in (size, len(text.words), len(text.vocabulary), ngrams)))
    shutil.rmtree(folder)

    heading("Step", "Pairs", "CPU s", "Wall s", "Peak MB", "CPU grew by", "n log n grew by")
    for step in STEPS:
        for smaller, size in zip([None, *SIZES], SIZES, strict=False):
            used = usages[size][step]
            ratios: tuple[object, object] = "", ""
            if smaller:
                ratios = used.cpu / usages[smaller][step].cpu, size * math.log(size) / (smaller * math.log(smaller))
            row(f"`{step}`", f"{size:,}", used.cpu, used.wall, used.megabytes, *ratios)


def long_pairs(bench: Bench) -> None:
    """The largest size again, with pairs of Europarl's own length."""
    folder = bench.work / "scale"
    write_corpus(Generator(europarl(bench), longest=math.inf), SIZES[-1], folder)
    used = bench.run(STEPS["train --memory 8G"], folder)
    first = bench.best(f"head -1 {folder}/dev.fr | hiero translate {folder}/model")
    words, size = len(Corpus.read(folder / "train.en").words), (folder / "model" / "model.bin").stat().st_size
    heading("Long pairs", "Target words", "`train --memory 8G`, CPU s", "Wall s", "Peak MB", "Model MB", "First line s")
    row(f"{SIZES[-1]:,}", f"{words:,}", used.cpu, used.wall, used.megabytes, size / 1e6, first.wall)
    shutil.rmtree(folder)


def on_demand(bench: Bench) -> None:
    built = bench.run(f"hiero index {bench.aligned('europarl-fr-en', 'fr')} --output europarl.index")
    bench.run(f"hiero pack --grammar europarl.index --lm {bench.shared}/benchmark/lm.arpa.xz --output europarl.model")
    source, reference = (bench.shared / EUROPARL / f"test.tok.{language}" for language in ("fr", "en"))
    decoded = bench.net("hiero decode --model europarl.model --threads 1", str(source))
    (bench.work / "europarl.out").write_text(decoded.output, encoding="utf-8")
    each = 1000 * decoded.cpu / decoded.output.count("\n")
    heading("Europarl: indexing, CPU s", "Its peak MB", "Decoding, CPU ms a sentence", "Its peak MB", "BLEU, untuned")
    row(built.cpu, built.megabytes, each, decoded.megabytes, bench.bleu("europarl.out", reference, "none"))


def parity(bench: Bench) -> None:
    """Tuned rules on demand against a tuned offline grammar, over three seeds."""
    data, corpus = bench.shared / EUROPARL, bench.aligned("europarl-fr-en", "fr")
    bench.run(
        f"""hiero index {corpus} --output europarl.index
        hiero extract {corpus} --filter {data}/dev.tok.fr --filter {data}/test.tok.fr --output europarl.grammar"""
    )
    heading("Europarl, tuned BLEU", "Seed 1", "Seed 2", "Seed 3", "Mean")
    for rules in ("index", "grammar"):
        bench.run(f"hiero pack --grammar europarl.{rules} --lm {bench.shared}/benchmark/lm.arpa.xz --output parity")
        scores = []
        for seed in (1, 2, 3):
            bench.run(
                f"""hiero tune --model parity --source {data}/dev.tok.fr --reference {data}/dev.tok.en \
                    --seed {seed} --output parity.weights
                hiero decode --model parity --weights parity.weights < {data}/test.tok.fr > europarl.out"""
            )
            scores.append(bench.bleu("europarl.out", data / "test.tok.en", "none"))
        row(rules, *(f"{score:.2f}" for score in (*scores, sum(scores) / len(scores))))


if __name__ == "__main__":
    main(__doc__, {"growth": growth, "long-pairs": long_pairs, "on-demand": on_demand, "parity": parity})
