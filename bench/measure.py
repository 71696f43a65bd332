"""Measures one command, and holds one line of the benchmark's table."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    wall: float  # seconds
    cpu: float  # seconds, children included
    megabytes: float  # peak resident memory of the largest process
    output: bytes


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    unit: str
    baseline: str  # empty: the goal is for the value itself
    baseline_value: float
    goal: float  # the most that value / baseline_value may be

    @property
    def ratio(self) -> float:
        return self.value / self.baseline_value if self.baseline else self.value


def measure(
    command: Sequence[str | Path],
    *,
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
    exit_codes: Sequence[int] = (0,),
) -> Usage:
    """Runs a command to its end. Output goes to a file, as some tools short-cut /dev/null."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with tempfile.NamedTemporaryFile("r") as peak:
            # A direct child would be charged this interpreter's memory.
            timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command]
            start = time.perf_counter()
            process = subprocess.Popen(
                timed,
                cwd=directory,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            kibibytes = int(peak.read().split()[-1])
        if process.returncode not in exit_codes:
            errors.seek(0)
            raise RuntimeError(f"{command} exited {process.returncode}: {errors.read(2000)!r}")
        output.seek(0)
        return Usage(wall, usage.ru_utime + usage.ru_stime, kibibytes / 1024, output.read())
