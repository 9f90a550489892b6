"""Options that several commands share."""

import click

threads = click.option("--threads", type=click.IntRange(min=1), show_default="all cores", help="Threads to work on.")
seed = click.option("--seed", type=click.IntRange(min=0), default=1, help="Seed for whatever is random.")
source = click.option("--source", required=True, metavar="FILE", help="Source text, one sentence a line.")
target = click.option("--target", required=True, metavar="FILE", help="Its translation, line for line.")
memory = click.option("--memory", metavar="SIZE", help="The most memory to use, such as 500M or 8G.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler whose workers do the work.")
