import click

from hiero.align.settings import FORMATS


@click.command()
@click.argument("alignment", default="-")
@click.option("--format", "form", type=click.Choice(FORMATS), default="links", help="The form of ALIGNMENT.")
def command(alignment: str, form: str) -> None:
    """Say of each pair's links whether an inversion transduction grammar can make them."""
    from hiero.align.formats import read_alignment
    from hiero.align.reachable import itg_reachable

    answers = itg_reachable(read_alignment(alignment, form))
    click.echo("".join("yes\n" if answer else "no\n" for answer in answers), nl=False)
