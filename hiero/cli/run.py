import click

from hiero.cli import _options


@click.command("run")
@click.argument("config")
@click.option("--output", metavar="DIR", show_default="the file's output, or runs/NAME", help="The run's folder.")
@_options.memory
@_options.scheduler
@_options.threads
def command(config: str, output: str | None, memory: str | None, scheduler: str | None, threads: int | None) -> None:
    """Train, tune, test and compare the systems that a YAML file describes."""
    from hiero.experiment.run import run
    from hiero.text.files import print_lines

    print_lines(
        f"{evaluation.test}\t{system}\t{score['name']}\t{score['score']:.2f}\n"
        for evaluation in run(config, output, threads, memory, scheduler).evaluations
        for system, scores in evaluation.scores.items()
        for score in scores
    )
