"""`hiero run`: the systems of a YAML file, built side by side and compared."""

import json
import logging
from dataclasses import asdict, replace
from pathlib import Path

from hiero.cluster import connected
from hiero.experiment.cache import Cache, open_cache
from hiero.experiment.document import read_experiment
from hiero.experiment.inputs import read_inputs
from hiero.experiment.pipeline import Pipeline, require_memory
from hiero.experiment.report import render_report
from hiero.experiment.results import Output, Results, SystemResult, evaluate
from hiero.experiment.steps import SPELLING_METRICS
from hiero.memory import limited_to
from hiero.text.files import FilePath, remove_partial_files, write_text
from hiero.weights import write_weights

logger = logging.getLogger(__name__)


def run(
    config: FilePath,
    output: FilePath | None = None,
    threads: int | None = None,
    memory: str | None = None,
    scheduler: str | None = None,
) -> Results:
    """Run whatever steps the output folder lacks, and write the report. The arguments override the file's settings."""
    experiment = read_experiment(config)
    settings, name = experiment.settings, Path(config).stem
    folder = Path(output or settings.output or Path("runs", name))
    all_inputs = read_inputs(experiment.systems.values())
    systems, outputs = {}, []
    with (
        limited_to(memory or settings.memory),
        connected(scheduler or settings.scheduler),
        open_cache(folder / "steps") as cache,
    ):
        for inputs in all_inputs:
            require_memory(inputs)
        for (variant, system), inputs in zip(experiment.systems.items(), all_inputs, strict=True):
            logger.info("== %s", variant)
            pipeline = Pipeline(system, inputs, Cache(cache.folder), threads or settings.threads)
            outputs += _build(variant, pipeline, folder / "systems" / variant, settings.save_models)
            timings = list(pipeline.cache.timings.values())
            systems[variant] = SystemResult(system.model_dump(mode="json"), pipeline.tuning, timings)
        is_chars = all(system.tokenize == "chars" for system in experiment.systems.values())
        metrics = settings.score.metrics or (SPELLING_METRICS if is_chars else ("bleu", "chrf"))
        results = Results(name, folder, systems, evaluate(outputs, replace(settings.score, metrics=metrics), cache))
        _write(folder / "results.json", json.dumps(asdict(results), indent=1, ensure_ascii=False, default=str) + "\n")
        _write(folder / "report.html", render_report(results, experiment.text))
    logger.info("the report is %s", folder / "report.html")
    return results


def _build(variant: str, pipeline: Pipeline, folder: Path, save_model: bool) -> list[Output]:
    remove_partial_files(folder)
    if pipeline.tuning:
        write_weights(pipeline.tuning["weights"], folder / "weights")
    if save_model:
        pipeline.translator().save(folder)
    outputs = [Output(variant, test, text, pipeline.translate(test)) for test, text in pipeline.inputs.tests.items()]
    for output in outputs:
        _write(folder / f"{output.test}.txt", "".join(f"{line}\n" for line in output.translations))
    return outputs


def _write(path: Path, text: str) -> None:
    with write_text(path) as stream:
        stream.write(text)
