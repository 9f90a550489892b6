"""Explanations as one HTML page, which has no script and makes no request."""

from collections.abc import Iterable, Iterator
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from hiero.explain.explainer import Explainer, Explanation
from hiero.explain.why_not import MOST_WORDS, Reason
from hiero.forest.drawing import draw, spelling
from hiero.grammar.rule import Gap
from hiero.parallel import ordered_map, progress
from hiero.text.files import FilePath, read_parallel_lines, write_text


@cache
def templates() -> Environment:
    """Those of the whole package, so that another page can extend this one."""
    environment = Environment(
        loader=PackageLoader("hiero", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(draw=draw, spelling=spelling, Reason=Reason, most_words=MOST_WORDS)
    environment.filters["signed"] = lambda number: f"{number:+.2f}".replace("-", "−")
    environment.tests["gap"] = lambda symbol: isinstance(symbol, Gap)
    return environment


def render_page(explanations: Iterable[Explanation]) -> Iterator[str]:
    """The page a piece at a time, so that a long one is never held whole."""
    return templates().get_template("explain/page.html").generate(explanations=explanations)


def write_page(
    explainer: Explainer, text: FilePath, output: FilePath, wanted: FilePath | None = None, threads: int | None = None
) -> None:
    """Explain each line of a file. `wanted` has translations to ask about, line for line."""
    files = read_parallel_lines([text] if wanted is None else [text, wanted])
    explanations = ordered_map(lambda lines: explainer.explain(*lines), zip(*files, strict=True), threads)
    with write_text(output) as stream:
        stream.writelines(render_page(progress(explanations, "explain", len(files[0]))))
