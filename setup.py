"""Compile every Cython module; the rest of the packaging is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# HIERO_CHECKED=1 builds with bounds checks, for debugging and fuzzing.
CHECKED = os.environ.get("HIERO_CHECKED") == "1"

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}
# Fused multiply-adds would round differently from one processor to the next.
FLAGS = ["-std=c++17", "-O2", "-g0", "-ffp-contract=off"]
CHECKS = ["-D_GLIBCXX_ASSERTIONS", "-fsanitize=address", "-g1"] if CHECKED else []


def extensions(sources: list[Path]) -> list[Extension]:
    modules = [
        Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            language="c++",
            extra_compile_args=FLAGS + CHECKS,
            extra_link_args=CHECKS,
        )
        for source in sources
    ]
    return cythonize(modules, compiler_directives=DIRECTIVES, build_dir="build/checked" if CHECKED else "build")


if __name__ == "__main__":
    setup(
        ext_modules=extensions(sorted(Path("hiero").rglob("*.pyx"))),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
