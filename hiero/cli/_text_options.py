"""Options of the commands that read raw text."""

import click

mode = click.option(
    "--tokenize",
    "mode",
    type=click.Choice(["words", "none", "chars"]),
    default="words",
    help="Cut into words, at spaces only, or into characters.",
)
language = click.option("--lang", "language", metavar="CODE", help="The text's language, such as fr.")
source_language = click.option("--source-lang", "source_language", metavar="CODE", help="Such as fr.")
target_language = click.option("--target-lang", "target_language", metavar="CODE", help="Such as en.")
columns = click.option(
    "--columns",
    metavar="SOURCE,TARGET",
    callback=lambda _context, _option, value: value and value.split(","),
    help="A table's two columns, by heading or by number from 1.",
)
