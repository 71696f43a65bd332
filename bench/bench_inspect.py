"""`inspect` against `cuobjdump -symbols` on the toolkit's libcusparse.so."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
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
