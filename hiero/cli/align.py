from dataclasses import replace
from typing import Any

import click

from hiero.align.settings import DEFAULT_DECODING, HEURISTICS, METHODS, Decoding, Training
from hiero.cli import _options


@click.command()
@_options.source
@_options.target
@click.option("--output", default="-", metavar="FILE", help="Where the links go, a line for each pair.")
@click.option("--method", type=click.Choice(list(METHODS)), default=Training.method, help="What to train.")
@click.option("--iterations", type=click.IntRange(min=1), default=Training.iterations, help="Passes over the corpus.")
@click.option(
    "--stem-length",
    type=click.IntRange(min=0),
    default=Training.stem_length,
    help="Words that share this many first letters share evidence; 0 for none.",
)
@click.option(
    "--null-probability",
    type=float,
    default=Training.null_probability,
    help="The prior that a word has no link; higher gives fewer, surer links.",
)
@click.option(
    "--threshold",
    type=float,
    default=Decoding.threshold,
    help="Each direction proposes the links with a higher posterior; 0 for each word's best link.",
)
@click.option(
    "--symmetrize",
    type=click.Choice(list(HEURISTICS)),
    default=Decoding.symmetrize,
    help="How the two directions' links are combined.",
)
@click.option("--save", metavar="DIR", help="Keep the trained aligner in this folder.")
@click.option("--model", metavar="DIR", help="Align with a saved aligner instead of training one.")
@_options.memory
@_options.scheduler
@_options.threads
@click.pass_context
def command(
    context: click.Context,
    /,
    source: str,
    target: str,
    output: str,
    save: str | None,
    model: str | None,
    memory: str | None,
    scheduler: str | None,
    threads: int | None,
    **settings: Any,
) -> None:
    """Link the words of tokenised sentence pairs."""
    from hiero.align.aligner import Aligner
    from hiero.align.train import align_files
    from hiero.cluster import connected
    from hiero.memory import limited_to

    default = click.core.ParameterSource.DEFAULT
    given = {name: value for name, value in settings.items() if context.get_parameter_source(name) != default}
    decoding = {name: given.pop(name) for name in ("threshold", "symmetrize") if name in given}
    if model and given:
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} is for training, which --model replaces")
    saved = Aligner.load(model) if model else None
    chosen = replace(saved.decoding if saved else DEFAULT_DECODING, **decoding)
    with limited_to(memory), connected(scheduler):
        align_files(source, target, output, saved or Training(**given), chosen, save, threads)
