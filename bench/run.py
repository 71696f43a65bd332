"""Measures each speed and memory goal beside its baseline, and prints a Markdown table."""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bench_build
import bench_explain
import bench_inspect
import bench_probes
import bench_project
from measure import Row

Suite = Callable[[Path, Path], list[Row]]
SUITES: dict[str, Suite] = {
    "project": bench_project.generated_rows,
    "scaling": bench_project.scaling_rows,
    "build": bench_build.rows,
    "probes": bench_probes.rows,
    "explain": bench_explain.rows,
    "inspect": bench_inspect.rows,
    "libraries": bench_inspect.scaling_rows,
    "env": bench_inspect.environment_rows,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doctor", type=Path, required=True, help="the program to measure")
    parser.add_argument("--only", action="append", choices=list(SUITES), help="may be repeated")
    parser.add_argument(
        "-p", "--build-dir", type=Path, help="measure `check -p` on this project instead"
    )
    parser.add_argument("--watched", action="store_true", help="with -p, measure `build`")
    parser.add_argument("--sample", type=int, default=12, help="how many of its .cu files")
    parser.add_argument(
        "--goal", type=float, default=0.7, help="its cold check, as a share of its build"
    )
    return parser.parse_args()


def table_line(row: Row) -> str:
    baseline = f"{row.baseline}: {row.baseline_value:.3g} {row.unit}" if row.baseline else ""
    ratio = f"{row.ratio:.2g}" if row.baseline else ""
    verdict = "met" if row.ratio <= row.goal else "**missed**"
    cells = [row.work, f"{row.value:.3g} {row.unit}", baseline, ratio, f"{row.goal:.3g}", verdict]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    arguments = parse_arguments()
    suites = [SUITES[name] for name in arguments.only or ([] if arguments.build_dir else SUITES)]
    if arguments.build_dir:
        build = arguments.build_dir.resolve()
        rows = bench_build.project_rows if arguments.watched else bench_project.project_rows
        suites.append(partial(rows, build, arguments.sample, arguments.goal))
    print(f"{platform.machine()}, {len(os.sched_getaffinity(0))} cores\n")
    print("| Work | Measured | Baseline | Ratio | Goal | |\n|---|---|---|---|---|---|")
    for suite in suites:
        with tempfile.TemporaryDirectory() as scratch:
            for row in suite(arguments.doctor.resolve(), Path(scratch)):
                print(table_line(row), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
