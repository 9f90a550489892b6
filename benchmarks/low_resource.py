"""Train with the defaults on little text, and score the test sets, once for each seed.

Under the shared data it wants `americasnlp/{aym,bzd,hch,shp}` and `chren`, each with `{train,dev,test}.LANGUAGE`.
Their licences do not let them be passed on: see docs/benchmarks.md.
"""

import shutil
from functools import partial
from statistics import mean

from measure import Bench, heading, main, row

TASKS = {  # the folder, the two languages and the metric
    **{language: (f"americasnlp/{language}", "es", language, "chrf") for language in ("aym", "bzd", "hch", "shp")},
    "chr": ("chren", "chr", "en", "bleu"),
}


def train_and_test(bench: Bench, name: str, more_flags: str = "") -> None:
    folder, source, target, metric = TASKS[name]
    data, model = bench.shared / "data" / folder, bench.work / f"{name}.model"
    flags = f"--source {data}/train.{source} --target {data}/train.{target} --source-lang {source} "
    flags += f"--dev-source {data}/dev.{source} --dev-target {data}/dev.{target} --target-lang {target} {more_flags}"
    heading(f"{name} {more_flags}", metric, "Wall s", "CPU s", "Peak MB", "Model MB", "CPU ms a test sentence")
    scores = []
    for seed in bench.seeds:
        shutil.rmtree(model, ignore_errors=True)
        training = bench.run(
            f"hiero train {flags} --metric {metric} --seed {seed} --output {model} 2> {name}.{seed}.log"
        )
        testing = bench.run(f"hiero translate {model} < {data}/test.{source} | tee {name}.out")
        scores.append(bench.score(f"{name}.out", data / f"test.{target}", metric))
        size, per_sentence = (model / "model.bin").stat().st_size / 1e6, 1000 * testing.cpu / testing.output.count("\n")
        row(f"seed {seed}", f"{scores[-1]:.2f}", training.wall, training.cpu, training.megabytes, size, per_sentence)
    row("mean", f"{mean(scores):.2f}", *[""] * 5)


if __name__ == "__main__":
    parts = {name: partial(train_and_test, name=name) for name in TASKS}
    with_dev = {f"{name}+dev": partial(part, more_flags="--set train_on_dev=true") for name, part in parts.items()}
    main(__doc__, parts | with_dev)
