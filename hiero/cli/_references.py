"""`--reference`, which takes several files after one flag as well as one after each."""

import click

option = click.option(
    "--reference", "references", required=True, multiple=True, metavar="FILE...", help="Reference translations."
)


class Command(click.Command):
    """Reads `--reference a b` as `--reference a --reference b`, for click has no option of variable length."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for argument in args:
            if spelled_out[-2:-1] == ["--reference"] and not argument.startswith("-"):
                spelled_out.append("--reference")
            spelled_out += argument.split("=", 1) if argument.startswith("--reference=") else [argument]
        return super().parse_args(ctx, spelled_out)
