import click

from hiero.align.settings import FORMATS


@click.command()
@click.argument("alignment", default="-")
@click.option("--gold", required=True, metavar="FILE", help="Gold links for the first pairs of the alignment.")
@click.option("--format", "form", type=click.Choice(FORMATS), default="links", help="The form of ALIGNMENT.")
@click.option("--gold-format", type=click.Choice(FORMATS), default="links", help="The form of the gold links.")
@click.option("--swap-gold", is_flag=True, help="The gold links have the target position first.")
@click.option("--alpha", type=click.FloatRange(0, 1), default=0.5, help="The weight of precision in the F-measure.")
def command(alignment: str, gold: str, form: str, gold_format: str, swap_gold: bool, alpha: float) -> None:
    """Score a word alignment against gold links."""
    from hiero.align.formats import read_alignment, read_gold
    from hiero.align.quality import measure

    reference = read_gold(gold, gold_format)
    quality = measure(read_alignment(alignment, form), reference.swapped() if swap_gold else reference)
    click.echo(
        f"AER {100 * quality.aer:.2f}  precision {100 * quality.precision:.2f}  recall {100 * quality.recall:.2f}  "
        f"F({alpha:g}) {100 * quality.f_measure(alpha):.2f}"
    )
