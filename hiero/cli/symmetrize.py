import click

from hiero.align.settings import FORMATS, HEURISTICS


@click.command()
@click.argument("forward")
@click.argument("backward")
@click.option("--output", default="-", metavar="FILE", help="Where the links go, a line for each pair.")
@click.option("--heuristic", type=click.Choice(list(HEURISTICS)), default="grow-diag-final-and", help="How to combine.")
@click.option("--format", "form", type=click.Choice(FORMATS), default="links", help="The form of both inputs.")
def command(forward: str, backward: str, output: str, heuristic: str, form: str) -> None:
    """Combine the two directions of another word aligner."""
    from hiero.align.symmetrize import symmetrize_files

    symmetrize_files(forward, backward, heuristic, form).write(output)
