"""What the tests of `build` share."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from project_support import ProjectTest
from support import DOCTOR, Json

PARAMS = "struct Params { char tag;\n#ifdef WIDE\ndouble more;\n#endif\nint count; };\n"
KERNEL_FILE = (
    '#include "params.h"\n__global__ void step(Params* p) { p->count = 1; }\n'
    "void launch(Params* p) { step<<<1, 1>>>(p); (void)cudaGetLastError(); }\n"
)
MAIN = '#include "params.h"\nvoid launch(Params*);\nint main() { Params p{}; launch(&p); }\n'
ACROSS = [("layout-mismatch-across-files", "Params")]


def gaps(report: Json) -> dict[str, str]:
    return {gap["what"]: gap["why"] for gap in report["not_checked"]}


class BuildTest(ProjectTest):
    output: subprocess.CompletedProcess[str]  # of the latest build

    def write_sources(self) -> None:
        for name, text in {"params.h": PARAMS, "k.cu": KERNEL_FILE, "main.cpp": MAIN}.items():
            self.write(name, text)

    def build(self, *command: str | Path, options: str = "", exit_code: int | None = None) -> Json:
        saved = self.scratch / "report.json"
        self.output = self.doctor("build", "--output", saved, *options.split(), "--", *command)
        said = self.output.stderr + (saved.read_text()[-4000:] if saved.exists() else "")
        allowed = (0, 1, 3) if exit_code is None else (exit_code,)
        self.assertIn(self.output.returncode, allowed, said)
        self.assertEqual(list(self.temporary.glob("cuda-doctor*")), [])
        report: Json = json.loads(saved.read_text())
        return report

    def start_build(self, script: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [DOCTOR, "build", "--", "sh", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
