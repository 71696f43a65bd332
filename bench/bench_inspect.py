"""`inspect` against `cuobjdump -symbols` and on ever more libraries; `env` against an import."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from measure import Row, Usage, measure

REPEATS = 3
SCOPES: list[tuple[str, list[str], list[str]]] = [
    ("one architecture", ["--for", "sm_90"], ["-arch", "sm_90"]),
    ("all architectures", [], []),
]


def find_tools() -> tuple[Path | None, Path | None]:
    """cuobjdump, from PATH or beside nvcc, and the libcusparse.so of nvcc's toolkit."""
    nvcc = shutil.which("nvcc")
    if nvcc is None:
        return None, None
    folder = Path(nvcc).resolve().parent
    cuobjdump = shutil.which("cuobjdump") or shutil.which("cuobjdump", path=folder)
    libraries = [
        path
        for pattern in ("lib64", "lib", "targets/*/lib")
        for path in sorted(folder.parent.glob(f"{pattern}/libcusparse.so*"))
    ]
    return Path(cuobjdump) if cuobjdump else None, libraries[0] if libraries else None


def fastest(command: Sequence[str | Path], scratch: Path) -> Usage:
    """The first run also brings the file into the page cache."""
    runs = [measure(command, directory=scratch) for _ in range(REPEATS)]
    return min(runs, key=lambda usage: usage.wall)


def rows(doctor: Path, scratch: Path) -> list[Row]:
    cuobjdump, library = find_tools()
    if cuobjdump is None or library is None:
        missing = "cuobjdump, on PATH or beside nvcc" if library else "a toolkit's libcusparse.so"
        print(f"inspect was not measured: it needs {missing}", file=sys.stderr)
        return []
    result = []
    for scope, ours, theirs in SCOPES:
        used = fastest([doctor, "inspect", library, *ours], scratch)
        baseline = fastest([cuobjdump, "-symbols", *theirs, library], scratch)
        work = f"inspect libcusparse.so, {scope}"
        name = " ".join(["cuobjdump -symbols", *theirs])
        result += [
            Row(f"{work}: wall time", used.wall, "s", name, baseline.wall, 0.5),
            Row(f"{work}: memory", used.megabytes, "MB", name, baseline.megabytes, 0.25),
        ]
    return result


def write_libraries(folder: Path, count: int, shape: Callable[[int], int]) -> None:
    """Library i uses a function of library shape(i). Each is one file with its numbers changed."""
    folder.mkdir()
    (folder / "a.c").write_text("int f_BBBBBB(void) { return 0; }")
    (folder / "b.c").write_text("int f_BBBBBB(void); int f_AAAAAA(void) { return f_BBBBBB(); }")
    link = ["gcc", "-shared", "-fPIC", "-Wl,-rpath,$ORIGIN"]
    for command in (
        ["a.c", "-o", "a", "-Wl,-soname,libBBBBBB.so"],
        ["b.c", "a", "-o", "b", "-Wl,-soname,libAAAAAA.so"],
    ):
        subprocess.run([*link, *command], cwd=folder, check=True)
    model = (folder / "b").read_bytes()
    for name in ("a", "b", "a.c", "b.c"):
        (folder / name).unlink()
    for index in range(count):
        content = model.replace(b"AAAAAA", b"%06d" % index)
        content = content.replace(b"BBBBBB", b"%06d" % shape(index))
        (folder / f"lib{index:06}.so").write_bytes(content)


def scaling_rows(doctor: Path, scratch: Path) -> list[Row]:
    shapes: list[tuple[str, Callable[[int], int]]] = [
        ("in a chain", lambda index: max(0, index - 1)),
        ("in a tree", lambda index: index // 2),
        ("that each lack one", lambda index: 500_000 + index),
    ]
    result = []
    for name, shape in shapes:
        seconds = []
        for count in (300, 3000):
            folder = scratch / f"{name} {count}"
            write_libraries(folder, count, shape)
            runs = [measure([doctor, "inspect", folder], exit_codes=(0, 1)) for _ in range(REPEATS)]
            seconds.append(min(usage.cpu for usage in runs))
        work = f"inspect, 3,000 libraries {name}"
        result.append(Row(work, seconds[1], "CPU s", "300", seconds[0], 13))
    return result


def environment_rows(doctor: Path, scratch: Path) -> list[Row]:
    python = shutil.which("python") or sys.executable
    importing = [python, "-c", "import torch"]
    if subprocess.run(importing, capture_output=True, check=False).returncode != 0:
        print("env was not measured: the `python` on the PATH needs PyTorch", file=sys.stderr)
        return []
    used = fastest([doctor, "env", python, "--fail-on", "never"], scratch)
    return [Row("env", used.wall, "s", "import torch", fastest(importing, scratch).wall, 3)]
