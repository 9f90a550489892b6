"""What every benchmark needs: its folders, timed commands, and a table to print."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hiero.text.files import read_bytes

ROOT = Path(__file__).resolve().parents[1]


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float  # at the peak
    output: str


@dataclass(frozen=True)
class Bench:
    shared: Path
    peers: Path | None
    work: Path
    repeats: int
    seeds: list[int]

    def run(self, command: str, folder: Path | None = None) -> Usage:
        """Time a shell line, with our commands and the peers' on its path."""
        path = os.pathsep.join(map(str, [Path(sys.executable).parent, self.peers or ".", os.environ["PATH"]]))
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            # A child's peak memory starts from its parent's, so a small process does the starting.
            subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, command],
                cwd=folder or self.work,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                check=True,
            )
            output.seek(0)
            errors.seek(0)
            *messages, figures = errors.read().splitlines()
            status, cpu, wall, kilobytes = map(float, figures.split())
            if status:
                sys.exit("\n".join([f"failed: {command}", *messages[-10:]]))
            return Usage(cpu, wall, kilobytes / 1024, output.read())

    def best(self, command: str, folder: Path | None = None) -> Usage:
        runs = [self.run(command, folder) for _ in range(self.repeats)]
        return min(runs)._replace(wall=min(run.wall for run in runs))

    def in_turn(self, commands: Sequence[str]) -> dict[str, list[Usage]]:
        """The runs of each. They take turns, so that a slow spell of the machine does not fall on one alone."""
        runs: dict[str, list[Usage]] = {command: [] for command in commands}
        for command in [*commands] * self.repeats:
            runs[command].append(self.run(command))
        return runs

    def net(self, command: str, text: str, folder: Path | None = None) -> Usage:
        """The best run on the text, less the best on empty input, so that loading is not counted."""
        full, empty = (self.best(f"{command} < {each}", folder) for each in (text, os.devnull))
        return full._replace(cpu=full.cpu - empty.cpu, wall=full.wall - empty.wall)

    def score(self, translations: str | Path, reference: Path, metric: str, tokenize: str = "13a") -> float:
        command = f"hiero score --metric {metric} --json --tokenize {tokenize} --reference {reference} < {translations}"
        return float(json.loads(self.run(command).output)[0]["score"])

    def bleu(self, translations: str | Path, reference: Path, tokenize: str) -> float:
        return self.score(translations, reference, "bleu", tokenize)

    def plain(self, name: str) -> Path:
        """An uncompressed copy of a shared file."""
        copy = self.work / "plain" / name.removesuffix(".xz")
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(b"".join(read_bytes(self.shared / name)))
        return copy

    def aligned(self, corpus: str, source: str) -> str:
        """The flags that name a tokenised training corpus and its links, which are made if it has none."""
        sides = [self.plain(f"data/{corpus}/train.tok.{language}.xz") for language in (source, "en")]
        flags, links = f"--source {sides[0]} --target {sides[1]}", sides[0].with_name("train.align")
        if (self.shared / f"data/{corpus}/train.align.xz").exists():
            self.plain(f"data/{corpus}/train.align.xz")
        elif not links.exists():
            self.run(f"hiero align {flags} --symmetrize grow-diag-final-and --output {links}")
        return f"{flags} --alignment {links}"


_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn("/bin/sh", ["sh", "-ec", sys.argv[1]], os.environ), 0)
print(f"\\n{status} {used.ru_utime + used.ru_stime} {time.perf_counter() - start} {used.ru_maxrss}", file=sys.stderr)
"""


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _shown(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def row(*cells: object) -> None:
    print("| " + " | ".join(_shown(cell) for cell in cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def draw(curves: Mapping[str, Sequence[tuple[float, float]]], time: str, quality: str, path: Path) -> None:
    """Each point is a time and a quality."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7, 4), layout="tight").subplots()
    for name, points in curves.items():
        axes.semilogx(*zip(*points, strict=True), "o-", label=name)
    axes.set(xlabel=time, ylabel=quality)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    axes.figure.savefig(path, metadata={"Date": None})
    print(f"\nThe curves are in {path}")


def main(description: str | None, parts: Mapping[str, Callable[[Bench], None]], needs_peers: bool = False) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the folder of public data")
    parser.add_argument("--peers", type=Path, required=needs_peers, help="the folder of the peers' programs")
    parser.add_argument("--work", type=Path, default=ROOT / "runs/benchmarks", help="a scratch folder")
    parser.add_argument("--repeats", type=int, default=3, help="short timings are the best of this many")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="scores are the mean over these")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    peers = options.peers and options.peers.resolve()
    for name in options.only:
        parts[name](Bench(options.shared.resolve(), peers, options.work.resolve(), options.repeats, options.seeds))
