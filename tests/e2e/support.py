"""What the end-to-end tests share."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, NoReturn

Json = dict[str, Any]
ROOT = Path(__file__).resolve().parents[2]
DOCTOR = os.path.abspath(os.environ.get("CUDA_DOCTOR", ROOT / "build" / "cuda-doctor"))
CLOCK_TICKS = 0.02  # seconds: two of the slowest kernel clock


def problems(report: Json) -> list[Json]:
    """The warnings and errors of a report."""
    return [finding for finding in report["findings"] if finding["severity"] != "note"]


class DoctorTest(unittest.TestCase):
    """Gives each test a working folder, and a cache and a TMPDIR beside it."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        self.folder = self.scratch / "work"
        self.temporary = self.scratch / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.environment = {
            **os.environ,
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
            "TMPDIR": str(self.temporary),
        }

    def lacks(self, what: str) -> NoReturn:
        """Skips the test, or in CI fails it. Only a missing GPU may skip one there."""
        if os.environ.get("CI"):
            self.fail(f"CI needs {what}")
        self.skipTest(f"needs {what}")

    def require(self, program: str) -> str:
        """The program's path."""
        return shutil.which(program) or self.lacks(program)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def execute(self, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )

    def doctor(self, *arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        # A file changed in the same tick of the clock as a run starts is never cached.
        time.sleep(CLOCK_TICKS)
        return self.execute(DOCTOR, *arguments, stdin=stdin)

    def report(self, command: str, *arguments: str | Path, exit_code: int | None = None) -> Json:
        """Runs a command for its JSON report."""
        result = self.doctor(command, "--format", "json", *arguments)
        allowed = (0, 1, 3) if exit_code is None else (exit_code,)
        self.assertIn(result.returncode, allowed, result.stderr + result.stdout[-6000:])
        parsed: Json = json.loads(result.stdout)
        return parsed
