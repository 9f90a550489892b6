"""An experiment's results as one HTML page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from hiero.experiment.results import Results

_WIDTH, _HEIGHT = 560, 220  # of the area inside the axes
_MOST_TICKS = 6


@dataclass(frozen=True)
class _Plot:
    """Positions in the picture, from its top left corner."""

    lines: dict[str, list[tuple[float, float, float]]]  # each system's x, y and BLEU
    x_ticks: dict[int, float]
    y_ticks: dict[float, float]
    width: int = _WIDTH
    height: int = _HEIGHT


def render_report(results: Results, config_text: str) -> str:
    systems = results.systems
    tunings = {name: system.tuning for name, system in systems.items() if system.tuning}
    curves = {name: [each["bleu"] for each in tuning["curve"]] for name, tuning in tunings.items()}
    timings = {name: {timing.step: timing for timing in system.steps} for name, system in systems.items()}
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html").render(
        results=results,
        config_text=config_text,
        plot=_plot(curves) if curves else None,
        tunings=tunings,
        features=list(dict.fromkeys(feature for tuning in tunings.values() for feature in tuning["weights"])),
        timings=timings,
        steps=list(dict.fromkeys(step for each in timings.values() for step in each)),
    )


def _plot(curves: Mapping[str, Sequence[float]]) -> _Plot:
    rounds = max(map(len, curves.values()))
    least, most = min(map(min, curves.values())), max(map(max, curves.values()))
    step = next(size for size in (0.2, 0.5, 1, 2, 5, 10, 20) if most - least <= size * (_MOST_TICKS - 1))
    low = math.floor(least / step)
    high = max(math.ceil(most / step), low + 1)

    def x(number: int) -> float:
        return round(_WIDTH * (number - 0.5) / rounds, 1)

    def y(bleu: float) -> float:
        return round(_HEIGHT * (high - bleu / step) / (high - low), 1)

    return _Plot(
        {name: [(x(n), y(bleu), bleu) for n, bleu in enumerate(curve, 1)] for name, curve in curves.items()},
        {number: x(number) for number in range(1, rounds + 1, rounds // 20 + 1)},
        {tick * step: y(tick * step) for tick in range(low, high + 1)},
    )
