"""`hiero score`."""

import json
from dataclasses import asdict

import click

from hiero.cli import _references
from hiero.evaluate.metrics import METRICS, TOKENIZERS, score
from hiero.text.files import STANDARD_STREAM, read_parallel_lines


@click.command("score", cls=_references.Command)
@_references.option
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(METRICS, case_sensitive=False),
    multiple=True,
    show_default="bleu, chrf and ter",
    help="A metric to report; may be repeated.",
)
@click.option("--tokenize", type=click.Choice(TOKENIZERS), default="13a", help="For BLEU; none for tokenised text.")
@click.option("--lowercase", is_flag=True, help="Ignore case.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as a JSON list.")
def command(
    references: tuple[str, ...], metrics: tuple[str, ...], tokenize: str, lowercase: bool, as_json: bool
) -> None:
    """Score the translations on standard input against references."""
    hypotheses, *wanted = read_parallel_lines([STANDARD_STREAM, *references])
    scores = score(hypotheses, wanted, metrics, tokenize, lowercase)
    click.echo(json.dumps([asdict(each) for each in scores], indent=2) if as_json else "\n".join(map(str, scores)))
