"""`check -p` against the build of the same files: cold, warm, after an edit, and at scale."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from measure import Row, Usage, measure

OWN_MEMORY_GOAL_MB = 300


@dataclass(frozen=True)
class Entry:
    directory: str
    file: str
    arguments: list[str]


def read_sample(build: Path, size: int) -> list[Entry]:
    """Evenly spaced in the order of their paths, so the same every time."""
    entries = [
        Entry(
            item["directory"],
            os.path.join(item["directory"], item["file"]),
            item.get("arguments") or shlex.split(item["command"]),
        )
        for item in json.loads((build / "compile_commands.json").read_text())
        if item["file"].endswith(".cu")
    ]
    entries.sort(key=lambda entry: entry.file)
    size = min(size, len(entries))
    return [entries[(2 * index + 1) * len(entries) // (2 * size)] for index in range(size)]


def write_database(folder: Path, entries: list[Entry]) -> None:
    (folder / "compile_commands.json").write_text(json.dumps([vars(entry) for entry in entries]))
    time.sleep(0.05)  # a result is not cached if its input is as young as the run


def writing_to(entry: Entry, output: Path) -> list[str]:
    """The entry's command, with nothing written into its project."""
    arguments = list(entry.arguments)
    for flag, path in (("-o", output), ("-MF", output.with_suffix(".d"))):
        if flag in arguments:
            arguments[arguments.index(flag) + 1] = str(path)
    if "-o" not in arguments:
        arguments += ["-o", str(output)]
    return arguments


def build_seconds(entry: Entry, output: Path) -> float:
    arguments = writing_to(entry, output)
    return measure(
        arguments, directory=Path(entry.directory), environment={"CCACHE_DISABLE": "1"}
    ).cpu


def check_command(doctor: Path, folder: Path, *more: str) -> list[str | Path]:
    return [doctor, "check", "-p", folder, "--no-probes", "--gpu", "off", "--format", "json", *more]


def check(doctor: Path, folder: Path, *more: str) -> Usage:
    """Exit code 3 is refused: a file that was not checked would be cheap."""
    return measure(check_command(doctor, folder, *more), exit_codes=(0, 1))


def editable_copy(entry: Entry, folder: Path) -> Entry:
    """A source in `folder` that includes the entry's, so that the project is never edited."""
    copy = folder / f"editable-{Path(entry.file).name}"
    copy.write_text(f'#include "{entry.file}"\n')
    is_source = [os.path.join(entry.directory, word) == entry.file for word in entry.arguments]
    arguments = [str(copy) if found else word for found, word in zip(is_source, entry.arguments)]
    return replace(entry, file=str(copy), arguments=arguments)


def project_rows(build: Path, sample: int, goal: float, doctor: Path, scratch: Path) -> list[Row]:
    entries = read_sample(build, sample)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outputs = [scratch / f"{index}.o" for index in range(len(entries))]
        built = sum(pool.map(build_seconds, entries, outputs))

    entries[0] = editable_copy(entries[0], scratch)
    write_database(scratch, entries)
    layouts = check(doctor, scratch, "--no-cache", "--only", "layouts")
    cached = ("--cache-dir", str(scratch / "cache"))
    cold = check(doctor, scratch, *cached)
    warm = min(check(doctor, scratch, *cached).cpu for _ in range(3))
    with open(entries[0].file, "a", encoding="utf-8") as source:
        source.write("// edited\n")
    edited = check(doctor, scratch, *cached)
    alone = check(doctor, scratch, "--no-cache", entries[0].file)
    name = f"`check -p` on {len(entries)} files of {build.name}"
    return [
        Row(f"{name}, cold", cold.cpu, "CPU s", "their build", built, goal),
        Row(f"{name}, only layouts", layouts.cpu, "CPU s", "their build", built, goal),
        Row(f"{name}, nothing changed", warm, "CPU s", "cold", cold.cpu, 0.01),
        # A fifth on top is for the noise in timing one compile.
        Row(f"{name}, one edited", edited.cpu, "CPU s", "that file alone", alone.cpu, 1.2),
    ]


def generated_source(file: int, kernels: int) -> str:
    source = '#include "shared.h"\n'
    for kernel in range(kernels):
        name = f"{file}_{kernel}"
        source += f"""
struct Params{name} : Tagged {{ Grid grid; float weights[{kernel % 7 + 2}]; unsigned mode : 3; }};
__global__ void step{name}(Params{name} p, Particle* particles) {{
  Particle& own = particles[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll
  for (int i = 0; i < 8; ++i)
    own.x += sinf(own.y * p.weights[i % 2]) / powf(p.grid.step, i + p.mode);
}}
void launch{name}(Params{name} p, Particle* particles) {{ step{name}<<<1, 64>>>(p, particles); }}
"""
    return source


def generate_project(folder: Path, files: int, kernels: int) -> Path:
    folder.mkdir()
    (folder / "shared.h").write_text(
        "struct Tagged { char tag; };\n"
        "struct Grid { int rows, columns; double step; };\n"
        "struct Particle { float x, y; long id; };\n"
    )
    for file in range(files):
        (folder / f"{file}.cu").write_text(generated_source(file, kernels))
    sources = [str(folder / f"{file}.cu") for file in range(files)]
    write_database(
        folder, [Entry(str(folder), source, ["nvcc", "-O3", "-c", source]) for source in sources]
    )
    return folder


def generated_rows(doctor: Path, scratch: Path) -> list[Row]:
    project = generate_project(scratch / "generated", files=12, kernels=20)
    return project_rows(project, 12, 0.7, doctor, scratch)


def own_megabytes(command: list[str | Path]) -> tuple[float, float]:
    """The peak memory of the process itself, without the compilers; and the CPU time of all."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0.0
    while True:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peak = int(line.split()[1]) / 1024
        finished, status, usage = os.wait4(process.pid, os.WNOHANG)
        if finished:
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                raise RuntimeError(f"{command} exited {process.returncode}")
            return peak, usage.ru_utime + usage.ru_stime
        time.sleep(0.005)


def scaling_rows(doctor: Path, scratch: Path) -> list[Row]:
    def run(name: str, files: int, kernels: int) -> tuple[float, float]:
        project = generate_project(scratch / name, files, kernels)
        return own_megabytes(check_command(doctor, project, "--no-cache"))

    _, usual = run("usual", 4, 50)
    rows = []
    for name, files, kernels in (("files", 40, 50), ("kernels", 4, 500)):
        megabytes, seconds = run(name, files, kernels)
        work = f"`check -p`, ten times the {name}"
        rows.append(Row(work, seconds, "CPU s", "4 files of 50 kernels", usual, 11))
        rows.append(Row(f"{work}, own memory", megabytes, "MB", "", 0, OWN_MEMORY_GOAL_MB))
    return rows
