"""Plain `check`: cold against one nvcc call for each cell, warm against one empty file."""

from __future__ import annotations

import json
import shutil
import statistics
from pathlib import Path
from typing import Any

from measure import Row, measure

PROBES = Path(__file__).resolve().parents[1] / "probes"
WARM_RUNS = 9


def cell_by_cell(report: dict[str, Any], nvcc: str, scratch: Path) -> float:
    """Wall seconds to compile, in turn, the program of each cell in the report."""
    seconds = 0.0
    for cell in report["probes"]:
        source = PROBES / cell["probe"] / f"{cell['probe']}.cu"
        command = [nvcc, f"-I{PROBES / 'include'}", f"-arch={cell['arch']}", *cell["flags"]]
        command += ["-c", str(source), "-o", str(scratch / "cell.o")]
        # nvcc passes on the status of whichever step refused the code.
        seconds += measure(command, exit_codes=(0,) if cell["compiled"] else range(1, 256)).wall
    return seconds


def rows(doctor: Path, scratch: Path) -> list[Row]:
    cache = scratch / "probe-cache"
    shutil.rmtree(cache, ignore_errors=True)
    check = [str(doctor), "check", "--gpu", "off", "--format", "json", "--cache-dir", str(cache)]
    cold = measure(check, directory=scratch)
    warm = statistics.median(measure(check, directory=scratch).wall for _ in range(WARM_RUNS))

    report = json.loads(cold.output)
    nvcc = report["environment"]["toolkits"][0]["nvcc"]
    (scratch / "empty.cu").write_text("")
    empty = statistics.median(
        measure([nvcc, "-c", "empty.cu"], directory=scratch).wall for _ in range(3)
    )
    in_turn = cell_by_cell(report, nvcc, scratch)
    cells = f"one nvcc call for each of {len(report['probes'])} cells, in turn"
    return [
        Row("plain check, cold", cold.wall, "s", cells, in_turn, 0.4),
        Row("plain check, warm", warm, "s", "compiling one empty .cu file", empty, 0.1),
    ]
