import click

from hiero.cli import _text_options
from hiero.text.clean import MAX_LENGTH, MAX_RATIO


@click.command()
@click.option("--source", required=True, metavar="FILE", help="Source text; or a TSV, CSV, TMX or ||| file of pairs.")
@click.option("--target", metavar="FILE", help="Its translation, line for line.")
@_text_options.source_language
@_text_options.target_language
@_text_options.columns
@click.option("--output-source", required=True, metavar="FILE", help="Where the source lines that are kept go.")
@click.option("--output-target", required=True, metavar="FILE", help="Where their translations go.")
@click.option("--output-numbers", metavar="FILE", help="Where their numbers, from 1, go.")
@click.option("--max-length", type=click.IntRange(min=1), default=MAX_LENGTH, help="Most tokens on a side.")
@click.option("--max-ratio", type=click.FloatRange(min=1), default=MAX_RATIO, help="Largest ratio of their lengths.")
def command(
    source: str,
    target: str | None,
    source_language: str | None,
    target_language: str | None,
    columns: list[str] | None,
    output_source: str,
    output_target: str,
    output_numbers: str | None,
    max_length: int,
    max_ratio: float,
) -> None:
    """Drop the sentence pairs that are unfit to train on, and say why."""
    from hiero.text.clean import clean_lines
    from hiero.text.pairs import read_pairs, write_columns

    sides = read_pairs(
        source, target, source_language=source_language, target_language=target_language, columns=columns
    )
    kept = clean_lines(*sides, max_length, max_ratio).kept.tolist()
    numbers = range(1, len(sides[0]) + 1)
    write_columns([(output_source, sides[0]), (output_target, sides[1]), (output_numbers, numbers)], kept)
