import click

from hiero.cli import _options


def _thresholds(_context: click.Context, _option: click.Parameter, value: str | None) -> list[int]:
    return [click.INT(part) for part in (value or "").replace(",", " ").split()]


@click.command()
@click.option("--text", "texts", required=True, multiple=True, metavar="FILE", help="Tokenised text; may be repeated.")
@click.option("--output", required=True, metavar="FILE", help="The ARPA file to write.")
@click.option("--order", default=5, help="Length of the longest n-grams.")
@click.option(
    "--smoothing",
    type=click.Choice(["kneser-ney", "stupid-backoff"]),
    default="kneser-ney",
    help="How unseen n-grams get their scores.",
)
@click.option(
    "--prune",
    callback=_thresholds,
    metavar="N,N,...",
    help="Drop n-grams seen at most this often: one count for each order, the last holding for the rest.",
)
@_options.memory
@_options.threads
def command(
    texts: tuple[str, ...], output: str, order: int, smoothing: str, prune: list[int], memory: str | None, threads: int
) -> None:
    """Estimate an n-gram language model."""
    from hiero.lm.arpa_writer import write_arpa
    from hiero.lm.estimate import check_settings, estimate
    from hiero.memory import limited_to
    from hiero.text.corpus import Corpus

    check_settings(order, smoothing, prune)  # before a long read
    with limited_to(memory):
        tables = estimate(Corpus.read(*texts), order, smoothing=smoothing, prune=prune, threads=threads)
        write_arpa(tables, output, threads)
