"""A trained model's speed, size and BLEU, beside those of an earlier release that is timed in the same run.

HIERO_RELEASE is the Python of an environment that has that release; it may be any shell command that starts one.
Without it, only this build is measured. Each model is trained once and kept in the scratch folder.
If the peers' folder has `transformer`, a model of Multi30k de-en for transformer.py, that is timed too.
"""

import json
import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import Bench, draw, heading, main, row

CORPORA = {"multi30k-de-en": ("de", True), "europarl-fr-en": ("fr", False)}  # the source language, and if it is raw

_ONE_CALL_A_LINE = """
import sys, time
from hiero import Translator
translator, lines = Translator.load(sys.argv[1]), sys.stdin.read().splitlines()
translator = translator.with_settings(fast=True) if "--fast" in sys.argv else translator
translator.translate(lines[0])
start = time.process_time()
for line in lines[1:]:
    translator.translate(line)
print(1000 * (time.process_time() - start) / (len(lines) - 1))
"""


_LABELS = {"release": "Hiero 0.1.0", "now": "Hiero", "sharing": "", "Transformer": "Transformer under CTranslate2"}
_TRANSFORMER_WAYS = "--beam 1", "--beam 2", "--beam 4", "--beam 4 --batch 1"


class Build(NamedTuple):
    name: str
    python: str
    training: str = ""  # more flags
    ways: tuple[str, ...] = ("",)  # the flags of each way to translate


class Entrant(NamedTuple):
    name: str
    way: str
    command: str
    model: Path
    call: str = ""  # a command that prints the time of one Python call a line
    training: tuple[float, ...] = ()


BUILDS = [
    *(Build("release", python) for python in filter(None, [os.environ.get("HIERO_RELEASE")])),
    Build("now", sys.executable, ways=("--fast", "--mbr 0", "")),
    Build("sharing", sys.executable, "--for-sharing"),
]


def train(bench: Bench, build: Build, flags: str, model: Path) -> tuple[float, ...]:
    """CPU seconds and peak megabytes."""
    record = model.with_suffix(".json")
    if not record.exists():
        usage = bench.run(f"{build.python} -m hiero train {flags} {build.training} --output {model}")
        record.write_text(json.dumps([usage.cpu, usage.megabytes]))
    return tuple(json.loads(record.read_text()))


def entrants(bench: Bench, corpus: str, flags: str) -> Iterator[Entrant]:
    is_small = corpus.startswith("multi30k")
    for build in BUILDS if is_small else BUILDS[:-1]:  # Europarl's whole grammar takes too long to extract
        model = bench.work / f"{corpus}-{build.name}"
        training = train(bench, build, flags, model)
        for way in build.ways:
            command = f"{build.python} -m hiero translate {model} --threads 1 {way}"
            call = f"{build.python} -c {shlex.quote(_ONE_CALL_A_LINE)} {model} {way}"
            yield Entrant(build.name, way, command, model, call * (way in ("", "--fast")), training)
    if is_small and bench.peers and (model := bench.peers / "transformer").exists():
        script = f"{sys.executable} {Path(__file__).resolve().with_name('transformer.py')} {model}"
        yield from (Entrant("Transformer", way, f"{script} {way}", model) for way in _TRANSFORMER_WAYS)


def compare(bench: Bench, corpus: str) -> None:
    language, is_raw = CORPORA[corpus]
    data = bench.shared / "data" / corpus
    source, target = (language, "en") if is_raw else (f"tok.{language}", "tok.en")
    flags = f"--source {data}/train.{source}.xz --target {data}/train.{target}.xz "
    flags += f"--dev-source {data}/dev.{source} --dev-target {data}/dev.{target} "
    flags += f"--source-lang {language} --target-lang en" if is_raw else "--tokenize none"
    text, first = data / f"test.{source}", bench.work / "first-line"
    lines = text.read_text().splitlines()
    first.write_text(f"{lines[0]}\n")

    field = list(entrants(bench, corpus, flags))
    commands = [f"{each.command} < {file}" for each in field for file in (text, first, first, first)]
    runs = bench.in_turn([*commands, *(f"{each.call} < {text}" for each in field if each.call)])
    speeds = "CPU ms a sentence", "Times the first row", "By a Python call"
    heading(corpus, "BLEU", *speeds, "First line s", "Model MB", "Training CPU s", "Training peak MB")
    slowest, curves = 0.0, defaultdict(list)
    for each in field:
        whole, starts = min(runs[f"{each.command} < {text}"]), runs[f"{each.command} < {first}"]
        (bench.work / "output").write_text(whole.output)
        bleu = bench.bleu("output", data / f"test.{target}", "13a" if is_raw else "none")
        time = 1000 * (whole.cpu - min(starts).cpu) / (len(lines) - 1)
        call = min(float(run.output) for run in runs[f"{each.call} < {text}"]) if each.call else ""
        size, slowest = sum(file.stat().st_size for file in each.model.iterdir()) / 1e6, slowest or time
        figures = time, slowest / time, call, min(run.wall for run in starts), size, *each.training
        row(f"{each.name} {each.way}".strip(), f"{bleu:.2f}", *figures)
        curves[_LABELS[each.name]].append((time, bleu))
    if _LABELS["Transformer"] in curves:
        del curves[_LABELS["sharing"]]
        draw(curves, "CPU ms a sentence, one thread", "BLEU, Multi30k German to English", bench.work / "trained.svg")


if __name__ == "__main__":
    main(__doc__, {corpus: partial(compare, corpus=corpus) for corpus in CORPORA})
